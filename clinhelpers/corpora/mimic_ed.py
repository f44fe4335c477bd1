"""Admission from MIMIC-IV-ED, the EHR-Prediction task of Clinical ModernBERT (Lee, Wu and Chiang 2025).

A name that ends in -authors has all of their fields, some of which leak the label, and is split by stay.
"""

from dataclasses import replace

from clinhelpers.corpora.record import PHYSIONET, Download, Record
from clinhelpers.formats.mimic_ed import NOT_ADMITTED

_AUTHORS = "authors' fields and split"
# Third parties' copies of PhysioNet's two demos.
_ED_COPY = (
    "https://raw.githubusercontent.com/HARMONI-Lab/harmoni-yentlbench/"
    "ffe2c05b17122560a2faeece4b896e653a55849f/mimic-iv-ed-demo-2.2"
)
_HOSP_COPY = (
    "https://raw.githubusercontent.com/ipolharvard/ethos-paper/"
    "3a8e289e09b6bfbaf0fd88341ae585cf53a55804/ethos/data/mimic-iv-2.2"
)
_DEMO_CHECKSUMS = {
    "LICENSE.txt": "bcdfcd4f31c790e30fb645dc36414907172405897adff329ad379eed85d12017",
    "ed/diagnosis.csv": "3aa6807be1d6c13cc9b966d5a8a156b7b93ef7ad2d60ae442c5313553b131eeb",
    "ed/edstays.csv": "42d912546ef8f514df020f554000ab3e14788ef369d088334dee21cb51be50b7",
    "ed/medrecon.csv": "dcce54a2b4bd975c7d626ecb1aa3116a7176fb49ac90e0961b12df5a7eb39ffe",
    "ed/pyxis.csv": "6f8c701bf7969efa6a93923eb293d78203fe0ea90547e512d0db2551a853d0c0",
    "ed/triage.csv": "a0418ccaeaf9ac6c1528ce3c68df83f45e391f98819013ee37f6ee864c6fbb76",
    "ed/vitalsign.csv": "1e40a201effb0a8a72f4553b72c3666700b8dbae5082af06eafd61cd9d5bdaa2",
    "hosp/admissions.csv.gz": "910b9f160ffdf1e08ea673585393f347c773ccc87d66875c627584a903ae8493",
    "hosp/patients.csv.gz": "59dcc6cd8450ddf03ad32cc7d76e41caa4c9633541715987f590c74835cf6fae",
}

_FULL = Record(
    "mimic-iv-ed",
    "Admission from MIMIC-IV-ED, by patient",
    format="mimic-ed",
    splits={"all": "ed/edstays.csv*"},
    needs=("ed/triage.csv*", "ed/vitalsign.csv*", "ed/pyxis.csv*", "ed/medrecon.csv*", "hosp/patients.csv*"),
    task="classification",
    metric="auroc",
    negative=NOT_ADMITTED,
    drawn_from="MIMIC-IV",
    access="restricted",
    licence="PhysioNet's data use agreement",
    credit="Johnson et al. 2023 (MIMIC-IV-ED and MIMIC-IV)",
    source=f"Apply at {PHYSIONET}/mimic-iv-ed/2.2 and, for hosp, at {PHYSIONET}/mimiciv/2.2.",
)
_DEMO = replace(
    _FULL,
    name="mimic-iv-ed-demo",
    title="Admission from MIMIC-IV-ED's demo, by patient",
    access="open",
    licence="ODbL 1.0",
    credit="Johnson et al. 2023 (the demos of MIMIC-IV-ED and MIMIC-IV)",
    source="",
    downloads={
        name: Download(f"{_HOSP_COPY if name.startswith('hosp/') else _ED_COPY}/{name}", checksum)
        for name, checksum in _DEMO_CHECKSUMS.items()
    },
)


def _as_the_authors(record: Record) -> Record:
    return record.as_the_authors(
        _AUTHORS,
        format="mimic-ed-authors",
        needs=(*record.needs, "ed/diagnosis.csv*", "hosp/admissions.csv*"),
        conversion="mimic_ed_authors",
    )


RECORDS = tuple(own for record in (_FULL, _DEMO) for own in (record, _as_the_authors(record)))

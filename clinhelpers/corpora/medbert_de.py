"""The nine benchmarks of medBERT.de (Bressem et al. 2024), and GraSCCo's public de-identification labels."""

from functools import partial

from clinhelpers.corpora.record import Download, Paper, Record
from clinhelpers.formats.germeval import INOFFENSIVE
from clinhelpers.problem import HALF_FOR_TRAINING

_GERMEVAL = (
    "https://raw.githubusercontent.com/uds-lsv/GermEval-2018-Data/9877472d39523effd54cd079b4c61157ed141508"
)
_GERMEVAL_CHECKSUMS = {
    "germeval2018.training.txt": "0f88c63a344e1ab69c5407aa539d1612cd82a96b51ebd6bd613dc70ff9fef03e",
    "germeval2018.test.txt": "45f31510b305d080a933d4087b8d34f7a5e4087141718955b90357ca730074f2",
}
_FINE_LONG = {"train": "train", "validation": "dev", "test": "test"}
TWINS = ("GerMedBERT/medbert-512", "GerMedBERT/medbert-512-no-duplicates")
CLAIMS = {"Keeping duplicates in pre-training helps": [TWINS]}

_private = partial(
    Record,
    format="any",
    empty="negative",
    splits={"all": "[!.]*"},
    protocol="your files",
    held_out=HALF_FOR_TRAINING,
    access="restricted",
    licence="That of your files",
    credit="Your files",
    source="The paper's reports are private: ask its authors, or use your own.",
)
_findings = partial(_private, task="classification", metric="auroc", multi_label=True)
_guideline_types = partial(
    Record,
    format="tokens",
    splits={split: f"**/{name}_fine_long.json" for split, name in _FINE_LONG.items()},
    stand_ins={f"**/{name}_fine_long.json": (f"**/{name}_fine_long.conll",) for name in _FINE_LONG.values()},
    access="restricted",
)

RECORDS = (
    _findings("chest-ct", "Chest CT reports"),
    _findings("chest-xray", "Chest X-ray reports"),
    _findings("icd-10-discharge", "ICD-10 on discharge notes"),
    _findings("ops-discharge", "OPS on discharge notes"),
    _findings("ops-surgery", "OPS on surgery reports"),
    Record(
        "germeval-2018",
        "GermEval-18, offensive tweets",
        format="germeval",
        splits=dict(zip(("train", "test"), _GERMEVAL_CHECKSUMS, strict=True)),
        task="classification",
        negative=INOFFENSIVE,
        access="open",
        licence="CC BY 4.0",
        credit="Wiegand, Siegel and Ruppenhofer 2018",
        test_size=(3532,),
        downloads={name: Download(f"{_GERMEVAL}/{name}", own) for name, own in _GERMEVAL_CHECKSUMS.items()},
    ),
    _private("wrist-ner", "Wrist radiographs, entities"),
    _guideline_types(
        "grascco",
        "GraSCCo, clinical entities",
        licence="The annotations are on request",
        credit="Modersohn et al. 2022",
        source="Ask the makers of GGPONC for their annotations of GraSCCo.",
    ),
    _guideline_types(
        "ggponc",
        "GGPONC 2.0, fine types and long spans",
        drawn_from="GGPONC",
        licence="Data use agreement",
        credit="Borchert et al. 2022",
        source="Apply to its makers. Their .conll files will do as well.",
    ),
    Record(
        "grascco-phi",
        "GraSCCo, de-identification of whole letters",
        format="cas",
        splits={"all": "**/"},
        needs=("**/*_phi.json",),
        stand_ins={"**/*_phi.json": ("**/*_phi.xmi", "*.zip")},
        held_out=HALF_FOR_TRAINING,
        access="manual",
        licence="CC BY 4.0",
        credit="Lohr et al. 2024; texts by Modersohn et al. 2022",
        source="Get the JSON or XMI annotations at https://doi.org/10.5281/zenodo.11502329, zipped or not.",
    ),
)

# Its published scores are all on private reports, which we cannot tell from a user's own.
PAPER = Paper("medbert-de", corpora={}, models={}, recipe="from the authors' model card")

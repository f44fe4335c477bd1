"""The bundled sample: model-written, model-labelled text in each format's real layout."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from clinhelpers.corpora import bioclinical_modernbert, cblue, clinical_modernbert, i2b2, medbert_de, mimic_ed
from clinhelpers.corpora.record import Record

_FACTS: dict[str, Any] = {
    "access": "open",
    "licence": "Part of this project",
    "credit": "Model-written",
    "invented": True,
}
_invented: Callable[..., Record] = partial(Record, **_FACTS)


def _like(real: str, name: str, title: str, **facts: Any) -> Record:
    papers = (bioclinical_modernbert, clinical_modernbert, i2b2, mimic_ed, medbert_de, cblue)
    (record,) = (record for paper in papers for record in paper.RECORDS if record.name == real)
    facts |= {"protocol": ""} if record.format == "any" else {}
    return replace(record, name=name, title=title, downloads={}, source="", drawn_from="", **_FACTS, **facts)


RECORDS = (
    _invented(
        "sample-conll",
        "Invented sentences with diseases",
        format="conll",
        splits={"train": "train.tsv", "validation": "devel.tsv", "test": "test.tsv"},
        label="disease",
    ),
    _invented(
        "sample-pubtator",
        "Invented abstracts with chemicals and diseases",
        format="pubtator",
        splits={"train": "train.txt", "validation": "devel.txt", "test": "test.txt"},
    ),
    _invented(
        "sample-i2b2",
        "Invented notes with problems, tests and treatments",
        format="i2b2",
        splits={
            "train": "concept_assertion_relation_training_data",
            "test": "reference_standard_for_test_data",
        },
    ),
    _like("i2b2-2006", "sample-i2b2-2006", "Invented discharge summaries with identifiers"),
    _like("i2b2-2012", "sample-i2b2-2012", "Invented discharge summaries with events"),
    _like("i2b2-2014", "sample-i2b2-2014", "Invented series of notes with identifiers"),
    _like("chemprot-biocreative-vi", "sample-chemprot", "Invented abstracts with relations"),
    _like("phenotype", "sample-phenotype", "Invented notes with several labels"),
    _like("cos", "sample-cos", "Invented X-ray findings"),
    _like("social-history", "sample-social-history", "Invented social histories"),
    _like("deid", "sample-deid", "Invented nursing notes with identifiers"),
    _like("mimic-iv-ed", "sample-ed", "Invented emergency stays, by patient"),
    replace(
        _like(
            "mimic-iv-ed-authors", "sample-ed-authors", "Invented emergency stays, with the fields that leak"
        ),
        stored_in="sample-ed",
    ),
    _like("pubmed-200k-rct", "sample-rct", "Invented abstracts with a role for each sentence"),
    _like("pmc-patients", "sample-patients", "Invented patients, and which are alike"),
    _like("icd-9-cm", "sample-icd", "Invented diagnoses in four chapters"),
    _invented("sample-notes", "Invented notes", format="notes", task="text", splits={"all": "notes.csv"}),
    _invented(
        "sample-smoking",
        "Invented clinic letters with a smoking status",
        format="any",
        task="classification",
        splits={"all": "*.csv"},
    ),
    _like("chest-ct", "sample-chest-ct", "Invented German CT reports, with findings in one cell"),
    _like("chest-xray", "sample-chest-xray", "Invented German X-ray reports, with a column per finding"),
    _like("icd-10-discharge", "sample-icd-10", "Invented German discharge notes with ICD-10 codes"),
    _like("ops-surgery", "sample-ops", "Invented German surgery reports with OPS codes"),
    _like("germeval-2018", "sample-germeval", "Invented German grumbling", test_size=()),
    _like("wrist-ner", "sample-wrist", "Invented German wrist reports, with spans in a cell"),
    _like("ggponc", "sample-ggponc", "Invented German guideline sentences"),
    _like("grascco-phi", "sample-letters", "Invented German letters with identifiers"),
    *(
        _like(
            own.name,
            f"sample-{own.name}",
            f"Invented Chinese texts as in {own.part}",
            stored_in="sample-cblue",
        )
        for own in cblue.RECORDS
    ),
)

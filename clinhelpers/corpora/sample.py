"""The bundled sample: model-written, model-labelled text in each format's real layout."""

from functools import partial

from clinhelpers.corpora.record import Record

_invented = partial(
    Record, access="open", licence="Part of this project", credit="Model-written", invented=True
)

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
)

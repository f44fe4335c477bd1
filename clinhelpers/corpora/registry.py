"""Every registered corpus, by name."""

from clinhelpers.corpora import (
    biobert,
    bioclinical_modernbert,
    cblue,
    clinical_modernbert,
    i2b2,
    medbert_de,
    mimic_ed,
    sample,
)
from clinhelpers.corpora.record import Record
from clinhelpers.errors import SettingError, suggestion

REGISTRY = {
    record.name: record
    for record in (
        *biobert.RECORDS,
        *i2b2.RECORDS,
        *bioclinical_modernbert.RECORDS,
        *clinical_modernbert.RECORDS,
        *mimic_ed.RECORDS,
        *medbert_de.RECORDS,
        *cblue.RECORDS,
        *sample.RECORDS,
    )
}
PAPERS = (
    biobert.PAPER,
    bioclinical_modernbert.PAPER,
    clinical_modernbert.PAPER,
    medbert_de.PAPER,
    cblue.PAPER,
)


def find_record(name: str) -> Record:
    if name not in REGISTRY:
        raise SettingError(f"No corpus is called {name}. {suggestion(name, REGISTRY)}")
    return REGISTRY[name]

"""Every registered corpus, by name."""

from clinhelpers.corpora import biobert, sample
from clinhelpers.corpora.record import Record
from clinhelpers.errors import SettingError, suggestion

REGISTRY = {record.name: record for record in (*biobert.RECORDS, *sample.RECORDS)}


def find_record(name: str) -> Record:
    if name not in REGISTRY:
        raise SettingError(f"No corpus is called {name}. {suggestion(name, REGISTRY)}")
    return REGISTRY[name]

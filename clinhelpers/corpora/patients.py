"""One patient's id as different programs write it: 001, 1 and 1.0."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from decimal import Decimal

from clinhelpers.document import Document

_NUMBER = re.compile(r"\d{1,40}([.,]0+|(\.\d{1,40})?e\+\d\d)?", re.ASCII)


def patient_key(patient: str) -> str:
    """The same for ids that differ only in case, or in how a whole number is written."""
    key = patient.casefold()
    return f"{Decimal(key.replace(',', '.')):f}".partition(".")[0] if _NUMBER.fullmatch(key) else key


def merge_spellings(
    splits: Mapping[str, list[Document]], file_of: Callable[[Document], Hashable], notes: Counter[str]
) -> dict[str, list[Document]]:
    """Gives a patient one id in all files and splits. Ids that occur in only one of them stay as they are."""
    places, spellings = defaultdict(set), defaultdict(set)
    for split, rows in splits.items():
        for row in rows:
            if row.group is not None:
                places[key := patient_key(row.group)].add((split, file_of(row)))
                spellings[key].add(row.group)
    merged = [own for key, own in spellings.items() if len(own) > 1 and len(places[key]) > 1]
    notes.update(["patients whose id is written in several ways, as 001 and 1"] * len(merged))
    ids = {spelling: min(own) for own in merged for spelling in own}
    return {
        split: [replace(row, group=ids[row.group]) if row.group in ids else row for row in rows]
        for split, rows in splits.items()
    }

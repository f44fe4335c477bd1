"""What every corpus goes through after it is read."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from clinhelpers.corpora.patients import merge_spellings
from clinhelpers.corpus import Corpus
from clinhelpers.document import WITH_PATIENT, Document
from clinhelpers.errors import SettingError
from clinhelpers.formats.columns import LONGEST_NAME
from clinhelpers.limits import MAX_CHARACTERS, MAX_DOCUMENTS, MAX_LABELS


def assemble(
    name: str,
    splits: Mapping[str, list[Document]],
    notes: Counter[str],
    label: str | None = None,
    *,
    file_of: Callable[[Document], Hashable] = lambda row: row.id.rpartition(":")[0],
    **facts: Any,
) -> Corpus:
    """`file_of` tells which file a document is from. By default its id does, as in train.tsv:12."""
    splits, facts["by_patient"] = tidy(splits, notes, label), bool(notes.pop(WITH_PATIENT, 0))
    if facts["by_patient"]:
        splits = merge_spellings(splits, file_of, notes)
    _require_limits(name, [row for rows in splits.values() for row in rows])
    if shared := shared_groups(splits):
        notes["patients or source documents found in more than one split"] += shared
    corpus = Corpus.from_documents(name, splits, notes=dict(notes), **facts)
    # A registered corpus's overlap belongs to its protocol. A user may not know of theirs.
    return (
        corpus.varied(f"{shared:,} groups in more than one split")
        if shared and not corpus.registered
        else corpus
    )


def tidy(
    splits: Mapping[str, Sequence[Document]], notes: Counter[str], label: str | None = None
) -> dict[str, list[Document]]:
    """Sorts answers, drops repeated ones, and gives each label one spelling (or all of them `label`)."""
    found = Counter(name for rows in splits.values() for row in rows for name in row.answers or ())
    usual: dict[str, str] = {}
    neat = {name: " ".join(unicodedata.normalize("NFC", name).split()) for name, _ in found.most_common()}
    names = {name: label or usual.setdefault(_essence(own), own) for name, own in neat.items()}
    if label is None and len(usual) < len(found):
        notes["label spellings merged"] += len(found) - len(usual)
    if label is not None and len(found) > 1:
        notes[f"types merged into {label}"] += len(found)

    def tidy_row(row: Document) -> Document:
        if row.labels:
            return replace(row, labels=sorted({names[name] for name in row.labels}))
        if not row.spans:
            return row
        spans = sorted({span._replace(label=names[span.label]) for span in row.spans})
        if len(spans) < len(row.spans):
            notes["repeated annotations skipped"] += len(row.spans) - len(spans)
        return replace(row, spans=spans)

    return {split: [tidy_row(row) for row in rows] for split, rows in splits.items()}


def _essence(label: str) -> str:
    """Without what typing varies: case, full-width letters, and a full stop at the end."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def _require_limits(name: str, rows: Sequence[Document]) -> None:
    labels = {label for row in rows for label in row.answers or ()}
    for count, limit, what in (
        (len(rows), MAX_DOCUMENTS, "documents"),
        (max((len(row.text) for row in rows), default=0), MAX_CHARACTERS, "characters in one document"),
        (len(labels), MAX_LABELS, "different labels"),
        (max(map(len, labels), default=0), LONGEST_NAME, "characters in one label"),
    ):
        if count > limit:
            raise SettingError(f"{name} has {count:,} {what}, and the limit is {limit:,}.")


def shared_groups(splits: Mapping[str, Sequence[Document]]) -> int:
    groups = Counter(group for rows in splits.values() for group in {row.group for row in rows} - {None})
    return sum(count > 1 for count in groups.values())

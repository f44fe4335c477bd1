"""From CSV files or a DataFrame to a Corpus."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from clinhelpers.corpora.tidy import assemble
from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.errors import FormatError, RowError, SettingError
from clinhelpers.formats.labelled import CODE, Empty, read_labelled, with_text
from clinhelpers.formats.table import read_tables

_NEGATIVES = {("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"), ("nein", "ja")}


class TableOptions(NamedTuple):
    columns: Mapping[str, Any]
    empty: Empty | None


AS_IT_COMES = TableOptions({}, None)


def table_corpus(
    name: str, splits: Mapping[str, list[Document]], grouped: bool, notes: Counter[str], **facts: Any
) -> Corpus:
    corpus = assemble(name, splits, notes, variant="" if grouped else "no patient column", **facts)
    for labels in (corpus.labels, corpus.labels[::-1]):
        if not corpus.problem.multi_label and tuple(map(str.lower, labels)) in _NEGATIVES:
            return replace(corpus, problem=replace(corpus.problem, negative=labels[0]))
    return corpus


def load_tables(
    name: str, parts: Mapping[str, list[Path]], table: TableOptions, notes: Counter[str], **facts: Any
) -> Corpus:
    text = table.columns.get("text", "text")
    frame = read_tables(parts, str(text))
    try:
        if table.columns.get("label") is not False:
            frame = with_text(frame, table.columns.get("text"), notes)
        splits, grouped, multi_label = read_labelled(frame, table.columns, table.empty, notes)
    except RowError as error:
        path, line = frame.index[error.row]
        raise FormatError(path, line, error.cause) from None
    except SettingError as error:
        raise FormatError(next(iter(parts.values()))[0], None, str(error)) from None
    facts["multi_label"] = multi_label or facts.get("multi_label", False)
    answers = [row.labels or () for rows in splits.values() for row in rows]
    has_codes = all(CODE.match(label) for own in answers for label in own)
    if grouped and (facts["multi_label"] or has_codes) and max(map(len, answers)) == 1:
        splits = {split: _join_rows(rows, notes) for split, rows in splits.items()}
    return table_corpus(name, splits, grouped, notes, **facts)


def _join_rows(rows: list[Document], notes: Counter[str]) -> list[Document]:
    """Hospital systems export a row per code. A patient's rows with one text and other labels are one."""
    copies = defaultdict(list)
    for row in rows:
        copies[row.group, row.text, row.text_pair].append(row)
    joined = []
    for own in copies.values():
        if len(labels := {label for row in own for label in row.labels or ()}) > 1:
            notes["rows joined into the note of the same patient and text"] += len(own) - 1
            own = [replace(own[0], labels=sorted(labels))]
        joined += own
    return sorted(joined, key=lambda row: int(row.id))


def load_table_of_notes(name: str, path: Path, **facts: Any) -> Corpus:
    """With its labels if it has any, so that it is split as a study splits it."""
    with suppress(FormatError):
        return load_tables(name, {"all": [path]}, AS_IT_COMES, Counter(), **facts)
    return load_tables(name, {"all": [path]}, TableOptions({"label": False}, None), Counter(), **facts)

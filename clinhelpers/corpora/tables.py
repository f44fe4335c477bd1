"""From a table, in a file or in memory, to a Corpus."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from datasets import Dataset

from clinhelpers.corpora.tidy import assemble
from clinhelpers.corpus import NO_PATIENTS, Corpus
from clinhelpers.document import WITH_PATIENT, Document
from clinhelpers.errors import FormatError, RowError, SettingError
from clinhelpers.formats.columns import Columns
from clinhelpers.formats.exports import as_plain_table, one_row_per_note
from clinhelpers.formats.frame import read_frame
from clinhelpers.formats.label_cells import CODE
from clinhelpers.formats.parquet import arrow_rows
from clinhelpers.formats.table import read_tables

_NEGATIVES = {("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"), ("nein", "ja")}


def load_frame(name: str, frame: pd.DataFrame, columns: Columns, notes: Counter[str], **facts: Any) -> Corpus:
    frame, columns = as_plain_table(frame, columns)
    splits, by_patient, multi_label = read_frame(frame, columns, notes)
    facts["multi_label"] = multi_label or facts.get("multi_label", False)
    rows = [row for own in splits.values() for row in own]
    answers = [row.labels or () for row in rows]
    has_codes = all(CODE.match(label) for own in answers for label in own)
    if by_patient and (facts["multi_label"] or has_codes) and max(map(len, answers), default=0) == 1:
        splits = {split: _join_rows(own, notes) for split, own in splits.items()}
    variants = {
        (row.group, row.text, row.text_pair, *sorted(row.answers))
        for own in splits.values()
        for row in own
        if row.answers is not None
    }
    notes.update(
        ["copies of a note with other answers"] * (len(variants) - len({own[:3] for own in variants}))
    )
    notes[WITH_PATIENT] = by_patient
    facts["variant"] = NO_PATIENTS * (not by_patient and rows[0].words is None)
    facts["text_columns"] = tuple(
        map(str, columns.find("text", list(frame)) if columns.given("text") else ())
    )
    files = [place[0] if isinstance(place, tuple) else None for place in frame.index]
    corpus = assemble(name, splits, notes, file_of=lambda row: files[int(row.id)], **facts)
    for labels in (corpus.labels, corpus.labels[::-1]):
        if not corpus.problem.multi_label and tuple(map(str.lower, labels)) in _NEGATIVES:
            return replace(corpus, problem=replace(corpus.problem, negative=labels[0]))
    return corpus


def load_tables(
    name: str, parts: Mapping[str, list[Path]], columns: Columns, notes: Counter[str], **facts: Any
) -> Corpus:
    frame = read_tables(parts, columns, notes)
    try:
        frame = one_row_per_note(frame, columns, notes)
        return load_frame(name, frame, columns, notes, **facts)
    except RowError as error:
        path, line = frame.index[error.row]
        raise FormatError(path, line, error.cause) from None
    except SettingError as error:
        raise FormatError(next(iter(parts.values()))[0], None, str(error)) from None


def load_table_of_notes(name: str, path: Path, **facts: Any) -> Corpus:
    """With its labels if it has any, so that it is split as a study splits it."""
    with suppress(FormatError):
        return load_tables(name, {"all": [path]}, Columns(), Counter(), **facts)
    return load_tables(name, {"all": [path]}, Columns(label=False), Counter(), **facts)


def dataset_frame(source: Dataset | Mapping[str, Dataset]) -> pd.DataFrame:
    if isinstance(source, Mapping):
        return pd.concat(dataset_frame(rows).assign(split=str(split)) for split, rows in source.items())
    return pd.DataFrame(arrow_rows([source.with_format("arrow")[:]], source.features), dtype=object)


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

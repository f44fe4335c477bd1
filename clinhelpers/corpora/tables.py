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
from clinhelpers.formats import label_studio
from clinhelpers.formats.columns import Columns, plain_cell
from clinhelpers.formats.frame import read_frame
from clinhelpers.formats.label_cells import CODE
from clinhelpers.formats.parquet import arrow_rows
from clinhelpers.formats.table import read_tables

_NEGATIVES = {("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive"), ("nein", "ja")}


def load_frame(name: str, frame: pd.DataFrame, columns: Columns, notes: Counter[str], **facts: Any) -> Corpus:
    splits, by_patient, multi_label = read_frame(*_without_tools(frame, columns), notes)
    facts["multi_label"] = multi_label or facts.get("multi_label", False)
    rows = [row for own in splits.values() for row in own]
    answers = [row.labels or () for row in rows]
    has_codes = all(CODE.match(label) for own in answers for label in own)
    if by_patient and (facts["multi_label"] or has_codes) and max(map(len, answers), default=0) == 1:
        splits = {split: _join_rows(own, notes) for split, own in splits.items()}
    notes[WITH_PATIENT] = by_patient
    facts["variant"] = NO_PATIENTS * (not by_patient and rows[0].words is None)
    facts["text_columns"] = tuple(map(str, columns.given("text")))
    corpus = assemble(name, splits, notes, **facts)
    for labels in (corpus.labels, corpus.labels[::-1]):
        if not corpus.problem.multi_label and tuple(map(str.lower, labels)) in _NEGATIVES:
            return replace(corpus, problem=replace(corpus.problem, negative=labels[0]))
    return corpus


def load_tables(
    name: str, parts: Mapping[str, list[Path]], columns: Columns, notes: Counter[str], **facts: Any
) -> Corpus:
    frame = read_tables(parts, columns, notes)
    try:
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


def _without_tools(frame: pd.DataFrame, columns: Columns) -> tuple[pd.DataFrame, Columns]:
    """The exports of Label Studio and doccano, as any other table."""
    if columns.label is False:
        return frame, columns
    if label_studio.ANSWERS in frame:
        cells = label_studio.labels_of(frame[label_studio.ANSWERS], columns)
        answers = pd.Series(cells, frame.index, object)
        # A task that was submitted says "no finding" by an empty list, so only the others are unlabelled.
        empty = columns.empty or ("unlabelled" if [] not in cells else None)
        return frame.assign(**{label_studio.ANSWERS: answers}), replace(
            columns, label=label_studio.ANSWERS, empty=empty
        )
    if "Comments" in frame and "id" in frame:
        # doccano writes an empty list for a note that nobody opened, and in a CSV file # between labels.
        frame = frame.copy()
        for name in {"label", "entities", "cats"} & set(frame):
            own = [
                cell.split("#") if isinstance(cell, str) else cell for cell in map(plain_cell, frame[name])
            ]
            frame[name] = pd.Series([cell or None for cell in own], frame.index, object)
    return frame, columns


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

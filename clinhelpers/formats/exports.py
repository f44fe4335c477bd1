"""The exports of Label Studio, doccano and Prodigy, turned into a table like any other."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from clinhelpers.errors import SettingError
from clinhelpers.formats import label_studio, prodigy
from clinhelpers.formats.columns import Cell, Columns, argument, plain_cell
from clinhelpers.formats.labelled import fill_empty
from clinhelpers.formats.span_cells import holds_spans

_DOCCANO_ANSWERS = ("label", "entities", "cats")
_JOINED = re.compile(r"\w#\w")


def one_row_per_note(frame: pd.DataFrame, columns: Columns, notes: Counter[str]) -> pd.DataFrame:
    """These exports repeat a note for each annotator. The last one who answered it counts."""
    if columns.label is not False and prodigy.is_export(frame):
        return prodigy.one_row_per_text(frame, notes)
    if label_studio.ANSWERS in frame and frame["id"].notna().all():
        answered, identity = frame[label_studio.ANSWERS].notna(), frame.drop(columns=label_studio.ANSWERS)
    elif {"id", "text"} <= set(frame) and ("annotation_id" in frame or _is_doccano(frame)):
        answered = frame.filter(_DOCCANO_ANSWERS).map(lambda cell: bool(plain_cell(cell))).any(axis=1)
        identity = frame[["id", "text"]]
    else:
        return frame
    rows = identity.map(str).reset_index(drop=True)
    kept = rows.iloc[answered.to_numpy().argsort(kind="stable")].drop_duplicates(keep="last").index
    notes.update(["further annotations of a task skipped"] * (len(frame) - len(kept)))
    return frame.iloc[sorted(kept)]


def as_plain_table(frame: pd.DataFrame, columns: Columns) -> tuple[pd.DataFrame, Columns]:
    if label_studio.ANSWERS in frame or "annotation_id" in frame:
        for name in columns.find("text", list(frame)):
            label_studio.require_texts(frame[name])
    if columns.label is not False and label_studio.ANSWERS in frame:
        return _with_labels(
            frame, columns, _settled(_answers_to_one(frame[label_studio.ANSWERS], columns), columns)
        )
    if prodigy.GOLD in frame and set(columns.given("label")) <= {"label", "accept", "spans"}:
        return _with_labels(frame, columns, _answers_to_one(frame[prodigy.GOLD], columns))
    if _is_doccano(frame):
        # It writes an empty list for a note that nobody opened, and in a CSV file # between labels.
        frame = frame.copy()
        for name in frame.filter(_DOCCANO_ANSWERS):
            own = [cell or None for cell in map(plain_cell, frame[name])]
            if any(isinstance(cell, str) and _JOINED.search(cell) for cell in own):
                own = [str(cell).split("#") if cell else None for cell in own]
            frame[name] = pd.Series(own, frame.index, object)
    return frame, columns


def _with_labels(frame: pd.DataFrame, columns: Columns, cells: list[Cell]) -> tuple[pd.DataFrame, Columns]:
    frame = frame.assign(labels=pd.Series(cells, frame.index, object))
    return frame, replace(columns, label="labels", empty="unlabelled" if None in cells else None)


def _answers_to_one(answers: Iterable[Any], columns: Columns) -> list[Cell]:
    """Each task's answer to the only question, or to the one that was named."""
    tasks = [own if isinstance(own, dict) else None for own in answers]
    questions = sorted({question for own in tasks for question in own or ()})
    if not questions:
        raise SettingError("No task has been annotated with labels or choices.")
    if len(questions) > 1 and not columns.given("label"):
        raise SettingError(
            f"The tasks answer several questions: {', '.join(questions)}. Name one with {argument('label')}."
        )
    question = columns.find("label", questions)[0] if columns.given("label") else questions[0]
    return [None if own is None else own.get(question, []) for own in tasks]


def _is_doccano(frame: pd.DataFrame) -> bool:
    return "Comments" in frame and "id" in frame


def _settled(cells: list[Cell], columns: Columns) -> list[Cell]:
    """A task that nobody submitted is unlabelled. One without its single choice could be either."""
    if any(map(holds_spans, cells)) or any(len(cell or ()) > 1 for cell in cells):
        return cells
    submitted = fill_empty([["-"] if cell is None else cell or None for cell in cells], [], columns.empty)
    return [None if cell is None else own for cell, own in zip(cells, submitted, strict=True)]

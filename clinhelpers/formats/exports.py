"""The exports of Label Studio and doccano, turned into a table like any other."""

import re
from collections import Counter
from dataclasses import replace

import pandas as pd

from clinhelpers.formats import label_studio
from clinhelpers.formats.columns import Cell, Columns, plain_cell
from clinhelpers.formats.labelled import fill_empty
from clinhelpers.formats.span_cells import holds_spans

_DOCCANO_ANSWERS = ("label", "entities", "cats")
_JOINED = re.compile(r"\w#\w")


def one_row_per_note(frame: pd.DataFrame, notes: Counter[str]) -> pd.DataFrame:
    """These exports repeat a note for each annotator. The last one who answered it counts."""
    if not ({"id", "text"} <= set(frame) and ("annotation_id" in frame or _is_doccano(frame))):
        return frame
    answered = frame.filter(_DOCCANO_ANSWERS).map(lambda cell: bool(plain_cell(cell))).any(axis=1)
    rows = pd.DataFrame({name: list(map(str, frame[name])) for name in ("id", "text")})
    kept = rows.iloc[answered.to_numpy().argsort(kind="stable")].drop_duplicates(keep="last").index
    notes.update(["further annotations of a task skipped"] * (len(frame) - len(kept)))
    return frame.iloc[sorted(kept)]


def as_plain_table(frame: pd.DataFrame, columns: Columns) -> tuple[pd.DataFrame, Columns]:
    if columns.label is not False and label_studio.ANSWERS in frame:
        cells = _settled(label_studio.labels_of(frame[label_studio.ANSWERS], columns), columns)
        frame = frame.assign(labels=pd.Series(cells, frame.index, object))
        return frame, replace(columns, label="labels", empty="unlabelled" if None in cells else None)
    if _is_doccano(frame):
        # It writes an empty list for a note that nobody opened, and in a CSV file # between labels.
        frame = frame.copy()
        for name in frame.filter(_DOCCANO_ANSWERS):
            own = [cell or None for cell in map(plain_cell, frame[name])]
            if any(isinstance(cell, str) and _JOINED.search(cell) for cell in own):
                own = [str(cell).split("#") if cell else None for cell in own]
            frame[name] = pd.Series(own, frame.index, object)
    return frame, columns


def _is_doccano(frame: pd.DataFrame) -> bool:
    return "Comments" in frame and "id" in frame


def _settled(cells: list[Cell], columns: Columns) -> list[Cell]:
    """A task that nobody submitted is unlabelled. One without its single choice could be either."""
    if any(map(holds_spans, cells)) or any(len(cell or ()) > 1 for cell in cells):
        return cells
    submitted = fill_empty([["-"] if cell is None else cell or None for cell in cells], [], columns.empty)
    return [None if cell is None else own for cell, own in zip(cells, submitted, strict=True)]

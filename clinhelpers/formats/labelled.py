"""The answers in a table: one label, several in a cell, a column per label, or spans in a cell."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd

from clinhelpers.document import Document
from clinhelpers.errors import RowError, SettingError
from clinhelpers.formats.columns import (
    LONGEST_NAME,
    SPAN_NAMES,
    USUAL,
    Cell,
    Columns,
    Empty,
    argument,
    filled_columns,
    named,
    plain_cell,
    plain_name,
)
from clinhelpers.formats.flags import FLAGS, MISSING, ZEROS, flag, unnamed_flags, without_unfilled_forms
from clinhelpers.formats.label_cells import as_lists
from clinhelpers.formats.span_cells import holds_spans, read_spans
from clinhelpers.formats.text import LINE_END

Labels = list[list[str] | None]
_FORMULA_ERROR = re.compile(r"(?i)#(N/A|NV|[A-Z/]+0?[!?])")  # Such as #DIV/0! from a spreadsheet.
_CODE_LIKE = re.compile(r"[A-Za-z]?\d[\w.-]+")


def read_answers(
    frame: pd.DataFrame, texts: list[str], columns: Columns, notes: Counter[str]
) -> tuple[list[Document], bool]:
    """A document for each row, and whether the layout allows several labels. Line breaks become LF."""
    if columns.label is False:
        return _documents(texts, [None] * len(texts)), False
    found = _label_columns(frame, columns)
    names = found or unnamed_flags(frame, columns, notes)
    frame = without_unfilled_forms(frame, names)
    if len(found) != 1:
        return _documents(texts, _read_flags(frame, names, columns.empty)), True
    cells = list(map(plain_cell, frame[found[0]].tolist()))
    if columns.empty == "unlabelled" and None not in cells:
        cells = [None if cell in ([], "[]") else cell for cell in cells]
    if not any(map(holds_spans, cells)):
        labels, multi_label = _read_labels(cells, plain_name(found[0]) == "labels", columns)
        _require_labels(labels)
        return _documents(texts, labels), multi_label
    if len(columns.find_in(frame, "text")) > 1:
        raise SettingError("Spans count characters in one text, so give one text column.")
    texts, spans = read_spans(fill_empty(cells, [], columns.empty), texts, notes, columns.inclusive_ends)
    _require_names([span.label for in_text in spans for span in in_text or ()])
    return [Document("", text, in_text) for text, in_text in zip(texts, spans, strict=True)], False


def _documents(texts: list[str], labels: Sequence[list[str] | None]) -> list[Document]:
    texts = [LINE_END.sub("\n", text).strip() for text in texts]
    return [Document("", text, labels=names) for text, names in zip(texts, labels, strict=True)]


def _label_columns(frame: pd.DataFrame, columns: Columns) -> list[Hashable]:
    found = columns.find_in(frame, "label") or named(filled_columns(frame), SPAN_NAMES)[:1]
    if not found and named(frame, USUAL["label"]):
        raise SettingError("No row has a label.")
    if set(found) & {*columns.find_in(frame, "text"), *columns.find_in(frame, "group")}:
        raise SettingError("The labels cannot be the column of the text or of the patient.")
    return found


def _read_labels(cells: list[Cell], is_plural: bool, columns: Columns) -> tuple[Labels, bool]:
    """Each row's labels, and whether the layout allows several. `is_plural` is for a column called labels."""
    cells = [None if isinstance(cell, str) and _FORMULA_ERROR.fullmatch(cell) else cell for cell in cells]
    if (lists := as_lists(cells, is_plural, columns.label_separator)) is None:
        return _read_one_each(cells, columns.empty)
    if not is_plural and {len(names) for names in lists if names} == {1}:  # doccano lists even one label.
        single: list[Cell] = [names[0] if names else None for names in lists]
        if [] in lists:
            fill_empty(single, None, columns.empty)  # Only to ask what an empty list means.
        return _read_one_each(single, columns.empty)
    return fill_empty(lists, [], columns.empty), not any(isinstance(cell, list) for cell in cells)


def _read_one_each(cells: list[Cell], empty: Empty | None) -> tuple[Labels, bool]:
    """An empty cell that is a negative becomes the column's own "no", or else a row without findings."""
    missing = _missing_marks(cells, empty)
    names = [str(cell) if cell and str(cell).casefold() not in missing else None for cell in cells]
    if all(re.fullmatch(r"-?\d{1,2}", ZEROS.sub("", name)) for name in set(names) if name):  # 1.0 is 1.
        names = [name and ZEROS.sub("", name) for name in names]
    classes = {name.casefold() for name in names if name}
    if len(classes) == 1:  # Only the findings were marked, so it asks what the empty cells mean.
        fill_empty(names, None, empty)
    if None not in names or empty != "negative":
        return [[name] if name else None for name in names], False
    if classes <= FLAGS.keys():
        no = next((name for name in names if name and not FLAGS[name.casefold()]), None)
        if no or classes == {"1"}:
            return [[name or no or "0"] for name in names], False
    return [[name] if name else [] for name in names], True


def _missing_marks(cells: list[Cell], empty: Empty | None) -> set[str]:
    """Among 0 and 1, or yes and no, NULL and the like are no class. Beside yes and no, NA may be one."""
    values = {flag(cell) for cell in set(map(str, filter(None, cells)))} - {None}
    if not values or not values <= FLAGS.keys():
        return {"\\n"}
    is_typed_by_hand = empty is None and not values <= {"0", "1", "true", "false"}
    return MISSING - {"na", "n/a", "none"} if is_typed_by_hand else MISSING


def fill_empty(cells: Sequence[Any], negative: Any, empty: Empty | None) -> list[Any]:
    """Puts `negative` in the empty cells if they mean that. It asks, unless some rows have an empty list."""
    if empty is None and None in cells and not (negative == [] and [] in cells):
        cause = (
            'an empty cell could mean "no finding" or "not labelled"; '
            f"say which with {argument('empty')}: negative or unlabelled"
        )
        raise RowError(list(cells).index(None), cause)
    return [negative if cell is None and empty == "negative" else cell for cell in cells]


def _read_flags(frame: pd.DataFrame, names: list[Hashable], empty: Empty | None) -> Labels:
    """A row with an unlabelled cell is unlabelled as a whole."""
    flags = {}
    for name in names:
        cells = list(map(flag, frame[name].tolist()))
        if odd := [row for row, cell in enumerate(cells) if cell and cell not in FLAGS]:
            raise RowError(odd[0], f"{name} must be 0 or 1, yes or no, ja or nein")
        flags[str(name)] = fill_empty(cells, "0", empty)
    return [
        None if None in row else [name for name, cell in zip(flags, row, strict=True) if FLAGS[str(cell)]]
        for row in zip(*flags.values(), strict=True)
    ]


def _require_labels(answers: Labels) -> None:
    """Refuses what only looks like labels. Label names are shown and stored, so no note may become one."""
    rows = [labels for labels in answers if labels is not None]
    names, sizes = [name for labels in rows for name in labels], set(map(len, rows))
    if not names:
        raise SettingError("No row has a label.")
    if len(sizes) == 1 and max(sizes) > 1 and set(names) <= {"0", "1", "False", "True"}:
        raise SettingError("The labels are lists of 0 and 1. Give each row the names of its labels instead.")
    _require_names(names, allow_rare_codes=sizes != {1})


def _require_names(given: Sequence[str], allow_rare_codes: bool = False) -> None:
    """Refuses free text. With several labels to a note, most codes may well occur only once."""
    names = {name for name in set(given) if not (allow_rare_codes and _CODE_LIKE.match(name))}
    mostly_distinct = len(names) > max(len(given) / 2, 10)
    if mostly_distinct or any(len(name) > LONGEST_NAME or "\n" in name for name in names):
        raise SettingError(
            f"The label column holds free text or measurements: most of its cells differ, or one has several "
            f"lines or over {LONGEST_NAME} characters. Name the right column with {argument('label')}."
        )

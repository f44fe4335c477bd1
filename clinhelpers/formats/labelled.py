"""The answers in a table: one label, several in a cell, a column per label, or spans in a cell."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from clinhelpers.document import Span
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
from clinhelpers.formats.flags import FLAGS, MISSING, ZEROS, flag, only_flag_columns, without_unfilled_forms
from clinhelpers.formats.label_cells import as_lists
from clinhelpers.formats.span_cells import holds_spans, read_spans

Labels = list[list[str] | None]
_FORMULA_ERROR = re.compile(r"(?i)#(N/A|NV|[A-Z/]+0?[!?])")  # Such as #DIV/0! from a spreadsheet.
_CODE_LIKE = re.compile(r"[A-Za-z]?\d[\w.-]+")


class Answers(NamedTuple):
    """Spans come with the texts that their offsets count."""

    labels: Labels | None = None
    multi_label: bool = False
    texts: list[str] | None = None
    spans: list[list[Span] | None] | None = None


def read_answers(frame: pd.DataFrame, texts: list[str], columns: Columns, notes: Counter[str]) -> Answers:
    if columns.label is False:
        return Answers()
    names = filled_columns(frame)
    found = (
        columns.find("label", list(frame) if columns.given("label") else names)
        or named(names, SPAN_NAMES)[:1]
    )
    if not found and named(frame, USUAL["label"]):
        raise SettingError("No row has a label.")
    if set(found) & {name for role in ("text", "group") for name in columns.find(role, names)}:
        raise SettingError("The labels cannot be the column of the text or of the patient.")
    is_one_column = len(found) == 1
    if not found:
        found = only_flag_columns(frame, columns)
        notes[f"columns of 0 and 1 read as labels ({', '.join(map(str, found))})"] += len(found)
    frame = without_unfilled_forms(frame, found)
    if not is_one_column:
        return Answers(_read_flags(frame, found, columns.empty), multi_label=True)
    cells = list(map(plain_cell, frame[found[0]].tolist()))
    if columns.empty == "unlabelled" and None not in cells:
        cells = [None if cell in ([], "[]") else cell for cell in cells]
    if not any(map(holds_spans, cells)):
        answers = _read_labels(cells, plain_name(found[0]) == "labels", columns)
        _require_labels(answers.labels or [])
        return answers
    if len(columns.find("text", names)) > 1:
        raise SettingError("Spans count characters in one text, so give one text column.")
    texts, spans = read_spans(fill_empty(cells, [], columns.empty), texts, notes, columns.inclusive_ends)
    _require_names([span.label for own in spans for span in own or ()])
    return Answers(texts=texts, spans=spans)


def _read_labels(cells: list[Cell], is_plural: bool, columns: Columns) -> Answers:
    cells = [None if isinstance(cell, str) and _FORMULA_ERROR.fullmatch(cell) else cell for cell in cells]
    if (lists := as_lists(cells, is_plural, columns.label_separator)) is None:
        return _read_one_each(cells, columns.empty)
    if not is_plural and {len(own) for own in lists if own} == {1}:  # doccano lists even one label.
        single: list[Cell] = [own[0] if own else None for own in lists]
        if [] in lists:
            fill_empty(single, None, columns.empty)
        return _read_one_each(single, columns.empty)
    is_typed = any(isinstance(cell, list) for cell in cells)
    return Answers(fill_empty(lists, [], columns.empty), multi_label=not is_typed)


def _read_one_each(cells: list[Cell], empty: Empty | None) -> Answers:
    cells = _without_markers(cells, empty)
    values = {str(cell) for cell in cells if cell}
    if all(re.fullmatch(r"-?\d{1,2}", ZEROS.sub("", value)) for value in values):  # Saved as decimals.
        cells = [cell and ZEROS.sub("", str(cell)) for cell in cells]
    values = {str(cell).casefold() for cell in cells if cell}
    if len(values) == 1:  # Only the findings were marked.
        fill_empty(cells, None, empty)
    if None not in cells or empty != "negative":
        return Answers([[str(cell)] if cell else None for cell in cells])
    if values <= FLAGS.keys():
        no = next((cell for cell in cells if cell and not FLAGS[str(cell).casefold()]), None)
        if no or values == {"1"}:
            return Answers([[str(cell or no or "0")] for cell in cells])
    return Answers([[str(cell)] if cell else [] for cell in cells], multi_label=True)


def _without_markers(cells: list[Cell], empty: Empty | None) -> list[Cell]:
    """Among 0 and 1, or yes and no, NULL and the like are no class. Beside yes and no, NA may be one."""
    values = {flag(cell) for cell in set(map(str, filter(None, cells)))} - {None}
    markers = {"\\n"}
    if values and values <= FLAGS.keys():
        is_typed = empty is None and not values <= {"0", "1", "true", "false"}
        markers = MISSING - ({"na", "n/a", "none"} if is_typed else set())
    return [None if str(cell).casefold() in markers else cell for cell in cells]


def fill_empty(cells: Sequence[Any], nothing: Any, empty: Empty | None) -> list[Any]:
    """Where negatives are written as empty lists, nothing is in doubt: an empty cell is unlabelled."""
    if empty is None and None in cells and not (nothing == [] and [] in cells):
        cause = (
            'an empty cell could mean "no finding" or "not labelled"; '
            f"say which with {argument('empty')}: negative or unlabelled"
        )
        raise RowError(list(cells).index(None), cause)
    return [nothing if cell is None and empty == "negative" else cell for cell in cells]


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
    names, sizes = {name for labels in rows for name in labels}, set(map(len, rows))
    if not names:
        raise SettingError("No row has a label.")
    if len(sizes) == 1 and max(sizes) > 1 and names <= {"0", "1", "False", "True"}:
        raise SettingError("The labels are lists of 0 and 1. Give each row the names of its labels instead.")
    _require_names([name for labels in rows for name in labels], has_long_tail=sizes != {1})


def _require_names(given: Sequence[str], has_long_tail: bool = False) -> None:
    """With several to a note, most codes may well occur only once."""
    names = {name for name in set(given) if not (has_long_tail and _CODE_LIKE.match(name))}
    mostly_distinct = len(names) > max(len(given) / 2, 10)
    if mostly_distinct or any(len(name) > LONGEST_NAME or "\n" in name for name in names):
        raise SettingError(
            f"The label column holds free text or measurements: most of its cells differ, or one has several "
            f"lines or over {LONGEST_NAME} characters. Name the right column with {argument('label')}."
        )

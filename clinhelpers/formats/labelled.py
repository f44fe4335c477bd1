"""The answers in a table: one label, several in a cell, a column per label, or spans in a cell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from clinhelpers.document import Span
from clinhelpers.errors import RowError, SettingError
from clinhelpers.formats.columns import (
    LONGEST_NAME,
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
from clinhelpers.formats.label_cells import as_lists, codes_in, has_lists
from clinhelpers.formats.span_cells import holds_spans, read_spans

Labels = list[list[str] | None]
_FLAGS = {
    **dict.fromkeys(["1", "true", "yes", "y", "wahr", "ja", "j", "x", "是", "checked"], True),
    **dict.fromkeys(["0", "false", "no", "n", "falsch", "nein", "否", "unchecked"], False),
}
_ZEROS = re.compile(r"(?i)([.,]0+)?(e\+0+)?$")
_CODE_LIKE = re.compile(r"[A-Za-z]?\d[\w.-]+")
_GRADES = {"-1", "2", "3", "+", "++", "-", "?"}
_NOTHING = {"null", "nan", "\\n", "-"}  # What databases and people write for an empty list.
_MISSING = {"na", "n/a", "#n/a", "#nv", "null", "nan", "none", "\\n", "."}  # And for an empty 0 or 1.
_NO_FINDINGS = ("id", "annotator", "annotationid", "sex", "gender", "geschlecht", "male", "female")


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
    found = columns.find("label", names) or named(names, ("entities", "spans", "cats"))[:1]
    if not found and named(frame, USUAL["label"]):
        raise SettingError("No row has a label.")
    if set(found) & {name for role in ("text", "group") for name in columns.find(role, names)}:
        raise SettingError("The labels cannot be the column of the text or of the patient.")
    if len(found) != 1:
        return Answers(_flag_columns(frame, found, columns, notes), multi_label=True)
    cells = list(map(plain_cell, frame[found[0]].tolist()))
    if columns.empty == "unlabelled" and None not in cells:
        cells = [None if cell in ([], "[]") else cell for cell in cells]
    if not any(map(holds_spans, cells)):
        answers = _read_labels(cells, plain_name(found[0]) == "labels", columns.empty)
        _require_labels(answers.labels or [])
        return answers
    if len(columns.given("text")) > 1:
        raise SettingError("Spans count characters in one text, so give one text column.")
    texts, spans = read_spans(fill_empty(cells, [], columns.empty), texts, notes, columns.inclusive_ends)
    _require_names([span.label for own in spans for span in own or ()])
    return Answers(texts=texts, spans=spans)


def _read_labels(cells: list[Cell], is_plural: bool, empty: Empty | None) -> Answers:
    if has_lists(cells, is_plural):
        cells = [None if isinstance(cell, str) and cell.casefold() in _NOTHING else cell for cell in cells]
        lists = as_lists(cells)
        if not is_plural and {len(own) for own in lists if own} == {1}:  # doccano lists even one label.
            single: list[Cell] = [own[0] if own else None for own in lists]
            if [] in lists:
                fill_empty(single, None, empty)
            return _read_one_each(single, empty)
        is_typed = any(isinstance(cell, list) for cell in cells)
        return Answers(fill_empty(lists, [], empty), multi_label=not is_typed)
    return _read_one_each(cells, empty)


def _read_one_each(cells: list[Cell], empty: Empty | None) -> Answers:
    cells = _without_markers(cells, empty)
    values = {str(cell) for cell in cells if cell}
    if all(re.fullmatch(r"-?\d{1,2}", _ZEROS.sub("", value)) for value in values):  # Saved as decimals.
        cells = [cell and _ZEROS.sub("", str(cell)) for cell in cells]
    values = {str(cell).casefold() for cell in cells if cell}
    if len(values) == 1:  # Only the findings were marked.
        fill_empty(cells, None, empty)
    if None not in cells or empty != "negative":
        return Answers([[str(cell)] if cell else None for cell in cells])
    if values <= _FLAGS.keys():
        no = next((cell for cell in cells if cell and not _FLAGS[str(cell).casefold()]), None)
        if no or values == {"1"}:
            return Answers([[str(cell or no or "0")] for cell in cells])
    return Answers([[str(cell)] if cell else [] for cell in cells], multi_label=True)


def _without_markers(cells: list[Cell], empty: Empty | None) -> list[Cell]:
    """Among 0 and 1, or yes and no, NULL and the like are no class. Beside yes and no, NA may be one."""
    values = {_flag(cell) for cell in set(map(str, filter(None, cells)))} - {None}
    markers = {"#n/a", "#nv", "\\n"}
    if values and values <= _FLAGS.keys():
        is_typed = empty is None and not values <= {"0", "1", "true", "false"}
        markers = _MISSING - ({"na", "n/a", "none"} if is_typed else set())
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


def _flag_columns(
    frame: pd.DataFrame, given: list[Hashable], columns: Columns, notes: Counter[str]
) -> Labels:
    """The given columns, or all that fit. A row with an unlabelled cell is unlabelled as a whole."""
    taken = {name for role in USUAL for name in columns.find(role, filled_columns(frame))}
    flags, categories = {}, []
    for name in given or (name for name in frame if name not in taken):
        cells = [_flag(cell) for cell in frame[name].tolist()]
        odd = [row for row, cell in enumerate(cells) if cell and cell not in _FLAGS]
        filled = [cell for cell in cells if cell]
        if not given and 2 * sum(bool(codes_in(cell)) for cell in filled[:100]) > len(filled[:100]):
            raise SettingError(f"The column {name} holds codes. Name the labels with {argument('label')}.")
        is_other = 2 * len(odd) >= len(filled) and not (filled and set(filled) <= {*_FLAGS, *_GRADES})
        if not given and (is_other or plain_name(name) in _NO_FINDINGS):
            notes[f"columns that hold no labels skipped ({name})"] += 1
            is_category = 1 < len(set(filled)) <= max(len(filled) / 2, 2) and not str(filled[0])[:1].isdigit()
            categories += [name] * (is_category and plain_name(name) not in _NO_FINDINGS)
        elif odd:
            cause = f"{name} must be 0 or 1, yes or no, ja or nein; name the labels with {argument('label')}"
            raise RowError(odd[0], cause)
        else:
            flags[str(name)] = fill_empty(cells, "0", columns.empty)
    if len(flags) == 1 and categories:
        rivals = ", ".join(map(str, [*categories, *flags]))
        raise SettingError(
            f"Several columns could be the label: {rivals}. Name one with {argument('label')}."
        )
    if not flags:
        raise SettingError(
            "No column is called label or labels, and none holds 0 and 1. Name the right one with "
            f"{argument('label')}, or give label=False for texts alone."
        )
    return [
        None if None in row else [name for name, cell in zip(flags, row, strict=True) if _FLAGS[str(cell)]]
        for row in zip(*flags.values(), strict=True)
    ]


def _flag(cell: object) -> str | None:
    word = plain_cell(cell)
    word = None if word is None else unicodedata.normalize("NFKC", str(word)[:LONGEST_NAME]).casefold()
    return None if word is None or word in _MISSING else _ZEROS.sub("", word)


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

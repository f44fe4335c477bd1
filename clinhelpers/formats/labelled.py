"""The answers in a table of strings: one label, several in a cell, a column per label, or spans in a cell."""

import ast
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import pandas as pd

from clinhelpers.document import Document, Span
from clinhelpers.errors import RowError, SettingError
from clinhelpers.formats.frame import ROLES, find_column, has_labels, plain_name, read_frame
from clinhelpers.formats.standoff import trim
from clinhelpers.formats.text import LINE_END

Empty = Literal["negative", "unlabelled"]
_FLAGS = {
    **dict.fromkeys(["1", "true", "yes", "y", "wahr", "ja", "j", "x"], True),
    **dict.fromkeys(["0", "false", "no", "n", "falsch", "nein"], False),
}
_ZEROS = re.compile(r"([.,]0+)?(e\+0+)?$")
_SEPARATOR = re.compile(r"[,;|\r\n]")
_SPAN_LIST = re.compile(r"\[\s*[\[({]")
_GRADES = {"-1", "2", "3", "+", "++", "-", "?"}
_NOTHING = {"null", "nan", "\\n", "-"}  # What databases and people write for an empty list.
CODE = re.compile(r"(?i)\b(?:[A-Z]\d\d|\d-\d[\da-z]+)(?:\.[\da-z]+)?\b[*!†]?")  # Of ICD-10 or OPS.
_SPAN_FORM = "spans must be a list of [start, end, type], with start before end and both within the text"


class Labelled(NamedTuple):
    splits: dict[str, list[Document]]
    grouped: bool
    multi_label: bool


def read_labelled(
    frame: pd.DataFrame, given: Mapping[str, Any], empty: Empty | None, notes: Counter[str]
) -> Labelled:
    """Line breaks in a text become LF, and its spans move with them."""
    column = find_column(frame, "text", given.get("text"))
    raw = frame[column].tolist()
    texts, spans, several = [LINE_END.sub("\n", text).strip() for text in raw], None, False
    answers: list[Any] = []
    if given.get("label") is None and not has_labels(frame):
        answers, several = _flag_columns(frame, given, empty, notes), True
    elif (name := find_column(frame, "label", given.get("label"))) is not None:
        cells = frame[name].tolist()
        if any(cell and _SPAN_LIST.match(cell) for cell in cells):
            texts, spans = _spans(_fill(cells, "[]", empty), raw, notes)
        elif several := _has_lists(cells, plain_name(name) == "labels"):
            cells = [None if cell and cell.casefold() in _NOTHING else cell for cell in cells]
            answers = [cell and _names(cell) for cell in _fill(cells, "[]", empty)]
        elif {cell and _ZEROS.sub("", cell) for cell in cells} <= {"0", "1", None}:
            answers = [cell[0] if cell else "0" * (empty == "negative") for cell in cells]
        elif several := None in cells and empty == "negative":
            answers = [[cell] if cell else [] for cell in cells]
        else:
            answers = cells
    frame, label = frame.reset_index(drop=True), "the answers as read"
    frame[column] = texts
    if answers:
        frame[label] = pd.Series(answers, dtype=object)
    splits, grouped = read_frame(frame, {**given, "label": bool(answers) and label}, notes)
    if spans:
        splits = {
            name: [replace(row, spans=spans[int(row.id)]) for row in own] for name, own in splits.items()
        }
        notes.update(["unlabelled rows"] * spans.count(None))
    return Labelled(splits, grouped, several)


def with_text(frame: pd.DataFrame, text: Any, notes: Counter[str]) -> pd.DataFrame:
    is_filled = frame[find_column(frame, "text", text)].str.strip() != ""
    if not is_filled.any():
        raise SettingError("No row has a text.")
    notes.update(["rows without text skipped"] * int((~is_filled).sum()))
    return frame[is_filled.to_numpy()]


def _fill(cells: Sequence[str | None], nothing: str, empty: Empty | None) -> list[str | None]:
    if None in cells and empty is None:
        cause = (
            'an empty cell could mean "no finding" or "not labelled"; '
            "set empty to negative or to unlabelled to say which"
        )
        raise RowError(cells.index(None), cause)
    return [nothing if cell is None and empty == "negative" else cell for cell in cells]


def _has_lists(cells: Sequence[str | None], is_plural: bool) -> bool:
    """In a column called label, a comma is part of a name unless what it parts also stands alone."""
    names = {cell.casefold() for cell in cells if cell}
    joined = [list(map(str.strip, _SEPARATOR.split(name))) for name in names if _SEPARATOR.search(name)]
    if names and all(name[0] + name[-1] in ("[]", "{}") for name in names):
        return True
    if any(len(_codes(name)) > 1 for name in names):
        return True
    if is_plural:
        return bool(joined) or None in cells
    return any(set(parts) <= names for parts in joined)


def _codes(cell: str) -> list[str]:
    """Those of a cell that holds nothing else but separators, and letters for certainty or side."""
    rest = re.findall(r"\w+", CODE.sub(" ", cell))
    return CODE.findall(cell) if all(len(word) == 1 and word.isalpha() for word in rest) else []


def _names(cell: str) -> list[str]:
    if codes := _codes(cell):
        return codes
    if cell[0] + cell[-1] in ("[]", "{}"):  # As Python, numpy, JSON or Postgres writes a list.
        quoted = re.findall(r"'([^']*)'|\"([^\"]*)\"", cell)
        return [a or b for a, b in quoted] if quoted else _SEPARATOR.split(cell[1:-1])
    return _SEPARATOR.split(cell)


def _flag_columns(
    frame: pd.DataFrame, given: Mapping[str, Any], empty: Empty | None, notes: Counter[str]
) -> list[list[str] | None]:
    """A row with an unlabelled cell is unlabelled as a whole."""
    taken = {find_column(frame, role, given.get(role)) for role in ROLES if role != "label"}
    flags = {}
    for name in (name for name in frame if name not in taken):
        cells = [cell and _ZEROS.sub("", cell.casefold()) for cell in frame[name]]
        odd = [row for row, cell in enumerate(cells) if cell and cell not in _FLAGS]
        filled = [cell for cell in cells if cell]
        if 2 * sum(bool(_codes(cell)) for cell in filled) > len(filled):
            raise SettingError(f"The column {name} holds codes. If they are the labels, call it labels.")
        if 2 * len(odd) >= len(filled) and not (filled and set(filled) <= {*_FLAGS, *_GRADES}):
            notes[f"columns that hold no labels skipped ({name})"] += 1
        elif odd:
            raise RowError(
                odd[0], f"{name} must be 0 or 1, yes or no, ja or nein; if it is no label, remove it"
            )
        else:
            flags[name] = _fill(cells, "0", empty)
    if not flags:
        raise SettingError(
            "No column is called label or labels, and none holds 0 and 1. Rename the right one. In Python, "
            "name it with label=, or give label=False for texts alone."
        )
    return [
        None if None in row else [str(name) for name, cell in zip(flags, row, strict=True) if _FLAGS[cell]]
        for row in zip(*flags.values(), strict=True)
    ]


def _spans(
    cells: Sequence[str | None], raw: Sequence[str], notes: Counter[str]
) -> tuple[list[str], list[list[Span] | None]]:
    """Saving may have made two characters of a line end or an umlaut. The reading that fits best wins."""
    as_given = [None if cell is None else _parse_spans(cell, row) for row, cell in enumerate(cells)]
    plain = [LINE_END.sub("\n", text) for text in raw]
    composed = [unicodedata.normalize("NFC", text) for text in plain]
    readings = ((plain, list(map(_without_returns, as_given, raw))), (plain, as_given), (composed, as_given))
    texts, found = min(readings, key=lambda reading: sum(map(_misfits, reading[1], reading[0])))
    for row, (spans, text) in enumerate(zip(found, texts, strict=True)):
        for position, (start, end, label, _) in enumerate(spans or ()):
            if end > len(text) or not text[start:end].strip():
                raise RowError(row, _SPAN_FORM)
            spans[position] = Span(*trim(text, start, end, notes), label)  # type: ignore[index]
    if 2 * (misfits := sum(map(_misfits, found, texts))) > sum(len(spans or ()) for spans in found):
        notes["spans with an edge inside a word (an end must be exclusive)"] += misfits
    return texts, found


def _without_returns(spans: list[Span] | None, text: str) -> list[Span] | None:
    breaks = [match.start() for match in re.finditer("\r\n", text)]
    return spans and [Span(a - bisect_left(breaks, a), b - bisect_left(breaks, b), c) for a, b, c, _ in spans]


def _parse_spans(cell: str, row: int) -> list[Span]:
    with suppress(ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        spans = [Span(start, end, label) for start, end, label in map(_triple, ast.literal_eval(cell))]
        if all(
            type(a) is type(b) is int and 0 <= a < b and isinstance(c, str) and c.strip()
            for a, b, c, _ in spans
        ):
            return [span._replace(label=span.label.strip()) for span in spans]
    raise RowError(row, _SPAN_FORM)


def _triple(span: Any) -> Any:
    if not isinstance(span, dict):
        return span
    (label,) = span["labels"] if "labels" in span else [span["label"]]
    return span["start"], span["end"], label


def _misfits(spans: Sequence[Span] | None, text: str) -> int:
    """Spans that end beyond the text, or have an edge at a space or inside a word."""

    def is_inside(edge: int) -> bool:
        return 0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum()

    return sum(
        end > len(text) or is_inside(start) or is_inside(end) or text[start:end] != text[start:end].strip()
        for start, end, *_ in spans or ()
    )

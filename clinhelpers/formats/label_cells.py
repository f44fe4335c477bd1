"""Cells with several labels: between separators, as a written list, or as codes."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from clinhelpers.errors import RowError
from clinhelpers.formats.columns import Cell, argument, plain_cell

CODE = re.compile(r"(?i)\b(?:[A-Z]\d\d|\d-\d[\da-z]+)(?:\.[\da-z]+)?\b[*!†]?")  # Of ICD-10 or OPS.
_SEPARATOR = re.compile(r"[,;|\n]|(?<=\w)#(?=\w)")  # doccano writes #.
_NOTHING = {"null", "nan", "\\n", "-"}  # What databases and people write for an empty list.


def as_lists(
    cells: Sequence[Cell], is_plural: bool, separator: str | Literal[False] | None
) -> list[list[str] | None] | None:
    """Each cell's labels, or None if the column has one label per cell."""
    texts = {cell for cell in cells if isinstance(cell, str) and cell.casefold() not in _NOTHING}
    # A program writes several labels as a list, so any other cell is one label.
    is_listed = any(
        isinstance(cell, list) or str(cell).startswith(('{"', 'c("', "['", '["')) for cell in cells
    )
    is_listed |= bool(texts) and all(map(_is_written_list, texts))
    codes = {text: codes_in(text) for text in texts} if separator is None else {}
    is_divided = separator is None and not is_listed and _separates(cells, texts, is_plural)
    has_gaps = is_plural and None in cells and separator is None
    has_codes = any(len(in_cell) > 1 for in_cell in codes.values())
    if not (is_listed or separator or is_divided or has_gaps or has_codes):
        return None

    def divide(text: str) -> Sequence[object]:
        if _is_written_list(text):
            return _written_list(text)
        if separator:
            return text.split(separator)
        return codes.get(text) or (_SEPARATOR.split(text) if is_divided else [text])

    divided = {text: divide(text) for text in texts}
    lists = (divided.get(cell) if isinstance(cell, str) else cell for cell in cells)
    return [None if items is None else [str(n) for n in map(plain_cell, items) if n] for items in lists]


def codes_in(cell: str) -> list[str]:
    """The codes of a cell that holds nothing else but letters for certainty or side. I00-I99 is a range."""
    rest = re.findall(r"\w+|[-\u2013]", CODE.sub(" ", cell))
    return CODE.findall(cell) if all(len(word) == 1 and word.isalpha() for word in rest) else []


def _separates(cells: Sequence[Cell], texts: set[str], is_plural: bool) -> bool:
    """Whether the commas and the like in these cells stand between labels. If that is in doubt, it asks.

    | Cells | Reading |
    |---|---|
    | `gout`, `asthma`, `gout; asthma` | Several: each part is also a cell of its own |
    | `gout;asthma` in a column called labels | Several: no name is written without a space there |
    | `Pneumonia, viral` in any other column | One, if no part occurs in another cell |
    """
    joined = {text for text in texts if _SEPARATOR.search(text) and not codes_in(text)}
    if not joined or all(re.fullmatch(r"(?i)-?\d+,0+(e\+0+)?", text) for text in joined):  # Decimal commas.
        return False
    parts = [part for text in joined for part in _SEPARATOR.split(text)]
    marks = {mark for text in joined for mark in _SEPARATOR.findall(text)}
    if is_plural and len(marks) == 1 and all(part == part.lstrip() for part in parts) and "\n" not in marks:
        return True
    names, alone = [part.strip().casefold() for part in parts if part.strip()], set(map(str.casefold, texts))
    may_be_decimal = marks == {","} and all(map(str.isdecimal, names))
    if alone.issuperset(names) and not may_be_decimal:
        return True
    is_unshared = alone.isdisjoint(names) and len(set(names)) == len(names)
    if marks == {"\n"} or (marks == {","} and is_unshared and not is_plural):
        return False
    mark = min(marks, key=";|#,\n".index)
    cause = (
        f'the "{mark}" in this label cell may divide labels, or be part of a name. If it divides them, '
        f'give "{mark}" as {argument("label_separator")}. If not, give label_separator=False '
        "(--no-label-separator)"
    )
    raise RowError(next(row for row, cell in enumerate(cells) if cell in joined and mark in cell), cause)


def _is_written_list(text: str) -> bool:
    return text[0] + text[-1] in ("[]", "{}") or text.startswith('c("')


def _written_list(text: str) -> Sequence[object]:
    """As Python, numpy, R, JSON, Postgres or Label Studio writes one."""
    if not re.search(r"['\"]\s+['\"]", text):  # Python would join numpy's strings, which have no commas.
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if "'" in text or '"' in text:  # Otherwise 008.40 would become a number.
                return plain_cell(ast.literal_eval(text)) or []
    quoted = re.findall(r"'([^']*)'|\"([^\"]*)\"", text)
    return [a or b for a, b in quoted] if quoted else re.split("[,;|\n]", text[1:-1])

"""Cells with several labels: between separators, as a written list, or as codes."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress

from clinhelpers.formats.columns import Cell, plain_cell

CODE = re.compile(r"(?i)\b(?:[A-Z]\d\d|\d-\d[\da-z]+)(?:\.[\da-z]+)?\b[*!†]?")  # Of ICD-10 or OPS.
_SEPARATOR, _BUT_COMMA = re.compile(r"[,;|\r\n]"), re.compile(r"[;|\r\n]")


def has_lists(cells: Sequence[Cell], is_plural: bool) -> bool:
    """In a column called label, a comma is part of a name unless what it parts also stands alone."""
    if _is_from_a_program(cells):
        return True
    names = {str(cell).casefold() for cell in cells if cell}
    joined = [list(map(str.strip, _SEPARATOR.split(name))) for name in names if _SEPARATOR.search(name)]
    if (names and all(map(_is_written_list, names))) or any(len(codes_in(name)) > 1 for name in names):
        return True
    if is_plural:
        return bool(joined) or None in cells
    return any(set(parts) <= names for parts in joined)


def as_lists(cells: Sequence[Cell]) -> list[list[str] | None]:
    """Where other separators are in use, a comma divides only names that also stand alone."""
    texts = {cell for cell in cells if isinstance(cell, str)}
    alone = {part.strip().casefold() for text in texts for part in _BUT_COMMA.split(text)}
    commas_only, is_whole = not any(map(_BUT_COMMA.search, texts)), _is_from_a_program(cells)

    def divide(text: str) -> Sequence[object]:
        if codes := codes_in(text):
            return codes
        if _is_written_list(text):
            return _written_list(text)
        if is_whole:
            return [text]
        names: list[str] = []
        for part in _BUT_COMMA.split(text):
            pieces = part.split(",")
            names += pieces if commas_only or {p.strip().casefold() for p in pieces} <= alone else [part]
        return names

    divided = {text: divide(text) for text in texts}
    lists = (divided[cell] if isinstance(cell, str) else cell for cell in cells)
    return [None if own is None else [str(n) for n in map(plain_cell, own) if n] for own in lists]


def codes_in(cell: str) -> list[str]:
    """Those of a cell that holds nothing else but separators, and letters for certainty or side."""
    rest = re.findall(r"\w+", CODE.sub(" ", cell))
    return CODE.findall(cell) if all(len(word) == 1 and word.isalpha() for word in rest) else []


def _is_from_a_program(cells: Sequence[Cell]) -> bool:
    """Then several labels are always a list, and any other cell is one label."""
    return any(isinstance(cell, list) or str(cell).startswith(('{"choices"', 'c("')) for cell in cells)


def _is_written_list(text: str) -> bool:
    return text[0] + text[-1] in ("[]", "{}") or text.startswith('c("')


def _written_list(text: str) -> Sequence[object]:
    """As Python, numpy, R, JSON, Postgres or Label Studio writes one."""
    if not re.search(r"['\"]\s+['\"]", text):  # Python would join numpy's strings, which have no commas.
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if "'" in text or '"' in text:  # Otherwise 008.40 would become a number.
                return plain_cell(ast.literal_eval(text)) or []
    quoted = re.findall(r"'([^']*)'|\"([^\"]*)\"", text)
    return [a or b for a, b in quoted] if quoted else _SEPARATOR.split(text[1:-1])

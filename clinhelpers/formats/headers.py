"""The header of a CSV file or a sheet, and the rows under it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from pathlib import Path
from statistics import mode
from typing import Any

from clinhelpers.errors import FormatError
from clinhelpers.formats.columns import Columns, argument, named, plain_name
from clinhelpers.formats.text import SEPARATORS, find_separator, opening_lines, split_rows

Row = tuple[int, dict[str, Any]]  # Its line, and its cells by column.
Cells = Iterator[tuple[int, list[str]]]
_HEADER_WITHIN = 10
_NO_SEPARATOR = "\x1f"
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def find_header(rows: Iterable[tuple[int, list[str]]], columns: Columns) -> int | None:
    """The number of the row that names the text column, among the first ten that are not empty."""
    filled = islice((row for row in rows if any(map(str.strip, row[1]))), _HEADER_WITHIN)
    # A title above the header may be "Report" too, so several cells and a surer name win.
    ranks = {
        number: (sum(map(bool, cells)) > 1, bool(named(cells, ["text", "word", "words"])), len(cells))
        for number, cells in filled
        if named(cells, columns.text_headings)
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def header_line(opening: Sequence[str], columns: Columns | None = None) -> str:
    """The line that names the text column, whatever its separator, or else an empty string."""
    rows = enumerate(re.split(f"[{SEPARATORS}]", line) for line in opening)
    number = find_header(rows, columns or Columns())
    return "" if number is None else opening[number]


def delimited_rows(path: Path, columns: Columns) -> Cells:
    """The header gives the separator. Under a header with one name, a comma is part of the text."""
    opening = opening_lines(path)
    header = header_line(opening, columns)
    if header and not set(header) & set(SEPARATORS):
        return split_rows(path, _NO_SEPARATOR)
    header = header or next((line for line in opening if set(line) & set(SEPARATORS)), "")
    separator = find_separator(header)
    if separator in "\t|":
        # Databases write these without quoting, so a note may start with a quotation mark.
        names = header.split(separator)
        rows = dropwhile(lambda row: row[1] != names, split_rows(path, separator, quoted=False))
        if {len(cells) for _, cells in rows if cells} == {len(names)}:
            lines = split_rows(path, separator, quoted=False)
            return ((line, list(map(_unquoted, cells))) for line, cells in lines)
    is_spaced = 0 < header.count(separator) == header.count(f"{separator} ")
    return split_rows(path, separator, spaced=is_spaced)


def under_header(
    path: Path, rows: Cells, columns: Columns, notes: Counter[str], ragged: bool
) -> Iterator[Row]:
    """Every row, the empty ones too. A sheet is `ragged`: its rows end with their last filled cell."""
    first_rows = dict(islice(rows, 1000))
    header_at = find_header(first_rows.items(), columns) or _unknown_header(path, first_rows)
    header = [name.strip() for name in first_rows[header_at]]
    opening = [(line, cells) for line, cells in first_rows.items() if line > header_at]
    places = {place: name for place, name in enumerate(header) if plain_name(name)}
    if len(set(map(plain_name, places.values()))) < len(places):
        raise FormatError(path, 1, "two columns have the same name")
    # Some programs end each row with a separator, or only the header.
    width = max(mode([len(cells) for _, cells in opening if cells] or [0]), max(places) + 1)
    empty_lines: list[int] = []  # They are rows only if another row follows.
    for line, cells in chain(opening, rows):
        is_filled = any(map(str.strip, cells))
        if not is_filled and len(cells) < width:
            if ragged or width == 1:  # Elsewhere an empty row has its separators.
                empty_lines.append(line)
            continue
        if cells == ["```"] and width == 1:  # It closes a table that was copied from Markdown.
            continue
        if [cell.strip() for cell in cells] == header:
            notes["repeated headers skipped"] += 1
            continue
        if is_filled and not ragged and (len(cells) != width or any(map(str.strip, cells[len(header) :]))):
            amount = "fewer" if len(cells) < width else "more"
            cause = f"the row has {amount} cells than the header; quote any with a separator or line break"
            raise FormatError(path, line, cause)
        yield from ((empty, dict.fromkeys(places.values())) for empty in empty_lines)
        empty_lines, cells = [], cells + [""] * (width - len(cells))
        yield line, {name: cells[place] if cells[place].strip() else None for place, name in places.items()}


def _unknown_header(path: Path, first_rows: dict[int, list[str]]) -> int:
    """The line of the first full row, so that a message can list its names. A row of data is refused."""
    rows = {line: cells for line, cells in first_rows.items() if any(map(plain_name, cells))}
    width = mode([len(cells) for cells in rows.values()] or [0])
    line = next((line for line, cells in rows.items() if len(cells) == width), 0)
    names = {(place, name) for place, name in enumerate(rows.pop(line, [])) if name}
    recurs = any(names.intersection(enumerate(cells)) for cells in rows.values())
    if width < 2 or recurs or any(name.strip().isdecimal() for _, name in names):
        cause = f"none of the first rows names a column text; add a header, or give {argument('text')}"
        raise FormatError(path, 1, cause)
    return line


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if cell[:1] == '"' and (quoted := _QUOTED.fullmatch(cell)) else cell

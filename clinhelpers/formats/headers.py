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


def find_header(rows: Iterable[Sequence[str]], columns: Columns) -> int | None:
    """The position of the row that names the text column, among the first ten that are not empty."""
    filled = islice(
        ((at, cells) for at, cells in enumerate(rows) if any(map(str.strip, cells))), _HEADER_WITHIN
    )
    # A title above the header may be "Report" too.
    ranks = {
        at: (sum(map(bool, cells)) > 1, bool(named(cells, ["text", "word", "words"])), len(cells))
        for at, cells in filled
        if named(cells, columns.text_headings)
    }
    return max(ranks, key=ranks.__getitem__, default=None)


def header_line(opening: Sequence[str], columns: Columns) -> str | None:
    at = find_header((re.split(f"[{SEPARATORS}]", line) for line in opening), columns)
    return None if at is None else opening[at]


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
    return split_rows(path, separator, spaced=0 < header.count(separator) == header.count(f"{separator} "))


def under_header(
    path: Path, rows: Cells, columns: Columns, notes: Counter[str], ragged: bool
) -> Iterator[Row]:
    """Every row, the empty ones too. A sheet is `ragged`: its rows end with their last filled cell."""
    opening = list(islice(rows, 1000))
    at = find_header((cells for _, cells in opening), columns)
    at = _unnamed_header(path, opening) if at is None else at
    header, opening = [name.strip() for name in opening[at][1]], opening[at + 1 :]
    places = {place: name for place, name in enumerate(header) if plain_name(name)}
    if len(set(map(plain_name, places.values()))) < len(places):
        raise FormatError(path, 1, "two columns have the same name")
    # Some programs end each row with a separator, or only the header.
    width = max(mode([len(cells) for _, cells in opening if cells] or [0]), max(places) + 1)
    empty_lines: list[int] = []
    for line, cells in chain(opening, rows):
        is_filled = any(map(str.strip, cells))
        if not is_filled and len(cells) < width:
            empty_lines += [line] * (ragged or width == 1)  # Elsewhere an empty row has its separators.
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


def _unnamed_header(path: Path, opening: list[tuple[int, list[str]]]) -> int:
    """The first full row, so that a message can list its names. One that looks like data is refused."""
    rows = {at: cells for at, (_, cells) in enumerate(opening) if any(map(plain_name, cells))}
    widths = [len(cells) for cells in rows.values()]
    at = next((at for at, cells in rows.items() if len(cells) == mode(widths) > 1), None)
    names = set() if at is None else {(place, name) for place, name in enumerate(rows.pop(at)) if name}
    recurs = any(not names.isdisjoint(enumerate(cells)) for cells in rows.values())
    if at is None or recurs or any(name.strip().isdecimal() for _, name in names):
        cause = f"none of the first rows names a column text; add a header, or give {argument('text')}"
        raise FormatError(path, 1, cause)
    return at


def _unquoted(cell: str) -> str:
    return quoted[1].replace('""', '"') if cell[:1] == '"' and (quoted := _QUOTED.fullmatch(cell)) else cell

"""Files with a row per document: CSV, Excel, JSON and Parquet. They are read a row at a time."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import mode
from typing import Any

import pandas as pd

from clinhelpers.errors import FormatError, is_quotable
from clinhelpers.formats.columns import Columns, argument, plain_name
from clinhelpers.formats.frame import SPLITS
from clinhelpers.formats.json_rows import json_rows
from clinhelpers.formats.parquet import parquet_rows
from clinhelpers.formats.sheets import open_sheets, sheet_rows
from clinhelpers.formats.text import MAX_FILE_BYTES, open_text, read_rows, require_size, suffix_of
from clinhelpers.limits import MAX_COLUMNS, MAX_DOCUMENTS
from clinhelpers.tags import parse_tag

JSON, EXCEL, PARQUET = (".json", ".jsonl", ".ndjson"), (".xlsx", ".xlsm", ".xls", ".ods"), (".parquet",)
TABLES = (".csv", ".tsv", *JSON, *EXCEL, *PARQUET)
Row = tuple[int, dict[str, Any]]  # Its line, and its cells by column.
Cells = Iterator[tuple[int, list[str]]]
_HEADER_WITHIN = 10


def is_tagged(opening: Sequence[str]) -> bool:
    """Whether most of these lines end in a tag, as in CoNLL columns."""
    return 2 * sum(parse_tag(line.split()[-1]) is not None for line in opening) > len(opening)


def opening_lines(path: Path) -> list[str]:
    with open_text(path) as file:
        lines = (line.removeprefix("\ufeff").removesuffix("\n") for line in file)
        return list(islice(filter(str.strip, lines), 20))


def names_text(opening: Sequence[str]) -> list[str]:
    return list(filter(_naming("text").search, opening[:_HEADER_WITHIN]))


def is_table(path: Path, opening: Sequence[str]) -> bool:
    """A .tsv or .txt may as well hold CoNLL columns, and so needs a column called text."""
    headers, suffix = names_text(opening), suffix_of(path)
    if suffix == ".csv":
        return any("\t" not in line for line in headers) or not is_tagged(opening)
    if suffix == ".tsv" and any(" " in cell.strip() for line in opening for cell in line.split("\t")):
        return not any(parse_tag(line.split()[-1]) for line in opening) or (
            bool(headers) and not is_tagged(opening)
        )
    if suffix != ".tsv":
        headers = [line for line in headers if "\t" in line]
    return bool(headers) and not is_tagged(opening)


def read_table(path: Path, columns: Columns, notes: Counter[str]) -> Iterator[Row]:
    """Every cell of a CSV file or a sheet is a string or, if it is empty, None."""
    suffix, text = suffix_of(path), str((columns.given("text") or ["text"])[0])
    if suffix in JSON:
        return json_rows(path, notes)
    if suffix in PARQUET:
        return parquet_rows(path)
    if suffix in EXCEL:
        return _workbook_rows(path, text, columns.sheet, notes)
    return _under_header(path, read_rows(path, header=_naming(text), exact=True), text, ragged=False)


def read_tables(parts: Mapping[str, Sequence[Path]], columns: Columns, notes: Counter[str]) -> pd.DataFrame:
    """Files by split, as one frame whose index is each row's file and line."""
    frames: list[pd.DataFrame] = []
    for split, paths in parts.items():
        for path in paths:
            frame = _read_whole(path, columns, notes)
            if split != "all":
                frame = frame[[name for name in frame if plain_name(name) != "split"]].assign(split=split)
            names = {plain_name(name): name for name in (frames or [frame])[0]}
            if names.keys() != set(map(plain_name, frame)) and suffix_of(path) not in JSON:
                raise FormatError(path, None, f"its columns are not those of {frames[0].index[0][0].name}")
            frames.append(frame.rename(columns={name: names.get(plain_name(name), name) for name in frame}))
    return pd.concat(frames)


def _read_whole(path: Path, columns: Columns, notes: Counter[str]) -> pd.DataFrame:
    require_size(path)
    places, rows, names, size = [], [], set[str](), 0
    for line, row in read_table(path, columns, notes):
        places.append((path, line))
        rows.append(row)
        names.update(row)
        size += sum(len(cell) if isinstance(cell, str | bytes | list) else 1 for cell in row.values())
        if len(rows) > MAX_DOCUMENTS or len(names) > MAX_COLUMNS or size > MAX_FILE_BYTES:
            limits = f"{MAX_DOCUMENTS:,} rows, {MAX_COLUMNS:,} columns or, unpacked, 1 GiB"
            raise FormatError(path, line, f"the table is over the limit of {limits}")
    if not rows:
        raise FormatError(path, None, "no note was found here")
    return pd.DataFrame(rows, pd.Index(places, tupleize_cols=False), dtype=object)


def _naming(column: str) -> re.Pattern[str]:
    name = r"[^\w,;|\t]*_*".join(map(re.escape, plain_name(column)))
    return re.compile(rf"(?i)(^|[,;|\t])[^\w,;|\t]*{name}[^\w,;|\t]*([,;|\t]|$)")


def _workbook_rows(path: Path, text: str, wanted: str | None, notes: Counter[str]) -> Iterator[Row]:
    """The one sheet that has notes, or several that are named as splits."""
    with open_sheets(path) as sheets:
        names = [name for name in sheets if wanted is None or plain_name(name) == plain_name(wanted)]
        if not names:
            raise FormatError(path, None, f"it has no sheet {wanted}")
        names = [name for name in names if _header(sheet_rows(sheets[name]), text)] or names[:1]
        if len(names) > 1 and not all(name.strip().lower() in SPLITS for name in names):
            cause = f"the sheets {', '.join(names)} all hold notes; name one with {argument('sheet')}"
            raise FormatError(path, None, cause)
        notes.update(["other sheets skipped"] * (len(sheets) - len(names)))
        for name in names:
            for line, row in _under_header(path, sheet_rows(sheets[name]), text, ragged=True):
                yield line, row | ({"split": name} if len(names) > 1 else {})


def _header(rows: Cells, text: str) -> list[str]:
    opening = (cells for _, cells in islice(rows, _HEADER_WITHIN))
    return next(([n.strip() for n in own] for own in opening if plain_name(text) in map(plain_name, own)), [])


def _under_header(path: Path, rows: Cells, text: str, ragged: bool) -> Iterator[Row]:
    """A sheet is `ragged`: its rows end with their last filled cell."""
    if not (header := _header(rows, text)):
        text = text if is_quotable(text) else "so"
        which = f"none of the first rows names a column {text}; name the right one with {argument('text')}"
        raise FormatError(path, 1, which)
    names = [plain_name(name) for name in header if plain_name(name)]
    if len(set(names)) < len(names):
        raise FormatError(path, 1, "two columns have the same name")
    body = ((line, cells) for line, cells in rows if [cell.strip() for cell in cells] != header)
    opening = list(islice(body, 1000))
    # Some programs end each row with a separator, or only the header.
    places = {place: name for place, name in enumerate(header) if plain_name(name)}
    width = max(mode([len(cells) for _, cells in opening] or [0]), max(places) + 1)
    for line, cells in chain(opening, body):
        if not ragged and (len(cells) != width or any(map(str.strip, cells[len(header) :]))):
            amount = "fewer" if len(cells) < width else "more"
            cause = f"the row has {amount} cells than the header; quote any with a separator or line break"
            raise FormatError(path, line, cause)
        cells += [""] * (width - len(cells))
        yield line, {name: cells[place] if cells[place].strip() else None for place, name in places.items()}

"""Files with a row per document: CSV, Excel, JSON and Parquet. They are read a row at a time."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from clinhelpers.errors import FormatError
from clinhelpers.formats.columns import USUAL, WORD_NAMES, Columns, argument, named, plain_name
from clinhelpers.formats.frame import SPLITS
from clinhelpers.formats.headers import Row, delimited_rows, find_header, header_line, under_header
from clinhelpers.formats.json_rows import json_rows
from clinhelpers.formats.parquet import parquet_rows
from clinhelpers.formats.sheets import open_sheets, sheet_rows
from clinhelpers.formats.text import MAX_FILE_BYTES, require_size, suffix_of
from clinhelpers.formats.tokens import SENTENCE_ID
from clinhelpers.limits import MAX_COLUMNS, MAX_DOCUMENTS
from clinhelpers.tags import parse_tag

JSON, EXCEL, PARQUET = (".json", ".jsonl", ".ndjson"), (".xlsx", ".xlsm", ".xls", ".ods"), (".parquet",)
TABLES = (".csv", ".tsv", *JSON, *EXCEL, *PARQUET)


def is_tagged(opening: Sequence[str]) -> bool:
    """Whether most of these lines end in a tag, as in CoNLL columns."""
    return 2 * sum(parse_tag(line.split()[-1]) is not None for line in opening) > len(opening)


def is_tabbed(opening: Sequence[str]) -> bool:
    """Whether each of these lines has the same number of tabs."""
    return len(opening) > 1 and len({line.count("\t") for line in opening}) == 1 and "\t" in opening[0]


def is_table(path: Path, opening: Sequence[str]) -> bool:
    """Tells a table from CoNLL columns and from a note, by a text file's first lines."""
    header, suffix = header_line(opening), suffix_of(path)
    names = header.split("\t")
    if suffix == ".csv" and len(names) == 1:
        return bool(header) or not is_tagged(opening)
    if suffix == ".txt" and ":" in (header or "".join(opening[:1])):  # A note with "Report:" and a tab.
        return False
    if is_tagged(opening) or (named(names, WORD_NAMES) and not named(names, USUAL["text"])):
        # A word per line is CoNLL, unless the header has a column that numbers the sentences.
        return any(SENTENCE_ID.fullmatch(plain_name(name)) for name in names) and not is_tagged([header])
    if len(names) > 1 or (header and suffix == ".tsv"):
        return True
    # No column has a known name, so it takes cells of several words or a column called label.
    if any(parse_tag(line.split()[-1]) for line in opening) or not (suffix == ".tsv" or is_tabbed(opening)):
        return False
    cells = [cell.strip() for line in opening for cell in line.split("\t")]
    return any(" " in cell for cell in cells) or bool(named(cells, USUAL["label"]))


def read_table(path: Path, columns: Columns, notes: Counter[str]) -> Iterator[Row]:
    """Every cell of a CSV file or a sheet is a string or, if it is empty, None."""
    if suffix_of(path) in JSON:
        return json_rows(path, notes)
    if path.suffix.lower() in PARQUET:
        return parquet_rows(path)
    if path.suffix.lower() in EXCEL:
        return _workbook_rows(path, columns, notes)
    return under_header(path, delimited_rows(path, columns), columns, notes, ragged=False)


def read_tables(parts: Mapping[str, Sequence[Path]], columns: Columns, notes: Counter[str]) -> pd.DataFrame:
    """Files by split, as one frame whose index is each row's file and line."""
    places, rows, spellings = list[tuple[Path, int]](), [], dict[str, str]()
    for split, path in ((split, path) for split, paths in parts.items() for path in paths):
        found = _filled_rows(path, columns, notes)
        plain = {name: plain_name(name) for name in dict.fromkeys(name for _, row in found for name in row)}
        plain = {name: key for name, key in plain.items() if split == "all" or key != "split"}
        if places and spellings.keys() != set(plain.values()) and suffix_of(path) not in JSON:
            raise FormatError(path, None, f"its columns are not those of {places[0][0].name}")
        # Each column is spelt as in the first file that has it.
        renamed = {name: spellings.get(key, name) for name, key in plain.items()}
        spellings = {key: name for name, key in plain.items()} | spellings
        for line, row in found:
            places.append((path, line))
            cells = {renamed[name]: cell for name, cell in row.items() if name in renamed}
            rows.append(cells if split == "all" else cells | {"split": split})
    return pd.DataFrame(rows, pd.Index(places, tupleize_cols=False), dtype=object)


def _filled_rows(path: Path, columns: Columns, notes: Counter[str]) -> list[Row]:
    require_size(path)
    rows, names, size = [], set[str](), 0
    for line, row in read_table(path, columns, notes):
        if any(cell is not None for cell in row.values()):
            rows.append((line, row))
        names.update(row)
        size += sum(len(cell) if isinstance(cell, str | bytes | list) else 1 for cell in row.values())
        if len(rows) > MAX_DOCUMENTS or len(names) > MAX_COLUMNS or size > MAX_FILE_BYTES:
            limits = f"{MAX_DOCUMENTS:,} rows, {MAX_COLUMNS:,} columns or, unpacked, 1 GiB"
            raise FormatError(path, line, f"the table is over the limit of {limits}")
    if not rows:
        raise FormatError(path, None, "no note was found here")
    return rows


def _workbook_rows(path: Path, columns: Columns, notes: Counter[str]) -> Iterator[Row]:
    """The one sheet that has notes, or several that are named as splits."""
    with open_sheets(path) as sheets:
        names = [name for name in sheets if plain_name(name) == plain_name(columns.sheet or name)]
        if not names:
            raise FormatError(path, None, f"it has no sheet {columns.sheet}, only {', '.join(sheets)}")
        names = [name for name in names if find_header(sheet_rows(sheets[name]), columns)] or names[:1]
        if len(names) > 1 and not all(name.strip().lower() in SPLITS for name in names):
            cause = f"the sheets {', '.join(names)} all hold notes; name one with {argument('sheet')}"
            raise FormatError(path, None, cause)
        notes.update("other sheets skipped" for name in sheets if name not in names)
        for name in names:
            for line, row in under_header(path, sheet_rows(sheets[name]), columns, notes, ragged=True):
                yield line, row | ({"split": name} if len(names) > 1 and any(row.values()) else {})

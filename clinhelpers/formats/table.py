"""CSV and TSV files with a row per document, as one DataFrame of strings."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from statistics import mode

import pandas as pd

from clinhelpers.errors import FormatError
from clinhelpers.formats.frame import plain_name
from clinhelpers.formats.text import decode_lines, read_bytes, read_rows
from clinhelpers.tags import parse_tag

TABLES = (".csv", ".tsv")
_HEADER_WITHIN = 10


def is_tagged(opening: Sequence[str]) -> bool:
    """Whether most of these lines end in a tag, as in CoNLL columns."""
    return 2 * sum(parse_tag(line.split()[-1]) is not None for line in opening) > len(opening)


def opening_lines(path: Path) -> list[str]:
    return list(islice(filter(str.strip, decode_lines(read_bytes(path), path)), 20))


def names_text(opening: Sequence[str]) -> list[str]:
    return list(filter(_naming("text").search, opening[:_HEADER_WITHIN]))


def is_table(path: Path, opening: Sequence[str]) -> bool:
    """A .tsv may as well hold CoNLL columns, and so needs a column called text."""
    headers = names_text(opening)
    if path.suffix.lower() == ".csv":
        return any("\t" not in line for line in headers) or not is_tagged(opening)
    return path.suffix.lower() == ".tsv" and bool(headers) and not is_tagged(opening)


def read_tables(parts: Mapping[str, Sequence[Path]], text: str = "text") -> pd.DataFrame:
    """Files by split. The index is each row's file and line. An empty cell is None unless it is text."""
    frames: list[pd.DataFrame] = []
    for split, paths in parts.items():
        for path in paths:
            frame = _read(path, text)
            if split != "all":
                frame = frame[[name for name in frame if plain_name(name) != "split"]].assign(split=split)
            names = {plain_name(name): name for name in (frames or [frame])[0]}
            if names.keys() != set(map(plain_name, frame)):
                raise FormatError(path, None, f"its columns are not those of {frames[0].index[0][0].name}")
            frames.append(frame.rename(columns={name: names[plain_name(name)] for name in frame}))
    return pd.concat(frames)


def _naming(column: str) -> re.Pattern[str]:
    return re.compile(rf'(?i)(^|[,;\t])[ "]*{re.escape(column)}[ "]*([,;\t]|$)')


def _read(path: Path, text: str) -> pd.DataFrame:
    rows, found = read_rows(path, header=_naming(text), exact=True), {}
    headers = (
        cells for _, cells in islice(rows, _HEADER_WITHIN) if plain_name(text) in map(plain_name, cells)
    )
    header = [name.strip() for name in next(headers, [])]
    names = [plain_name(name) for name in header if plain_name(name)]
    if names.count(plain_name(text)) != 1:
        cause = (
            "the first row must name the columns, between commas, semicolons or tabs, "
            "and exactly one must be called text"
        )
        raise FormatError(path, 1, cause)
    if len(set(names)) < len(names):
        raise FormatError(path, 1, "two columns have the same name")
    is_text = [plain_name(name) == plain_name(text) for name in header]
    body = [(line, cells) for line, cells in rows if [cell.strip() for cell in cells] != header]
    # Some programs end each row with a separator, or only the header.
    named = max(position for position, name in enumerate(header, 1) if name)
    width = max(mode([len(cells) for _, cells in body] or [0]), named)
    for line, cells in body:
        if len(cells) != width or any(map(str.strip, cells[len(header) :])):
            amount = "fewer" if len(cells) < width else "more"
            cause = f"the row has {amount} cells than the header; quote any with a separator or line break"
            raise FormatError(path, line, cause)
        pairs = zip(is_text, [*cells, *[""] * len(header)], strict=False)
        found[path, line] = [cell if exact else cell.strip() or None for exact, cell in pairs]
    if not found:
        raise FormatError(path, None, "no note was found here")
    frame = pd.DataFrame(list(found.values()), pd.Index(list(found), tupleize_cols=False), header, object)
    return frame.loc[:, [bool(plain_name(name)) for name in header]]

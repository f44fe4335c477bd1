"""Bytes to text, lines and rows, for every reader."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice, repeat
from pathlib import Path
from typing import Any

import chardet

from clinhelpers.errors import FormatError

MAX_FILE_BYTES = 1024**3
LINE_END = re.compile(r"\r\n?|\n")
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
TOO_LARGE = "the file is larger than the limit of 1 GiB"
_NOT_TEXT = "not a text file in UTF-8, UTF-16, Windows-1252 or GB18030"


def read_text(path: Path) -> str:
    """A file's text with its own line ends, and without a byte-order mark."""
    return decode(read_bytes(path), path)


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FormatError(path, None, TOO_LARGE)
        return path.read_bytes()
    except OSError as error:
        raise FormatError(path, None, (error.strerror or "cannot be read").lower()) from None


def decode(content: bytes, path: Path) -> str:
    """`path` only names the content in an error."""
    try:
        return content.decode(_encoding(content, path)).removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise FormatError(path, None, _NOT_TEXT) from None


def decode_lines(content: bytes, path: Path) -> Iterator[str]:
    """Lines without their ends, one at a time. Only LF, CRLF and CR end a line."""
    try:
        for line in io.TextIOWrapper(io.BytesIO(content), _encoding(content, path)):
            yield line.removeprefix("\ufeff").removesuffix("\n")  # Joined files keep a mark each.
    except UnicodeError:
        raise FormatError(path, None, _NOT_TEXT) from None


def read_lines(path: Path) -> list[str]:
    return list(decode_lines(read_bytes(path), path))


def read_rows(
    path: Path, verbatim: bool = False, header: re.Pattern[str] | None = None, exact: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line number. Cells are separated by tabs, commas or semicolons.

    Empty cells at the end are dropped. `verbatim` takes only tabs, and leaves quotes and spaces as they are.
    `exact` keeps them, and a cell's spaces and line ends. The `header` or first line gives the separator.
    """
    lines = [
        line.removeprefix("\ufeff") for line in io.StringIO(read_text(path), newline="" if exact else None)
    ]
    filled = list(islice(filter(None, map(str.strip, lines, repeat("\r\n "))), 10))
    opening = next(filter(header.search, filled) if header else iter(()), filled[0] if filled else "")
    separator = "\t" if "\t" in opening or verbatim else max(",;", key=opening.count)
    quoting: Any = csv.QUOTE_NONE if verbatim else csv.QUOTE_MINIMAL
    reader = csv.reader(lines, delimiter=separator, quoting=quoting, strict=True)
    first = 1
    try:
        for row in reader:
            cells = row if verbatim or exact else [cell.strip() for cell in row]
            while cells and not exact and not cells[-1].strip():
                cells.pop()
            if any(map(str.strip, cells)):
                yield first, cells
            first = reader.line_num + 1
    except csv.Error:
        raise FormatError(
            path, first, "a quotation mark is not closed, or a cell has over 131,072 characters"
        ) from None


def _encoding(content: bytes, path: Path) -> str:
    # charset-normalizer reads some valid UTF-8, such as a short file with Greek letters, as Windows-1252.
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)["encoding"]
    if encoding is None:
        raise FormatError(path, None, _NOT_TEXT)
    return encoding

"""Bytes to text, lines and rows, for every reader."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, repeat, tee
from pathlib import Path
from typing import Any, TextIO

import chardet

from clinhelpers.errors import FormatError
from clinhelpers.limits import MAX_CHARACTERS

MAX_FILE_BYTES = 1024**3
LINE_END = re.compile(r"\r\n?|\n")
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
TOO_LARGE = "the file is larger than the limit of 1 GiB"
_NOT_TEXT = "not a text file in UTF-8, UTF-16, Windows-1252 or GB18030"
_DECIDING_BYTES = 64 * 1024**2
_SEPARATORS = "\t;|,"
csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))


def read_text(path: Path) -> str:
    """A file's text with its own line ends, and without a byte-order mark."""
    return decode(read_bytes(path), path)


def require_size(path: Path) -> None:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise FormatError(path, None, TOO_LARGE)


def read_bytes(path: Path) -> bytes:
    try:
        require_size(path)
        return path.read_bytes()
    except OSError as error:
        raise _unreadable(path, error) from None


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


@contextmanager
def open_text(path: Path, newline: str | None = None) -> Iterator[TextIO]:
    """For a file of any size."""
    try:
        with path.open("rb") as file:
            encoding = _encoding(file.read(_DECIDING_BYTES), path)
            file.seek(0)
            with io.TextIOWrapper(file, encoding, newline=newline) as text:
                yield text
    except UnicodeError:
        raise FormatError(path, None, _NOT_TEXT) from None
    except OSError as error:
        raise _unreadable(path, error) from None


def read_rows(
    path: Path, verbatim: bool = False, header: re.Pattern[str] | None = None, exact: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line number. The `header` or first line gives the separator.

    Empty cells at the end are dropped, unless `exact`, which also keeps a cell's spaces and line ends.
    `verbatim` takes only tabs, and leaves quotes and spaces as they are.
    """
    with open_text(path, "" if exact else None) as file:
        ahead, lines = tee(line.removeprefix("\ufeff") for line in file)
        filled = list(islice(filter(None, map(str.strip, ahead, repeat("\r\n "))), 10))
        del ahead  # Otherwise every line would be kept for it.
        opening = next(filter(header.search, filled) if header else iter(()), filled[0] if filled else "")
        quoting: Any = csv.QUOTE_NONE if verbatim else csv.QUOTE_MINIMAL
        separator = "\t" if verbatim else _separator(opening)
        reader, first = csv.reader(lines, delimiter=separator, quoting=quoting, strict=True), 1
        try:
            for row in reader:
                cells = row if verbatim or exact else [cell.strip() for cell in row]
                while cells and not exact and not cells[-1].strip():
                    cells.pop()
                if any(map(str.strip, cells)):
                    yield first, cells
                first = reader.line_num + 1
        except csv.Error:
            cause = f"a quotation mark is not closed, or a cell has over {MAX_CHARACTERS:,} characters"
            raise FormatError(path, first, cause) from None


def _separator(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # The comma is for a table with one column, and quotation marks would mislead it.
    return sniffer.sniff(re.sub(r"\"[^\"\t]*\"|[\"']", "", line[:1000]) + ",", _SEPARATORS).delimiter


def _unreadable(path: Path, error: OSError) -> FormatError:
    return FormatError(path, None, (error.strerror or "cannot be read").lower())


def _encoding(content: bytes, path: Path) -> str:
    # charset-normalizer reads some valid UTF-8, such as a short file with Greek letters, as Windows-1252.
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)["encoding"]
    if encoding is None:
        raise FormatError(path, None, _NOT_TEXT)
    return "utf-8" if encoding == "ascii" else encoding

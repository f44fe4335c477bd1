"""Bytes to text, lines and rows, for every reader."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from clinhelpers.errors import FormatError
from clinhelpers.formats.decoding import encoding_of, undecodable
from clinhelpers.limits import MAX_CHARACTERS

MAX_FILE_BYTES = 1024**3
LINE_END = re.compile(r"\r\n?|\n")
TOO_LARGE = "the file is larger than the limit of 1 GiB"
_DECIDING_BYTES = 64 * 1024**2
_END_OF_FILE = "\x1a"  # Ctrl-Z, which old Windows programs append.
SEPARATORS = "\t;|,"
csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))


def suffix_of(path: Path) -> str:
    """The suffix that tells the format, in lower case: .csv for notes.CSV and for notes.csv.gz."""
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).suffix.lower()


def read_text(path: Path) -> str:
    """A file's text with its own line ends, and without a byte-order mark."""
    return decode(read_bytes(path), path)


def require_size(path: Path) -> None:
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise FormatError(path, None, TOO_LARGE)


def read_bytes(path: Path) -> bytes:
    with _open_bytes(path) as file:
        require_size(path)
        content: bytes = file.read(MAX_FILE_BYTES + 1 if isinstance(file, gzip.GzipFile) else -1)
    if len(content) > MAX_FILE_BYTES:
        raise FormatError(path, None, f"unpacked, {TOO_LARGE}")
    return content


def decode(content: bytes, path: Path) -> str:
    """`path` only names the content in an error."""
    encoding = encoding_of(content, path)
    try:
        return content.decode(encoding).removeprefix("\ufeff").removesuffix(_END_OF_FILE)
    except UnicodeDecodeError:
        raise undecodable(content, path, encoding) from None


def decode_lines(content: bytes, path: Path) -> Iterator[str]:
    """Lines without their ends, one at a time. Only LF, CRLF and CR end a line."""
    with open_text(path, content=content) as file:
        yield from (line.removesuffix("\n") for line in _without_marks(file))


def read_lines(path: Path) -> list[str]:
    return list(decode_lines(read_bytes(path), path))


@contextmanager
def open_text(path: Path, newline: str | None = None, content: bytes | None = None) -> Iterator[TextIO]:
    """Opens a file of any size or, if it is already in memory, its `content`."""
    with _open_bytes(path) if content is None else io.BytesIO(content) as file:
        encoding = encoding_of(content or file.read(_DECIDING_BYTES), path)
        file.seek(0)
        with io.TextIOWrapper(file, encoding, newline=newline) as text:
            try:
                yield text
            except UnicodeError:
                file.seek(0)
                raise undecodable(file.read(MAX_FILE_BYTES), path, encoding) from None


def opening_lines(path: Path) -> list[str]:
    """The first twenty lines that are not empty."""
    with open_text(path) as file:
        return [line.removesuffix("\n") for line in islice(filter(str.strip, _without_marks(file)), 20)]


def read_rows(path: Path, verbatim: bool = False) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its line number, and without the empty cells at its end.

    The first line gives the separator. `verbatim` takes only tabs, and leaves quotes and spaces as they are.
    """
    separator = "\t" if verbatim else find_separator("".join(opening_lines(path)[:1]))
    for line, row in split_rows(path, separator, quoted=not verbatim):
        cells = row if verbatim else [LINE_END.sub("\n", cell).strip() for cell in row]
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            yield line, cells


def split_rows(
    path: Path, separator: str, quoted: bool = True, spaced: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Every row with its first line's number. If `spaced`, the spaces after a separator are dropped."""
    with open_text(path, "") as file:
        quoting: Any = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        reader = csv.reader(
            _without_marks(file), delimiter=separator, quoting=quoting, skipinitialspace=spaced, strict=True
        )
        first = 1
        try:
            for row in reader:
                yield first, row
                first = reader.line_num + 1
        except csv.Error:
            cause = (
                "a quotation mark is not closed, or closes before its cell ends, "
                f"or a cell has over {MAX_CHARACTERS:,} characters"
            )
            raise FormatError(path, first, cause) from None


def find_separator(line: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    # The comma is for a table with one column, and quotation marks would mislead it.
    return sniffer.sniff(re.sub(r"\"[^\"\t]*\"|[\"']", "", line[:1000]) + ",", SEPARATORS).delimiter


def _without_marks(lines: TextIO) -> Iterator[str]:
    """Drops Ctrl-Z and byte-order marks, of which files that were joined have several."""
    return filter(None, (line.removeprefix("\ufeff").removesuffix(_END_OF_FILE) for line in lines))


@contextmanager
def _open_bytes(path: Path) -> Iterator[Any]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise FormatError(path, None, "the gzip file is damaged or cut short; get it again") from None
    except OSError as error:
        raise FormatError(path, None, (error.strerror or "cannot be read").lower()) from None

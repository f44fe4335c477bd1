"""Bytes to lines, for every reader."""

import io
from pathlib import Path

import chardet

from clinhelpers.errors import FormatError

MAX_FILE_BYTES = 1024**3
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
_NOT_TEXT = "not a text file in UTF-8, UTF-16, Windows-1252 or GB18030"


def read_lines(path: Path) -> list[str]:
    """A file's lines without their ends. Only LF, CRLF and CR end a line."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FormatError(path, None, "the file is larger than the limit of 1 GiB")
        content = path.read_bytes()
    except OSError as error:
        raise FormatError(path, None, (error.strerror or "cannot be read").lower()) from None
    # charset-normalizer reads some valid UTF-8, such as a short file with Greek letters, as Windows-1252.
    encoding = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)["encoding"]
    if encoding is None:
        raise FormatError(path, None, _NOT_TEXT)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError:
        raise FormatError(path, None, _NOT_TEXT) from None
    # Files that were joined keep a byte-order mark each.
    return [line.removeprefix("\ufeff").removesuffix("\n") for line in io.StringIO(text, newline=None)]

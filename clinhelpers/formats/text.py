"""Bytes to lines, for every reader."""

import io
from pathlib import Path

from charset_normalizer import from_bytes

from clinhelpers.errors import FormatError

MAX_FILE_BYTES = 1024**3
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252", "gb18030"]


def read_lines(path: Path) -> list[str]:
    """A file's lines without their ends. Only LF, CRLF and CR end a line."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise FormatError(path, None, "the file is larger than the limit of 1 GiB")
        content = path.read_bytes()
    except OSError as error:
        raise FormatError(path, None, (error.strerror or "cannot be read").lower()) from None
    # Columns of tags look like noise to the library, so no reading is rejected for that.
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        raise FormatError(path, None, "not a text file in UTF-8, UTF-16, Windows-1252 or GB18030")
    return [line.removesuffix("\n") for line in io.StringIO(text, newline=None)]

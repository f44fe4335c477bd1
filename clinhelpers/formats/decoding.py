"""Which encoding a file is read in. Every reader's bytes pass through `encoding_of`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

import chardet

from clinhelpers.errors import FormatError, SettingError
from clinhelpers.formats.columns import argument

# The last five are only there to be told from the others, and to be suggested.
_CANDIDATES = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"),
    *("cp1252", "cp1250", "big5", "shift_jis", "euc_kr"),
]


@dataclass
class Decoding:
    """The encoding that the user named, and the files that were read in another than UTF-8."""

    named: str | None = None
    files: dict[Path, str] = field(default_factory=dict)

    @property
    def notes(self) -> Counter[str]:
        return Counter(f"files read as {encoding}" for encoding in self.files.values())


_current: ContextVar[Decoding | None] = ContextVar("decoding", default=None)


@contextmanager
def decoding(encoding: str | None) -> Iterator[Decoding]:
    """Within this block, every reader uses `encoding` for the files that are not UTF-8 or UTF-16."""
    try:
        "a".encode("utf-8" if encoding is None else encoding)
    except (LookupError, TypeError, ValueError):
        raise SettingError("encoding must name a text encoding, such as cp1252 or gb18030.") from None
    token = _current.set(current := Decoding(encoding))
    try:
        yield current
    finally:
        _current.reset(token)


def encoding_of(content: bytes, path: Path) -> str:
    """The encoding of a file that starts with `content`. One that is in doubt is refused."""
    current = _current.get() or Decoding()
    # charset-normalizer reads some valid UTF-8, such as a short file with Greek letters, as Windows-1252.
    found = chardet.detect(content, include_encodings=_CANDIDATES, max_bytes=len(content) + 1)["encoding"]
    encoding = (found or "utf-8").lower()
    if encoding in ("ascii", "utf-8", "utf-8-sig"):
        if not found and b"\0" in content:
            raise FormatError(path, None, "it is not a text file")
        return "utf-8"
    if current.named and not encoding.startswith("utf-16"):
        encoding = current.named
    elif not encoding.startswith(("utf-16", "gb18030")):
        # Any bytes are valid Windows-1252, so that is also the guess for damaged UTF-8 and for Mac Roman.
        raise undecodable(content, path, "utf-8", None if encoding == "windows-1252" else encoding)
    current.files[path] = encoding
    return encoding


def undecodable(content: bytes, path: Path, encoding: str, guess: str | None = None) -> FormatError:
    """The error for bytes that are not in this encoding, with the line of the first such byte."""
    line = None
    try:
        content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
    examples = f"it may be {guess}" if guess else "Excel on Windows writes cp1252 in Western languages"
    if guess in (None, "windows-1250") and not content.decode("utf-8", "ignore").isascii():
        examples = "but it has UTF-8 letters elsewhere, which another encoding would garble"
    cause = (
        f"a byte here is not {encoding.upper()}. If the rest of the file is, mend this line. "
        f"Otherwise name the file's encoding with {argument('encoding')}; {examples}"
    )
    return FormatError(path, line, cause)

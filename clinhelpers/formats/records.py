"""JSON objects, from one array or from JSON Lines, whatever the file's suffix."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File
from clinhelpers.formats.text import MAX_FILE_BYTES, open_text

T = TypeVar("T")
_BETWEEN = re.compile(r"[\s,\[\]\ufeff\x1a]*")
_KINDS = {str: "text", int: "a whole number", list: "a list", dict: "an object"}
_CHUNK = 2**20


class Entry:
    """One object. Its errors name the file, the line and the key, and never a value."""

    def __init__(self, file: File, line: int, content: Any) -> None:
        self.file, self.line, self.content = file, line, content
        if not isinstance(content, dict):
            raise self.error("expected a JSON object")

    def error(self, cause: str) -> FormatError:
        return FormatError(self.file.path, self.line, cause)

    def get(self, key: str, kind: type[T]) -> T:
        if type(value := self.content.get(key)) is not kind:
            raise self.error(f"{key} must be there, and be {_KINDS[kind]}")
        if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
            raise self.error(f"{key} is not valid Unicode")
        return value

    def inner(self, key: str) -> "Entry":
        return Entry(self.file, self.line, self.get(key, dict))

    def each(self, key: str) -> list["Entry"]:
        return [Entry(self.file, self.line, item) for item in self.get(key, list)]


def read_entries(file: File) -> Iterator[Entry]:
    """One at a time, so that a file of any size takes little memory."""
    with open_text(file.path, content=file.packed) as stream:
        decoder, text, position = json.JSONDecoder(), "", 0
        line, depth, count = 1, 0, 0
        while True:
            between = _BETWEEN.match(text, position)[0]  # type: ignore[index]
            line, position = line + between.count("\n"), position + len(between)
            depth += between.count("[") - between.count("]")
            try:
                content, end = decoder.raw_decode(text, position)
            except (ValueError, RecursionError) as error:
                rest = text[position:]
                if len(rest) <= MAX_FILE_BYTES and (more := stream.read(max(_CHUNK, len(rest)))):
                    text, position = rest + more, 0
                    continue
                if not rest:
                    break
                line += text.count("\n", position, getattr(error, "pos", position))
                raise FormatError(file.path, line, "broken JSON") from None
            yield Entry(file, line, content)
            line, position, count = line + text.count("\n", position, end), end, count + 1
    if not count:
        raise FormatError(file.path, None, "the file holds no records")
    if depth > 0:
        raise FormatError(file.path, line, "the JSON array is cut short")

"""JSON objects, from one array or from JSON Lines, whatever the file's suffix."""

import json
import re
from collections.abc import Iterator
from typing import Any, TypeVar

from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File
from clinhelpers.formats.text import decode

T = TypeVar("T")
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*")
_KINDS = {str: "text", int: "a whole number", list: "a list", dict: "an object"}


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
    text, decoder = decode(file.read(), file.path), json.JSONDecoder()
    position, line, counted = 0, 1, 0
    while (position := _BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        try:
            content, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise FormatError(file.path, getattr(error, "lineno", line), "broken JSON") from None
        yield Entry(file, line, content)
    if not text.strip("[] \t\r\n"):
        raise FormatError(file.path, None, "the file holds no records")
    if text.lstrip().startswith("[") and not text.rstrip().endswith("]"):
        raise FormatError(file.path, line, "the JSON array is cut short")

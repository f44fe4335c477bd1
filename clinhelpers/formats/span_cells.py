"""Cells that list a text's entities, as doccano, Label Studio, spaCy and people write them."""

import ast
import json
import re
import unicodedata
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from clinhelpers.document import Span
from clinhelpers.errors import RowError
from clinhelpers.formats.columns import Cell
from clinhelpers.formats.standoff import same_mention, trim
from clinhelpers.formats.text import LINE_END
from clinhelpers.words import WORD

_OPENING = re.compile(r"\[\s*[\[({]")
_FORM = "spans must be a list of [start, end, type], with start before end and both within the text"
# What a tool may have counted as two characters. JavaScript does so with an emoji.
_RETURN, _WIDE = "\r\n", "[\U00010000-\U0010ffff]"


class _Given(NamedTuple):
    start: int
    end: int
    label: str
    mention: str | None


def holds_spans(cell: Cell) -> bool:
    if isinstance(cell, str):
        return bool(_OPENING.match(cell))
    return bool(cell) and not isinstance(cell[0], str | int | float | None)  # type: ignore[index]


def read_spans(
    cells: Sequence[Cell], raw: Sequence[str], notes: Counter[str]
) -> tuple[list[str], list[list[Span] | None]]:
    """The texts with LF for each line end, and their spans. The way of counting that fits best wins."""
    given = [_parse(cell, row) for row, cell in enumerate(cells)]
    plain = [LINE_END.sub("\n", text) for text in raw]
    composed = [unicodedata.normalize("NFC", text) for text in plain]
    readings = (
        (plain, list(map(_moved, given, raw))),
        (plain, given),
        (plain, [_moved(own, text, wide=True) for own, text in zip(given, raw, strict=True)]),
        (plain, [_moved(own, text, wide=True) for own, text in zip(given, plain, strict=True)]),
        (composed, given),
    )
    distinct = [reading for at, reading in enumerate(readings) if reading not in readings[:at]]
    misfits = [sum(map(_misfits, spans, texts)) for texts, spans in distinct]
    # Chinese has no edges of words to go by, but mentions repeat only if they are read at the right place.
    _, _, best = min((count, _mentions(*distinct[at]), at) for at, count in enumerate(misfits))
    texts, found = distinct[best]
    for row, (spans, text) in enumerate(zip(found, texts, strict=True)):
        for start, end, _, mention in spans:
            if end > len(text) or not text[start:end].strip():
                raise RowError(row, _FORM)
            if mention and not _is_quoted(mention, text[start:end]):
                raise RowError(row, "a span's text is not at its offsets; was the note changed afterwards?")
    if 2 * min(misfits) > sum(map(len, found)):
        notes["spans with an edge inside a word (an end must be exclusive)"] += min(misfits)
    return texts, [
        None
        if cell is None
        else [Span(*trim(text, start, end, notes), label) for start, end, label, _ in own]
        for cell, own, text in zip(cells, found, texts, strict=True)
    ]


def _parse(cell: Cell, row: int) -> list[_Given]:
    with suppress(ValueError, SyntaxError, TypeError, KeyError, RecursionError, MemoryError):
        spans = [span for item in _items(cell) for span in _spans_of(item)]
        if all(
            start % 1 == end % 1 == 0 and 0 <= start < end and isinstance(label, str) and label.strip()
            for start, end, label, _ in spans
        ):
            return [_Given(int(start), int(end), label.strip(), own) for start, end, label, own in spans]
    raise RowError(row, _FORM)


def _items(cell: Cell) -> Any:
    if not isinstance(cell, str):
        return cell or []
    with suppress(ValueError):
        return json.loads(cell)
    return ast.literal_eval(cell)


def _spans_of(item: Any) -> list[_Given]:
    if not isinstance(item, dict):
        start, end, label = item
        return [_Given(start, end, label, None)]
    start, end = (item[edge] if edge in item else item[f"{edge}_offset"] for edge in ("start", "end"))
    labels = item["labels"] if "labels" in item else [item["label"] if "label" in item else item["type"]]
    mention = item["text"] if isinstance(item.get("text"), str) else None
    return [_Given(start, end, label, mention) for label in ([labels] if isinstance(labels, str) else labels)]


def _moved(spans: list[_Given], text: str, wide: bool = False) -> list[_Given]:
    """From offsets in which each CRLF, and perhaps each emoji, is two characters."""
    extra, wides = [], 0
    for match in re.finditer(f"{_RETURN}|{_WIDE}" if wide else _RETURN, text) if spans else ():
        extra.append(match.start() + wides)
        wides += match[0] != _RETURN
    if not extra:
        return spans
    return [_Given(a - bisect_left(extra, a), b - bisect_left(extra, b), *rest) for a, b, *rest in spans]  # type: ignore[arg-type]


def _is_quoted(mention: str, found: str) -> bool:
    """Label Studio writes a line break in a mention as a backslash and an n."""
    return same_mention(*(unicodedata.normalize("NFC", own).replace("\\n", " ") for own in (mention, found)))


def _mentions(texts: Sequence[str], spans: Sequence[Sequence[_Given]]) -> int:
    return len({(text[a:b], label) for text, own in zip(texts, spans, strict=True) for a, b, label, _ in own})


def _misfits(spans: Sequence[_Given], text: str) -> int:
    """Spans that miss their mention, end beyond the text, or have an edge at a space or inside a word."""

    def is_inside(edge: int) -> bool:
        return 0 < edge < len(text) and bool(WORD.fullmatch(text[edge - 1 : edge + 1]))

    return sum(
        not _is_quoted(mention, text[a:b])
        if mention
        else b > len(text) or is_inside(a) or is_inside(b) or text[a:b] != text[a:b].strip()
        for a, b, _, mention in spans
    )

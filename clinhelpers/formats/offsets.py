"""The ways in which annotation tools count characters, and which one a file's offsets follow."""

import html
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from clinhelpers.formats.text import LINE_END
from clinhelpers.words import WORD

Fragments = tuple[tuple[int, int], ...]
_WIDE = re.compile("[\U00010000-\U0010ffff]")
_XML_ENTITY = re.compile("&(?:amp|lt|gt|quot|apos);")
# Label Studio writes a line break as a backslash and an n, and many tools put dots between fragments.
_IGNORED = re.compile(r'\s|"|\\n|\.\.\.')


class Annotation(NamedTuple):
    """A span as its file gives it. It has no fragments if its offsets are unreadable."""

    label: str
    fragments: Fragments
    mention: str | None = None
    line: int | None = None


class Marked(NamedTuple):
    """A text and its annotations. `as_saved` is the text before its line ends became LF."""

    text: str
    annotations: Sequence[Annotation]
    as_saved: str = ""


class _Counting(NamedTuple):
    composed: bool  # The tool saw an umlaut as one character, and the file has two.
    byte_order_mark: bool
    utf16: bool  # An emoji counts twice, as in Java and JavaScript.
    line_ends: str  # "as saved", "one" character each, or "two".


def in_characters(texts: Sequence[Marked]) -> list[Marked]:
    """Convert offsets to positions in each text, by the way of counting that fits best.

    Quoted mentions settle this for each text. Texts without any are judged together, by the edges of words.
    """
    converted = list(texts)
    unquoted = []
    for index, marked in enumerate(texts):
        if any(annotation.mention for annotation in marked.annotations):
            converted[index] = _by_mentions(marked)
        elif marked.annotations:
            unquoted.append(index)
    for index, marked in zip(unquoted, _by_edges([texts[index] for index in unquoted]), strict=True):
        converted[index] = marked
    return converted


def covered(text: str, fragments: Fragments) -> str:
    """The text at these offsets, or nothing if they do not lie in it."""
    if not all(0 <= start <= end <= len(text) for start, end in fragments):
        return ""
    return " ".join(text[start:end] for start, end in fragments).strip()


def cuts_word(text: str, fragments: Fragments) -> bool:
    edges = (edge for fragment in fragments for edge in fragment if 0 < edge < len(text))
    return any(WORD.fullmatch(text[edge - 1 : edge + 1]) for edge in edges)


def is_at(text: str, fragments: Fragments, mention: str | None) -> bool:
    found = covered(text, fragments)
    return bool(found) and (not mention or same_mention(mention, found))


def same_mention(quoted: str, found: str) -> bool:
    """Annotation tools change case, spacing and quotation marks, so those are not compared."""
    return quoted == found or comparable(quoted) == comparable(found)


def comparable(mention: str) -> str:
    # Notes of i2b2 2012 keep &apos; where the mention has an apostrophe, and one of 2014 quotes & as "and".
    mention = _XML_ENTITY.sub(lambda entity: html.unescape(entity[0]), mention).replace("&", "and")
    return _IGNORED.sub("", unicodedata.normalize("NFC", mention)).casefold()


def _by_mentions(marked: Marked) -> Marked:
    def misfits(reading: Marked) -> tuple[int, int]:
        text, quoted = reading.text, [own for own in reading.annotations if own.mention]
        inexact = [own for own in quoted if covered(text, own.fragments) != str(own.mention).strip()]
        return sum(not is_at(text, own.fragments, own.mention) for own in inexact), len(inexact)

    best = _counted(marked, _Counting(False, False, False, "as saved"))
    if any(misfits(best)):
        best = min((_counted(marked, way) for way in _possible_ways([marked])), key=misfits)
    return best


def _by_edges(texts: Sequence[Marked]) -> list[Marked]:
    def misfits(way: _Counting) -> tuple[int, int, int]:
        spans = [(own.text, span) for own in readings[way] for span in own.annotations]
        cut = sum(
            cuts_word(text, span.fragments) or not covered(text, span.fragments) for text, span in spans
        )
        mentions = [(text[start:end], span.label) for text, span in spans for start, end in span.fragments]
        # That a file has lost its carriage returns is a guess, which needs clear evidence.
        cut = 2 * cut + 1 if way.line_ends == "two" else cut
        # Chinese has no edges of words, but mentions repeat only if they are read at the right place.
        return cut, sum(mention != mention.strip() for mention, _ in mentions), len(set(mentions))

    ways = [way for way in _possible_ways(texts) if not way.byte_order_mark]
    readings = {way: [_counted(marked, way) for marked in texts] for way in ways}
    return readings[min(ways, key=misfits) if len(ways) > 1 else ways[0]]


def _possible_ways(texts: Sequence[Marked]) -> list[_Counting]:
    """Those that make a difference to these texts, the likeliest first."""
    decomposed = any(not unicodedata.is_normalized("NFC", own.text) for own in texts)
    wide = any(not own.text.isascii() and _WIDE.search(own.text) for own in texts)
    line_ends = ["as saved"]
    if any("\r\n" in own.as_saved for own in texts):
        line_ends.append("one")
    if any("\n" in own.text for own in texts):
        line_ends.append("two")
    choices = product(sorted({False, decomposed}), (False, True), sorted({False, wide}), line_ends)
    return [_Counting(*choice) for choice in choices]


def _counted(marked: Marked, way: _Counting) -> Marked:
    text = unicodedata.normalize("NFC", marked.text) if way.composed else marked.text
    doubled = [0] if way.byte_order_mark else []
    if way.utf16:
        doubled += [match.start() for match in _WIDE.finditer(text)]
    if way.line_ends == "two":
        doubled += [match.start() for match in re.finditer("\n", text)]
    elif way.line_ends == "as saved" and "\r\n" in marked.as_saved:
        breaks = zip(re.finditer("\n", text), LINE_END.findall(marked.as_saved), strict=True)
        doubled += [match.start() for match, saved in breaks if saved == "\r\n"]
    if not doubled:
        return marked._replace(text=text)
    # The tool's offsets that stand for no character of the text.
    extra = [position + rank for rank, position in enumerate(sorted(doubled))]

    def moved(annotation: Annotation) -> Annotation:
        fragments = ((a - bisect_left(extra, a), b - bisect_left(extra, b)) for a, b in annotation.fragments)
        return annotation._replace(fragments=tuple(fragments))

    return Marked(text, list(map(moved, marked.annotations)))

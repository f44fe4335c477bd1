"""i2b2 2012 and 2014: an XML file per note, with its TEXT, and TAGS that point into it by offsets."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from clinhelpers.document import WITH_PATIENT, Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.i2b2_xml import Node, children, parse, read_xml_files, text_element
from clinhelpers.formats.standoff import refuse_if_most_differ, same_mention, trim

ROOT_2012 = "ClinicalNarrativeTemporalAnnotation"
MAX_SLIP = 20  # Characters. Further away, the same words are more likely another mention.
_ENTITY = re.compile("&(?:amp|lt|gt|quot|apos);")
_PATIENT_AND_RECORD = re.compile(r"(.*\d)-\d+")


class _Tag(NamedTuple):
    start: int
    end: int
    line: int
    label: str
    quoted: str | None


def read_i2b2_2012(source: Path, notes: Counter[str]) -> list[Document]:
    """A file, folder or archive. Each note is a document and a group, and its spans are the events."""
    return [Document(name, text, spans, name) for name, text, spans in _read(source, notes, events=True)]


def read_i2b2_2014(source: Path, notes: Counter[str]) -> list[Document]:
    """A file, folder or archive. Each note is a document, and <patient>-<record>.xml names its group."""
    notes[WITH_PATIENT] += 1
    return [
        Document(name, text, spans, match[1] if (match := _PATIENT_AND_RECORD.fullmatch(name)) else name)
        for name, text, spans in _read(source, notes, events=False)
    ]


def _read(source: Path, notes: Counter[str], events: bool) -> Iterator[tuple[str, str, list[Span] | None]]:
    names = set()
    for path, content in read_xml_files(source, notes):
        root = parse(content, path, notes)
        if (root.tag == ROOT_2012) != events:
            raise FormatError(path, root.line, f"this is no note of i2b2 {2012 if events else 2014}")
        body, spans = text_element(root, path), None
        if markup := children(body):
            raise FormatError(
                path, markup[0].line, "the note holds markup; put its text into a CDATA section"
            )
        text = body.text or ""
        if children(root, "TAGS"):
            spans = _place(_tags(root, path, notes, events), text, path, notes)
        else:
            notes["notes without TAGS, left unlabelled"] += 1
        name = path.relative_to(source).with_suffix("").as_posix() if path.stem in names else path.stem
        names.add(name)
        yield name, text, spans


def _tags(root: Node, path: Path, notes: Counter[str], events: bool) -> Iterator[_Tag]:
    key = "type" if events else "TYPE"
    for node in children(root, "TAGS/*"):
        label, offsets = node.get(key), [node.get(edge, "").strip() for edge in ("start", "end")]
        if events and node.tag != "EVENT":
            notes["annotations other than events skipped"] += 1
        elif label is not None and not label.strip():
            notes["annotations without a type skipped"] += 1
        elif label is None or not all(re.fullmatch(r"-?\d{1,10}", offset) for offset in offsets):
            raise FormatError(
                path, node.line, f"an annotation needs {key}, and whole numbers as start and end"
            )
        else:
            yield _Tag(int(offsets[0]), int(offsets[1]), node.line, label.strip().upper(), node.get("text"))


def _place(tags: Iterable[_Tag], text: str, path: Path, notes: Counter[str]) -> list[Span]:
    spans, differing, slip = [], [], 0
    for tag in sorted(tags, key=lambda tag: tag.start):
        shift = 0 if _agrees(tag, text, 0) else _nearest_shift(tag, text, slip)
        if shift is None:
            differing.append(tag.line)
            continue
        slip = shift  # What moved one span has usually moved the next as well.
        start, end = trim(text, tag.start + shift, tag.end + shift, notes)
        if shift:
            notes["slipped offsets moved to the nearest match"] += 1
        if tag.quoted and not same_mention(tag.quoted, text[start:end]):
            notes["annotations that spell an XML entity or & otherwise than the note"] += 1
        spans.append(Span(start, end, tag.label))
    refuse_if_most_differ(path, differing, len(spans) + len(differing))
    if differing:
        notes["annotations whose text is not at or near their offsets skipped"] += len(differing)
    return spans


def _nearest_shift(tag: _Tag, text: str, expected: int) -> int | None:
    """A match inside a longer word is the last choice: a short mention is found in many by chance."""

    def rank(shift: int) -> tuple[bool, int]:
        edges = (tag.start + shift, tag.end + shift)
        cuts_word = any(0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum() for edge in edges)
        return cuts_word, abs(shift - expected)

    shifts = range(expected - MAX_SLIP, expected + MAX_SLIP + 1) if tag.quoted else ()
    return min((shift for shift in shifts if _agrees(tag, text, shift)), key=rank, default=None)


def _agrees(tag: _Tag, text: str, shift: int) -> bool:
    start, end = tag.start + shift, tag.end + shift
    if not (0 <= start < end <= len(text) and text[start:end].strip()):
        return False
    return not tag.quoted or same_mention(_spelt_out(tag.quoted), _spelt_out(text[start:end]))


def _spelt_out(mention: str) -> str:
    """Notes of 2012 keep &apos; where the quoted text has an apostrophe. One of 2014 quotes & as "and"."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), mention).replace("&", "and")

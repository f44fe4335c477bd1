"""PhysioNet's de-identified nursing notes: id.text, with id.res or id-phi.phrase beside it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from clinhelpers.document import Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.offsets import Annotation
from clinhelpers.formats.standoff import Draft, place, read_offsets
from clinhelpers.formats.text import read_lines

_START = re.compile(r"\s*START_OF_RECORD=([^|]+)\|{4}([^|]*)\|{4}\s*")
_END = "||||END_OF_RECORD"
_PLACEHOLDER = re.compile(r"\[\*\*(.{0,200}?)\*\*\]", re.DOTALL)
# Placeholders with nothing but white space between them.
_RUN = re.compile(r"\[\*\*.{0,200}?\*\*\](?:\s*\[\*\*.{0,200}?\*\*\])*", re.DOTALL)
# The first rule that matches gives the type.
_TYPES = (
    ("name", "name"),
    ("other", "e-?mail address"),
    ("phone_nb", "telephone/fax|pager number"),
    ("age", "age over"),
    ("location", "location|hospital|street address|unit number"),
    ("date", r"^[\d/-]+$|date range|month/year"),
    ("other", "^$|company"),
)


class _Record(NamedTuple):
    line: int
    text: str


def read_deid(path: Path, notes: Counter[str]) -> list[Document]:
    """Spans are where id.res has placeholders, which PhysioNet's scrubber put there and no person."""
    records, other = _read_records(path), path.with_name("id.res")
    scrubbed = _read_records(other)
    for missing, own in (
        (records.keys() - scrubbed.keys(), records),
        (scrubbed.keys() - records.keys(), scrubbed),
    ):
        if missing:
            line = min(own[key].line for key in missing)
            raise FormatError(path if own is records else other, line, "the other file has no such record")
    documents = []
    for (patient, note), record in records.items():
        try:
            spans = list(_align(record.text, scrubbed[patient, note].text, notes))
        except LookupError:
            cause = f"outside its placeholders, this record differs from {path.name}, line {record.line}"
            raise FormatError(other, scrubbed[patient, note].line, cause) from None
        documents.append(Document(f"{patient}.{note}", record.text, spans, patient))
    return documents


def read_deid_expert(path: Path, notes: Counter[str]) -> list[Document]:
    """Spans from id-phi.phrase, whose lines are patient, note, start, end, type and text."""
    records, other = _read_records(path), path.with_name("id-phi.phrase")
    phrases = defaultdict(list)
    for number, line in enumerate(read_lines(other), 1):
        if not line.strip():
            continue
        match = re.fullmatch(r"\s*(\S+)\s+(\S+)\s+(\d{1,9})\s+(\d{1,9})\s+(\S+)\s+(\S.*)", line)
        if not match or (match[1], match[2]) not in records:
            raise FormatError(
                other, number, f"expected a patient and note of {path.name}, start, end, type and text"
            )
        phrases[match[1], match[2]].append(
            Annotation(match[5], read_offsets([match.group(3, 4)]), match[6], number)
        )
    documents = {key: Document(".".join(key), record.text, group=key[0]) for key, record in records.items()}
    return place((Draft(document, phrases[key], other) for key, document in documents.items()), notes)


def _read_records(path: Path) -> dict[tuple[str, str], _Record]:
    records: dict[tuple[str, str], _Record] = {}
    key, first, body = None, 0, list[str]()
    for number, line in enumerate(read_lines(path), 1):
        if start := _START.fullmatch(line):
            if key:
                break
            key, first, body = (start[1].strip(), start[2].strip()), number, []
            if key in records:
                raise FormatError(path, number, "this patient and note number have occurred before")
        elif key and line.rstrip().endswith(_END):
            records[key] = _Record(first, "\n".join([*body, line.rstrip().removesuffix(_END)]))
            key = None
        elif key:
            body.append(line)
        elif line.strip():
            raise FormatError(path, number, "expected START_OF_RECORD=<patient>||||<note>||||")
    if key:
        raise FormatError(path, first, f"this record does not end with {_END}")
    if not records:
        raise FormatError(path, None, "the file holds no records")
    return records


def _align(text: str, scrubbed: str, notes: Counter[str]) -> Iterator[Span]:
    """Each run of placeholders stands for the text between the plain stretches on its two sides."""
    places = [match.start() for match in re.finditer(r"\S|(?<=\S)\s", text.rstrip())]
    flat = " ".join(text.split())  # flat[i] is at text[places[i]].
    first, *others = (re.sub(r"\s+", " ", plain) for plain in _RUN.split(scrubbed.strip()))
    if not flat.startswith(first.rstrip()) or (not others and flat != first):
        raise LookupError
    start = len(first.rstrip())
    for number, (run, plain) in enumerate(zip(_RUN.findall(scrubbed), others, strict=True), 1):
        start += flat[start : start + 1] == " "
        earliest = start + _least_length(run, flat[start : start + 20])
        if number == len(others):
            end = len(flat) - len(plain.lstrip()) if flat.endswith(plain.lstrip()) else -1
        elif (end := flat.find(plain, earliest)) >= 0:
            end += plain.startswith(" ")
        else:  # The scrubber may have added a space beside a placeholder.
            end = flat.find(plain.strip(), earliest)
        if end <= start:
            raise LookupError
        words = [
            (places[start + m.start()], places[start + m.end() - 1] + 1)
            for m in re.finditer(r"\S+", flat[start:end])
        ]
        yield from _share(words, [_type(name, notes) for name in _PLACEHOLDER.findall(run)], notes)
        start = end + len(plain.strip())


def _least_length(run: str, text: str) -> int:
    """A date has as many numbers as its placeholder, so a slash between them does not end it."""
    date = re.match(r"\[\*\*\d+((?:-\d+)+)\*\*\]", run)
    found = date and re.match(rf"(?:\d+[/.-]){{{date[1].count('-')}}}\d", text)
    return found.end() if found else 1


def _share(words: list[tuple[int, int]], types: list[str], notes: Counter[str]) -> Iterator[Span]:
    """A word for each placeholder of a run, and the remaining ones for the last."""
    if len(words) < len(types):
        notes["placeholders merged with one that they touch"] += len(types) - len(words)
    count = min(len(words), len(types))
    for position in range(count):
        yield Span(words[position][0], words[-1 if position == count - 1 else position][1], types[position])


def _type(placeholder: str, notes: Counter[str]) -> str:
    for label, pattern in _TYPES:
        if re.search(pattern, placeholder.strip().lower()):
            return label
    notes["placeholders of no known type taken as other"] += 1
    return "other"

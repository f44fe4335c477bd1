"""CBLUE's files, loose or zipped. Texts are never changed, so offsets stay those of the files."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from clinhelpers.collection import Collection
from clinhelpers.document import Document, Span, Triple
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File, files_through_zips
from clinhelpers.formats.records import Entry, read_entries

TEXTS = {
    "CMeEE": ("text",),
    "CMeIE": ("text",),
    "CHIP-CDN": ("text",),
    "CHIP-CTC": ("text",),
    "CHIP-STS": ("text1", "text2"),
    "KUAKE-QIC": ("query",),
    "KUAKE-QTR": ("query", "title"),
    "KUAKE-QQR": ("query1", "query2"),
}
ANSWERS = dict.fromkeys(TEXTS, "label") | {
    "CMeEE": "entities",
    "CMeIE": "spo_list",
    "CHIP-CDN": "normalized_result",
}
TERM_SEPARATOR = "##"
_NAME = re.compile(rf"(?i)({'|'.join(TEXTS)})(-V2)?_(train|dev|test)\.jsonl?")
_SPLITS = {"train": "train", "dev": "validation", "test": "test"}


class Release(NamedTuple):
    """One task's files. `beside` are the others of its folder, such as the vocabulary."""

    task: str
    is_v2: bool
    files: dict[str, File]
    beside: list[File]


def find_releases(source: Path, only: str = "") -> list[Release]:
    """V1 comes before V2, and a loose file wins over a zipped one. `only` names the wanted task."""
    others = [task.lower() for task in TEXTS if only and task != only]
    every = files_through_zips(source, ".json", ".jsonl", ".xlsx", unless_named=others)
    found: dict[tuple[str, bool], dict[str, File]] = {}
    for file in sorted(every, key=lambda file: file.packed is not None):
        if name := _NAME.fullmatch(file.path.name):
            task = next(task for task in TEXTS if task.lower() == name[1].lower())
            found.setdefault((task, bool(name[2])), {}).setdefault(_SPLITS[name[3].lower()], file)
    releases = []
    for (task, is_v2), files in sorted(found.items()):
        folders = {file.path.parent for file in files.values()}
        ordered = {split: files[split] for split in _SPLITS.values() if split in files}
        releases.append(Release(task, is_v2, ordered, [f for f in every if f.path.parent in folders]))
    return [release for release in releases if only in ("", release.task)]


def read_release(release: Release, notes: Counter[str]) -> dict[str, list[Document]]:
    """The test file's answers are hidden, so whatever stands in their place is not read."""
    splits = {}
    for split, file in release.files.items():
        entries = list(read_entries(file))
        rows = [_unanswered(release.task, entry, row) for row, entry in enumerate(entries)]
        splits[split] = rows if split == "test" else _answer(release, entries, rows, notes)
    return splits


def read_vocabulary(release: Release) -> Collection:
    """Codes in the first column and terms in the second. A term with several codes keeps the first."""
    import openpyxl  # It takes a while to import.

    folder = next(iter(release.files.values())).path.parent
    books = (
        f for f in release.beside if f.path.suffix.lower() == ".xlsx" and not f.path.name.startswith("~$")
    )
    if (book := max(books, key=lambda file: "icd" in file.path.name.lower(), default=None)) is None:
        raise FormatError(folder, None, "the ICD-10 vocabulary, an .xlsx file of the download, is missing")
    codes: dict[str, str] = {}
    try:
        sheet = openpyxl.load_workbook(io.BytesIO(book.read()), read_only=True).worksheets[0]
        for code, term in sheet.iter_rows(max_col=2, values_only=True):
            if term is not None and str(term).strip():
                codes.setdefault(str(term).strip(), str(code or ""))
    except Exception:  # openpyxl passes on the errors of zip and XML.
        raise FormatError(book.path, None, "it cannot be read as an Excel workbook") from None
    if not codes:
        raise FormatError(book.path, None, "expected codes in column A and terms in column B")
    return Collection(pa.table({"id": list(codes.values()), "text": list(codes)}), {})


def read_schemas(release: Release) -> set[tuple[str, ...]]:
    files = [file for file in release.beside if "schemas" in file.path.name.lower()]
    keys = ("subject_type", "predicate", "object_type")
    return {tuple(entry.get(key, str) for key in keys) for file in files[:1] for entry in read_entries(file)}


def end_is_inclusive(entries: Sequence[Entry]) -> bool:
    """Both conventions circulate, so a file has the one under which more of its entities are the text's."""
    votes = 0
    for entry in entries:
        for entity in entry.each("entities"):
            start, end, text = (
                entity.get("start_idx", int),
                entity.get("end_idx", int),
                entry.get("text", str),
            )
            quoted = entity.content.get("entity")
            votes += (text[start : end + 1] == quoted) - (text[start:end] == quoted)
    return votes >= 0


def _unanswered(task: str, entry: Entry, row: int) -> Document:
    text, *pair = (entry.get(key, str) for key in TEXTS[task])
    part = entry.content.get("category")
    return Document(
        str(entry.content.get("id", row)), text, text_pair=pair[0] if pair else None, meta=part and str(part)
    )


def _answer(
    release: Release, entries: list[Entry], rows: list[Document], notes: Counter[str]
) -> list[Document]:
    pairs = zip(entries, rows, strict=True)
    if release.task == "CMeEE":
        inclusive = end_is_inclusive(entries)
        return [replace(row, spans=_spans(entry, row.text, inclusive, notes)) for entry, row in pairs]
    if release.task == "CMeIE":
        schemas = read_schemas(release)
        return [replace(row, triples=_triples(entry, row.text, schemas, notes)) for entry, row in pairs]
    if release.task == "CHIP-CDN":
        return [replace(row, terms=_terms(entry, notes)) for entry, row in pairs]
    return [replace(row, labels=_label(entry, notes)) for entry, row in pairs]


def _spans(entry: Entry, text: str, inclusive: bool, notes: Counter[str]) -> list[Span]:
    spans = []
    for entity in entry.each("entities"):
        start, end = entity.get("start_idx", int), entity.get("end_idx", int) + inclusive
        if (
            not 0 <= start <= end <= len(text)
            or entity.content.get("entity", text[start:end]) != text[start:end]
        ):
            raise entry.error(f"the entity that starts at {start} is not the text at its offsets")
        if start < end:
            spans.append(Span(start, end, entity.get("type", str)))
        else:
            notes["empty entities skipped"] += 1
    return spans


def _triples(entry: Entry, text: str, schemas: set[tuple[str, ...]], notes: Counter[str]) -> list[Triple]:
    found: dict[tuple[str, ...], Triple] = {}
    for one in entry.each("spo_list"):
        value, kind = one.inner("object"), one.inner("object_type")
        names = one.get("subject", str), one.get("predicate", str), value.get("@value", str)
        triple = Triple(*names, one.get("subject_type", str), kind.get("@value", str))
        if names in found:
            notes["repeated triples skipped"] += 1
        elif triple.subject not in text or triple.object not in text:
            notes["triples with an argument that is not in the text"] += 1
        elif schemas and triple.schema not in schemas:
            notes["triples outside the listed schemas"] += 1
        found.setdefault(names, triple)
    return list(found.values())


def _terms(entry: Entry, notes: Counter[str]) -> list[str]:
    given = entry.get("normalized_result", str).split(TERM_SEPARATOR)
    terms = list(dict.fromkeys(filter(None, (term.strip().strip('"').strip() for term in given))))
    if terms != given:
        notes["answers cleaned of stray quotes, spaces or repeats"] += 1
    return terms


def _label(entry: Entry, notes: Counter[str]) -> list[str] | None:
    given = entry.content.get("label")
    label = str(given) if type(given) is int else entry.get("label", str).strip()
    if label in ("", "NA"):
        notes["unlabelled rows"] += 1
        return None
    return [label]

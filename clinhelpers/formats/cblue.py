"""CBLUE's files, loose or zipped. Texts are never changed, so offsets stay those of the files."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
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
_TASKS = {task.lower(): task for task in TEXTS}
_CODE = r"[A-Z]?\d+[.\dx]"
_SPLITS = {"train": "train", "dev": "validation", "test": "test"}


class Release(NamedTuple):
    """One task's files. `beside` are the others of its folder, such as the vocabulary."""

    task: str
    is_v2: bool
    files: dict[str, File]
    beside: list[File]


def find_releases(source: Path, only: str = "") -> list[Release]:
    """Each folder or zip with a task's train and dev files, V1 before V2. `only` names the wanted task."""
    every = files_through_zips(source, ".json", ".jsonl", ".xlsx", named=only and f"{only}|cblue")
    found: dict[tuple[str, bool, Path], dict[str, File]] = {}
    for file in every:
        name = _NAME.fullmatch(file.path.name)
        if name and (task := _TASKS[name[1].lower()]) == (only or task):
            found.setdefault((task, bool(name[2]), file.path.parent), {})[_SPLITS[name[3].lower()]] = file
    releases: dict[tuple[str, bool], Release] = {}
    for (task, is_v2, folder), files in sorted(found.items(), key=lambda item: -len(item[1])):
        if {"train", "validation"} <= files.keys():
            ordered = {split: files[split] for split in _SPLITS.values() if split in files}
            release = Release(task, is_v2, ordered, [file for file in every if file.path.parent == folder])
            first = releases.setdefault((task, is_v2), release).files
            if any(first[split].read() != files[split].read() for split in ("train", "validation")):
                raise FormatError(
                    folder, None, f"{first['train'].path.parent} has other files of {task}; move one"
                )
    if found and not releases:
        task, _, folder = min(found)
        raise FormatError(
            folder, None, f"it needs both {task}_train and {task}_dev; give the task's whole folder"
        )
    return [releases[key] for key in sorted(releases)]


def read_release(release: Release, notes: Counter[str]) -> dict[str, list[Document]]:
    """The test file's answers are hidden, so whatever stands in their place is not read."""
    splits = {}
    for split, file in release.files.items():
        entries = list(read_entries(file))
        rows = [_unanswered(release.task, entry, row) for row, entry in enumerate(entries)]
        splits[split] = rows if split == "test" else _answer(release, entries, rows, notes)
    return splits


def read_vocabulary(release: Release) -> Collection:
    """A column of codes and one of terms. A term with several codes keeps the first."""
    folder = next(iter(release.files.values())).path.parent
    books = (
        f for f in release.beside if f.path.suffix.lower() == ".xlsx" and not f.path.name.startswith("~$")
    )
    if (book := max(books, key=lambda file: "icd" in file.path.name.lower(), default=None)) is None:
        raise FormatError(folder, None, "the ICD-10 vocabulary, an .xlsx file of the download, is missing")
    try:
        sheets = pd.read_excel(io.BytesIO(book.read()), None, header=None, dtype=str, na_filter=False)
    except Exception:  # openpyxl passes on the errors of zip and XML.
        raise FormatError(book.path, None, "it cannot be read as an Excel workbook") from None
    columns = [cells.str.strip() for _, cells in max(sheets.values(), key=len).items()]
    columns = [cells for cells in columns if 2 * (cells != "").sum() > len(cells)][:2]
    columns.sort(key=lambda cells: -cells.str.match(_CODE).sum())
    if len(columns) < 2 or columns[0].str.match(_CODE).mean() < 0.5:
        raise FormatError(
            book.path, None, "expected the ICD-10 vocabulary: codes in column A, terms in column B"
        )
    codes: dict[str, str] = {}
    for code, term in zip(*columns, strict=True):
        if term:
            codes.setdefault(term, code)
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
            quoted = entity.get("entity", str)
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
        if not 0 <= start <= end <= len(text) or entity.get("entity", str) != text[start:end]:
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

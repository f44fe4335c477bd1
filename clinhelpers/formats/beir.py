"""Retrieval corpora in BEIR's layout, and in PMC-Patients' own.

BEIR           corpus.jsonl           queries.jsonl                qrels/test.tsv
PMC-Patients   PPR/PPR_corpus.jsonl   queries/test_queries.jsonl   PPR/PPR_test_qrels.tsv
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from clinhelpers.collection import Collection
from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import find_files
from clinhelpers.formats.text import decode_lines, read_bytes, read_rows

_SPLITS = {"train": "train", "dev": "validation", "test": "test"}
_SCHEMA = pa.schema({"id": pa.string(), "text": pa.large_string()})
_GRADE = re.compile(r"-?\d{1,4}(\.0*)?")
_PATIENT = re.compile(r"(\d+)-\d+")  # An article's number, and a patient's in it.


def find_collection(source: Path) -> Path | None:
    """The file of documents, if this is a retrieval corpus."""
    files = find_files(source, ".jsonl") if source.is_dir() else [source]
    found = [path for path in files if path.name.endswith("corpus.jsonl")]
    if len(found) > 1:
        raise FormatError(found[1], None, f"{found[0].name} is a collection too; name the folder of one")
    return found[0] if found else None


def read_beir(path: Path, notes: Counter[str]) -> tuple[dict[str, list[Document]], Collection]:
    """The judged queries by split, and the collection in the file `path`."""
    folder, prefix = path.parent, path.name.removesuffix("corpus.jsonl")
    layouts = {
        split: (
            folder / f"{prefix}{name}_qrels.tsv",
            path.resolve().parents[1] / f"queries/{name}_queries.jsonl",
        )
        if prefix
        else (folder / "qrels" / f"{name}.tsv", folder / "queries.jsonl")
        for name, split in _SPLITS.items()
    }
    if not (present := {split: files for split, files in layouts.items() if files[0].exists()}):
        raise FormatError(layouts["test"][0], None, "the relevance judgements are needed here")
    records, blocks = _read_records(path), []
    while block := list(islice(records, 8192)):
        blocks.append(pa.record_batch(list(map(list, zip(*block, strict=True))), _SCHEMA))
    table = pa.Table.from_batches(blocks, _SCHEMA)
    rows = {name: row for row, name in enumerate(table["id"].to_pylist())}
    splits, own_rows, known = defaultdict(list), {}, set[str]()
    for split, (judged, asked) in present.items():
        texts = dict(_read_records(asked))
        judgements = _read_judgements(judged, texts)
        known |= texts.keys()
        if all(rows.get(name, len(table)) >= len(table) for grades in judgements.values() for name in grades):
            raise FormatError(judged, None, f"none of its documents is in {path.name}")
        for query, grades in judgements.items():
            # Queries and documents may be numbered apart, so a namesake with another text is not the query.
            row = rows.get(query, len(table))
            if row < len(table) and (prefix or table["text"][row].as_py().endswith(texts[query])):
                own_rows[query] = row
                if grades.pop(query, 0):
                    notes["judgements of a query against itself skipped"] += 1
            pairs = [(rows.setdefault(name, len(rows)), grade) for name, grade in grades.items()]
            if missing := sum(row >= len(table) and grade > 0 for row, grade in pairs):
                notes["relevant documents that the collection lacks (counted as missed)"] += missing
            article = _PATIENT.fullmatch(query)
            if pairs:
                group = article[1] if article and prefix else query
                splits[split].append(Document(query, texts[query], group=group, judgements=pairs))
    if unjudged := len(known - {query.id for queries in splits.values() for query in queries}):
        notes["queries without judgements skipped"] += unjudged
    if own_rows:
        notes["queries that are also documents, and never retrieve themselves"] += len(own_rows)
    return dict(splits), Collection(table, own_rows)


def _read_records(path: Path) -> Iterator[tuple[str, str]]:
    """Each id with its title and text."""
    seen = set()
    for number, line in enumerate(decode_lines(read_bytes(path), path), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            name, text = (
                str(record["_id"]).strip(),
                " ".join([record.get("title") or "", record["text"] or ""]),
            )
            (name + text).encode()  # JSON can spell half of a character.
        except (ValueError, KeyError, TypeError):
            raise FormatError(path, number, "expected one JSON object with _id and text") from None
        if name in seen:
            raise FormatError(path, number, "an earlier line has the same _id")
        seen.add(name)
        yield name, text.strip()


def _read_judgements(path: Path, queries: dict[str, str]) -> dict[str, dict[str, int]]:
    judgements: dict[str, dict[str, int]] = defaultdict(dict)
    for line, cells in read_rows(path):
        if len(cells) != 3 or not _GRADE.fullmatch(cells[2]):
            if not judgements and cells[0] not in queries:
                continue  # A header.
            raise FormatError(
                path, line, "expected a query, a document and a whole number, separated by tabs"
            )
        query, document, grade = cells[0], cells[1], max(int(float(cells[2])), 0)
        if query not in queries:
            raise FormatError(path, line, "its query is not in the file of queries")
        if judgements[query].setdefault(document, grade) != grade:
            raise FormatError(path, line, "an earlier line gives this pair another grade")
    if not judgements:
        raise FormatError(path, None, "no line has a query, a document and a whole number, separated by tabs")
    return judgements

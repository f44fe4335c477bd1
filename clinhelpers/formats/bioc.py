"""BioC in XML or JSON: documents of passages or sentences, with annotations at offsets."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clinhelpers.document import WITH_PATIENT, Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File
from clinhelpers.formats.columns import USUAL, named
from clinhelpers.formats.i2b2_xml import Node, children, parse, read_xml_files
from clinhelpers.formats.records import read_entries
from clinhelpers.formats.standoff import same_mention, trim
from clinhelpers.tags import UNTYPED

Part = dict[str, Any]  # A document, passage or sentence, as BioC's JSON has it.
_LISTS = ("passage", "sentence", "annotation", "relation", "location")


def is_bioc_json(opening: str) -> bool:
    return '"passages"' in opening


def read_bioc(source: Path, notes: Counter[str]) -> list[Document]:
    """A document's passages are one text. Its infons may name a patient, and a label for all of it."""
    documents = []
    for path, line, content in _documents(source, notes):
        try:
            documents.append(_document(content, notes))
        except (KeyError, TypeError, AttributeError, ValueError):
            cause = "each annotation of a document needs a location that has its text; this one's do not"
            raise FormatError(path, line, cause) from None
    if not documents:
        raise FormatError(source, None, "it holds no documents")
    if any(row.spans for row in documents) or not any(row.labels for row in documents):
        return [Document(row.id, row.text, row.spans, row.group) for row in documents]
    return [Document(row.id, row.text, None, row.group, labels=row.labels) for row in documents]


def _documents(source: Path, notes: Counter[str]) -> Iterator[tuple[Path, int, Part]]:
    if source.is_dir() or source.suffix.lower() == ".xml":
        for path, text in read_xml_files(source, notes):
            yield from (
                (path, own.line, _as_json(own)) for own in children(parse(text, path, notes), "document")
            )
        return
    for entry in read_entries(File(source)):
        for own in entry.each("documents") if "documents" in entry.content else [entry]:
            yield source, own.line, own.content


def _as_json(node: Node, depth: int = 4) -> Part:
    lists = {f"{tag}s": [_as_json(own, depth - 1) for own in children(node, tag) if depth] for tag in _LISTS}
    plain = {tag: node.findtext(tag) for tag in ("id", "offset", "text")}
    return (
        plain
        | node.attrib
        | lists
        | {"infons": {own.get("key"): own.text for own in children(node, "infon")}}
    )


def _document(content: Part, notes: Counter[str]) -> Document:
    passages = content["passages"]
    sentences = [own for passage in passages for own in passage.get("sentences") or ()]
    pieces = [
        (int(own["offset"]), own["text"])
        for passage in passages
        for own in ([passage] if passage.get("text") else passage.get("sentences") or ())
        if own.get("text")
    ]
    text, places, end = "", [], 0
    for offset, piece in pieces:
        text += ("" if not text else " " if offset - end <= 1 else "\n") + piece
        places.append((offset, len(text) - len(piece), piece))
        end = offset + len(piece)
    spans = []
    for part in (content, *passages, *sentences):
        notes.update(["relations skipped"] * len(part.get("relations") or ()))
        spans += [_span(own, text, places, notes) for own in part.get("annotations") or ()]
    infons, name = content.get("infons") or {}, str(content.get("id") or "")
    patient, label = (
        next((infons[key] for key in named(infons, USUAL[r])), None) for r in ("group", "label")
    )
    notes.update([WITH_PATIENT] * bool(patient))
    return Document(
        name, text, spans, str(patient or name) or None, labels=[str(label).strip()] if label else None
    )


def _span(annotation: Part, text: str, places: list[tuple[int, int, str]], notes: Counter[str]) -> Span:
    """The standard counts bytes of UTF-8, and most tools count characters."""
    locations = sorted((int(own["offset"]), int(own["length"])) for own in annotation["locations"])
    label = ((annotation.get("infons") or {}).get("type") or UNTYPED).strip()
    for in_bytes in (False, True):
        parts = []
        for offset, length in locations:
            first, shift, piece = max(place for place in places if place[0] <= offset)
            edges = offset - first, offset - first + length
            start, end = (len(piece.encode()[:e].decode(errors="ignore")) if in_bytes else e for e in edges)
            parts.append((shift + start, shift + end))
        found = "".join(text[start:end] for start, end in parts)
        if (
            found.strip()
            and parts[-1][1] <= len(text)
            and same_mention(annotation.get("text") or found, found)
        ):
            parts = [trim(text, start, end, notes) for start, end in parts]
            return Span(parts[0][0], parts[-1][1], label, tuple(parts) if len(parts) > 1 else ())
    raise ValueError

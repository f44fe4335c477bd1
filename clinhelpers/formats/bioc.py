"""BioC in XML or JSON: documents of passages or sentences, with annotations at offsets."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from clinhelpers.document import WITH_PATIENT, Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File, note_files
from clinhelpers.formats.columns import USUAL, named
from clinhelpers.formats.i2b2_xml import Node, children, parse, read_xml_files
from clinhelpers.formats.offsets import Annotation, Fragments, is_at
from clinhelpers.formats.records import read_entries
from clinhelpers.formats.standoff import RELATIONS, Draft, place, read_offsets, spans_or_labels
from clinhelpers.tags import UNTYPED

Part = dict[str, Any]  # A document, passage or sentence, as BioC's JSON has it.
_Found = Iterator[tuple[Path, int, Part]]  # Each document with its file and line.
_LISTS = ("passage", "sentence", "annotation", "relation", "location")


class _Passage(NamedTuple):
    offset: int  # As the file has it.
    start: int  # In the joined text.
    text: str


def read_bioc_xml(source: Path, notes: Counter[str]) -> list[Document]:
    found = (
        (path, node.line, _as_json(node))
        for path, text in read_xml_files(source, notes)
        for node in children(parse(text, path, notes), "document")
    )
    return _read(source, found, notes)


def read_bioc_json(source: Path, notes: Counter[str]) -> list[Document]:
    found = (
        (path, own.line, own.content)
        for path in note_files(source, ".json", ".jsonl")
        for entry in read_entries(File(path))
        for own in (entry.each("documents") if "documents" in entry.content else [entry])
    )
    return _read(source, found, notes)


def _read(source: Path, found: _Found, notes: Counter[str]) -> list[Document]:
    """A document's passages are one text. Its infons may name a patient, and a label for all of it."""
    drafts = []
    for path, line, content in found:
        try:
            document, annotations = _document(content, line, path.name if path != source else None, notes)
        except (KeyError, TypeError, AttributeError, ValueError, OverflowError):
            cause = "a BioC document needs passages, each with an offset and a text or sentences"
            raise FormatError(path, line, cause) from None
        drafts.append(Draft(document, annotations, path))
    if not drafts:
        raise FormatError(source, None, "it holds no documents")
    return spans_or_labels(place(drafts, notes), notes)


def _as_json(node: Node, depth: int = 4) -> Part:
    lists = {f"{tag}s": [_as_json(own, depth - 1) for own in children(node, tag) if depth] for tag in _LISTS}
    plain = {tag: node.findtext(tag) for tag in ("id", "offset", "text")}
    infons = {own.get("key"): own.text for own in children(node, "infon")}
    return plain | node.attrib | lists | {"infons": infons}


def _document(
    content: Part, line: int, file_name: str | None, notes: Counter[str]
) -> tuple[Document, list[Annotation]]:
    text, passages = _joined(content["passages"])
    sentences = [own for passage in content["passages"] for own in passage.get("sentences") or ()]
    annotations = []
    for part in (content, *content["passages"], *sentences):
        notes.update(RELATIONS for _ in part.get("relations") or ())
        for own in part.get("annotations") or ():
            label = ((own.get("infons") or {}).get("type") or UNTYPED).strip()
            mention = own.get("text") and str(own["text"])
            annotations.append(Annotation(label, _fragments(own, mention, text, passages), mention, line))
    infons, name = content.get("infons") or {}, str(content.get("id") or "")
    patient, label = (
        next((infons[key] for key in named(infons, USUAL[role])), None) for role in ("group", "label")
    )
    notes.update([WITH_PATIENT] * bool(patient))
    labels = [str(label).strip()] if label else None
    return Document(name, text, group=str(patient or name) or file_name, labels=labels), annotations


def _joined(parts: list[Part]) -> tuple[str, list[_Passage]]:
    text, passages, end = "", [], 0
    for passage in parts:
        for own in [passage] if passage.get("text") else passage.get("sentences") or ():
            if own.get("text"):
                offset = int(own["offset"])
                text += "" if not text else " " if offset - end <= 1 else "\n"
                passages.append(_Passage(offset, len(text), own["text"]))
                text, end = text + own["text"], offset + len(own["text"])
    return text, passages


def _fragments(annotation: Part, mention: str | None, text: str, passages: list[_Passage]) -> Fragments:
    """In the joined text. The standard counts bytes of UTF-8, and most tools count characters."""
    given = read_offsets((own.get("offset"), own.get("length")) for own in annotation.get("locations") or ())
    characters, from_bytes = [], []
    for offset, length in sorted(given) if passages else ():
        passage = max((own for own in passages if own.offset <= offset), default=passages[0])
        edges = offset - passage.offset, offset - passage.offset + length
        start, end = (len(passage.text.encode()[:edge].decode(errors="ignore")) for edge in edges)
        characters.append((passage.start + edges[0], passage.start + edges[1]))
        from_bytes.append((passage.start + start, passage.start + end))
    counts_bytes = not is_at(text, tuple(characters), mention) and is_at(text, tuple(from_bytes), mention)
    return tuple(from_bytes if counts_bytes else characters)

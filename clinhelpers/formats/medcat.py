"""MedCATtrainer's JSON export: projects of documents, whose annotations link a span to a concept."""

from collections import Counter
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File, note_files
from clinhelpers.formats.offsets import Annotation
from clinhelpers.formats.records import Entry, read_entries
from clinhelpers.formats.standoff import ATTRIBUTES, RELATIONS, Draft, place, read_offsets, without_copies
from clinhelpers.formats.text import LINE_END

# An annotation that a person added, or linked to another concept, is gold although it is not "correct".
_REJECTIONS = ("deleted", "killed", "irrelevant")


def read_medcat(source: Path, notes: Counter[str]) -> list[Document]:
    """A file or a folder. A span's label is its concept id, and a document's name is its group."""
    drafts = [
        _draft(document, notes)
        for path in note_files(source, ".json")
        for export in read_entries(File(path))
        for project in export.each("projects")
        for document in project.each("documents")
    ]
    if not drafts:
        raise FormatError(source, None, "it holds no documents; MedCATtrainer exports only submitted ones")
    return without_copies(place(drafts, notes), notes)


def _draft(document: Entry, notes: Counter[str]) -> Draft:
    if "text" not in document.content:
        raise document.error("this export of MedCATtrainer has no texts; download it again with text")
    saved, gold = document.get("text", str), []
    notes.update(RELATIONS for _ in document.content.get("relations") or ())
    for annotation in (entry.content for entry in document.each("annotations")):
        if any(map(annotation.get, _REJECTIONS)):
            notes["rejected annotations skipped"] += 1
        elif not annotation.get("validated", True):
            notes["suggestions that nobody checked skipped"] += 1
        else:
            notes.update(ATTRIBUTES for _ in annotation.get("meta_anns") or ())
            fragments = read_offsets([(annotation.get("start"), annotation.get("end"))])
            gold.append(Annotation(str(annotation.get("cui") or ""), fragments, annotation.get("value")))
    name = str(document.content.get("name") or document.content.get("id") or "")
    row = Document(name, LINE_END.sub("\n", saved), group=name or None)
    return Draft(row, gold, document.file.path, saved)

"""MedTator: an XML file per note, with its TEXT, and TAGS whose names are the labels."""

import re
from collections import Counter
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.formats.i2b2_xml import Node, children, note_text, parse, read_xml_files
from clinhelpers.formats.offsets import Annotation
from clinhelpers.formats.standoff import (
    ATTRIBUTES,
    RELATIONS,
    Draft,
    place,
    read_offsets,
    spans_or_labels,
    without_copies,
)

_WHOLE_NOTE = "-1~-1"
_UNSET = ("", "NA")


def read_medtator(source: Path, notes: Counter[str]) -> list[Document]:
    """A file, folder or archive. Each annotator saves a copy of a note, so equal texts are a group."""
    drafts, groups = [], dict[str, str]()
    for path, content in read_xml_files(source, notes):
        root = parse(content, path, notes)
        name = path.name if path == source else path.relative_to(source).as_posix()
        text, (annotations, labels) = note_text(root, path), _tags(root, notes)
        document = Document(name, text, group=groups.setdefault(text, name), labels=labels)
        drafts.append(Draft(document, annotations, path))
    return spans_or_labels(without_copies(place(drafts, notes), notes), notes)


def _tags(root: Node, notes: Counter[str]) -> tuple[list[Annotation], list[str]]:
    """The spans, and the labels of the whole note."""
    annotations, labels = [], []
    for tag in children(root, "TAGS/*"):
        spans = tag.get("spans")
        if spans is None and "start" not in tag.attrib:
            notes[RELATIONS] += 1
            continue
        others = (value for key, value in tag.items() if key not in ("id", "spans", "text"))
        notes.update(ATTRIBUTES for value in others if value not in _UNSET)
        if spans == _WHOLE_NOTE:
            labels.append(tag.tag)
        else:
            fragments = read_offsets(part.split("~") for part in re.split("[,;]", spans or ""))
            annotations.append(Annotation(tag.tag, fragments, tag.get("text"), tag.line))
    return annotations, labels

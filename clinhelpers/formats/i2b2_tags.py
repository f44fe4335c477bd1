"""i2b2 2012 and 2014: an XML file per note, with its TEXT, and TAGS that point into it by offsets."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from clinhelpers.document import WITH_PATIENT, Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import without_suffix
from clinhelpers.formats.i2b2_xml import Node, children, note_text, parse, read_xml_files
from clinhelpers.formats.offsets import Annotation
from clinhelpers.formats.standoff import Draft, place, read_offsets

ROOT_2012 = "ClinicalNarrativeTemporalAnnotation"
_PATIENT_AND_RECORD = re.compile(r"(.*\d)-\d+")


def read_i2b2_2012(source: Path, notes: Counter[str]) -> list[Document]:
    """A file, folder or archive. Each note is a document and a group, and its spans are the events."""
    return place(_drafts(source, notes, events=True), notes)


def read_i2b2_2014(source: Path, notes: Counter[str]) -> list[Document]:
    """A file, folder or archive. Each note is a document, and <patient>-<record>.xml names its group."""
    notes[WITH_PATIENT] += 1
    return place(_drafts(source, notes, events=False), notes)


def _drafts(source: Path, notes: Counter[str], events: bool) -> Iterator[Draft]:
    names = set()
    for path, content in read_xml_files(source, notes):
        root = parse(content, path, notes)
        if (root.tag == ROOT_2012) != events:
            raise FormatError(path, root.line, f"this is no note of i2b2 {2012 if events else 2014}")
        text, tags = note_text(root, path), None
        if children(root, "TAGS"):
            tags = list(_tags(root, notes, events))
        else:
            notes["notes without TAGS, left unlabelled"] += 1
        stem = without_suffix(path)
        name = stem.relative_to(source).as_posix() if stem.name in names else stem.name
        names.add(name)
        patient = None if events else _PATIENT_AND_RECORD.fullmatch(name)
        yield Draft(Document(name, text, group=patient[1] if patient else name), tags, path)


def _tags(root: Node, notes: Counter[str], events: bool) -> Iterator[Annotation]:
    for node in children(root, "TAGS/*"):
        label = node.get("type" if events else "TYPE")
        if events and node.tag != "EVENT":
            notes["annotations other than events skipped"] += 1
        elif label is not None and not label.strip():
            notes["annotations without a type skipped"] += 1
        else:
            fragments = read_offsets([(node.get("start"), node.get("end"))])
            yield Annotation((label or "").strip().upper(), fragments, node.get("text"), node.line)

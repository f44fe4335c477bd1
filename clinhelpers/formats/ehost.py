"""eHOST: a project keeps each note in corpus/, and its annotations as Knowtator XML in saved/."""

import re
from collections import Counter
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import find_files
from clinhelpers.formats.i2b2_xml import Node, children, parse
from clinhelpers.formats.offsets import Annotation
from clinhelpers.formats.standoff import ATTRIBUTES, RELATIONS, Draft, place, read_offsets, without_copies
from clinhelpers.formats.text import LINE_END, read_text

ENDING = re.compile(r"(?i)\.knowtator\.xml(\.gz)?$")


def read_ehost(source: Path, notes: Counter[str]) -> list[Document]:
    """A workspace, a project, a folder of XML files or one file. A note's file name is its group."""
    files = find_files(source, ".xml") if source.is_dir() else [source]
    by_text: dict[Path, list[Path]] = {}
    for path in [path for path in files if ENDING.search(path.name)] or files:
        by_text.setdefault(_text_file(path), []).append(path)
    drafts = []
    for text_file, versions in by_text.items():
        adjudicated = [path for path in versions if path.absolute().parent.name == "adjudication"]
        if adjudicated and len(adjudicated) < len(versions):
            notes["files replaced by their adjudication"] += len(versions) - len(adjudicated)
        for path in adjudicated or versions:
            drafts.append(_draft(text_file, _annotations(path, notes), path))
    if source.is_dir():
        for text_file in find_files(source, ".txt"):
            if text_file.parent.name == "corpus" and text_file.absolute() not in by_text:
                notes["texts without a .knowtator.xml file, left unlabelled"] += 1
                drafts.append(_draft(text_file, None, text_file))
    return without_copies(place(drafts, notes), notes)


def _text_file(path: Path) -> Path:
    folder, name = path.absolute().parent, ENDING.sub("", path.name)
    for candidate in (folder.parent / "corpus" / name, folder / name):
        if name != path.name and candidate.is_file():
            return candidate
    cause = "eHOST's NAME.knowtator.xml needs its note NAME beside it, or in the project's folder corpus"
    raise FormatError(path, None, cause)


def _draft(text_file: Path, annotations: list[Annotation] | None, path: Path) -> Draft:
    saved = read_text(text_file)
    document = Document(text_file.name, LINE_END.sub("\n", saved), group=text_file.name)
    return Draft(document, annotations, path, saved)


def _annotations(path: Path, notes: Counter[str]) -> list[Annotation]:
    root = parse(read_text(path), path, notes)
    classes = {node.get("id"): _id_of(node, "mentionClass") for node in children(root, "classMention")}
    notes.update(ATTRIBUTES for _ in children(root, "stringSlotMention"))
    notes.update(RELATIONS for _ in children(root, "complexSlotMention"))
    notes.update("annotations not accepted in adjudication skipped" for _ in children(root, "adjudicating"))
    if len({node.text for node in children(root, "annotation/annotator")}) > 1:
        notes["notes with the annotations of several annotators, all kept"] += 1
    return [
        Annotation(
            classes.get(_id_of(node, "mention"), ""),
            read_offsets((span.get("start"), span.get("end")) for span in children(node, "span")),
            node.findtext("spannedText"),
            node.line,
        )
        for node in children(root, "annotation")
    ]


def _id_of(node: Node, child: str) -> str:
    return next((own.get("id", "").strip() for own in children(node, child)), "")

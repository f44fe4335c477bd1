"""PubTator: a title line, an abstract line, and one tab-separated line per mention."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import note_files
from clinhelpers.formats.offsets import Annotation, is_at
from clinhelpers.formats.standoff import RELATIONS, Draft, place, read_offsets, without_copies
from clinhelpers.formats.text import read_lines

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
SUFFIXES = (".pubtator", ".txt")
_RELATION = re.compile(r"[A-Za-z]{2}[\w:-]*")
Block = list[tuple[int, str]]


def read_pubtator(source: Path, notes: Counter[str]) -> list[Document]:
    """A file or a folder. Offsets count the title, one space and the abstract, and an id is a group."""
    drafts = [_draft(path, block, notes) for path in note_files(source, *SUFFIXES) for block in _blocks(path)]
    if not drafts:
        raise FormatError(source, None, "the file holds no documents")
    documents, passages = [], Counter[str]()
    for row in without_copies(place(drafts, notes), notes):
        passages[row.id] += 1
        documents.append(replace(row, id=f"{row.id}:{passages[row.id]}") if passages[row.id] > 1 else row)
    return documents


def _blocks(path: Path) -> Iterator[Block]:
    block: Block = []
    for number, line in enumerate(read_lines(path), 1):
        passage = PASSAGE.match(line)
        if passage and passage[2] == "t" and block:
            yield block
            block = []
        if line.strip():
            block.append((number, line))
    if block:
        yield block


def _draft(path: Path, block: Block, notes: Counter[str]) -> Draft:
    title = PASSAGE.match(block[0][1])
    if not title or title[2] != "t":
        raise FormatError(path, block[0][0], "a document must open with its title line, id|t|title")
    name, mentions = title[1].strip(), []
    abstract = PASSAGE.match(block[1][1]) if len(block) > 1 else None
    if abstract and abstract[1].strip() != name:
        raise FormatError(path, block[1][0], "the abstract's id is not its title's")
    for number, line in block[2 if abstract else 1 :]:
        fields = line.rstrip().split("\t")
        if len(fields) < 4:
            raise FormatError(path, number, "expected id, start, end, mention and type, separated by tabs")
        if fields[0].strip() != name:
            raise FormatError(path, number, "the annotation's id is not its document's")
        if len(fields) <= 5 and _RELATION.fullmatch(fields[1]):
            notes[RELATIONS] += 1
        else:
            label = fields[4].strip() if len(fields) > 4 else ""
            mentions.append(Annotation(label, read_offsets([fields[1:3]]), fields[3], number))
    # Spaces after a title count in the offsets, unless they crept in later. The mentions tell.
    texts = [f"{own} {abstract[3] if abstract else ''}".rstrip() for own in (title[3], title[3].rstrip())]
    text = max(texts, key=lambda text: sum(is_at(text, own.fragments, own.mention) for own in mentions))
    return Draft(Document(name, text, group=name), mentions, path)

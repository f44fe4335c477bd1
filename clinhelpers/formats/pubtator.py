"""PubTator: a title line, an abstract line, and one tab-separated line per mention."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from clinhelpers.document import Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.standoff import same_mention, trim
from clinhelpers.formats.text import read_lines

PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)
_OFFSET = re.compile(r" *-?[0-9]{1,12} *")
_RELATION = re.compile(r"[A-Za-z]{2}[\w:-]*")
Block = list[tuple[int, str]]


def read_pubtator(path: Path, notes: Counter[str]) -> list[Document]:
    """Offsets count the title, one space and the abstract."""
    documents: dict[str, Document] = {}
    for block in _blocks(path):
        own: Counter[str] = Counter()
        try:
            document = _read_document(path, block, own)
        except FormatError:
            # Spaces after a title count in the offsets, unless they crept in later. The mentions tell.
            (number, title), own = block[0], Counter()
            document = _read_document(path, [(number, title.rstrip()), *block[1:]], own)
        notes.update(own)
        earlier = documents.setdefault(document.id, document)
        if earlier is not document:
            if (earlier.text, set(earlier.spans or ())) != (document.text, set(document.spans or ())):
                raise FormatError(path, block[0][0], "an earlier document has this id and different content")
            notes["repeated documents skipped"] += 1
    if not documents:
        raise FormatError(path, None, "the file holds no documents")
    return list(documents.values())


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


def _read_document(path: Path, block: Block, notes: Counter[str]) -> Document:
    title = PASSAGE.match(block[0][1])
    if not title or title[2] != "t":
        raise FormatError(path, block[0][0], "a document must open with its title line, id|t|title")
    identifier, text, spans = title[1].strip(), title[3], []
    abstract = PASSAGE.match(block[1][1]) if len(block) > 1 else None
    if abstract:
        if abstract[1].strip() != identifier:
            raise FormatError(path, block[1][0], "the abstract's id is not its title's")
        text = f"{text} {abstract[3]}"
    for number, line in block[2 if abstract else 1 :]:
        fields = line.rstrip().split("\t")
        if len(fields) < 4:
            raise FormatError(path, number, "expected id, start, end, mention and type, separated by tabs")
        if fields[0].strip() != identifier:
            raise FormatError(path, number, "the annotation's id is not its document's")
        if len(fields) <= 5 and _RELATION.fullmatch(fields[1]):
            notes["relations skipped"] += 1
        else:
            spans.append(_read_mention(path, number, fields, text, notes))
    return Document(identifier, text.rstrip(), spans, identifier)


def _read_mention(path: Path, number: int, fields: list[str], text: str, notes: Counter[str]) -> Span:
    if len(fields) < 5 or not fields[4].strip():
        raise FormatError(path, number, "the mention has no type")
    if not all(map(_OFFSET.fullmatch, fields[1:3])):
        raise FormatError(path, number, "the offsets are not whole numbers")
    start, end = int(fields[1]), int(fields[2])
    if not 0 <= start < end <= len(text):
        raise FormatError(
            path, number, f"offsets {start}-{end} do not lie in the text's {len(text)} characters"
        )
    found = text[start:end]
    if not found.strip() or not same_mention(fields[3], found):
        raise FormatError(path, number, f"the mention is not the text at offsets {start}-{end}")
    return Span(*trim(text, start, end, notes), fields[4].strip())

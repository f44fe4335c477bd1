"""brat standoff: a .txt file, and beside it an .ann file whose T lines are the entities."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

from clinhelpers.document import Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import find_files
from clinhelpers.formats.standoff import same_mention
from clinhelpers.formats.text import LINE_END, read_lines, read_text

_OFFSETS = r"(?P<offsets>\d{1,10} +\d{1,10}(?: *; *\d{1,10} +\d{1,10})*)"
_ENTITY = re.compile(rf"T\S*\t(?P<label>[^\t]*?\S) +{_OFFSETS} *(?:\t(?P<mention>.*))?")
_ENTITY_WITHOUT_TABS = re.compile(rf"T\S*\s+(?P<label>\S+)\s+{_OFFSETS}(?:\s+(?P<mention>.*))?")
_OTHER = re.compile(r"(?:[REAMN]\d+|#\S*|\*)(?:\s|$)")
_Fragments = tuple[tuple[int, int], ...]


class _Entity(NamedTuple):
    line: int
    label: str
    fragments: _Fragments
    mention: str


def read_brat(source: Path, notes: Counter[str]) -> list[Document]:
    """A folder of pairs, or either file of one pair. Spans keep the order of their lines, and may overlap."""
    folder, found = source if source.is_dir() else source.parent, {}
    for suffix in (".ann", ".txt"):
        beside = (source.with_suffix(spelling) for spelling in (suffix, suffix.upper()))
        paths = find_files(source, suffix) if source.is_dir() else filter(Path.is_file, beside)
        found[suffix] = {path.with_suffix(""): path for path in paths}
    if not found[".ann"]:
        raise FormatError(source, None, "there is no .ann file")
    stems = sorted({*found[".ann"], *found[".txt"]}, key=lambda stem: f"{stem}.")  # As their file names sort.
    documents = []
    for stem in stems:
        name = stem.relative_to(folder).as_posix()
        if stem not in found[".txt"]:
            raise FormatError(found[".ann"][stem], None, "no .txt file of the same name is beside it")
        raw, spans = read_text(found[".txt"][stem]), None
        if annotations := found[".ann"].get(stem):
            spans = _place(annotations, raw)
        else:
            notes["texts without an .ann file, left unlabelled"] += 1
        documents.append(Document(name, LINE_END.sub("\n", raw), spans, name))
    return documents


def _entities(path: Path) -> list[_Entity]:
    entities: list[_Entity] = []
    open_mention = False
    for number, line in enumerate(read_lines(path), 1):
        line = line.lstrip()
        if match := _ENTITY.fullmatch(line) or _ENTITY_WITHOUT_TABS.fullmatch(line):
            ends = [int(end) for end in re.findall(r"\d+", match["offsets"])]
            fragments = tuple(zip(ends[::2], ends[1::2], strict=True))
            entities.append(_Entity(number, match["label"].strip(), fragments, match["mention"] or ""))
        elif re.match(r"T\d+\t", line):
            raise FormatError(path, number, "an entity needs an id, a tab, a type, a start and an end")
        elif open_mention and line and not _OTHER.match(line):  # Some tools quote a line break as it is.
            entities[-1] = entities[-1]._replace(mention=f"{entities[-1].mention}\n{line}")
        elif line and not _OTHER.match(line):
            raise FormatError(path, number, "this is no brat annotation: it must begin with an id such as T1")
        open_mention = bool(entities) and len(entities[-1].mention) < sum(
            b - a for a, b in entities[-1].fragments
        )
    return entities


def _place(path: Path, raw: str) -> list[Span]:
    """Counts offsets in the way under which most entities quote the text exactly."""
    text, entities = LINE_END.sub("\n", raw), _entities(path)
    best: list[_Fragments] = []
    most = -1
    for extra in _ways_of_counting(raw, text):
        moved = [
            tuple((a - bisect_left(extra, a), b - bisect_left(extra, b)) for a, b in e.fragments)
            for e in entities
        ]
        exact = sum(
            not e.mention or _quote(text, own) == e.mention.strip()
            for e, own in zip(entities, moved, strict=True)
        )
        if exact > most:
            best, most = moved, exact
        if most == len(entities):
            break
    spans = []
    for entity, fragments in zip(entities, best, strict=True):
        inside = all(0 <= start <= end <= len(text) for start, end in fragments)
        quoted = _quote(text, fragments)
        if not (inside and quoted and same_mention(entity.mention.strip() or quoted, quoted)):
            cause = "its text is not at its offsets" if inside and quoted else "its offsets cover no text"
            raise FormatError(
                path, entity.line, f"{cause}; was the .txt file changed after it was annotated?"
            )
        spans.append(_span(text, fragments, entity.label))
    return spans


def _ways_of_counting(raw: str, text: str) -> Iterator[list[int]]:
    """Which offsets stand for no character of the text, had the annotation tool counted in each way.

    A line end may have been one character or two, whatever it is now. Tools also differ in whether they
    count a byte-order mark, and whether a character such as an emoji counts twice.
    """
    breaks = [match.start() for match in re.finditer("\n", text)]
    as_saved = [at for at, end in zip(breaks, LINE_END.findall(raw), strict=True) if len(end) == 2]
    wide = [match.start() for match in re.finditer("[\U00010000-\U0010ffff]", text)]
    for mark, characters, ends in product(([], [0]), ([], wide), (as_saved, [], breaks)):
        yield [at + rank for rank, at in enumerate(sorted([*mark, *characters, *ends]))]


def _quote(text: str, fragments: _Fragments) -> str:
    return " ".join(text[start:end] for start, end in fragments).strip()


def _span(text: str, fragments: _Fragments, label: str) -> Span:
    """Without white space at its edges. Fragments with only white space between them are one."""
    parts: list[tuple[int, int]] = []
    for start, end in sorted(fragments):
        piece = text[start:end]
        start, end = start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        if start < end and parts and not text[parts[-1][1] : start].strip():
            parts[-1] = (parts[-1][0], max(end, parts[-1][1]))
        elif start < end:
            parts.append((start, end))
    return Span(parts[0][0], parts[-1][1], label, tuple(parts) if len(parts) > 1 else ())

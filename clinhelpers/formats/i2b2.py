"""i2b2 2010 concepts: a tokenised note in a .txt file, and its concepts in a .con file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from clinhelpers.document import Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File, files_in, is_archive, packed_or_not, without_suffix
from clinhelpers.formats.offsets import same_mention
from clinhelpers.formats.standoff import NO_TEXT, RESPELT, UNREADABLE, Fault, Tally
from clinhelpers.formats.text import decode_lines, suffix_of

# The text may hold quotation marks, so the positions are found from the end.
_CONCEPT = re.compile(r'c="(.*)" +(\d{1,9}):(\d{1,9}) +(\d{1,9}):(\d{1,9}) *\|\| *t="([^"]+)"(?:\|\|.*)?')
_WORD = re.compile(r"\S+")
# Positions count words, and cannot slip by some characters. So they stay, but many such are still refused.
_DIFFERS = Fault(RESPELT, "its text is not the note's text at its position")
_MALFORMED = UNREADABLE._replace(cause='expected c="text" line:word line:word||t="type"')
Position = tuple[int, int]  # Line and word.
Concepts = list[tuple[range, Span]]  # Each after the lines that it lies on.


def read_i2b2(source: Path, notes: Counter[str]) -> list[Document]:
    """One .con file, or all in a folder or archive. Each line of a note is a document, grouped by note."""
    return [row for note, concepts in _read(source, notes) for row in _by_line(note, concepts, notes)]


def read_i2b2_notes(source: Path, notes: Counter[str]) -> list[Document]:
    """The same files, with each whole note as a document."""
    documents = []
    for note, concepts in _read(source, notes):
        spans = None if concepts is None else [span for _, span in concepts]
        words = np.array([word for line in note.words.values() for word in line], np.int32).reshape(-1, 2)
        documents.append(Document(note.name, note.text, spans, note.name, words))
    return documents


def _read(source: Path, notes: Counter[str]) -> Iterator[tuple["_Note", Concepts | None]]:
    tally = Tally(notes)
    for text, concepts in _pair(source, notes):
        note = _Note(text)
        yield note, _read_concepts(note, concepts, tally)
    tally.refuse_if_many()


def _name(file: File) -> str:
    return without_suffix(file.path).name


def _pair(source: Path, notes: Counter[str]) -> list[tuple[File, File]]:
    """Each .con file, after the nearest text of the same name."""
    many = source.is_dir() or is_archive(source)
    root = source if many else source.parent
    found = files_in(source, ".con", ".txt") if many else [File(source), *files_in(root, ".txt")]
    files = [file for file in found if not many or "unannotated" not in str(file.path.relative_to(root))]
    if len(files) < len(found):
        notes["unannotated files skipped"] += len(found) - len(files)
    own = [file for file in files if suffix_of(file.path) == ".txt"]
    concepts = [file for file in files if suffix_of(file.path) != ".txt"]
    if not concepts:
        raise FormatError(source, None, "it holds no .con files")
    texts = defaultdict(list)
    wanted = {_name(file) for file in concepts} - {_name(file) for file in own}
    for file in [*own, *_texts_beside(root, wanted)]:
        texts[_name(file)].append(file)
    pairs = []
    for file in concepts:
        if not texts[_name(file)]:
            raise FormatError(
                file.path, None, "no .txt file of the same name was found beside it, in txt or test_data"
            )
        pairs.append((_nearest(texts[_name(file)], file), file))
    used = {text for text, _ in pairs}
    folders = {text.path.parent for text in used}
    neighbours = {text for same in texts.values() for text in same if text.path.parent in folders}
    if many and (skipped := len({*own, *neighbours} - used)):
        notes["notes without a .con file skipped"] += skipped
    return pairs


def _nearest(texts: list[File], concepts: File) -> File:
    if len(texts) == 1:
        return texts[0]
    around = set(concepts.path.resolve().parents)
    return max(texts, key=lambda text: len(around & {*text.path.resolve().parents}))


def _texts_beside(root: Path, wanted: set[str]) -> list[File]:
    """As distributed, texts lie in txt/ beside concept/, or in test_data beside the reference standard."""
    bases = [*root.absolute().parents[:2], *root.resolve().parents[:2]]
    places = (base / name for base in bases for name in ("txt", *packed_or_not("test_data.tar.gz")))
    texts: list[File] = []
    for place in dict.fromkeys(places):
        if wanted and (place.is_dir() or is_archive(place)):
            texts += files_in(place, ".txt")
            wanted = wanted - {_name(text) for text in texts}
    return texts


def _by_line(note: "_Note", concepts: Concepts | None, notes: Counter[str]) -> list[Document]:
    spans: dict[int, list[Span]] = defaultdict(list)
    continued: set[int] = set()  # Lines that a concept from an earlier line reaches into.
    for lines, span in concepts or ():
        spans[lines[0]].append(span)
        continued.update(lines[1:])
    if continued:
        notes["lines joined because a concept crosses them"] += len(continued)
    openings = [line for line in note.words if line not in continued]
    passages = (range(first, stop) for first, stop in pairwise([*openings, len(note.words) + 1]))
    documents = [note.document(lines, spans) for lines in passages if note.words[lines[0]]]
    return [replace(row, spans=None) for row in documents] if concepts is None else documents


def _read_concepts(note: "_Note", file: File, tally: Tally) -> Concepts | None:
    """None if most of them are wrong."""
    concepts, faults = [], []
    entries = [
        (n, line.strip()) for n, line in enumerate(decode_lines(file.read(), file.path), 1) if line.strip()
    ]
    for number, entry in entries:
        concept = _CONCEPT.fullmatch(entry)
        if not concept or not concept[6].strip():
            faults.append((number, _MALFORMED))
            continue
        first, first_word, last, last_word = map(int, concept.groups()[1:5])
        if not (extents := note.extents((first, first_word), (last, last_word))):
            faults.append((number, NO_TEXT))
            continue
        matching = [(start, end) for start, end in extents if same_mention(concept[1], note.text[start:end])]
        if not matching:
            faults.append((number, _DIFFERS))
        concepts.append((range(first, last + 1), Span(*(matching or extents)[0], concept[6].strip())))
    return concepts if tally.add(file.path, len(entries), faults) else None


class _Note:
    """Lines count from 1 and words from 0, as in .con files."""

    def __init__(self, file: File) -> None:
        lines = list(decode_lines(file.read(), file.path))
        self.name, self.text = _name(file), "\n".join(lines)
        bounds = pairwise([0, *accumulate(len(line) + 1 for line in lines)])
        self.words = {
            number: [word.span() for word in _WORD.finditer(self.text, start, end - 1)]
            for number, (start, end) in enumerate(bounds, 1)
        }
        self._indented = {number for number, line in enumerate(lines, 1) if line.startswith(" ")}

    def extents(self, first: Position, last: Position) -> list[tuple[int, int]]:
        """What two positions may mean: some tools count a line's opening space as an empty word."""
        shifted = [(line, word - (line in self._indented)) for line, word in (first, last)]
        return [
            (self.words[a[0]][a[1]][0], self.words[b[0]][b[1]][1])
            for a, b in ((first, last), shifted)
            if a <= b and all(0 <= word < len(self.words.get(line, ())) for line, word in (a, b))
        ]

    def document(self, lines: range, spans: dict[int, list[Span]]) -> Document:
        words = np.array([word for line in lines for word in self.words[line]], np.int32)
        origin = int(words[0, 0])
        own = [Span(s.start - origin, s.end - origin, s.label) for line in lines for s in spans[line]]
        return Document(
            f"{self.name}:{lines[0]}", self.text[origin : words[-1, 1]], own, self.name, words - origin
        )

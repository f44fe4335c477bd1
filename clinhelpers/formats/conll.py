"""CoNLL columns: a word and its tag on each line, and a blank line after each sentence."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from clinhelpers.document import Document, join_words
from clinhelpers.errors import FormatError
from clinhelpers.formats.text import read_lines
from clinhelpers.tags import parse_tag, tags_to_spans

_MARKER = "-DOCSTART-"
_HEADER = re.compile(r"(ner[_ -]?)?(tags?|labels?)|ner|gold|pred(icted|ictions?)?", re.IGNORECASE)
# Words may be no-break spaces and the like, so str.split() will not do.
_SPACES = re.compile(" +")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


@dataclass(repr=False)
class Sentence:
    line: int
    words: list[str]
    tags: list[list[str]]  # One list per column of tags.
    group: str | None  # Its source document, in a file whose markers set several apart.


def read_sentences(path: Path, notes: Counter[str], tag_columns: int = 1) -> list[Sentence]:
    """Words from the first column and tags from the last `tag_columns`."""
    sentences: list[Sentence] = []
    sentence: Sentence | None = None
    tidy = _Tags(notes)
    document = width = 0
    for number, line in enumerate(read_lines(path), 1):
        fields = _split(line)
        if not fields or fields[0] == _MARKER:
            sentence = None
            document += bool(fields)
            continue
        tags = [tidy[field] for field in fields[1:][-tag_columns:]]
        if len(tags) < tag_columns or None in tags or len(fields) != (width or len(fields)):
            if sentence is None and line.startswith("#") and "\t" not in line.rstrip():
                notes["comment lines skipped"] += 1
                continue
            if not sentences and len(fields) > 1 and _HEADER.fullmatch(fields[-1]):
                notes["header lines skipped"] += 1
                continue
            raise FormatError(path, number, _fault(len(fields), width, tag_columns))
        if not fields[0]:
            raise FormatError(path, number, "the word is empty")
        width = len(fields)
        if sentence is None:
            sentence = Sentence(number, [], [[] for _ in tags], f"{path.name}#{document}")
            sentences.append(sentence)
        sentence.words.append(fields[0])
        for column, tag in zip(sentence.tags, tags, strict=True):
            column.append(tag or "O")
    if not sentences:
        raise FormatError(path, None, "the file holds no tagged words")
    if sentences[0].group == sentences[-1].group:
        for sentence in sentences:
            sentence.group = None
    return sentences


def read_conll(path: Path, notes: Counter[str]) -> list[Document]:
    """One document per sentence."""
    documents = []
    for sentence in read_sentences(path, notes):
        text, words = join_words(sentence.words)
        spans = tags_to_spans(sentence.tags[0], words)
        documents.append(Document(f"{path.name}:{sentence.line}", text, spans, sentence.group, words))
    return documents


def _split(line: str) -> list[str]:
    line = line.rstrip(" \t")
    if "\t" not in line:
        return _SPACES.split(line.lstrip(" ")) if line else []
    fields = line.split("\t")
    if " " in line:
        fields = [field.strip(" ") for field in fields]
    if '"' in line:  # Spreadsheets quote cells, and save a lone quotation mark as four.
        fields = [m[1].replace('""', '"') if (m := _QUOTED.fullmatch(cell)) else cell for cell in fields]
    return fields if any(fields) else []


class _Tags(dict[str, str | None]):
    """Each field as a tag, or None. Labels that differ only in letter case take their first spelling."""

    def __init__(self, notes: Counter[str]) -> None:
        self.notes = notes
        self.spellings: dict[str, str] = {}

    def __missing__(self, field: str) -> str | None:
        parsed = parse_tag(field.strip())
        if parsed is None:
            return None
        prefix, label = parsed
        spelling = self.spellings.setdefault(label.casefold(), label)
        if spelling != label:
            self.notes["label spellings merged"] += 1
        self[field] = f"{prefix}-{spelling}" if label else "O"
        return self[field]


def _fault(columns: int, width: int, tag_columns: int) -> str:
    if columns <= tag_columns:
        needed = "a tag" if tag_columns == 1 else "a gold and a predicted tag"
        return f"expected a word and {needed}, separated by tabs or spaces, but found {columns} column(s)"
    if width and columns != width:
        return f"{columns} columns, where the lines before have {width}"
    which = "the last column is not a tag" if tag_columns == 1 else "the last two columns are not both tags"
    return f"{which} (O, or B, I, E or S with an optional -type)"

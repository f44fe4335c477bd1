"""CoNLL columns: a word and its tag on each line, and a blank line after each sentence."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from clinhelpers.document import WITH_PATIENT, Document, join_words
from clinhelpers.errors import FormatError
from clinhelpers.formats.columns import USUAL, plain_name
from clinhelpers.formats.known import unknown_format
from clinhelpers.formats.text import opening_lines, read_lines
from clinhelpers.tags import UNTYPED, parse_tag, tags_to_spans

_MARKER = "-DOCSTART-"
_BARE_INSIDE = f"I-{UNTYPED}"
_WORD_NAME = re.compile(r"(?i)words?|tokens?|text|form")
_TAG_NAME = re.compile(r"(?i)((ner|gold|true)[_ -]?)?(tags?|labels?)|ner|gold|true")
_PREDICTED_NAME = re.compile(r"(?i)pred(icted|ictions?)?([_ -]?(tags?|labels?))?")
_GROUP_NAME = re.compile(r"(?i)(patient|subject|note|doc(ument)?)[_ -]?id")
# Words may be no-break spaces and the like, so str.split() will not do.
_SPACES = re.compile(" +")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


@dataclass(repr=False)
class Sentence:
    line: int
    rows: list[list[str]]  # A word and its tags.
    group: str | None  # Its patient or source document, if the file sets several apart.

    @cached_property
    def words(self) -> list[str]:
        return [row[0] for row in self.rows]

    @cached_property
    def tags(self) -> list[list[str]]:
        """One list per column of tags."""
        return [[row[column] for row in self.rows] for column in range(1, len(self.rows[0]))]


@dataclass
class _Columns:
    """Positions in a line. The width is 0 until the first line settles it."""

    tags: list[int]
    word: int = 0
    group: int | None = None
    width: int = 0


def read_sentences(path: Path, notes: Counter[str], tag_columns: int = 1) -> list[Sentence]:
    """Words from the first column and tags from the last `tag_columns`, unless a header says otherwise."""
    lines = read_lines(path)
    tabbed = any("\t" in line.strip() for line in lines)
    sentences: list[Sentence] = []
    sentence: Sentence | None = None
    columns, tidy, document = _Columns(list(range(-tag_columns, 0))), _Tags(notes), 0
    known: dict[str, list[str]] = {}  # Most lines recur, and inside a sentence they mean the same again.
    for number, line in enumerate(lines, 1):
        if sentence and (row := known.get(line)):
            sentence.rows.append(row)
            continue
        fields = _split(line)
        if not fields or fields[0] == _MARKER:
            sentence = None
            document += bool(fields)
            continue
        fits = len(fields) > tag_columns and len(fields) == (columns.width or len(fields))
        tags = [tag for column in columns.tags if (tag := tidy[fields[column]])] if fits else []
        is_row = len(tags) == tag_columns
        may_be_comment = sentence is None and line.startswith("#") and "\t" not in line.rstrip()
        if may_be_comment and (tabbed or not is_row or "=" in fields):  # Otherwise the word is "#".
            notes["comment lines skipped"] += 1
            continue
        if not is_row:
            if columns.width or not fits or not (named := _read_header(fields, tag_columns)):
                raise FormatError(path, number, _fault(len(fields), columns.width, tag_columns))
            columns = named
            notes["header lines skipped"] += 1
            if columns.group is not None and plain_name(fields[columns.group]) in USUAL["group"]:
                notes[WITH_PATIENT] += 1
            continue
        if not fields[columns.word]:
            raise FormatError(path, number, "the word is empty")
        columns.width = len(fields)
        group = f"{path.name}#{document}" if columns.group is None else fields[columns.group]
        if sentence is None or sentence.group != group:
            sentence = Sentence(number, [], group)
            sentences.append(sentence)
        sentence.rows.append(row := [fields[columns.word], *tags])
        if columns.group is None:
            known[line] = row
    _check(path, sentences, has_spare_columns=tag_columns == 1 and columns.width > 2)
    if columns.group is None and sentences[0].group == sentences[-1].group:
        for sentence in sentences:
            sentence.group = None
    return sentences


def read_conll(path: Path, notes: Counter[str]) -> list[Document]:
    """One document per sentence."""
    try:
        sentences = read_sentences(path, notes)
    except FormatError as error:
        if error.line and not any(map(_has_tag, opening_lines(path))):
            seen = "this is neither a table nor words with tags; for notes alone, give label=False"
            raise unknown_format(path, seen) from None
        raise
    documents = []
    for sentence in sentences:
        text, words = join_words(sentence.words)
        spans = tags_to_spans(sentence.tags[0], words)
        documents.append(Document(f"{path.name}:{sentence.line}", text, spans, sentence.group, words))
    return documents


def _has_tag(line: str) -> bool:
    fields = _split(line)
    return any(map(parse_tag, fields[1:] if "\t" in line or len(fields) <= 4 else fields[-1:]))


def _read_header(fields: list[str], tag_columns: int) -> _Columns | None:
    def find(name: re.Pattern[str]) -> list[int]:
        return [column for column, field in enumerate(fields) if name.fullmatch(field)]

    tags = [*find(_TAG_NAME)[-1:], *find(_PREDICTED_NAME)[-1:]][:tag_columns]
    if len(tags) < tag_columns:
        return None
    return _Columns(tags, min(find(_WORD_NAME), default=0), min(find(_GROUP_NAME), default=None), len(fields))


def _check(path: Path, sentences: list[Sentence], has_spare_columns: bool) -> None:
    """Faults that no single line shows."""
    if not sentences:
        raise FormatError(path, None, "the file holds no tagged words")
    longer = [sentence.words for sentence in sentences if has_spare_columns and len(sentence.rows) > 1]
    if longer and all(len(set(w)) == 1 or "".join(w).isdecimal() for w in longer):
        cause = (
            "the first column holds numbers or ids, not words; remove it, or add a header with word and tag"
        )
        raise FormatError(path, sentences[0].line, cause)
    for sentence in sentences:
        for tags in (own for own in sentence.tags if _BARE_INSIDE in own or "|" in "".join(own)):
            for position, tag in enumerate(tags):
                if "|" in tag:
                    raise FormatError(path, sentence.line + position, "the word has several tags; keep one")
                if position and tag == _BARE_INSIDE and tags[position - 1][2:] not in ("", UNTYPED):
                    raise FormatError(
                        path, sentence.line + position, "a tag without a type follows one with a type"
                    )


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

"""Tables of tagged words: a sentence per row, as in GGPONC 2.0 and on the Hub, or a word per row."""

import re
from collections.abc import Hashable, Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from clinhelpers.document import Document, join_words
from clinhelpers.errors import RowError, SettingError
from clinhelpers.formats.columns import WORD_NAMES, Columns, filled_columns, named, plain_cell, plain_name
from clinhelpers.tags import parse_tag, tags_to_spans

SENTENCE_ID = re.compile(r"sent(ence)?(id|no|nr|num|number|idx|index)?")
_DOCUMENT_ID = re.compile(r"(doc|document|note|report|file|text)(id|name)|doc|document|file|fname")
_TAG_LISTS = ("ner_tags", "tags", "labels")
_TAG_NAMES = ("label", "labels", "tag", "tags", "ner", "nertag", "nertags", "nerlabel", "bio", "iob")


def has_tokens(names: Sequence[Hashable]) -> bool:
    """Beside a text, a column called labels holds the text's labels, and no tags."""
    return "tokens" in names and any(tags in names for tags in _TAG_LISTS[: 2 if "text" in names else 3])


def read_token_rows(frame: pd.DataFrame) -> dict[int, Document]:
    """The sentences that are not empty, by row. GGPONC's fname is the source document."""
    sentences, tag_column = {}, next(name for name in _TAG_LISTS if name in frame)
    for row, cells in enumerate(frame.to_dict("records")):
        words, tags, source = (plain_cell(cells.get(name)) for name in ("tokens", tag_column, "fname"))
        is_paired = isinstance(words, list) and isinstance(tags, list) and len(words) == len(tags)
        if not is_paired or not all(isinstance(word, str) and word for word in words or ()):
            raise RowError(row, "tokens must be a list of words, and tags must have one tag for each")
        if not all(isinstance(tag, str) and parse_tag(tag) for tag in tags or ()):
            raise RowError(row, "a tag must be a name such as O or B-Clinical_Drug, and not a number")
        if words:
            sentences[row] = _sentence(words, tags, source)
    return sentences


def word_columns(frame: pd.DataFrame, columns: Columns) -> tuple[Hashable, Hashable] | None:
    """The columns of the words and of the tags, if most rows hold one word and one tag."""
    usual_words = named(frame, WORD_NAMES) or named(frame, ["text"])
    words = columns.find_in(frame, "text") if columns.given("text") else usual_words
    tags = columns.find_in(frame, "label") if columns.given("label") else named(frame, _TAG_NAMES)
    if len(words) != 1 or not tags or columns.label is False:
        return None
    rows = [(str(word), str(tag).strip()) for word, tag in frame[[words[0], tags[-1]]].head(1000).to_numpy()]
    tagged = [tag for word, tag in rows if len(word.split()) == 1 and parse_tag(tag)]
    if 2 * len(tagged) <= len(rows) or "O" not in tagged:
        return None
    if len(tags) > 1:
        rivals = ", ".join(map(str, tags))
        raise SettingError(f"Several columns could be the tags: {rivals}. Name one with label=.")
    return words[0], tags[0]


def read_word_rows(
    frame: pd.DataFrame, word: Hashable, tag: Hashable, columns: Columns
) -> dict[int, Document]:
    """Each sentence by its first row. It ends where its id changes or, without one, at an empty row."""
    words, tags = (list(map(plain_cell, frame[name].tolist())) for name in (word, tag))
    rows = [row for row in range(len(frame)) if words[row] or tags[row]]
    if odd := [row for row in rows if not (isinstance(words[row], str) and parse_tag(str(tags[row])))]:
        raise RowError(odd[0], "the row needs a word, and a tag such as O or B-Symptom")
    names = filled_columns(frame)
    sources = [name for name in names if _DOCUMENT_ID.fullmatch(plain_name(name))]
    ids = [name for name in names if SENTENCE_ID.fullmatch(plain_name(name))]
    # An id may stand only beside a sentence's first word.
    id_cells = frame[[*sources, *ids, *columns.find("group", names), *columns.find("split", names)]].ffill()
    keys = [list(map(plain_cell, cells)) for cells in id_cells.to_numpy(object)]
    places = [place if isinstance(place, tuple) else (None, row) for row, place in enumerate(frame.index)]
    for words_before, row in enumerate(rows):
        file, line = places[row]
        keys[row] += [file, None if ids else line - words_before]  # The difference grows at each empty line.
    sentences = [list(sentence) for _, sentence in groupby(rows, keys.__getitem__)]
    if 4 * len(sentences) > 3 * len(rows) or (len(sentences) == 1 and not ids):
        raise SettingError(
            "The table has a row per word. Add a column sentence_id to say where sentences end."
        )
    documents = {}
    for sentence in sentences:
        source = keys[sentence[0]][0] if sources else None
        documents[sentence[0]] = _sentence([words[r] for r in sentence], [tags[r] for r in sentence], source)
    return documents


def _sentence(words: Any, tags: Any, source: object) -> Document:
    text, offsets = join_words(words)
    return Document("", text, tags_to_spans(tags, offsets), None if source is None else str(source), offsets)

"""Tables with a word and its tag in each row."""

import re
from collections.abc import Hashable
from itertools import pairwise

import pandas as pd

from clinhelpers.document import Document
from clinhelpers.errors import RowError, SettingError
from clinhelpers.formats.columns import WORD_NAMES, Columns, filled_columns, named, plain_cell, plain_name
from clinhelpers.formats.tokens import token_document
from clinhelpers.tags import parse_tag

_TAG_NAMES = ("label", "labels", "tag", "tags", "ner", "nertag", "nertags", "nerlabel", "bio", "iob")
SENTENCE_ID = re.compile(r"sent(ence)?(id|no|nr|num|number|idx|index)?")
_SOURCE = re.compile(r"(doc|document|note|report|file|text)(id|name)|doc|document|file|fname")


def word_columns(frame: pd.DataFrame, columns: Columns) -> tuple[Hashable, Hashable] | None:
    """The columns of the words and of the tags, if most rows hold one word and one tag."""
    names = list(frame)
    words = (
        columns.find("text", names)
        if columns.given("text")
        else named(names, WORD_NAMES) or named(names, ["text"])
    )
    tags = columns.find("label", names) if columns.given("label") else named(names, _TAG_NAMES)
    if len(words) != 1 or not tags or columns.label is False:
        return None
    rows = [(str(word), str(tag)) for word, tag in frame[[words[0], tags[-1]]].head(1000).to_numpy()]
    tagged = [tag.strip() for word, tag in rows if len(word.split()) == 1 and parse_tag(tag.strip())]
    if 2 * len(tagged) <= len(rows) or "O" not in tagged:
        return None
    if len(tags) > 1:
        raise SettingError(
            f"Several columns could be the tags: {', '.join(map(str, tags))}. Name one with label=."
        )
    return words[0], tags[0]


def read_sentences(
    frame: pd.DataFrame, word: Hashable, tag: Hashable, columns: Columns
) -> dict[int, Document]:
    """Each sentence by its first row. It ends where its id changes or, without one, at an empty row."""
    names = filled_columns(frame)
    ids = [name for name in names if SENTENCE_ID.fullmatch(plain_name(name))]
    sources = [name for name in names if _SOURCE.fullmatch(plain_name(name))]
    words, tags = (list(map(plain_cell, frame[name].tolist())) for name in (word, tag))
    rows = [row for row in range(len(frame)) if words[row] or tags[row]]
    if odd := [row for row in rows if not (words[row] and parse_tag(str(tags[row])))]:
        raise RowError(odd[0], "the row needs a word, and a tag such as O or B-Symptom")
    # An id may stand only beside a sentence's first word.
    keys = frame[[*sources, *ids, *columns.find("group", names), *columns.find("split", names)]].ffill()
    marks = [list(map(plain_cell, cells)) for cells in keys.to_numpy(object)]
    places = [own if isinstance(own, tuple) else (None, row) for row, own in enumerate(frame.index)]
    sentences = [rows[:1]]
    for before, row in pairwise(rows):
        (file, line), (last_file, last_line) = places[row], places[before]
        if marks[row] != marks[before] or file != last_file or (not ids and line != last_line + 1):
            sentences.append([])
        sentences[-1].append(row)
    if 4 * len(sentences) > 3 * len(rows) or (len(sentences) == 1 and not ids):
        raise SettingError(
            "The table has a row per word. Add a column sentence_id, to say where sentences end."
        )
    return {
        own[0]: token_document(
            {
                "tokens": [words[row] for row in own],
                "tags": [tags[row] for row in own],
                "fname": marks[own[0]][0] if sources else None,
            },
            own[0],
        )
        for own in sentences
    }

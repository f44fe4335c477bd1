"""Rows with a sentence's tokens and tags, as in GGPONC 2.0 and on the Hugging Face Hub."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from clinhelpers.document import Document, join_words
from clinhelpers.errors import RowError
from clinhelpers.formats.columns import plain_cell
from clinhelpers.tags import parse_tag, tags_to_spans

_TAGS = ("ner_tags", "tags", "labels")


def has_tokens(names: Sequence[Hashable]) -> bool:
    return "tokens" in names and any(name in names for name in (_TAGS[:2] if "text" in names else _TAGS))


def token_document(cells: Mapping[Any, Any], row: int) -> Document:
    """GGPONC's fname is the source document."""
    tokens, tags = plain_cell(cells["tokens"]), plain_cell(next(cells[n] for n in _TAGS if n in cells))
    if not (
        isinstance(tokens, list)
        and isinstance(tags, list)
        and len(tokens) == len(tags)
        and all(isinstance(token, str) and token for token in tokens)
    ):
        raise RowError(row, "tokens must be a list of words, and tags must have one tag for each")
    if not all(isinstance(tag, str) and parse_tag(tag) for tag in tags):
        raise RowError(row, "a tag must be a name such as O or B-Clinical_Drug, and not a number")
    text, words = join_words(tokens)
    source = plain_cell(cells.get("fname"))
    return Document("", text, tags_to_spans(tags, words), None if source is None else str(source), words)

"""Words and sentences of running text, the same for every model."""

from itertools import chain, pairwise

import numpy as np
import regex

from clinhelpers.document import Document, Offsets

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]"
# A run of letters and digits, or any other visible character. Chinese and Japanese go by character.
WORD = regex.compile(rf"(?V1){_LETTER}+|\S")
# What a search indexes: those of the words that have two characters, or are Chinese or Japanese.
TERM = regex.compile(rf"(?V1){_LETTER}{{2,}}|{UNSPACED}")
_SENTENCE_END = regex.compile(r"\n|(?<=[.!?])\s+(?=\p{Lu})")


def find_sentences(text: str) -> list[tuple[int, int]]:
    """Each line, cut again where a full stop, question or exclamation mark comes before a capital."""
    return list(pairwise([0, *(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]))


def find_words(document: Document) -> Offsets:
    """A document that came tokenised keeps its own words."""
    if document.words is not None:
        return document.words
    spans = (match.span() for match in WORD.finditer(document.text))
    return np.fromiter(chain.from_iterable(spans), np.int32).reshape(-1, 2)

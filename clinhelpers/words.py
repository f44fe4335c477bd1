"""Words of a document: its own if it came tokenised, and otherwise the same for every model."""

from itertools import chain

import numpy as np
import regex

from clinhelpers.document import Document, Offsets

# A run of letters and digits, or any other visible character. Chinese and Japanese go by character.
_WORD = regex.compile(r"(?V1)[[\p{L}\p{N}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\S")


def find_words(document: Document) -> Offsets:
    if document.words is not None:
        return document.words
    spans = (match.span() for match in _WORD.finditer(document.text))
    return np.fromiter(chain.from_iterable(spans), np.int32).reshape(-1, 2)

"""How finely a tokenizer cuts a corpus's words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import regex

from clinhelpers.encoder.tokenizer import Tokenizer

# Numbers and punctuation are left out: they would measure a corpus's layout, and not its language.
_WORD = regex.compile(r"(?V1)(?<![\p{L}\p{N}\p{M}])[\p{L}\p{M}]+(?![\p{L}\p{N}\p{M}])")


class Fertility(NamedTuple):
    """Attributes:
    fertility: Pieces per word, where a word is a run of letters.
    divided: The share of words that have several pieces.
    unknown: The share of all pieces, of words or not, that are the unknown token.
    """

    words: int
    fertility: float
    divided: float
    unknown: float


def measure_fertility(tokenizer: Tokenizer, texts: Sequence[str]) -> Fertility:
    sizes, pieces_seen, unknown = [np.empty(0, int)], 0, 0
    for text, pieces in zip(texts, tokenizer.split(texts), strict=True):
        words = np.array([match.span() for match in _WORD.finditer(text)], int).reshape(-1, 2)
        starts, ends = np.ascontiguousarray(pieces.offsets.T)
        first, stop = ends.searchsorted(words[:, 0], "right"), starts.searchsorted(words[:, 1])
        first, words, stop = (own[first < stop] for own in (first, words, stop))
        # Some tokenizers spend a piece on the space before a word.
        spaced = pieces.joined[first] & np.array([text[a - 1 : a].isspace() for a in words[:, 0]], bool)
        sizes.append(stop - first + spaced)
        pieces_seen += len(pieces.ids)
        unknown += int((pieces.ids == tokenizer.stock.unk_token_id).sum())
    every = np.concatenate(sizes)
    means = (float(own.mean()) if len(own) else np.nan for own in (every, every > 1))
    return Fertility(len(every), next(means), next(means), unknown / max(pieces_seen, 1))

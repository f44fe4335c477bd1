"""Which piece speaks for which word."""

import numpy as np

from clinhelpers.document import Offsets
from clinhelpers.encoder.tokenizer import Ids, Pieces


def align(words: Offsets, pieces: Pieces) -> tuple[Offsets, Ids]:
    """The stretches of text that a model can tag, and the first piece of each.

    These are the words, with two exceptions. A word without pieces (a zero-width space, say) is left
    out, so it falls inside an entity exactly when both neighbours do. Words that begin in the same piece
    (byte-level BPE has one for ").") are merged.
    """
    starts, ends = pieces.offsets.T
    heads = ends.searchsorted(words[:, 0], "right")
    reached = np.concatenate([starts, [np.iinfo(np.int32).max]])[heads] < words[:, 1]
    words, heads = words[reached], heads[reached]
    if not len(heads):
        return words, heads
    # A word's leading space may be a piece of its own, and transformers' word_ids() then starts there.
    space = pieces.joined[heads] & (starts[heads - 1] >= np.concatenate([[0], words[:-1, 1]]))
    first = np.diff(heads, prepend=-1) > 0
    last = np.roll(first, -1)
    return np.column_stack([words[first, 0], words[last, 1]]), (heads - space)[first]

"""Which piece speaks for which word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clinhelpers.document import Document, Offsets
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Ids, Pieces, Tokenizer
from clinhelpers.encoder.windows import Window, plan_windows
from clinhelpers.words import find_words


@dataclass(frozen=True, slots=True, repr=False)
class Aligned:
    """A document as one tokenizer sees it."""

    document: Document
    ids: Ids
    words: Offsets
    heads: Ids  # Each word's first piece.
    windows: list[Window]


def align_documents(
    tokenizer: Tokenizer, documents: Sequence[Document], window: int, truncate: bool, by_piece: bool = False
) -> list[Aligned]:
    """`by_piece` divides the words of running text wherever the tokenizer does."""
    aligned = []
    for document, pieces in zip(documents, tokenizer.split([row.text for row in documents]), strict=True):
        words = find_words(document)
        words, heads = align(_divide(words, pieces) if by_piece and document.words is None else words, pieces)
        length = len(pieces.ids) if len(heads) else 0
        windows = plan_windows(length, window - tokenizer.single.size, heads.tolist(), truncate)
        read = heads.searchsorted(windows[-1].own_end) if windows else 0
        aligned.append(Aligned(document, pieces.ids, words[:read], heads[:read], windows))
    return aligned


def words_part(tokenizer: Tokenizer, examples: Sequence[Aligned]) -> tuple[Part, list[int]]:
    """Every window, with the first pieces of the words that it owns picked, and each window's document."""
    template, sequences, picked, owners = tokenizer.single, [], [], []
    for row, example in enumerate(examples):
        for start, end, *owned in example.windows:
            sequences.append(template.ids(example.ids[start:end]))
            picked.append(example.heads[slice(*example.heads.searchsorted(owned))] - start + template.before)
            owners.append(row)
    return Part(sequences, picked=picked), owners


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


def _divide(words: Offsets, pieces: Pieces) -> Offsets:
    (starts, ends), cuts = words.T, np.unique(pieces.offsets[:, 0])
    cuts = cuts[starts.searchsorted(cuts) > ends.searchsorted(cuts, "right")]
    return np.column_stack([np.sort(np.concatenate([edges, cuts])) for edges in (starts, ends)])

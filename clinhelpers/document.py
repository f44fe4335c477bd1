"""Text and character spans: the truth from which tags are derived."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Offsets = NDArray[np.int32]  # One (start, end) row per item; the end is exclusive.


class Span(NamedTuple):
    """A labelled stretch of text. Only a discontinuous span lists fragments."""

    start: int
    end: int
    label: str
    fragments: tuple[tuple[int, int], ...] = ()


class Found(NamedTuple):
    """A predicted span. It is not well formed if an inside tag opened it, which strict scoring rejects."""

    span: Span
    score: float
    well_formed: bool = True


Prediction = list[Found]  # All that was found in one document.


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Document:
    """One row of a corpus. `spans` is None when unlabelled, and empty when there is nothing to find."""

    id: str
    text: str
    spans: Sequence[Span] | None = None
    group: str | None = None
    words: Offsets | None = None


def join_words(words: Sequence[str]) -> tuple[str, Offsets]:
    """Running text with one space between words, and each word's offsets in it."""
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    offsets = np.empty((len(words), 2), np.int32)
    offsets[:, 1] = np.cumsum(lengths + 1) - 1
    offsets[:, 0] = offsets[:, 1] - lengths
    return " ".join(words), offsets

"""Documents, their gold answers and what models predict. Tags are derived from character spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Offsets = NDArray[np.int32]  # One (start, end) row per item; the end is exclusive.
RELEVANT, TERM = "relevant", "term"
WITH_PATIENT = "groups that are patients"  # A reader notes this where its files say so.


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


class Triple(NamedTuple):
    """A relation between two strings of a text. The types are no part of what is scored."""

    subject: str
    predicate: str
    object: str
    subject_type: str = ""
    object_type: str = ""

    @property
    def schema(self) -> tuple[str, str, str]:
        return self.subject_type, self.predicate, self.object_type


class Extracted(NamedTuple):
    triple: Triple
    score: float


class Linked(NamedTuple):
    """A term that was retrieved for a text, and whether it is part of the answer."""

    term: str
    score: float
    kept: bool = True


class Decision(NamedTuple):
    """The labels that a classifier chose for one document, and its score for every label."""

    labels: tuple[str, ...]
    scores: NDArray[np.float32]


class Ranking(NamedTuple):
    """The rows of a collection that were retrieved for one query, best first."""

    rows: NDArray[np.int32]
    scores: NDArray[np.float32]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Document:
    """One row of a corpus. Its answers are None when it is unlabelled, and empty when none apply.

    A query has `judgements`: pairs of a row of the collection and its grade, which is 0 if not relevant.
    `meta` names a part of the corpus that is also scored apart.
    """

    id: str
    text: str
    spans: Sequence[Span] | None = None
    group: str | None = None
    words: Offsets | None = None
    labels: Sequence[str] | None = None
    text_pair: str | None = None
    judgements: Sequence[Sequence[int]] | None = None
    triples: Sequence[Triple] | None = None
    terms: Sequence[str] | None = None
    meta: str | None = None

    @property
    def answers(self) -> list[str] | None:
        """The document's own labels, or one for each of its spans, triples, terms or relevant documents."""
        if self.triples is not None:
            return [triple.predicate for triple in self.triples]
        if self.terms is not None:
            return [TERM] * len(self.terms)
        if self.judgements is not None:
            return [RELEVANT for _, grade in self.judgements if grade > 0]
        if self.spans is not None:
            return [span.label for span in self.spans]
        return None if self.labels is None else list(self.labels)


def decide(scores: NDArray, labels: Sequence[str], multi_label: bool) -> list[Decision]:
    """The best label of each row of probabilities or, with several labels, all above 0.5."""
    chosen = map(np.flatnonzero, scores > 0.5) if multi_label else scores.argmax(1)[:, None]
    rows = zip(chosen, scores.astype(np.float32), strict=True)
    return [Decision(tuple(labels[index] for index in indices.tolist()), row) for indices, row in rows]


def label_matrix(answers: Sequence[Sequence[str] | None], labels: Sequence[str]) -> NDArray[np.bool_]:
    """A row per document and a column per label."""
    columns = {label: column for column, label in enumerate(labels)}
    matrix = np.zeros((len(answers), len(labels)), bool)
    for row, own in enumerate(answers):
        for label in own or ():
            matrix[row, columns[label]] = True
    return matrix


def overlapping(spans: Sequence[Span]) -> set[Span]:
    """Those that share a character with another."""
    found, furthest = set[Span](), None
    for span in sorted(set(spans)):
        if furthest and span.start < furthest.end:
            found |= {span, furthest}
        if not furthest or span.end > furthest.end:
            furthest = span
    return found


def join_words(words: Sequence[str]) -> tuple[str, Offsets]:
    """Running text with one space between words, and each word's offsets in it."""
    lengths = np.fromiter(map(len, words), np.int32, len(words))
    offsets = np.empty((len(words), 2), np.int32)
    offsets[:, 1] = np.cumsum(lengths + 1) - 1
    offsets[:, 0] = offsets[:, 1] - lengths
    return " ".join(words), offsets

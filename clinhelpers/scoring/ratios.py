"""Metrics that are ratios of counts, and their scores on every bootstrap sample."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from clinhelpers.scoring.intervals import Scores, resample
from clinhelpers.scoring.support import Kind, Support


class Ratio(NamedTuple):
    """A metric as the weighted mean of hits / chances over the last axis, which holds labels or one pool."""

    kind: Kind
    hits: NDArray
    chances: NDArray
    weights: NDArray

    @classmethod
    def pooled(cls, kind: Kind, hits: NDArray, chances: NDArray) -> "Ratio":
        return cls(kind, hits[..., None], chances[..., None], np.ones((*hits.shape, 1)))

    @property
    def parts(self) -> NDArray[np.float64]:
        """As in conlleval and scikit-learn, 0/0 is 0."""
        return self.hits / np.maximum(self.chances, 0.5)

    @property
    def value(self) -> NDArray[np.float64]:
        ones = np.ones(self.weights.shape[-1])  # This sums a short axis far faster than sum() does.
        return (self.parts * self.weights) @ ones / np.maximum(self.weights @ ones, 1)


def counted_ratio(measure: str, correct: NDArray, predicted: NDArray, gold: NDArray) -> Ratio:
    """Precision, recall or F1, pooled."""
    chances = {"precision": predicted, "recall": gold, "f1": (predicted + gold) / 2}[measure]
    return Ratio.pooled("f1" if measure == "f1" else "share", correct, chances)


class Counts:
    """A test set's counts, given as groups x seeds x labels x kinds of count.

    Args:
        seeded: False for a method without randomness.
        ungrouped_documents: The number of documents, if the groups are only blocks of rows.
    """

    def __init__(self, by_group: NDArray, seeded: bool, ungrouped_documents: int | None = None) -> None:
        self.totals = resample(by_group)
        self._occurs, self._seeded, self._ungrouped_documents = by_group > 0, seeded, ungrouped_documents

    def scores(self, metric: Callable[[NDArray], Ratio], labels: slice | list[int] = slice(None)) -> Scores:
        """`metric` takes labels x kinds of count on its last two axes."""
        ratio = metric(self.totals[:, :, labels])
        values = ratio.value
        # A bootstrap sample that drew no case has no score. A zero would pass for a bad one.
        values[1:][~ratio.chances[1:].any((1, 2))] = np.nan
        cases = 2 * ratio.chances[0] - ratio.hits[0] if ratio.kind == "f1" else ratio.chances[0]
        holders = metric(self._occurs[:, :, labels].astype(np.float32)).chances > 0
        weights, parts, cases = (by_seed.mean(0) for by_seed in (ratio.weights[0], ratio.parts[0], cases))
        support = Support.of(ratio.kind, weights, parts, cases, holders.mean(1), self._ungrouped_documents)
        return Scores(values, len(self._occurs), self._seeded, support)

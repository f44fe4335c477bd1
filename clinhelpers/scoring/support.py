"""The cases that a score rests on, and how far a score can be off because they are few.

A bootstrap only redraws the cases that it was given. Three positives that were all found look certain to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

# "share": each case is right or wrong. "f1": the same, but a right case counts twice.
# "graded": a case can be partly right, as in AUROC, nDCG or the Brier score.
Kind = Literal["share", "f1", "graded"]
# With a smaller number, a score with one mistake would get a higher lower limit than a perfect score.
_MISTAKES_PER_RECOUNT = 4


@dataclass(frozen=True)
class Support:
    """A score is a weighted mean of parts, such as labels. Each array has an entry per part.

    Attributes:
        weights: Each part's share of the score.
        values: Each part's own score.
        cases: What can change that score. For recall these are the positives, not all documents.
        groups: How many patients or source documents hold those cases.
    """

    kind: Kind
    weights: NDArray[np.float64]
    values: NDArray[np.float64]
    cases: NDArray[np.float64]
    groups: NDArray[np.float64]

    @classmethod
    def of(
        cls,
        kind: Kind,
        weights: NDArray,
        values: NDArray,
        cases: NDArray,
        groups: NDArray,
        ungrouped_documents: int | None = None,
    ) -> "Support":
        """Leaves out the parts that have no weight or no case.

        Give `ungrouped_documents` where the groups are only blocks of rows. Each document then counts.
        """
        if ungrouped_documents:
            groups = np.minimum(cases, ungrouped_documents)
        kept = (weights > 0) & (cases > 0)
        shares = weights / (weights.sum() or 1)
        return cls(kind, shares[kept], values[kept], cases[kept], groups[kept])

    @classmethod
    def mean(cls, supports: Sequence["Support"], weights: Sequence[float]) -> "Support":
        """The support of a weighted mean of scores of one kind."""
        parts = [
            (own.weights * weight / (sum(weights) or 1), own.values, own.cases, own.groups)
            for own, weight in zip(supports, weights, strict=True)
        ]
        return cls(supports[0].kind, *map(np.concatenate, zip(*parts, strict=True)))

    @property
    def least_variance(self) -> float:
        """The binomial variance of independent cases. Groups that agree by chance would show less."""
        if self.kind == "graded":
            return 0.0
        right = self._share_right
        slope = 2 / (1 + right) ** 2 if self.kind == "f1" else 1
        return float(np.sum((self.weights * slope) ** 2 * right * (1 - right) / self.cases))

    def unseen_shift(self, towards: Literal[0, 1], tail: float) -> float:
        """How far the score would move if cases of a kind that the test set missed all scored `towards`.

        n cases miss a kind that makes up a share u with probability (1 - u)^n. This takes the u at which
        that is `tail`. For a score of 0 or 1 it gives Clopper and Pearson's exact interval.
        """
        right, cases = self._share_right, self._independent_cases
        room = self.weights * abs(towards - self.values)
        if not (movable := room > 0).any():
            return 0.0
        unseen = np.zeros(len(room))
        unseen[movable] = _worst_shares(room[movable], cases[movable], tail)
        moved = right + unseen * (towards - right)
        values = 2 * moved / (1 + moved) if self.kind == "f1" else moved
        return float(self.weights @ abs(values - self.values))

    @property
    def _share_right(self) -> NDArray[np.float64]:
        """For F1, the true positives among the true positives, false positives and false negatives."""
        return self.values / (2 - self.values) if self.kind == "f1" else self.values

    @property
    def _independent_cases(self) -> NDArray[np.float64]:
        """Without mistakes, nothing shows whether a group's cases fail together, so a group counts once.

        The more mistakes there are, the better the bootstrap sees that, and the less this bound is needed.
        """
        right = self._share_right
        counted = self.groups * (1 + self.cases * np.minimum(right, 1 - right) / _MISTAKES_PER_RECOUNT)
        return counted if self.kind == "graded" else np.minimum(counted, self.cases)


def _worst_shares(room: NDArray, cases: NDArray, tail: float) -> NDArray[np.float64]:
    """The shares u that maximise sum(room * u), given that prod((1 - u) ** cases) is `tail`.

    By Lagrange, 1 - u is a common multiple of cases / room, but at most 1.
    """
    cost = np.log(cases / room)
    order = np.argsort(cost)
    multiples = (np.log(tail) - np.cumsum((cases * cost)[order])) / np.cumsum(cases[order])
    return -np.expm1(np.minimum(multiples.max() + cost, 0))

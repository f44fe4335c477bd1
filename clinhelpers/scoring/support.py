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
        all_groups: How many hold a case of any part.
    """

    kind: Kind
    weights: NDArray[np.float64]
    values: NDArray[np.float64]
    cases: NDArray[np.float64]
    groups: NDArray[np.float64]
    all_groups: float

    @classmethod
    def of(
        cls,
        kind: Kind,
        weights: NDArray,
        values: NDArray,
        cases: NDArray,
        holders: NDArray,
        ungrouped_documents: int | None = None,
    ) -> "Support":
        """Leaves out the parts that have no weight or no case.

        `holders` is groups x parts, and 1 where the group holds a case of the part. Give
        `ungrouped_documents` where the groups are only blocks of rows. Each document then counts as a group.
        """
        kept = (weights > 0) & (cases > 0)
        shares, cases, holders = weights[kept] / (weights.sum() or 1), cases[kept], holders[:, kept]
        groups, all_groups = holders.sum(0), holders.max(1, initial=0).sum()
        if ungrouped_documents:
            groups, all_groups = (np.minimum(own, ungrouped_documents) for own in (cases, cases.sum()))
        return cls(kind, shares, values[kept], cases, groups, all_groups)

    @classmethod
    def mean(cls, supports: Sequence["Support"], weights: Sequence[float]) -> "Support":
        """The support of a weighted mean of scores of one kind."""
        parts = [
            (own.weights * weight / (sum(weights) or 1), own.values, own.cases, own.groups)
            for own, weight in zip(supports, weights, strict=True)
        ]
        shares, values, cases, groups = map(np.concatenate, zip(*parts, strict=True))
        return cls(supports[0].kind, shares, values, cases, groups, sum(own.all_groups for own in supports))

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
        right, room = self._share_right, self.weights * abs(towards - self.values)
        if not (movable := room > 0).any():
            return 0.0
        mistakes = self.cases * np.minimum(right, 1 - right)
        # The unseen cases may be each part's own, or lie in groups that fail in all parts at once.
        by_part = np.zeros(len(room))
        cases = self._independent(self.groups, self.cases, mistakes)
        by_part[movable] = _worst_shares(room[movable], cases[movable], tail)
        in_all = 1 - tail ** (1 / self._independent(self.all_groups, self.cases.sum(), mistakes.sum()))
        moved = right + np.array([by_part, np.full(len(room), in_all)]) * (towards - right)
        values = 2 * moved / (1 + moved) if self.kind == "f1" else moved
        return float(max(abs(values - self.values) @ self.weights))

    @property
    def _share_right(self) -> NDArray[np.float64]:
        """For F1, the true positives among the true positives, false positives and false negatives."""
        return self.values / (2 - self.values) if self.kind == "f1" else self.values

    def _independent(self, groups: NDArray | float, cases: NDArray, mistakes: NDArray) -> NDArray[np.float64]:
        """Without mistakes, nothing shows whether a group's cases fail together, so a group counts once.

        The more mistakes there are, the better the bootstrap sees that, and the less this bound is needed.
        """
        counted = groups * (1 + mistakes / _MISTAKES_PER_RECOUNT)
        return counted if self.kind == "graded" else np.minimum(counted, cases)


def _worst_shares(room: NDArray, cases: NDArray, tail: float) -> NDArray[np.float64]:
    """The shares u that maximise sum(room * u), given that prod((1 - u) ** cases) is `tail`.

    By Lagrange, 1 - u is a common multiple of cases / room, but at most 1.
    """
    cost = np.log(cases / room)
    order = np.argsort(cost)
    multiples = (np.log(tail) - np.cumsum((cases * cost)[order])) / np.cumsum(cases[order])
    return -np.expm1(np.minimum(multiples.max() + cost, 0))

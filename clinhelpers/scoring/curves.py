"""Areas under the ROC and precision-recall curves. They depend on every item's score, not on counts."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from clinhelpers.problem import Problem
from clinhelpers.scoring.support import Support

METRICS = ("auroc", "micro_auroc", "auprc")
_BLOCK = 16


class Scored(NamedTuple):
    """Documents or words: a row each, with a column per class."""

    gold: NDArray[np.bool_]
    scores: NDArray
    groups: NDArray[np.integer]

    def only(self, column: int) -> "Scored":
        return Scored(self.gold[:, [column]], self.scores[:, [column]], self.groups)

    def pooled(self) -> "Scored":
        width = self.gold.shape[1]
        return Scored(self.gold.reshape(-1, 1), self.scores.reshape(-1, 1), self.groups.repeat(width))


def metrics(problem: Problem) -> tuple[str, ...]:
    """AUPRC must know which of two classes is the finding."""
    if not problem.is_binary:
        return ("auroc", "micro_auroc")
    return ("auroc", "auprc") if problem.negative in problem.labels else ("auroc",)


def positive(problem: Problem) -> int:
    return int(problem.labels[1] != problem.negative)


def ranked(problem: Problem, scored: Scored, metric: str) -> Scored:
    """The columns whose areas a metric averages."""
    if problem.is_binary:
        return scored.only(positive(problem))
    return scored.pooled() if metric == "micro_auroc" else scored


def areas(metric: str, scored: Scored, weights: Iterable[NDArray]) -> NDArray[np.float64]:
    """As scikit-learn's average_precision_score for auprc, and roc_auc_score otherwise.

    `weights` are slices of rows with a weight per group. The result has those rows and a column per class,
    and is NaN where a class has no positive or no negative.
    """
    steps, found = None, []
    for rows in weights:
        steps = steps or [
            _steps(gold, scores, scored.groups, rows.shape[1], metric)
            for gold, scores in zip(scored.gold.T, scored.scores.T, strict=True)
        ]
        # The split itself is exact. For its resamples, single precision is plenty and twice as fast.
        columns = np.ascontiguousarray(rows.T, np.float64 if len(rows) == 1 else np.float32)
        found.append(np.column_stack([_area(metric, *(side @ columns for side in own)) for own in steps]))
    return np.concatenate(found)


def macro(by_class: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean over the last axis, without the classes that have no area."""
    defined = np.isfinite(by_class).sum(-1)
    return np.nansum(by_class, -1) / np.where(defined, defined, np.nan)


def support(
    metric: str,
    gold: NDArray[np.bool_],
    groups: NDArray,
    values: NDArray,
    ungrouped_documents: int | None = None,
) -> Support:
    """Of the mean of these areas, one per column. AUPRC rests on the positives, AUROC on the rarer side."""
    sides = np.stack([gold] if metric == "auprc" else [gold, ~gold])
    side, row, column = np.nonzero(sides)
    holders = np.zeros((len(sides), groups.max() + 1, gold.shape[1]), bool)
    holders[side, groups[row], column] = True
    cases = sides.sum(1).min(0)
    rarer = np.where(holders[0].sum(0) <= holders[-1].sum(0), holders[0], holders[-1])
    return Support.of("graded", np.isfinite(values), values, cases, rarer, ungrouped_documents)


def _steps(gold: NDArray[np.bool_], scores: NDArray, groups: NDArray, count: int, metric: str) -> list[Any]:
    """Hits and false alarms as steps x groups. A straight stretch of the curve is one step."""
    order = np.argsort(-scores)
    gold, groups, ranks = gold[order], groups[order], np.cumsum(np.append(0, np.diff(scores[order]) != 0))
    hit, alarm = (np.bincount(ranks, side) > 0 for side in (gold, ~gold))
    alone = hit if metric == "auprc" else hit & alarm
    steps = np.cumsum(np.append(0, alone[1:] | alone[:-1] | (hit[1:] != hit[:-1])))[ranks]
    rows = np.arange(steps[-1] // _BLOCK * _BLOCK + _BLOCK + 1)  # Empty steps fill the last block.
    return [
        sparse.csr_array(
            (np.ones(s.sum(), np.float32), groups[s], steps[s].searchsorted(rows)), (len(rows) - 1, count)
        )
        for s in (gold, ~gold)
    ]


def _running(counts: NDArray) -> NDArray:
    """The same as cumsum(0), which goes number by number and takes five times as long."""
    blocks = counts.reshape(-1, _BLOCK, counts.shape[1]).copy()
    for row in range(1, _BLOCK):
        blocks[:, row] += blocks[:, row - 1]
    blocks[1:] += blocks[:-1, -1:].cumsum(0)
    return blocks.reshape(counts.shape)


def _area(metric: str, hits: NDArray, alarms: NDArray) -> NDArray[np.float64]:
    found, negatives = _running(hits), alarms.sum(0)
    positives = found[-1]
    if metric == "auprc":
        total = (hits * found / np.maximum(found + _running(alarms), 1)).sum(0)
    else:
        wins = np.einsum("sr,sr->r", alarms, found) - np.einsum("sr,sr->r", alarms, hits) / 2
        total = wins / np.maximum(negatives, 1)
    return np.where((positives > 0) & (negatives > 0), total / np.maximum(positives, 1), np.nan)

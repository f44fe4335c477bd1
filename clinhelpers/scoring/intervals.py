"""Intervals and paired tests that count both the test set's noise and the seeds'."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit, stdtr, stdtrit

RESAMPLES = 1000
LEVEL = 0.95
_NO_VARIANCE = 1e-24
_MOST_KEPT = 4000  # Groups whose draws are kept: 32 MB.


def group_ordinals(groups: Sequence[str | None]) -> NDArray[np.int64]:
    """The unit of resampling for each document: its patient or source document, by order of appearance.

    Without any, neighbouring rows usually come from one source, so n rows form blocks of about sqrt(n).
    """
    if not any(group is not None for group in groups):
        return np.arange(len(groups)) * math.isqrt(len(groups)) // max(len(groups), 1)
    ordinals: dict[str | int, int] = {}
    keys = (row if group is None else group for row, group in enumerate(groups))
    return np.array([ordinals.setdefault(key, len(ordinals)) for key in keys])


def sum_by_group(counts: NDArray, ordinals: NDArray[np.int64]) -> NDArray:
    totals = np.zeros((ordinals.max() + 1, *counts.shape[1:]), counts.dtype)
    np.add.at(totals, ordinals, counts)
    return totals


def sample_weights(groups: int) -> Iterable[NDArray[np.float64]]:
    """How often each group is drawn: a row for the test set itself, then one per bootstrap sample.

    The draws depend only on the number of groups, so all models and seeds meet the same samples.
    """
    return _kept_weights(groups) if groups <= _MOST_KEPT else _draw_weights(groups)


@lru_cache(8)
def _kept_weights(groups: int) -> list[NDArray[np.float64]]:
    whole, *samples = _draw_weights(groups)
    return [whole, np.asfortranarray(np.concatenate(samples))]


def _draw_weights(groups: int) -> Iterator[NDArray[np.float64]]:
    random = np.random.default_rng(groups)
    yield np.ones((1, groups))
    for _ in range(RESAMPLES // 50):  # In slices, so that memory stays small with many groups.
        draws = random.integers(groups, size=(50, groups)) + groups * np.arange(50)[:, None]
        yield np.bincount(draws.ravel(), minlength=50 * groups).reshape(50, groups).astype(np.float64)


def resample(counts: NDArray) -> NDArray[np.float64]:
    """Totals of groups x ..., for each row of `sample_weights`."""
    flat = counts.reshape(len(counts), -1).astype(np.float64)
    totals = [weights @ flat for weights in sample_weights(len(counts))]
    return np.concatenate(totals).reshape(-1, *counts.shape[1:])


@dataclass(frozen=True)
class Scores:
    """A score for each row of `resample` (axis 0) and each seed (axis 1)."""

    values: NDArray[np.float64]
    groups: int
    seeded: bool = True  # False for a method without randomness, whose one run has no seed noise.

    @property
    def test_noise_only(self) -> bool:
        return self.seeded and self.values.shape[1] == 1


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float
    p: float  # Two-sided, against zero. NaN when seed noise could not be measured.


def estimate(scores: Scores) -> Estimate:
    """The mean over seeds, with its 95% interval. That is even in log odds, as scores crowd near 0 and 1."""
    means = scores.values.mean(1)
    if scores.groups < 2 or math.isnan(value := float(means[0])):
        return Estimate(float(means[0]), math.nan, math.nan, math.nan)
    parts = _variances(means, scores.groups, [scores])
    variance = sum(part for part, _ in parts)
    if not 0 < value < 1:  # No resample shows any doubt, so each group counts as a trial of a binomial.
        bound = ((1 - LEVEL) / 2) ** (1 / scores.groups)
        return Estimate(value, bound * (value > 0), max(1 - bound, value), math.nan)
    if variance < _NO_VARIANCE:
        return Estimate(value, value, value, math.nan)
    # Welch's degrees of freedom cover too little here: three seeds often agree by chance.
    freedom = variance / sum(part / degrees for part, degrees in parts)
    half = stdtrit(freedom, (1 + LEVEL) / 2) * math.sqrt(variance) / (value * (1 - value))
    return Estimate(value, float(expit(logit(value) - half)), float(expit(logit(value) + half)), math.nan)


def share(hits: NDArray, groups: NDArray) -> Scores:
    """The mean of the hits, with the groups that occur as the units of resampling."""
    counts = sum_by_group(
        np.column_stack([hits, np.ones(len(hits))]), np.unique(groups, return_inverse=True)[1]
    )
    totals = resample(counts)
    return Scores(totals[:, :1] / totals[:, 1:], len(counts), seeded=False)


def difference(first: Scores, second: Scores) -> Estimate:
    """First minus second. Test samples are paired; the two models' seeds are independent."""
    means = first.values.mean(1) - second.values.mean(1)
    if first.groups < 2 or math.isnan(value := float(means[0])):
        return Estimate(float(means[0]), math.nan, math.nan, math.nan)
    parts = _variances(means, first.groups, [first, second])
    if (variance := sum(part for part, _ in parts)) < _NO_VARIANCE:
        half, p = 0.0, float(abs(value) < 1e-12)
    else:
        freedom = variance**2 / sum(part**2 / degrees for part, degrees in parts)  # Welch-Satterthwaite.
        half = float(stdtrit(freedom, (1 + LEVEL) / 2)) * math.sqrt(variance)
        p = 2 * float(stdtr(freedom, -abs(value) / math.sqrt(variance)))
    if first.test_noise_only or second.test_noise_only:
        p = math.nan
    return Estimate(value, max(value - half, -1.0), min(value + half, 1.0), p)


def _variances(means: NDArray[np.float64], groups: int, sides: Sequence[Scores]) -> list[tuple[float, int]]:
    """Of the test set and of each side's seeds, with their degrees of freedom."""
    # The bootstrap's is short by (groups - 1) / groups.
    parts = [(np.nanvar(means[1:], ddof=1) * groups / (groups - 1), groups - 1)]
    for by_seed in (side.values[0] for side in sides if side.values.shape[1] > 1):
        parts.append((by_seed.var(ddof=1) / len(by_seed), len(by_seed) - 1))
    return parts

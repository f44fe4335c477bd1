"""Intervals and paired tests that count both the test set's noise and the seeds'."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, expit, logit, ndtri, stdtrit

from clinhelpers.scoring.support import Kind, Support

RESAMPLES = 1000
LEVEL = 0.95
TOO_FEW_CASES, TOO_FEW_SEEDS = "too few cases", "too few seeds"
_TAIL = (1 - LEVEL) / 2
_NORMAL = -ndtri(_TAIL)
_WIDEST = 0.9  # An interval that spans more of its scale than this says nothing.
_SMALLEST_TAIL = 1e-16
_FEW_MISTAKES = 3
_ROUNDING_ERROR = 1e-12
_MOST_KEPT = 4000  # Groups whose draws are kept: 32 MB.


def group_ordinals(groups: Sequence[str | None]) -> NDArray[np.int64]:
    """The unit of resampling for each document: its patient or source document, by order of appearance.

    Without any, neighbouring rows usually come from one source, so n rows form blocks of about sqrt(n).
    """
    if count_ungrouped(groups) is not None:
        return np.arange(len(groups)) * math.isqrt(len(groups)) // max(len(groups), 1)
    ordinals: dict[str | int, int] = {}
    keys = (row if group is None else group for row, group in enumerate(groups))
    return np.array([ordinals.setdefault(key, len(ordinals)) for key in keys])


def count_ungrouped(groups: Sequence[str | None]) -> int | None:
    """The number of documents if none has a group, so that `group_ordinals` gives blocks. Otherwise None."""
    return len(groups) if all(group is None for group in groups) else None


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
    return np.concatenate(totals).reshape(1 + RESAMPLES, *counts.shape[1:])


@dataclass(frozen=True)
class Scores:
    """A score for each row of `resample` (axis 0) and each seed (axis 1). NaN where a row has no case."""

    values: NDArray[np.float64]
    groups: int
    seeded: bool  # False for a method without randomness, whose one run has no seed noise.
    support: Support

    @property
    def test_noise_only(self) -> bool:
        return self.seeded and self.values.shape[1] == 1

    @property
    def has_enough_cases(self) -> bool:
        return self.groups >= 2 and self.support.all_groups >= 2


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan  # Of a difference: two-sided, against zero. NaN if seed noise could not be measured.
    why_no_interval: str = ""


def percent_limits(low: float, high: float) -> tuple[str, str]:
    """With one decimal, or with as many as it takes to tell the two apart."""
    decimals = max(1, -math.floor(math.log10(100 * (high - low))))
    return f"{100 * low:.{decimals}f}", f"{100 * high:.{decimals}f}"


def share(
    hits: NDArray, groups: NDArray, seeded: bool = False, ungrouped_documents: int | None = None
) -> Scores:
    """The mean of the hits, with the groups that occur as the units of resampling.

    Hits are booleans or numbers from 0 to 1, in one column or in a column per seed.
    """
    kind: Kind = "share" if hits.dtype == bool else "graded"
    counts = sum_by_group(
        np.column_stack([hits, np.ones(len(hits))]), np.unique(groups, return_inverse=True)[1]
    )
    totals = resample(counts)
    values = totals[:, :-1] / totals[:, -1:]
    weight, value, cases = np.array([[1], [values[0].mean()], [len(hits)]])
    support = Support.of(kind, weight, value, cases, np.ones((len(counts), 1)), ungrouped_documents)
    return Scores(values, len(counts), seeded, support)


def estimate(scores: Scores) -> Estimate:
    """The mean over seeds, with its 95% interval.

    That is Wilson's interval for a proportion with the same variance, widened by what Student's t adds to
    the normal quantile. It reaches at least as far as unseen cases could move the score.
    """
    means, support = scores.values.mean(1), scores.support
    value = float(means[0])
    if not scores.has_enough_cases:
        return Estimate(value, why_no_interval=TOO_FEW_CASES)
    noise = _Noise.of(means, [scores], support.least_variance)
    low, high = value - support.unseen_shift(0, _TAIL), value + support.unseen_shift(1, _TAIL)
    if 0 < value < 1 and noise.standard_error > _ROUNDING_ERROR:
        wilson_low, wilson_high = _wilson(value, value * (1 - value) / noise.standard_error**2)
        widening = noise.margin(_TAIL) - _NORMAL * noise.standard_error
        low, high = min(low, wilson_low - widening), max(high, wilson_high + widening)
    return _within_scale(Estimate(value, low, high), 0, noise)


def difference(first: Scores, second: Scores) -> Estimate:
    """First minus second. Test samples are paired; the two models' seeds are independent.

    The interval is Student's, and reaches at least as far as unseen cases could move the two scores apart.
    p is the level at which that interval would just reach zero.
    """
    means = first.values.mean(1) - second.values.mean(1)
    value = float(means[0])
    if not (first.has_enough_cases and second.has_enough_cases):
        return Estimate(value, why_no_interval=TOO_FEW_CASES)
    # A difference varies least if the two scores move in step.
    least = (math.sqrt(first.support.least_variance) - math.sqrt(second.support.least_variance)) ** 2
    noise = _Noise.of(means, [first, second], least)

    def margin(falling: Scores, rising: Scores, tail: float) -> float:
        unseen = falling.support.unseen_shift(0, tail) + rising.support.unseen_shift(1, tail)
        return max(noise.margin(tail), unseen)

    leader, other = (first, second) if value > 0 else (second, first)
    testable = not (first.test_noise_only or second.test_noise_only)
    p = _p_value(abs(value), partial(margin, leader, other)) if testable else math.nan
    low, high = value - margin(first, second, _TAIL), value + margin(second, first, _TAIL)
    return _within_scale(Estimate(value, low, high, p), -1, noise)


class _Noise(NamedTuple):
    """The variance from the test set and that from the seeds, each with its degrees of freedom."""

    variances: NDArray[np.float64]
    freedom: NDArray[np.float64]

    @classmethod
    def of(cls, means: NDArray[np.float64], sides: Sequence[Scores], least_test_variance: float) -> "_Noise":
        groups = sides[0].groups
        # The bootstrap's variance is short by (groups - 1) / groups.
        of_test = max(np.nanvar(means[1:], ddof=1) * groups / (groups - 1), least_test_variance)
        varying = [side.values[0] for side in sides if np.ptp(side.values[0])]
        seeds = np.array([len(by_seed) for by_seed in varying])
        of_seeds = np.array([by_seed.var(ddof=1) for by_seed in varying]) / seeds
        # Welch-Satterthwaite, if two models' seeds vary.
        freedom = of_seeds.sum() ** 2 / np.sum(of_seeds**2 / (seeds - 1)) if varying else math.inf
        return cls(np.array([of_test, of_seeds.sum()]), np.array([groups - 1, freedom]))

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.variances.sum())

    def margins(self, tail: float) -> NDArray[np.float64]:
        """Each source's part of `margin`."""
        return -stdtrit(self.freedom, tail) * self.variances / (self.standard_error or 1)

    def margin(self, tail: float) -> float:
        """The standard error times Cochran and Cox's quantile: the mean of each source's t, by variance.

        Welch's quantile covers too little here, because two or three seeds often agree by chance.
        """
        return float(self.margins(tail).sum())


def _wilson(value: float, trials: float) -> tuple[float, float]:
    """Wilson's interval. With few mistakes it stops short of the nearer end, so that limit is exact."""
    half = 2 * math.asinh(_NORMAL / (2 * math.sqrt(trials * value * (1 - value))))  # It is even in log odds.
    low, high = expit(logit(value) - half), expit(logit(value) + half)
    right, wrong = trials * value, trials * (1 - value)
    if wrong <= min(right, _FEW_MISTAKES):
        high = betaincinv(right + 1, wrong, 1 - _TAIL)
    if right <= min(wrong, _FEW_MISTAKES):
        low = betaincinv(right, wrong + 1, _TAIL)
    return low, high


def _p_value(lead: float, margin: Callable[[float], float]) -> float:
    """Twice the tail at which the margin equals the lead."""
    from scipy.optimize import brentq  # Slow to import, and most commands test no pair.

    if margin(0.5) >= lead:
        return 1.0
    if margin(_SMALLEST_TAIL) <= lead:
        return 2 * _SMALLEST_TAIL
    log_tails = math.log(_SMALLEST_TAIL), math.log(0.5)
    return 2 * math.exp(brentq(lambda log: math.log(margin(math.exp(log)) / lead), *log_tails, xtol=1e-6))


def _within_scale(found: Estimate, lowest: float, noise: _Noise) -> Estimate:
    """Cuts an interval to the scale from `lowest` to 1. If it fills that, says why there is none."""
    low, high = float(max(found.low, lowest)), float(min(found.high, 1))
    if high - low <= _WIDEST * (1 - lowest):
        return Estimate(found.value, low, high, found.p)
    of_cases, of_seeds = noise.margins(_TAIL)
    return Estimate(found.value, why_no_interval=TOO_FEW_SEEDS if of_seeds > of_cases else TOO_FEW_CASES)

"""How often the 95% intervals hold the truth, and how often the paired test sees a gap where there is none.

Simulated studies go through the real scoring code. A patient has one to many notes, which share a label and a
difficulty. Each model has its own luck with each patient and note, and each seed shifts all its answers. The
truth is the expected score over patients and seeds. Models of one study are equally good.
"""

import argparse
from itertools import product
from typing import NamedTuple

import numpy as np

from clinhelpers.problem import Problem
from clinhelpers.report.scores import BETTER, ranked_pairs, significance
from clinhelpers.scoring import classes, curves, entities
from clinhelpers.scoring.intervals import Scores, difference, estimate, resample, sample_weights, sum_by_group

CLASSES = Problem("classification", ("no", "yes"), "macro_f1")
MODELS = 3
# Metric, test patients, seeds, and the deviation of a seed's shift.
CASES = [
    *product(["macro_f1"], [30, 100, 400], [3], [0.05, 0.2]),
    ("macro_f1", 100, 5, 0.2),
    *product(["entity f1"], [30, 100, 400], [3], [0.05, 0.2]),
    *product(["auroc"], [100], [3], [0.05, 0.2]),
]


class Cases(NamedTuple):
    patients: np.ndarray
    gold: np.ndarray
    ease: np.ndarray


def draw_cases(random: np.random.Generator, metric: str, patients: int) -> Cases:
    """Notes or, for entities, places that are or look like one."""
    owners = np.repeat(np.arange(patients), random.geometric(0.1 if metric == "entity f1" else 0.4, patients))
    shared = random.random(patients)[owners] < 0.35
    gold = (
        random.random(len(owners)) < 0.7
        if metric == "entity f1"
        else shared ^ (random.random(len(owners)) < 0.1)
    )
    return Cases(
        owners, gold, 1 + random.normal(0, 0.6, patients)[owners] + random.normal(0, 0.5, len(owners))
    )


def draw_margins(random: np.random.Generator, cases: Cases, seeds: int, noise: float) -> np.ndarray:
    """One model's cases x seeds. It says yes above zero."""
    size = len(cases.gold)
    luck = random.normal(0, 0.3, cases.patients[-1] + 1)[cases.patients] + random.normal(0, 0.4, size)
    right = (
        (cases.ease + luck)[:, None] + random.normal(0, 0.3, (size, seeds)) + random.normal(0, noise, seeds)
    )
    return np.where(cases.gold[:, None], right, -right)


def score(metric: str, cases: Cases, margins: np.ndarray, resampled: bool = True) -> np.ndarray:
    groups = cases.patients[-1] + 1
    if metric == "auroc":
        scored = curves.Scored(cases.gold[:, None].repeat(margins.shape[1], 1), margins, cases.patients)
        return curves.areas(metric, scored, sample_weights(groups) if resampled else [np.ones((1, groups))])
    gold, said = np.broadcast_arrays(cases.gold[:, None], margins > 0)
    counts = np.stack([np.stack([g & s, s, g], -1) for g, s in ((~gold, ~said), (gold, said))], 2).astype(int)
    totals = resample(sum_by_group(counts, cases.patients)) if resampled else counts.sum(0, keepdims=True)
    if metric == "macro_f1":
        return classes.score(CLASSES, totals, metric)
    return entities.score(totals[:, :, 1, [0, 1, 2, 0, 1]], "f1")


def truth(random: np.random.Generator, metric: str, noise: float) -> float:
    """On very many patients, by quadrature over the seed's shift."""
    cases = draw_cases(random, metric, 100_000 if metric == "entity f1" else 400_000)
    shifts, weights = np.polynomial.hermite_e.hermegauss(5)
    margins = draw_margins(random, cases, 1, 0) + np.where(cases.gold, 1, -1)[:, None] * noise * shifts
    return float(np.average(score(metric, cases, margins, resampled=False)[0], weights=weights))


def simulate(metric: str, patients: int, seeds: int, noise: float, studies: int) -> list[float]:
    """The seeds' deviation; how often an interval covers; how often one pair, or any pair, is told apart."""
    random = np.random.default_rng(0)
    true, spread, covered, rejected, any_rejected = truth(random, metric, noise), [], [], [], []
    for _ in range(studies):
        cases = draw_cases(random, metric, patients)
        found = score(
            metric, cases, np.hstack([draw_margins(random, cases, seeds, noise) for _ in range(MODELS)])
        )
        models = [Scores(values, patients) for values in np.split(found, MODELS, 1)]
        spread += [own.values[0].var(ddof=1) for own in models]
        covered += [own.low <= true <= own.high for own in map(estimate, models)]
        rejected += [significance(difference(models[n - 1], models[n]).p) == BETTER for n in range(MODELS)]
        any_rejected.append(any(significance(p) == BETTER for *_, p in ranked_pairs(list(enumerate(models)))))
    return [np.nanmean(spread) ** 0.5, *map(np.mean, (covered, rejected, any_rejected))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=2000)
    studies = parser.parse_args().studies
    print("| Metric | Patients | Seeds | Their deviation | Covered | A pair told apart | Any of three |")
    print("|---" * 7 + "|")
    for case in CASES:
        cells = [*map(str, case[:3]), *(f"{100 * share:.1f}" for share in simulate(*case, studies))]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

"""How often the 95% intervals hold the truth, and how often the paired test sees a gap where there is none.

Simulated studies go through the real scoring code. Each model has its own luck with each patient and note,
and each seed shifts all its predictions. The truth is the expected score over patients and seeds. A study has
three equally good models, and a weaker baseline that has no seeds.
"""

import argparse
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from clinhelpers.problem import Problem
from clinhelpers.report.scores import BETTER, corrected, significance
from clinhelpers.scoring import classes, curves
from clinhelpers.scoring.intervals import Estimate, Scores, difference, estimate, sample_weights, sum_by_group
from clinhelpers.scoring.ratios import Counts

CLASSES = Problem("classification", ("no", "yes"), "macro_f1", negative="no")
METRICS = {
    "Macro F1": "macro_f1",
    "Entity F1": "positive_f1",
    "F1": "positive_f1",
    "AUROC": "auroc",
    "AUPRC": "auprc",
}
# With a rare finding: the mean margin of a positive and of a negative.
CLASSIFIERS = {"good": (0.5, 1.6), "near-perfect": (1.9, 2.9)}
HIDDEN_POSITIVES = 0.03  # The share of rare positives that look exactly like negatives.
MODELS = 3
HANDICAP = 0.5  # What the baseline loses of every margin.
COLUMNS = [
    *("Metric", "Test set", "Seeds", "True score", "Seeds' deviation", "Covered", "Width", "No interval"),
    *("A pair told apart", "Any of three", "Gap covered", "Gap found"),
]


class Setting(NamedTuple):
    """`seed_noise` is the deviation of a seed's shift. `positives` makes the finding rare."""

    metric: str
    patients: int
    seeds: int
    seed_noise: float
    positives: int = 0
    classifier: str = ""


SETTINGS = [
    *product(["Macro F1"], [30, 100, 400], [3], [0.05, 0.2]),
    ("Macro F1", 100, 5, 0.2),
    *product(["Entity F1"], [30, 100, 400], [3], [0.05, 0.2]),
    *product(["AUROC"], [100], [3], [0.05, 0.2]),
    *product(["Macro F1", "Entity F1"], [30, 400], [2], [0.05, 0.2]),
    *product(["AUROC"], [100], [2], [0.05, 0.2]),
    *product(["F1", "AUROC", "AUPRC"], [200], [3], [0.05], [3, 10, 25], CLASSIFIERS),
    *product(["F1", "AUROC", "AUPRC"], [200], [2], [0.2], [10], ["near-perfect"]),
]


class Cases(NamedTuple):
    patients: np.ndarray
    gold: np.ndarray
    ease: np.ndarray


def draw_cases(random: np.random.Generator, setting: Setting, times: int = 1) -> Cases:
    """Notes or, for entities, places that are or look like one. `times` multiplies the patients.

    With a rare finding a patient has one note. Otherwise a patient's notes share a label and a difficulty.
    """
    patients = setting.patients * times
    if setting.positives:
        owners = np.arange(patients)
        gold, (positive, negative) = owners < setting.positives * times, CLASSIFIERS[setting.classifier]
        ease = np.where(
            gold, np.where(random.random(patients) < HIDDEN_POSITIVES, -negative, positive), negative
        )
    elif setting.metric == "Entity F1":
        owners, ease = np.repeat(np.arange(patients), random.geometric(0.1, patients)), 1
        gold = random.random(len(owners)) < 0.7
    else:
        owners, ease = np.repeat(np.arange(patients), random.geometric(0.4, patients)), 1
        gold = (random.random(patients)[owners] < 0.35) ^ (random.random(len(owners)) < 0.1)
    return Cases(
        owners, gold, ease + random.normal(0, 0.6, patients)[owners] + random.normal(0, 0.5, len(gold))
    )


def draw_margins(random: np.random.Generator, cases: Cases, shifts: np.ndarray) -> np.ndarray:
    """One model's cases x seeds, given each seed's shift. It says yes above zero."""
    size = len(cases.gold)
    luck = random.normal(0, 0.3, cases.patients[-1] + 1)[cases.patients] + random.normal(0, 0.4, size)
    right = (cases.ease + luck)[:, None] + random.normal(0, 0.3, (size, len(shifts))) + shifts
    return np.where(cases.gold[:, None], right, -right)


def count(cases: Cases, margins: np.ndarray) -> np.ndarray:
    """Cases x seeds x classes x counts."""
    gold, said = np.broadcast_arrays(cases.gold[:, None], margins > 0)
    return np.stack([np.stack([g & s, s, g], -1) for g, s in ((~gold, ~said), (gold, said))], 2).astype(int)


def areas(metric: str, cases: Cases, margins: np.ndarray, weights: list[np.ndarray]) -> np.ndarray:
    gold = cases.gold[:, None].repeat(margins.shape[1], 1)
    return curves.areas(metric, curves.Scored(gold, margins, cases.patients), weights)


def score(metric: str, cases: Cases, margins: np.ndarray) -> Scores:
    seeded = margins.shape[1] > 1
    if metric not in curves.METRICS:
        counts = Counts(sum_by_group(count(cases, margins), cases.patients), seeded)
        return counts.scores(partial(classes.ratio, CLASSES, metric=metric))
    groups = cases.patients[-1] + 1
    values = areas(metric, cases, margins, sample_weights(groups))
    support = curves.support(metric, cases.gold[:, None], cases.patients, values[0].mean(keepdims=True))
    return Scores(values, groups, seeded, support)


def truth(random: np.random.Generator, setting: Setting, seed_noise: float, handicap: float) -> float:
    """On very many patients, by quadrature over the seed's shift."""
    metric, patients = METRICS[setting.metric], 100_000 if setting.metric == "Entity F1" else 1_000_000
    cases = draw_cases(random, setting, patients // setting.patients)
    shifts, weights = np.polynomial.hermite_e.hermegauss(3)
    margins = draw_margins(random, cases, seed_noise * shifts - handicap)
    if metric in curves.METRICS:
        values = areas(metric, cases, margins, [np.ones((1, cases.patients[-1] + 1))])[0]
    else:
        values = classes.ratio(CLASSES, count(cases, margins).sum(0), metric).value
    return float(np.average(values, weights=weights))


def coverage(estimates: list[Estimate], true: float) -> float:
    """Among those that have an interval."""
    return np.mean([own.low <= true <= own.high for own in estimates if not own.why_no_interval])


def simulate(setting: Setting, studies: int) -> list[float]:
    """The figures of a row, from "True score" on, as fractions."""
    random, variances, estimates, ties, gaps = np.random.default_rng(0), [], [], [], []
    true, true_of_baseline = (
        truth(random, setting, setting.seed_noise, 0),
        truth(random, setting, 0, HANDICAP),
    )
    for _ in range(studies):
        cases = draw_cases(random, setting)
        shifts = [*random.normal(0, setting.seed_noise, (MODELS, setting.seeds)), np.array([-HANDICAP])]
        *models, baseline = (
            score(METRICS[setting.metric], cases, draw_margins(random, cases, own)) for own in shifts
        )
        variances += [own.values[0].var(ddof=1) for own in models]
        estimates += map(estimate, models)
        ties.append([difference(models[n - 1], models[n]) for n in range(MODELS)])
        gaps.append(difference(models[0], baseline))
    return [
        true,
        np.nanmean(variances) ** 0.5,
        coverage(estimates, true),
        np.nanmedian([own.high - own.low for own in estimates]),
        np.mean([bool(own.why_no_interval) for own in estimates]),
        np.mean([significance(gain) == BETTER for study in ties for gain in study]),
        np.mean([BETTER in map(significance, corrected(study)) for study in ties]),
        coverage(gaps, true - true_of_baseline),
        np.mean([gain.value > 0 and significance(gain) == BETTER for gain in gaps]),
    ]


def row(setting: Setting, studies: int) -> str:
    rare = f"{setting.positives} positives, {setting.classifier}"
    test_set = rare if setting.positives else f"{setting.patients} patients"
    figures = (f"{100 * share:.1f}" for share in simulate(setting, studies))
    return f"| {' | '.join([setting.metric, test_set, str(setting.seeds), *figures])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=1000)
    studies = parser.parse_args().studies
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for setting in SETTINGS:
        print(row(Setting(*setting), studies), flush=True)


if __name__ == "__main__":
    main()

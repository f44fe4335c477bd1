"""Tidy frames of scores and differences. All values are fractions."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, groupby
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from clinhelpers.corpora.published import published_score
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import OFFICIAL
from clinhelpers.problem import MAIN_METRICS
from clinhelpers.report.cells import TEST_NOISE_ONLY, interval_note
from clinhelpers.report.outcome import Outcome
from clinhelpers.scoring.entities import ratio
from clinhelpers.scoring.intervals import LEVEL, Estimate, Scores, difference, estimate
from clinhelpers.scoring.support import Support
from clinhelpers.study.manifest import Entry

COLUMNS = [
    *("corpus", "protocol", "split", "model", "metric", "value", "low", "high", "seeds", "train_documents"),
    *("published", "median", "best_seed", "trained_on", "phase", "pretrained_on_source", "note"),
]
_DIFFERENCE_COLUMNS = [
    *("corpus", "metric", "model", "against", "gain", "low", "high", "p", "verdict"),
    *("train_documents", "against_train_documents", "seeds", "against_seeds", "why_no_interval"),
]
T = TypeVar("T")
BETTER, TIED = "better", "cannot be told apart"
ONE_SEED = f"none: one seed, {TEST_NOISE_ONLY}"


def score_rows(outcome: Outcome) -> list[dict[str, Any]]:
    entry, rows = outcome.entry, []
    best_seed = outcome.scores().values[0].argmax()
    for metric in outcome.metrics:
        scores = outcome.scores(metric)
        found = estimate(scores)
        published = find_published(outcome, metric)
        notes = [
            entry.invented and "invented data",
            *outcome.caveats,
            metric in ("auroc", "token_auroc") and left_out(outcome),
            interval_note(found),
            outcome.split == "validation" and outcome.seeded and "the epoch was chosen on this split",
            published and f"published is {published[1]}",
        ]
        rows.append(
            {
                "corpus": entry.corpus,
                "protocol": ", ".join(filter(None, [entry.protocol, outcome.method])),
                "split": outcome.split_name,
                "model": entry.model,
                "metric": metric,
                "value": found.value,
                "low": found.low,
                "high": found.high,
                "seeds": len(outcome.runs),
                "train_documents": outcome.record["train_documents"],
                "published": published[0] if published else np.nan,
                "median": np.median(scores.values[0]),
                "best_seed": scores.values[0, best_seed],
                "trained_on": entry.trained_on,
                "phase": entry.phase,
                "pretrained_on_source": entry.seen_source,
                "note": "; ".join(note for note in notes if note),
            }
        )
    return rows


def left_out(outcome: Outcome) -> str:
    count = outcome.probabilities.left_out
    return count and f"no AUROC for {count} classes"


def find_published(outcome: Outcome, metric: str) -> tuple[float, str] | None:
    """Only for a registered corpus, unchanged, under its own protocol."""
    entry = outcome.entry
    record = REGISTRY.get(entry.corpus) if entry.registered and not outcome.method else None
    if record is None or entry.protocol != (record.protocol or OFFICIAL) or outcome.split_name != "test":
        return None
    return published_score(entry.corpus, entry.model, metric)


def unavailable_row(entry: Entry, split: str) -> dict[str, Any]:
    record = REGISTRY.get(entry.corpus)
    return {
        "corpus": entry.corpus,
        "split": "validation" if record and record.hidden_test else split,
        "model": entry.model,
        "metric": (record and record.metric) or MAIN_METRICS[entry.task],
        "phase": entry.phase,
        "note": entry.unavailable,
    }


def tidy(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS).astype({"seeds": "Int64", "train_documents": "Int64"})


def averages(outcomes: Sequence[Outcome]) -> dict[str, dict[str, Scores]]:
    """One tagger's scores over several corpora: their plain mean, and the score of their pooled counts."""
    groups, seeded = min(outcome.facts["groups"] for outcome in outcomes), outcomes[0].seeded
    seeds = min(len(outcome.runs) for outcome in outcomes)
    totals = np.stack([outcome.counts.totals[:, :seeds].sum(2, keepdims=True) for outcome in outcomes])
    found: dict[str, dict[str, Scores]] = {"plain mean": {}, "micro average": {}}
    for metric in ("precision", "recall", "f1"):
        supports = [outcome.scores(metric).support for outcome in outcomes]
        plain = Support.mean(supports, [1] * len(supports))
        micro = Support.mean(supports, [own.cases.sum() for own in supports])
        found["plain mean"][metric] = Scores(ratio(totals, metric).value.mean(0), groups, seeded, plain)
        found["micro average"][metric] = Scores(ratio(totals.sum(0), metric).value, groups, seeded, micro)
    return found


def differences(outcomes: Sequence[Outcome], metric: str | None) -> pd.DataFrame:
    """Every pair of models on every corpus that has the metric, the better one first."""
    rows = []
    scored = (outcome for outcome in outcomes if metric in (None, *outcome.metrics))
    for corpus, rivals in groupby(scored, lambda outcome: outcome.entry.corpus):
        for pair, gain in ranked_pairs([(outcome, outcome.scores(metric)) for outcome in rivals]):
            names = (corpus, metric or pair[0].problem.metric, *(outcome.entry.model for outcome in pair))
            sizes = (outcome.record["train_documents"] for outcome in pair)
            seeds = (len(outcome.runs) for outcome in pair)
            test = (gain.value, gain.low, gain.high, gain.p, verdict(pair, gain))
            rows.append((*names, *test, *sizes, *seeds, gain.why_no_interval))
    return pd.DataFrame(rows, columns=_DIFFERENCE_COLUMNS)


def ranked_pairs(rivals: Sequence[tuple[T, Scores]]) -> list[tuple[tuple[T, T], Estimate]]:
    """Every two rivals, the better one first, with its gain. p has Holm's correction."""
    pairs = list(combinations(sorted(rivals, key=lambda rival: -rival[1].values[0].mean()), 2))
    gains = corrected([difference(first, second) for (_, first), (_, second) in pairs])
    return list(zip([(first, second) for (first, _), (second, _) in pairs], gains, strict=True))


def corrected(gains: Sequence[Estimate]) -> list[Estimate]:
    """With Holm's p in place of their own."""
    return [replace(gain, p=p) for gain, p in zip(gains, holm([gain.p for gain in gains]), strict=True)]


def verdict(pair: Sequence[Outcome], gain: Estimate) -> str:
    if failure := pair[0].failure or pair[1].failure:
        return f"none: {failure}"
    if np.isnan(gain.value):
        return "none: the split has one class"
    return significance(gain)


def significance(gain: Estimate) -> str:
    if gain.why_no_interval:
        return f"none: {gain.why_no_interval}"
    if np.isnan(gain.p):
        return ONE_SEED
    return BETTER if gain.p < 1 - LEVEL else TIED


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's correction for testing several pairs. NaN stands for a pair that was not tested."""
    adjusted = np.array(p_values, float)
    order = np.argsort(adjusted)[: np.isfinite(adjusted).sum()]
    adjusted[order] = np.minimum(np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted

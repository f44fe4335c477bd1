"""Tidy frames of scores and differences. All values are fractions."""

from collections.abc import Sequence
from itertools import combinations, groupby
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from clinhelpers.corpora.published import published_score
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import OFFICIAL
from clinhelpers.problem import MAIN_METRICS
from clinhelpers.report.outcome import Outcome
from clinhelpers.scoring.entities import score
from clinhelpers.scoring.intervals import LEVEL, Estimate, Scores, difference, estimate
from clinhelpers.study.manifest import Entry

COLUMNS = [
    *("corpus", "protocol", "split", "model", "metric", "value", "low", "high", "seeds", "train_documents"),
    *("published", "median", "best_seed", "trained_on", "phase", "pretrained_on_source", "note"),
]
_DIFFERENCE_COLUMNS = [
    *("corpus", "metric", "model", "against", "gain", "low", "high", "p", "verdict"),
    *("train_documents", "against_train_documents", "seeds", "against_seeds"),
]
T = TypeVar("T")
TEST_NOISE_ONLY = "test noise only"
BETTER, TIED = "better", "cannot be told apart"


def score_rows(outcome: Outcome) -> list[dict[str, Any]]:
    entry, rows = outcome.entry, []
    best_seed = outcome.scores().values[0].argmax()
    for metric in outcome.metrics:
        scores = outcome.scores(metric)
        found = estimate(scores)
        published = find_published(outcome, metric)
        notes = [
            entry.invented and "invented data",
            outcome.failure,
            metric in ("auroc", "token_auroc") and left_out(outcome),
            scores.test_noise_only and TEST_NOISE_ONLY,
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
    totals = np.stack([np.einsum("bslc->bsc", outcome.totals[:, :seeds]) for outcome in outcomes])
    kinds = {"plain mean": totals, "micro average": totals.sum(0, keepdims=True)}
    return {
        kind: {
            name: Scores(score(own, name).mean(0), groups, seeded) for name in ("precision", "recall", "f1")
        }
        for kind, own in kinds.items()
    }


def differences(outcomes: Sequence[Outcome], metric: str | None) -> pd.DataFrame:
    """Every pair of models on every corpus that has the metric, the better one first."""
    rows = []
    scored = (outcome for outcome in outcomes if metric in (None, *outcome.metrics))
    for corpus, rivals in groupby(scored, lambda outcome: outcome.entry.corpus):
        for pair, gain, p in ranked_pairs([(outcome, outcome.scores(metric)) for outcome in rivals]):
            names = (corpus, metric or pair[0].problem.metric, *(outcome.entry.model for outcome in pair))
            sizes = (outcome.record["train_documents"] for outcome in pair)
            seeds = (len(outcome.runs) for outcome in pair)
            rows.append((*names, gain.value, gain.low, gain.high, p, verdict(pair, p), *sizes, *seeds))
    return pd.DataFrame(rows, columns=_DIFFERENCE_COLUMNS)


def ranked_pairs(rivals: Sequence[tuple[T, Scores]]) -> list[tuple[tuple[T, T], Estimate, float]]:
    """Every two rivals, the better one first, with its gain and Holm's p."""
    pairs = list(combinations(sorted(rivals, key=lambda rival: -rival[1].values[0].mean()), 2))
    gains = [difference(first, second) for (_, first), (_, second) in pairs]
    names = [(first, second) for (first, _), (second, _) in pairs]
    return list(zip(names, gains, holm([gain.p for gain in gains]), strict=True))


def verdict(pair: Sequence[Outcome], p: float) -> str:
    if failure := pair[0].failure or pair[1].failure:
        return f"none: {failure}"
    if pair[0].facts["groups"] < 2:
        return "none: one test group"
    if np.isnan(pair[0].scores().values[0, 0]):
        return "none: the split has one class"
    if np.isnan(p):
        return f"none: one seed, {TEST_NOISE_ONLY}"
    return significance(p)


def significance(p: float) -> str:
    return BETTER if p < 1 - LEVEL else TIED


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's correction for testing several pairs. NaN stands for a pair that was not tested."""
    adjusted = np.array(p_values, float)
    order = np.argsort(adjusted)[: np.isfinite(adjusted).sum()]
    adjusted[order] = np.minimum(np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted

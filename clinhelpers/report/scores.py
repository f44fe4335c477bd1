"""Tidy frames of scores and differences. All values are fractions."""

from collections.abc import Sequence
from itertools import combinations, groupby
from typing import Any

import numpy as np
import pandas as pd

from clinhelpers.corpora.published import published_score
from clinhelpers.report.outcome import Outcome
from clinhelpers.scoring.entities import METRICS, score
from clinhelpers.scoring.intervals import LEVEL, Scores, difference, estimate
from clinhelpers.study.manifest import OFFICIAL, Entry

COLUMNS = [
    *("corpus", "protocol", "split", "model", "metric", "value", "low", "high", "seeds", "train_documents"),
    *("published", "best_seed", "trained_on", "note"),
]
_DIFFERENCE_COLUMNS = [
    *("corpus", "model", "against", "gain", "low", "high", "p", "verdict"),
    *("train_documents", "against_train_documents", "seeds", "against_seeds"),
]
TEST_NOISE_ONLY = "test noise only"
FOUND_NOTHING = "a run found no entity; train longer or at a higher learning rate"


def score_rows(outcome: Outcome) -> list[dict[str, Any]]:
    entry, rows = outcome.entry, []
    best_seed = outcome.scores("f1").values[0].argmax()
    for metric in METRICS:
        scores = outcome.scores(metric)
        found = estimate(scores)
        comparable = entry.registered and entry.protocol == OFFICIAL and outcome.split == "test"
        published = published_score(entry.corpus, entry.model, metric) if comparable else None
        notes = [
            entry.invented and "invented data",
            outcome.found_nothing and FOUND_NOTHING,
            scores.test_noise_only and TEST_NOISE_ONLY,
            outcome.split == "validation" and outcome.seeded and "the epoch was chosen on this split",
            published and f"published is {published[1]}",
        ]
        rows.append(
            {
                "corpus": entry.corpus,
                "protocol": entry.protocol,
                "split": outcome.split,
                "model": entry.model,
                "metric": metric,
                "value": found.value,
                "low": found.low,
                "high": found.high,
                "seeds": len(outcome.runs),
                "train_documents": outcome.record["train_documents"],
                "published": published[0] if published else np.nan,
                "best_seed": scores.values[0, best_seed],
                "trained_on": entry.trained_on,
                "note": "; ".join(note for note in notes if note),
            }
        )
    return rows


def unavailable_row(entry: Entry, split: str) -> dict[str, Any]:
    return {
        "corpus": entry.corpus,
        "split": split,
        "model": entry.model,
        "metric": "f1",
        "note": entry.unavailable,
    }


def tidy(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS).astype({"seeds": "Int64", "train_documents": "Int64"})


def averages(outcomes: Sequence[Outcome], metric: str) -> dict[str, Scores]:
    """One model's scores over several corpora: their plain mean, and the score of their pooled counts."""
    groups, seeded = min(outcome.facts["groups"] for outcome in outcomes), outcomes[0].seeded
    plain = np.mean([outcome.scores(metric).values for outcome in outcomes], axis=0)
    pooled = score(np.sum([outcome.totals.sum(2) for outcome in outcomes], axis=0), metric)
    return {"plain mean": Scores(plain, groups, seeded), "micro average": Scores(pooled, groups, seeded)}


def differences(outcomes: Sequence[Outcome], metric: str) -> pd.DataFrame:
    """Every pair of models on every corpus, the better one first."""
    rows = []
    for corpus, rivals in groupby(outcomes, lambda outcome: outcome.entry.corpus):
        ranked = sorted(rivals, key=lambda outcome: -outcome.scores(metric).values[0].mean())
        pairs = list(combinations(ranked, 2))
        gains = [difference(first.scores(metric), second.scores(metric)) for first, second in pairs]
        for pair, gain, p in zip(pairs, gains, holm([gain.p for gain in gains]), strict=True):
            models = (outcome.entry.model for outcome in pair)
            sizes = (outcome.record["train_documents"] for outcome in pair)
            seeds = (len(outcome.runs) for outcome in pair)
            rows.append(
                (corpus, *models, gain.value, gain.low, gain.high, p, _verdict(pair, p), *sizes, *seeds)
            )
    return pd.DataFrame(rows, columns=_DIFFERENCE_COLUMNS)


def _verdict(pair: Sequence[Outcome], p: float) -> str:
    if any(outcome.found_nothing for outcome in pair):
        return f"none: {FOUND_NOTHING}"
    if pair[0].facts["groups"] < 2:
        return "none: one test group"
    if np.isnan(p):
        return f"none: one seed, {TEST_NOISE_ONLY}"
    return "better" if p < 1 - LEVEL else "cannot be told apart"


def holm(p_values: Sequence[float]) -> np.ndarray:
    """Holm's correction for testing several pairs. NaN stands for a pair that was not tested."""
    adjusted = np.array(p_values, float)
    order = np.argsort(adjusted)[: np.isfinite(adjusted).sum()]
    adjusted[order] = np.minimum(np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted

"""Counts and scores for documents that have one label or several."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clinhelpers.document import Decision, Document, label_matrix
from clinhelpers.problem import Problem
from clinhelpers.scoring.ratios import Ratio

COUNTS = ("correct", "predicted", "gold")
TUNED = "tuned_"  # Before a metric's name: at thresholds chosen on validation data.


def count(
    problem: Problem, documents: Sequence[Document], decisions: Sequence[Decision]
) -> NDArray[np.int32]:
    """An array of documents x labels x COUNTS."""
    gold, predicted = (
        label_matrix([row.labels for row in side], problem.labels) for side in (documents, decisions)
    )
    return np.stack([gold & predicted, predicted, gold], -1).astype(np.int32)


def metrics(problem: Problem) -> tuple[str, ...]:
    pooled = ("micro_f1", "micro_precision", "micro_recall") if problem.multi_label else ("accuracy",)
    positive = ["positive_f1"] * (problem.negative is not None)
    return ("macro_f1", "macro_precision", "macro_recall", "weighted_f1", *pooled, *positive)


def tuned_metrics(problem: Problem) -> tuple[str, ...]:
    """Of three or more classes the likeliest is taken, so there is no threshold."""
    has_threshold = problem.is_binary or problem.multi_label
    return tuple(TUNED + metric for metric in metrics(problem) if has_threshold)


def ratio(problem: Problem, totals: NDArray, metric: str) -> Ratio:
    """A metric from labels x COUNTS on the last two axes.

    A macro average is over the labels that occur in the gold or in the predictions, and weighted_f1
    weighs each by its gold count. The others pool all labels, and positive_f1 all but the negative one.
    """
    average, _, measure = metric.rpartition("_")
    if average == "positive":
        totals = totals[..., [label != problem.negative for label in problem.labels], :]
    if average not in ("macro", "weighted"):
        totals = np.einsum("...lc->...c", totals)[..., None, :]
    correct, predicted, gold = np.moveaxis(totals, -1, 0)
    chances = {"precision": predicted, "recall": gold}.get(measure, (predicted + gold) / 2)
    weights = gold if average == "weighted" else predicted + gold > 0
    return Ratio("f1" if measure == "f1" else "share", correct, chances, weights)

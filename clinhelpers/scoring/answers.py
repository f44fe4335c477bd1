"""Tasks whose answer is a set of strings: triples, and terms of a vocabulary. Repeats count once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinhelpers.document import TERM, Document, Extracted, Found, Linked
from clinhelpers.problem import Problem
from clinhelpers.scoring.ratios import Ratio, counted_ratio
from clinhelpers.scoring.thresholds import best_threshold

COUNTS = ("correct", "predicted", "gold", "retrieved")
# Without validation data. The best cut is half the F1 that a model reaches (Lipton et al. 2014).
USUAL_THRESHOLD = 0.35


def metrics(problem: Problem) -> tuple[str, ...]:
    return ("precision", "recall", "f1", *["candidate_recall"] * (problem.task == "linking"))


def gold_set(document: Document) -> set[Any]:
    return {
        *(document.spans or ()),
        *(triple[:3] for triple in document.triples or ()),
        *(document.terms or ()),
    }


def claim(found: Found | Extracted | Linked) -> Any:
    """What must be in the `gold_set` for it to be right."""
    return found.triple[:3] if isinstance(found, Extracted) else found[0]


def kept_claims(prediction: Sequence[Any]) -> set[Any]:
    """A linker also lists the candidates that it turned down."""
    return {claim(found) for found in prediction if getattr(found, "kept", True)}


def count(problem: Problem, documents: Sequence[Document], predictions: Sequence[Any]) -> NDArray[np.int32]:
    """An array of documents x labels x COUNTS."""
    index = {label: position for position, label in enumerate(problem.labels)}
    counts = np.zeros((len(documents), len(index), len(COUNTS)), np.int32)
    for row, document, prediction in zip(counts, documents, predictions, strict=True):
        gold, offered, kept = gold_set(document), set(map(claim, prediction)), kept_claims(prediction)
        for column, answers in enumerate((gold & kept, kept, gold, gold & offered)):
            for answer in answers:
                row[index[TERM if problem.task == "linking" else answer[1]], column] += 1
    return counts


def ratio(totals: NDArray, metric: str) -> Ratio:
    """A metric from labels x COUNTS on the last two axes."""
    correct, predicted, gold, retrieved = np.einsum("...lc->c...", totals)
    if metric == "candidate_recall":
        return Ratio.pooled("share", retrieved, gold)
    return counted_ratio(metric, correct, predicted, gold)


def threshold_for(documents: Sequence[Document], predictions: Sequence[Any]) -> float:
    """The cut through these scored answers that gives the best pooled F1."""
    golds = list(map(gold_set, documents))
    rows = [(claim(f) in gold, f.score) for gold, own in zip(golds, predictions, strict=True) for f in own]
    correct, scores = np.array(rows).reshape(-1, 2).T
    return best_threshold(correct > 0, scores, sum(map(len, golds)))

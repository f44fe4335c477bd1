"""Entity-level counts and scores: a prediction is right only with the gold's exact boundaries and type."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clinhelpers.document import Document, Prediction

COUNTS = ("correct", "predicted", "gold", "strict_correct", "strict_predicted")
METRICS = ("precision", "recall", "f1", "strict_f1")


def count_entities(
    documents: Sequence[Document], predictions: Sequence[Prediction], labels: Sequence[str]
) -> NDArray[np.int64]:
    """An array of documents x labels x COUNTS."""
    index = {label: position for position, label in enumerate(labels)}
    counts = np.zeros((len(documents), len(labels), len(COUNTS)), np.int64)
    for row, document, prediction in zip(counts, documents, predictions, strict=True):
        gold = set(document.spans or ())
        for span in gold:
            row[index[span.label], 2] += 1
        for span, well_formed in {found.span: found.well_formed for found in prediction}.items():
            row[index[span.label]] += (span in gold, 1, 0, span in gold and well_formed, well_formed)
    return counts


def score(counts: NDArray, metric: str) -> NDArray[np.float64]:
    """A metric from COUNTS on the last axis. As in conlleval, 0/0 is 0."""
    correct, predicted, gold, strict_correct, strict_predicted = np.moveaxis(counts, -1, 0)
    hits, chances = {
        "precision": (correct, predicted),
        "recall": (correct, gold),
        "f1": (2 * correct, predicted + gold),
        "strict_f1": (2 * strict_correct, strict_predicted + gold),
    }[metric]
    return hits / np.maximum(chances, 1)


def entity_f1(documents: Sequence[Document], predictions: Sequence[Prediction]) -> float:
    labels = {span.label for document in documents for span in document.spans or ()}
    labels |= {found.span.label for prediction in predictions for found in prediction}
    return float(score(count_entities(documents, predictions, list(labels)).sum((0, 1)), "f1"))

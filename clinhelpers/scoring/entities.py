"""Entity-level counts and scores: a prediction is right only with the gold's exact boundaries and type."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clinhelpers.document import Document, Offsets, Prediction, Span
from clinhelpers.scoring.ratios import Ratio, counted_ratio
from clinhelpers.words import find_words

COUNTS = ("correct", "predicted", "gold", "strict_correct", "strict_predicted")
TOKEN_COUNTS = ("token_correct", "token_predicted", "token_gold")
METRICS = ("precision", "recall", "f1", "strict_f1", "token_f1")


def count_entities(
    documents: Sequence[Document], predictions: Sequence[Prediction], labels: Sequence[str]
) -> NDArray[np.int32]:
    """An array of documents x labels x COUNTS."""
    index = {label: position for position, label in enumerate(labels)}
    counts = np.zeros((len(documents), len(labels), len(COUNTS)), np.int32)
    for row, document, prediction in zip(counts, documents, predictions, strict=True):
        gold = set(document.spans or ())
        for span in gold:
            row[index[span.label], 2] += 1
        for span, well_formed in {found.span: found.well_formed for found in prediction}.items():
            row[index[span.label]] += (span in gold, 1, 0, span in gold and well_formed, well_formed)
    return counts


def count_tokens(
    documents: Sequence[Document], predictions: Sequence[Prediction], labels: Sequence[str]
) -> NDArray[np.int32]:
    """Documents x labels x TOKEN_COUNTS. A word is right with the right type and B or I; O never counts."""
    index = {label: position for position, label in enumerate(labels)}
    counts = np.zeros((len(documents), len(labels), len(TOKEN_COUNTS)), np.int32)
    for row, document, prediction in zip(counts, documents, predictions, strict=True):
        words = np.ascontiguousarray(find_words(document).T)
        gold = {tag for span in document.spans or () for tag in _word_tags(span, True, words)}
        found = {tag for span, _, opens in prediction for tag in _word_tags(span, opens, words)}
        for column, tags in enumerate((gold & found, found, gold)):
            row[:, column] = np.bincount([index[label] for *_, label in tags], minlength=len(labels))
    return counts


def _word_tags(span: Span, opens: bool, words: Offsets) -> list[tuple[int, bool, str]]:
    """For each word that the span touches: its position, whether its tag is B, and the label."""
    starts, ends = words
    touched = [
        word
        for start, end in span.fragments or [(span.start, span.end)]
        for word in range(ends.searchsorted(start, "right"), starts.searchsorted(end))
    ]
    return [(word, opens and word == touched[0], span.label) for word in touched]


def ratio(totals: NDArray, metric: str) -> Ratio:
    """A metric from labels x counts on the last two axes. The counts are COUNTS, then TOKEN_COUNTS."""
    correct, predicted, gold, strict_correct, strict_predicted, *tokens = np.einsum("...lc->c...", totals)
    if metric == "token_f1":
        return counted_ratio("f1", *tokens)
    if metric == "strict_f1":
        return counted_ratio("f1", strict_correct, strict_predicted, gold)
    return counted_ratio(metric, correct, predicted, gold)


def entity_f1(documents: Sequence[Document], predictions: Sequence[Prediction]) -> float:
    labels = {span.label for document in documents for span in document.spans or ()}
    labels |= {found.span.label for prediction in predictions for found in prediction}
    return float(ratio(count_entities(documents, predictions, list(labels)).sum(0), "f1").value)

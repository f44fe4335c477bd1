"""Entities scored word by word, as a classification: B and I are one class per type, and O is a class too."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from clinhelpers.document import Document, Prediction
from clinhelpers.tags import spans_to_tags
from clinhelpers.words import find_words

OUTSIDE = "O"
METRICS = ("token_auroc", "token_macro_f1", "token_macro_precision", "token_macro_recall", "token_types_f1")


def gold_classes(document: Document, labels: Sequence[str]) -> NDArray[np.int32]:
    """0 for O, and the types from 1. A word has the type of the longest span that touches it."""
    index = {label: position for position, label in enumerate(["", *labels])}
    tags = spans_to_tags(document.spans or (), find_words(document))
    return np.array([index[tag[2:]] for tag in tags], np.int32)


def from_spans(document: Document, prediction: Prediction, labels: Sequence[str]) -> NDArray[np.float32]:
    """Words x classes, for a model that scores only spans: a word has its surest span's score."""
    starts, ends = np.ascontiguousarray(find_words(document).T)
    scores = np.zeros((len(starts), 1 + len(labels)), np.float32)
    for span, score, _ in prediction:
        touched = slice(ends.searchsorted(span.start, "right"), starts.searchsorted(span.end))
        own = scores[touched, 1 + labels.index(span.label)]
        np.maximum(own, score, out=own)
    scores[:, 0] = ~scores.any(1)
    return scores

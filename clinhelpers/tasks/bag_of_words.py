"""The cheap baselines for classification: TF-IDF with logistic regression, and the majority's answer."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from clinhelpers.document import Decision, Document, decide, label_matrix
from clinhelpers.problem import Problem
from clinhelpers.tasks.regression import Regression
from clinhelpers.words import WORD

_HASHES = 2**20
_SETTINGS = list(product((10.0, 1.0, 100.0), ("balanced", None)))


class Majority:
    """Ignores the text: the commonest class or, with several labels, those that most documents have."""

    METHOD_VERSION = 1

    def __init__(self, problem: Problem, train: Sequence[Document], validation: Sequence[Document]) -> None:
        shares = label_matrix([row.labels for row in train], problem.labels).mean(0, keepdims=True)
        (self._answer,) = decide(shares, problem.labels, problem.multi_label)

    def annotate(self, documents: Sequence[Document]) -> list[Decision]:
        return [self._answer] * len(documents)


class TfIdf:
    """Words and word pairs, with one regression per label. Its two settings are chosen on validation data.

    Of two texts it also sees how much of each is in the other.
    """

    METHOD_VERSION = 2

    def __init__(self, problem: Problem, train: Sequence[Document], validation: Sequence[Document]) -> None:
        counts = count_terms(train)
        self._terms = np.flatnonzero(counts.getnnz(axis=0)) if counts.nnz else np.arange(1)
        self._weighting = TfidfTransformer(sublinear_tf=True)
        self._weighting.fit(counts[:, self._terms])
        self._pairs = problem.pairs
        features = self._features(train)
        held_out = validation, self._features(validation) if validation else None
        self._regression = Regression(problem, (train, features), held_out, _SETTINGS, "liblinear")

    def annotate(self, documents: Sequence[Document]) -> list[Decision]:
        return self._regression.decide(self._features(documents))

    def _features(self, documents: Sequence[Document]) -> Any:
        counts = count_terms(documents)
        features = self._weighting.transform(counts[:, self._terms])
        if not self._pairs:
            return features
        first, second = (side > 0 for side in (counts[:, :_HASHES], counts[:, _HASHES:]))
        shares = [first.multiply(second).getnnz(1) / side.getnnz(1).clip(min=1) for side in (first, second)]
        return sparse.hstack([features, np.column_stack(shares)], format="csr")


def count_terms(documents: Sequence[Document]) -> Any:
    """The two texts of a pair are counted apart."""
    hasher = HashingVectorizer(
        n_features=_HASHES,
        tokenizer=WORD.findall,
        token_pattern=None,
        ngram_range=(1, 2),
        alternate_sign=False,
        norm=None,
    )
    sides = ([row.text for row in documents], [row.text_pair or "" for row in documents])
    return sparse.hstack([hasher.transform(texts) for texts in sides], format="csr")

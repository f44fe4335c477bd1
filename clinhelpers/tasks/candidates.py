"""Candidate terms for a text: those that are spelt like it, and the answers of training texts that are.

The terms are the vocabulary's and the training answers. No other document's answer can enter.
"""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from clinhelpers.collection import Collection
from clinhelpers.document import Document, Linked
from clinhelpers.errors import Unavailable
from clinhelpers.problem import Problem
from clinhelpers.scoring.answers import USUAL_THRESHOLD, threshold_for
from clinhelpers.words import WORD

_FILES = ("candidates.json", "candidates-texts.npz", "candidates-answers.npz")
_POOL, _NEIGHBOURS, _AT_ONCE, _FITTED_ON = 100, 20, 128, 3000


class Retrieved(NamedTuple):
    """Best first, each with the log odds that spelling alone gives it."""

    terms: list[str]
    logits: np.ndarray


class Candidates:
    """The first `listed` terms are the vocabulary's. Training texts are kept only as hashed counts."""

    def __init__(self, terms: list[str], listed: int, texts: Any, answers: Any, weights: list[float]) -> None:
        self.terms, self._listed, self._texts, self._answers, self._weights = (
            terms,
            listed,
            texts,
            answers,
            weights,
        )
        spelt = _count(terms)
        self._idf = np.log1p((len(terms) + texts.shape[0]) / (1 + spelt.getnnz(0) + texts.getnnz(0)))
        self._idf = self._idf.astype(np.float32)
        self._term_lengths = np.sqrt(spelt @ self._idf**2).clip(min=1e-6)
        self._term_vectors, self._text_vectors = (self._unit(own).T.tocsr() for own in (spelt, texts))
        self._uses = answers.getnnz(0)

    @classmethod
    def fit(cls, vocabulary: Collection, train: Sequence[Document]) -> Self:
        terms = vocabulary.terms(train)
        index = {term: row for row, term in enumerate(terms)}
        pairs = np.array([(row, index[term]) for row, own in enumerate(train) for term in own.terms or ()])
        answers = sparse.csr_matrix((np.ones(len(pairs), np.float32), pairs.T), (len(train), len(terms)))
        listed = len(vocabulary.terms([]))
        found = cls(terms, listed, _count([row.text for row in train]), answers, [])
        pools = list(found._pools(found._texts[:_FITTED_ON], leave_out=True))
        features = np.concatenate([own for _, own in pools])
        gold = np.concatenate([np.isin(rows, answers[row].indices) for row, (rows, _) in enumerate(pools)])
        found._weights = [1.0] + [0.0] * features.shape[1]
        if gold.any() and not gold.all():
            regression = LogisticRegression(C=10, solver="newton-cholesky").fit(features.astype(float), gold)
            found._weights = [*regression.coef_[0].tolist(), float(regression.intercept_[0])]
        return found

    @classmethod
    def load(cls, folder: Path) -> Self:
        for name in (name for name in _FILES if not (folder / name).is_file()):
            raise Unavailable(f"{folder} has its reranker, but not its retrieval stage: {name} is missing.")
        texts, answers = (sparse.load_npz(folder / name) for name in _FILES[1:])
        return cls(**json.loads((folder / _FILES[0]).read_bytes()), texts=texts, answers=answers)

    def save(self, folder: Path) -> None:
        facts = {"terms": self.terms, "listed": self._listed, "weights": self._weights}
        (folder / _FILES[0]).write_text(json.dumps(facts), encoding="utf-8")
        for name, matrix in zip(_FILES[1:], (self._texts, self._answers), strict=True):
            sparse.save_npz(folder / name, matrix)

    def retrieve(self, texts: Sequence[str] | None, depth: int) -> list[Retrieved]:
        """None stands for the training texts, each of which is retrieved for as if it were new."""
        counts, found = self._texts if texts is None else _count(texts), []
        for rows, features in self._pools(counts, texts is None, max(_POOL, depth)):
            logits = features @ np.array(self._weights[:-1], np.float32) + self._weights[-1]
            best = np.argsort(-logits, kind="stable")[:depth]
            found.append(Retrieved([self.terms[row] for row in rows[best]], logits[best]))
        return found

    def _unit(self, counts: Any) -> Any:
        weighted = counts.copy()
        weighted.data *= self._idf[weighted.indices]
        return normalize(weighted)

    def _pools(
        self, counts: Any, leave_out: bool, size: int = _POOL
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each text, the rows of some likely terms, and their features."""
        for first in range(0, counts.shape[0], _AT_ONCE):
            block = counts[first : first + _AT_ONCE]
            vectors, lengths = self._unit(block), np.sqrt(block @ self._idf**2).clip(min=1e-6)
            sides = ((vectors @ own).toarray() for own in (self._term_vectors, self._text_vectors))
            for row, (length, cosines, likeness) in enumerate(zip(lengths, *sides, strict=True), first):
                uses = self._uses.copy()
                if leave_out:
                    likeness[row], uses[self._answers[row].indices] = 0, uses[self._answers[row].indices] - 1
                yield self._pool(length, cosines, likeness, uses, size)

    def _pool(
        self, length: float, cosines: np.ndarray, likeness: np.ndarray, uses: np.ndarray, size: int
    ) -> tuple[np.ndarray, np.ndarray]:
        nearest, starts = np.zeros_like(cosines), self._answers.indptr
        for text in np.argsort(likeness, kind="stable")[-_NEIGHBOURS:]:
            nearest[self._answers.indices[starts[text] : starts[text + 1]]] = likeness[text]
        covered = cosines * length / self._term_lengths  # How much of the term is in the text.
        rough = cosines + covered + nearest
        rough[self._listed :][uses[self._listed :] == 0] = 0
        rows = np.flatnonzero(rough > 0)
        rows = (
            np.sort(rows[np.argpartition(-rough[rows], min(size, len(rows)) - 1)[:size]])
            if len(rows)
            else rows
        )
        scores = [own[rows] for own in (cosines, covered, nearest)]
        relative = [own / max(own.max(initial=0), 1e-6) for own in scores]
        others = [np.log1p(uses[rows]), uses[rows] > 0, np.full(len(rows), np.log(length + 1))]
        curved = [own**4 for own in (*scores, *relative)]
        return rows, np.column_stack([*scores, *relative, *curved, *others]).astype(np.float32)


class Spelling:
    """The cheap baseline for linking: the candidates as they are retrieved."""

    METHOD_VERSION = 1
    DEPTH = 20

    def __init__(self, problem: Problem, train: Sequence[Document], validation: Sequence[Document]) -> None:
        assert problem.collection is not None
        self._candidates, self._threshold = Candidates.fit(problem.collection, train), USUAL_THRESHOLD
        if validation:
            self._threshold = choose_threshold(validation, self.annotate(validation))

    def annotate(self, documents: Sequence[Document]) -> list[list[Linked]]:
        found = self._candidates.retrieve([row.text for row in documents], self.DEPTH)
        return [keep(own.terms, expit(own.logits), self._threshold) for own in found]


def keep(terms: Sequence[str], scores: Sequence[float], threshold: float) -> list[Linked]:
    """Best first. The answer is the best term, and every other above the threshold."""
    ranked = sorted(zip(terms, map(float, scores), strict=True), key=lambda pair: -pair[1])
    return [Linked(term, score, not rank or score > threshold) for rank, (term, score) in enumerate(ranked)]


def choose_threshold(documents: Sequence[Document], predictions: Sequence[list[Linked]]) -> float:
    certain = [
        [own._replace(score=1.0) if not rank else own for rank, own in enumerate(row)] for row in predictions
    ]
    return threshold_for(documents, certain)


def _count(texts: Sequence[str]) -> Any:
    hasher = HashingVectorizer(analyzer=_grams, binary=True, norm=None, dtype=np.float32)
    return hasher.transform(texts or [""])[: len(texts)]


def _grams(text: str) -> list[str]:
    """Words, which in Chinese are characters; their pairs; and runs of three letters."""
    words = list(filter(str.isprintable, WORD.findall(unicodedata.normalize("NFKC", text).casefold())))
    letters = [f"#{word[start : start + 3]}" for word in words for start in range(len(word) - 2)]
    return [*words, *map(" ".join, pairwise(words)), *letters]

"""Tagging by a linear classifier on a frozen encoder's vectors of words."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import softmax

from clinhelpers.document import Document, Found, Prediction, Span
from clinhelpers.problem import Problem
from clinhelpers.progress import progress_bar
from clinhelpers.tags import find_chunks, spans_to_tags, tag_names
from clinhelpers.tasks.alignment import Aligned, align_documents, words_part
from clinhelpers.tasks.embedding import Embedder
from clinhelpers.tasks.reading import read_rows

_SHRINKAGE = 0.05
_AT_ONCE = 64


class WordProbe:
    """Linear discriminant analysis of IOB2 tags. It needs only sums, so no vector is kept."""

    METHOD_VERSION = 1

    def __init__(
        self, embedder: Embedder, problem: Problem, train: Sequence[Document], validation: Sequence[Document]
    ) -> None:
        self._embedder, self._tags = embedder, tag_names(problem.labels)
        width, index = embedder.encoder.model.config.hidden_size, {tag: n for n, tag in enumerate(self._tags)}
        sums, squares = np.zeros((len(index), width)), np.zeros((width, width))
        counts = np.zeros(len(index))
        for examples, vectors in self._read(train):
            tags = (tag for own in examples for tag in spans_to_tags(own.document.spans or (), own.words))
            gold = np.fromiter(map(index.get, tags), int)
            np.add.at(sums, gold, vectors)
            counts, squares = counts + np.bincount(gold, minlength=len(index)), squares + vectors.T @ vectors
        means = sums / counts.clip(min=1)[:, None]
        scatter = (squares - means.T @ sums) / counts.sum()
        scatter += np.diag(_SHRINKAGE * scatter.diagonal() + 1e-6)
        self._weights = np.linalg.solve(scatter, means.T)
        self._biases = np.where(
            counts, np.log(counts.clip(min=1)) - (means * self._weights.T).sum(1) / 2, -np.inf
        )

    def annotate(self, documents: Sequence[Document]) -> list[Prediction]:
        predictions = []
        for examples, vectors in self._read(documents):
            ends = np.cumsum([len(own.words) for own in examples])
            chances = np.split(softmax(vectors @ self._weights + self._biases, 1), ends[:-1])
            for example, own in zip(examples, chances, strict=True):
                words, tags = example.words.tolist(), [self._tags[tag] for tag in own.argmax(1)]
                predictions.append(
                    [
                        Found(
                            Span(words[a][0], words[b - 1][1], label),
                            own[a:b].max(1).min(),
                            tags[a][0] == "B",
                        )
                        for a, b, label in find_chunks(tags)
                    ]
                )
        return predictions

    def _read(self, documents: Sequence[Document]) -> Iterator[tuple[list[Aligned], np.ndarray]]:
        """Some documents at a time, with the vector of each word's first piece."""
        embedder = self._embedder
        with progress_bar("Embedding", len(documents), "text") as bar:
            for first in range(0, len(documents), _AT_ONCE):
                rows = documents[first : first + _AT_ONCE]
                examples = align_documents(
                    embedder.encoder.tokenizer, rows, embedder.window, embedder.truncate
                )
                yield examples, embedder.encoder.within_memory(self._vectors, examples)
                bar.update(len(rows))

    def _vectors(self, examples: Sequence[Aligned]) -> np.ndarray:
        encoder = self._embedder.encoder
        part, _ = words_part(encoder.tokenizer, examples)
        return read_rows(encoder, part, encoder.model.config.hidden_size).astype(np.float64)

"""Ranking a collection for each query: by the similarity of an encoder's vectors, or by BM25."""

from array import array
from collections.abc import Sequence

import bm25s
import numpy as np
import Stemmer

from clinhelpers.document import Document, Ranking
from clinhelpers.problem import Problem
from clinhelpers.scoring.retrieval import DEPTH
from clinhelpers.tasks.embedding import Embedder, Vectors, unit_length
from clinhelpers.tasks.nearest import nearest, top
from clinhelpers.words import TERM


class Retriever:
    METHOD_VERSION = 1

    def __init__(
        self, embedder: Embedder, problem: Problem, train: Sequence[Document], validation: Sequence[Document]
    ) -> None:
        assert problem.collection is not None
        self._embedder, self._collection = embedder, problem.collection

    def annotate(self, documents: Sequence[Document]) -> list[Ranking]:
        collection, plan = self._collection, self._embedder.plan
        queries = self._vectors([row.text for row in documents], plan.query_prompt)
        blocks = (self._vectors(texts, plan.document_prompt) for texts in collection.blocks())
        return nearest(queries, blocks, DEPTH, collection.rows_of(documents), np.arange(len(collection)))

    def _vectors(self, texts: Sequence[str], prompt: str) -> Vectors:
        vectors = self._embedder(texts, prompt)
        return vectors if self._embedder.plan.ranks_by_dot_product else unit_length(vectors)


class Bm25:
    """bm25s as it comes (Lucene's formula, k1 1.5, b 0.75), with English stop words and stemming."""

    METHOD_VERSION = 1

    def __init__(self, problem: Problem, train: Sequence[Document], validation: Sequence[Document]) -> None:
        assert problem.collection is not None
        self._collection = problem.collection
        self._index = bm25s.BM25(csc_backend="scipy")  # That backend needs less memory.
        self._tokenizer = bm25s.tokenization.Tokenizer(
            splitter=TERM.findall, stopwords="en", stemmer=Stemmer.Stemmer("english")
        )
        terms = [ids for texts in self._collection.blocks() for ids in self._terms(texts, learn=True)]
        self._index.index((terms, self._tokenizer.get_vocab_dict()), show_progress=False)

    def annotate(self, documents: Sequence[Document]) -> list[Ranking]:
        rankings = []
        queries = self._terms([row.text for row in documents], learn=False)
        for terms, own in zip(queries, self._collection.rows_of(documents), strict=True):
            scores = self._index.get_scores_from_ids(terms)
            rows = np.flatnonzero(scores > 0)  # A document that shares no word is not retrieved.
            rows = rows[rows != own]
            rankings.append(top(Ranking(rows.astype(np.int32), scores[rows]), DEPTH))
        return rankings

    def _terms(self, texts: list[str], learn: bool) -> list[array]:
        found = self._tokenizer.streaming_tokenize(texts, update_vocab=learn, allow_empty=learn)
        return [array("i", ids) for ids in found]

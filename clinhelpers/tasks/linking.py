"""Normalising a text to terms of a vocabulary: retrieve candidates, rerank them, and keep the likely ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from clinhelpers.collection import Collection
from clinhelpers.document import Document, Linked
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.encoder.windows import cover
from clinhelpers.problem import Problem
from clinhelpers.recipe import Recipe
from clinhelpers.tasks.candidates import Candidates, Retrieved, choose_threshold, keep
from clinhelpers.tasks.classification import pool_windows
from clinhelpers.tasks.model import Predictor, checked_texts
from clinhelpers.tasks.reading import read_rows

_NEGATIVES = 4  # Per text and epoch, on average.


@dataclass(frozen=True, slots=True, repr=False)
class Pair:
    """A text with one candidate. `prior` is the retrieval's log odds, to which the encoder adds its own."""

    text: Ids
    term: str
    ids: Ids
    prior: float
    is_gold: bool
    weight: float = 1.0


class Linker(Predictor):
    AUTO_CLASS = AutoModelForSequenceClassification
    METHOD_VERSION = 1
    _vocabulary: Collection

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates.load(self.encoder.checkpoint.folder)

    def predict(self, texts: str | Iterable[str]) -> list[Any]:
        """For each text, its terms as dicts of term and score, the likeliest first."""
        if isinstance(texts, str):
            return self.predict([texts])[0]
        found = self._answer_texts(checked_texts(texts))
        return [[{"term": term, "score": score} for term, score, kept in own if kept] for own in found]

    def _write(self, target: Path) -> None:
        super()._write(target)
        self.candidates.save(target)

    def lessons(self, train: Sequence[Document]) -> list[list[Pair]]:
        self.candidates = Candidates.fit(self._vocabulary, train)
        return self._pairs(train, self.candidates.retrieve(None, self.facts["candidates"]))

    def encode(self, documents: Sequence[Document]) -> list[list[Pair]]:
        found = self.candidates.retrieve([row.text for row in documents], self.facts["candidates"])
        return self._pairs(documents, found)

    def validate(self, documents: Sequence[Document], examples: Sequence[Any]) -> list[list[Linked]]:
        found = self.annotate(documents, examples)
        self.facts["threshold"] = choose_threshold(documents, found)
        return [keep([one.term for one in own], [one.score for one in own], self.threshold) for own in found]

    def vary(self, batch: Sequence[list[Pair]], progress: float, random: np.random.Generator) -> list[Any]:
        """Wrong candidates are sampled, the tempting ones more often, and weighted to stand for all."""
        varied = []
        for pairs in batch:
            gold = np.array([pair.is_gold for pair in pairs], bool)
            appeal = np.sqrt(expit([pair.prior for pair in pairs])) * ~gold
            chances = np.where(gold, 1, (_NEGATIVES * appeal / max(appeal.sum(), 1e-9)).clip(0.02, 1))
            weighted = [replace(pair, weight=1 / chance) for pair, chance in zip(pairs, chances, strict=True)]
            varied.append(list(compress(weighted, random.random(len(pairs)) < chances)))
        return varied

    def parts(self, batch: Sequence[list[Pair]]) -> tuple[int, list[Part]]:
        pairs = [pair for example in batch for pair in example]
        readings = list(map(self._read, pairs))
        bundles = self.encoder.bundles([[ids for ids, _ in own] for own in readings])
        parts = [
            self._join([pairs[row] for row in rows], [readings[row] for row in rows]) for rows in bundles
        ]
        return len(batch) * bool(pairs), parts

    def loss(self, logits: Tensor, part: Part) -> Tensor:
        firsts, priors, gold, weights = self._sent_targets(part).T
        pooled = pool_windows(logits, firsts.long())[:, 0] + priors
        return nn.functional.binary_cross_entropy_with_logits(pooled, gold, weights, reduction="sum")

    @classmethod
    def untrained(
        cls, checkpoint: Checkpoint, problem: Problem, recipe: Recipe, seed: int, device: str = "auto"
    ) -> Self:
        assert problem.collection is not None
        model = super().untrained(checkpoint, problem, recipe, seed, device)
        model._vocabulary, model.facts["candidates"] = problem.collection, recipe.candidates
        return model

    @classmethod
    def _head_facts(cls, problem: Problem) -> dict[str, Any]:
        return {"kind": "linking"}

    @classmethod
    def _head_options(cls, problem: Problem) -> dict[str, Any]:
        return {"id2label": {0: "match"}, "problem_type": None}

    def _pairs(self, documents: Sequence[Document], found: Sequence[Retrieved]) -> list[list[Pair]]:
        tokenizer, terms = self.encoder.tokenizer, list({term for own in found for term in own.terms})
        spelt = dict(zip(terms, tokenizer.ids(terms), strict=True))
        return [
            [Pair(text, t, spelt[t], prior, t in (row.terms or ())) for t, prior in zip(*own, strict=True)]
            for row, own, text in zip(
                documents, found, tokenizer.ids([r.text for r in documents]), strict=True
            )
        ]

    def _read(self, pair: Pair) -> list[tuple[Ids, Ids]]:
        """Ids and types for each window of the text, with the term beside it."""
        template = self.encoder.tokenizer.pair
        term = pair.ids[: (self.window - template.size) // 2]
        windows = cover(len(pair.text), self.window - template.size - len(term), self.recipe.truncate)
        texts = (pair.text[start:end] for start, end, *_ in windows)
        return [(template.ids(text, term), template.types(text, term)) for text in texts]

    def _join(self, pairs: Sequence[Pair], readings: Sequence[list[tuple[Ids, Ids]]]) -> Part:
        """A window's targets are the row of its pair's first window, the prior, the gold and the weight."""
        targets: list[tuple[float, ...]] = []
        for pair, windows in zip(pairs, readings, strict=True):
            first = len(targets)
            targets += [(first, pair.prior, pair.is_gold, pair.weight / len(windows))] * len(windows)
        sequences, types = map(list, zip(*(window for own in readings for window in own), strict=True))
        return Part(
            sequences, types if self.encoder.tokenizer.marks_pairs else None, np.array(targets, np.float32)
        )

    @torch.inference_mode()
    def _infer(self, examples: Sequence[list[Pair]], bar: Any) -> list[list[Linked]]:
        found = []
        for first in range(0, len(examples), 64):
            block = examples[first : first + 64]
            pairs = [pair for example in block for pair in example]
            scores = iter(self._score(pairs) if pairs else [])
            for example in block:
                found.append(keep([p.term for p in example], [next(scores) for _ in example], self.threshold))
            bar.update(len(block))
        return found

    def _score(self, pairs: Sequence[Pair]) -> list[float]:
        part = self._join(pairs, list(map(self._read, pairs)))
        targets = part.targets
        assert targets is not None
        logits = torch.from_numpy(read_rows(self.encoder, part, 1))
        firsts = torch.from_numpy(targets[:, 0]).long()
        pooled = pool_windows(logits, firsts)[:, 0].numpy() + targets[:, 1]
        return expit(pooled[np.unique(firsts)]).tolist()

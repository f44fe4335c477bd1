"""Scores for pairs of positions, after Su et al.'s Efficient GlobalPointer (arXiv:2208.03054).

The head is a stock token classifier. Its outputs are read as a query and a key, which say by rotary
positions whether two positions belong together, and as each label's score for the first and for the second.
A span also pays for each position in it that does not look like its type, which is learnt much sooner.
Pairs lie within one window, so memory grows with a note's length and not with its square.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from clinhelpers.document import Document, Offsets
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.problem import Problem
from clinhelpers.recipe import Recipe
from clinhelpers.scoring.answers import threshold_for
from clinhelpers.tasks.alignment import Aligned, align_documents
from clinhelpers.tasks.model import Predictor
from clinhelpers.tasks.reading import require_finite

USUAL_WINDOW = 512
_WIDTH = 64
_LOWEST_THRESHOLD = 0.03
# Hardly any pair is an answer, and a new head need not spend its first updates on learning that.
_SPAN_PRIOR, _LINK_PRIOR = -3.0, -10.0
_NEVER = -1e9


class Grid(NamedTuple):
    labels: int
    ordered: bool  # Whether a pair is a span, whose second position cannot come before its first.

    @property
    def sizes(self) -> list[int]:
        return [_WIDTH, _WIDTH, self.labels, self.labels, self.labels * self.ordered]


class Cell(NamedTuple):
    """A pair that is an answer or, if it is not wanted, one that is left out of the loss."""

    grid: int
    label: int
    first: int
    second: int
    wanted: bool = True


@dataclass(frozen=True, slots=True, repr=False)
class Reading:
    """One window. Its positions are `words`, and it answers for the spans that start in `owned`."""

    document: Document
    sequence: Ids
    picked: Ids
    words: Offsets
    owned: range

    def place(self, start: int, end: int) -> tuple[int, int] | None:
        """The first and the last position that these characters touch, if the window has them all."""
        first, last = self.words[:, 1].searchsorted(start, "right"), self.words[:, 0].searchsorted(end) - 1
        outside = (
            self.document.text[start : self.words[0, 0]] + self.document.text[self.words[-1, 1] : end]
        ).strip()
        return (int(first), int(last)) if first <= last and not any(map(str.isprintable, outside)) else None

    def offsets(self, first: int, last: int) -> tuple[int, int]:
        return int(self.words[first, 0]), int(self.words[last, 1])

    def string(self, first: int, last: int) -> str:
        return self.document.text[slice(*self.offsets(first, last))]


class Pointer(Predictor):
    AUTO_CLASS = AutoModelForTokenClassification
    HEAD_RATE = 10
    OWNED_STARTS_ONLY: ClassVar[bool]

    def __init__(self, encoder: Encoder, recipe: Recipe) -> None:
        super().__init__(encoder, recipe)
        encoder.tokenizer.isolate_characters()
        self._grids = self._layout(self.facts)

    def encode(self, documents: Sequence[Document]) -> list[list[Reading]]:
        aligned = align_documents(self.encoder.tokenizer, documents, self.window, self.recipe.truncate, True)
        return [list(self._readings(example)) for example in aligned]

    def validate(self, documents: Sequence[Document], examples: Sequence[Any]) -> list[Any]:
        self.facts["threshold"] = _LOWEST_THRESHOLD
        likely = self.annotate(documents, examples)
        self.facts["threshold"] = max(threshold_for(documents, likely), _LOWEST_THRESHOLD)
        return [[found for found in own if found.score > self.threshold] for own in likely]

    def reachable(self, documents: Sequence[Document]) -> list[Any]:
        """The gold answers, encoded as training would and decoded again."""
        return [
            self._merge(
                [self._decode(own, [40.0 * gold - 20 for gold in self._gold(own)]) for own in readings]
            )
            for readings in self.encode(documents)
        ]

    def parts(self, batch: Sequence[list[Reading]]) -> tuple[int, list[Part]]:
        """A row of targets is a window's number and a cell. Its first row has what it owns instead."""
        readings = [reading for example in batch for reading in example]
        parts = []
        for pack in self.encoder.packs([reading.sequence for reading in readings]):
            own = [readings[row] for row in pack]
            rows = [(n, -1, 0, one.owned.start, one.owned.stop, 0) for n, one in enumerate(own)]
            rows += [(n, *cell) for n, one in enumerate(own) for cell in self._cells(one)]
            parts.append(_join(own)._replace(targets=np.array(rows, np.int64)))
        return len(batch) * bool(readings), parts

    def loss(self, logits: Tensor, part: Part) -> Tensor:
        """Binary cross-entropy over all pairs, so that a score is a probability."""
        assert part.targets is not None and part.picked is not None
        losses = []
        for number, states in enumerate(logits.split([len(picked) for picked in part.picked])):
            rows = part.targets[part.targets[:, 0] == number, 1:]
            for grid, scores in enumerate(self._scores(states, range(*rows[0, 2:4]))):
                cells = self.encoder.hardware.send(rows[rows[:, 0] == grid, 1:])
                listed = scores[tuple(cells[:, :3].T)]
                # Every pair is first counted as no answer, and then the listed ones are put right.
                corrections = listed.where(cells[:, 3] == 1, nn.functional.softplus(listed))
                losses.append(nn.functional.softplus(scores).sum() - corrections.sum())
        return torch.stack(losses).sum()

    @classmethod
    def _head_options(cls, problem: Problem) -> dict[str, Any]:
        size = sum(sum(grid.sizes) for grid in cls._layout(cls._head_facts(problem)))
        return {"id2label": {column: f"pointer {column}" for column in range(size)}}

    @classmethod
    @abstractmethod
    def _layout(cls, facts: dict[str, Any]) -> list[Grid]: ...

    @abstractmethod
    def _cells(self, reading: Reading) -> set[Cell]: ...

    @abstractmethod
    def _decode(self, reading: Reading, grids: Sequence[np.ndarray]) -> list[Any]:
        """One window's answers, from each grid's logits."""

    @abstractmethod
    def _merge(self, windows: Sequence[list[Any]]) -> list[Any]: ...

    def _readings(self, example: Aligned) -> Iterator[Reading]:
        template = self.encoder.tokenizer.single
        for window in example.windows:
            first, stop, own_first, own_stop = example.heads.searchsorted(window).tolist()
            if own_first < own_stop:
                yield Reading(
                    example.document,
                    template.ids(example.ids[window.start : window.end]),
                    example.heads[first:stop] - window.start + template.before,
                    example.words[first:stop],
                    range(own_first - first, own_stop - first),
                )

    def _gold(self, reading: Reading) -> list[np.ndarray]:
        size = len(reading.words)
        grids = [np.zeros((grid.labels, size, size), bool) for grid in self._grids]
        for cell in self._cells(reading):
            grids[cell.grid][cell.label, cell.first, cell.second] |= cell.wanted
        return grids

    def _scores(self, states: Tensor, owned: range) -> Iterator[Tensor]:
        """For each grid, labels x first positions x second positions."""
        positions = torch.arange(len(states), device=states.device)
        angles = positions[:, None] * 10_000 ** (-torch.arange(0, _WIDTH, 2, device=states.device) / _WIDTH)
        cos, sin = angles.cos(), angles.sin()
        sizes = [sum(grid.sizes) for grid in self._grids]
        for grid, own in zip(self._grids, states.split(sizes, 1), strict=True):
            *vectors, firsts, seconds, inside = own.split(grid.sizes, 1)
            halves = (vector.chunk(2, 1) for vector in vectors)
            query, key = (torch.cat([a * cos - b * sin, a * sin + b * cos], 1) for a, b in halves)
            pairs = query @ key.T * _WIDTH**-0.5 + (_SPAN_PRIOR if grid.ordered else _LINK_PRIOR)
            if grid.ordered:
                pairs = pairs.masked_fill(positions[:, None] > positions, _NEVER)
                costs = nn.functional.logsigmoid(inside)
                sums = costs.cumsum(0)
                firsts, seconds = firsts + costs - sums, seconds + sums
            if self.OWNED_STARTS_ONLY:
                foreign = (positions < owned.start) | (positions >= owned.stop)
                pairs = pairs.masked_fill(foreign[:, None], _NEVER)
            yield pairs + firsts.T[:, :, None] + seconds.T[:, None, :]

    @torch.inference_mode()
    def _infer(self, examples: Sequence[list[Reading]], bar: Any) -> list[Any]:
        jobs = [(row, reading) for row, readings in enumerate(examples) for reading in readings]
        found: list[list[Any]] = [[] for _ in examples]
        for pack, sent in self.encoder.infer(_join([reading for _, reading in jobs])):
            own, output = [jobs[job] for job in pack], require_finite(sent.cpu())
            for (row, reading), states in zip(own, output.split([len(r.words) for _, r in own]), strict=True):
                grids = [scores.numpy() for scores in self._scores(states, reading.owned)]
                found[row].append(self._decode(reading, grids))
                bar.update(reading is examples[row][0])
        return list(map(self._merge, found))


def best_cells(scores: np.ndarray, limit: int, threshold: float) -> np.ndarray:
    """The indices of the pairs above a probability, up to a limit: a broken model may flag them all."""
    cells = np.argwhere(scores > logit(threshold))
    return cells[np.argsort(-scores[tuple(cells.T)], kind="stable")[:limit]]


def _join(readings: Sequence[Reading]) -> Part:
    return Part([own.sequence for own in readings], picked=[own.picked for own in readings])

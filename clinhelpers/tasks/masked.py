"""Restoring hidden pieces with a checkpoint's pretrained head, which runs only at those positions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoModelForMaskedLM

from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Ids, Pieces
from clinhelpers.encoder.windows import Window, plan_windows
from clinhelpers.errors import Unavailable
from clinhelpers.recipe import Recipe
from clinhelpers.tasks.masking import Mask, Masker
from clinhelpers.tasks.model import Model
from clinhelpers.tasks.reading import Ticks, read_rows, require_finite

FALLING = (0.30, 0.15)


@dataclass(frozen=True, slots=True, repr=False)
class Example:
    ids: Ids
    windows: list[Window]
    mask: Mask | None = None


class MaskedModel(Model):
    """Its prediction for a document is the rank of the true piece at each masked position, from 0.

    Attributes:
        rates: The share of pieces that is masked at the first and at the last update of training.
    """

    AUTO_CLASS = AutoModelForMaskedLM
    METHOD_VERSION = 1

    def __init__(self, encoder: Encoder, recipe: Recipe) -> None:
        super().__init__(encoder, recipe)
        self.masker, self.rates = Masker(encoder.tokenizer), FALLING

    @classmethod
    def pretrained(cls, checkpoint: Checkpoint, recipe: Recipe, device: str = "auto") -> Self:
        if type(checkpoint.config) in MODEL_FOR_MASKED_LM_MAPPING:
            encoder = Encoder(checkpoint, cls.AUTO_CLASS, Hardware.choose(device, recipe))
            if not encoder.head_is_new and encoder.tokenizer.stock.mask_token_id is not None:
                return cls(encoder, recipe)
        raise Unavailable(
            f"{checkpoint.name} has no pretrained masked-language head, so its guesses would come from "
            "random weights."
        )

    def encode(self, documents: Sequence[Document]) -> list[Example]:
        return list(map(self.example, self.encoder.tokenizer.split([row.text for row in documents])))

    def example(self, pieces: Pieces, mask: Mask | None = None) -> Example:
        size, breaks = self.window - self.encoder.tokenizer.single.size, np.flatnonzero(~pieces.joined)
        windows = plan_windows(len(pieces.ids), size, breaks.tolist(), self.recipe.truncate)
        return Example(pieces.ids, windows, mask)

    def vary(self, batch: Sequence[Example], progress: float, random: np.random.Generator) -> list[Example]:
        rate = float(np.interp(progress, (0, 1), self.rates))
        return [
            replace(row, mask=self.masker.mask_tokens(row.ids, rate, random, mixed=True)) for row in batch
        ]

    def parts(self, batch: Sequence[Example]) -> tuple[int, list[Part]]:
        readings = [reading for example in batch for reading in self._readings(example)]
        packs = self.encoder.packs([reading.sequences[0] for reading in readings])
        parts = [_join([readings[row] for row in pack]) for pack in packs]
        return sum(len(positions) for part in parts for positions in part.picked or ()), parts

    def loss(self, logits: Tensor, part: Part) -> Tensor:
        return nn.functional.cross_entropy(logits, self._sent_targets(part), reduction="sum")

    @torch.inference_mode()
    def probabilities(self, example: Example) -> Tensor:
        """A row over the vocabulary for each masked position."""
        logits = torch.cat([self.encoder.run(reading) for reading in self._readings(example)])
        return require_finite(logits.softmax(-1).cpu())

    def _readings(self, example: Example) -> list[Part]:
        """A part for each window that owns a masked piece."""
        assert example.mask is not None
        (shown, positions, _), template, parts = example.mask, self.encoder.tokenizer.single, []
        for start, end, *owned in example.windows:
            if len(own := positions[slice(*positions.searchsorted(owned))]):
                picked = own - start + template.before
                parts.append(Part([template.ids(shown[start:end])], None, example.ids[own], [picked]))
        return parts

    @torch.inference_mode()
    def _infer(self, examples: Sequence[Example], bar: Any) -> list[Ids]:
        jobs = [(row, reading) for row, example in enumerate(examples) for reading in self._readings(example)]
        readings, owners = [reading for _, reading in jobs], np.array([row for row, _ in jobs], np.int64)
        if not readings:
            return [np.empty(0, np.int64) for _ in examples]

        def rank(logits: Tensor, rows: np.ndarray) -> Tensor:
            return _ranks(logits, self._sent_targets(_join([readings[row] for row in rows])))

        part = _join(readings)
        ranks = read_rows(self.encoder, part, 1, Ticks(bar, owners), rank).astype(np.int64)
        counts = np.bincount(owners, [len(own) for own in part.picked or ()], len(examples))
        return np.split(ranks, counts.cumsum()[:-1].astype(np.int64))


def _ranks(logits: Tensor, targets: Tensor) -> Tensor:
    """How many pieces come before the true one: in a tie the lower id does. NaN if the output is."""
    true, ids = logits.gather(1, targets[:, None]), torch.arange(logits.shape[1], device=logits.device)
    return ((logits > true) | ((logits == true) & (ids < targets[:, None]))).sum(1) + 0 * true[:, 0]


def _join(parts: Sequence[Part]) -> Part:
    sequences = [ids for part in parts for ids in part.sequences]
    picked = [positions for part in parts for positions in part.picked or ()]
    targets = np.concatenate([part.targets for part in parts if part.targets is not None])
    return Part(sequences, None, targets, picked)

"""One label or several for a text or a pair of texts, from the architecture's own pooling and head."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification

from clinhelpers.document import Decision, Document, decide
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.encoder.windows import cover
from clinhelpers.errors import SettingError
from clinhelpers.problem import Problem
from clinhelpers.recipe import Recipe
from clinhelpers.tasks.model import Predictor, checked_texts, with_plain_line_ends
from clinhelpers.tasks.reading import Ticks, read_rows

_MULTI, _SINGLE = "multi_label_classification", "single_label_classification"


@dataclass(frozen=True, slots=True, repr=False)
class Example:
    """A document's windows, with their special tokens."""

    document: Document
    sequences: list[Ids]
    types: list[Ids]


class Classifier(Predictor):
    """A sequence classifier for text of any length.

    A text beyond the window is read in overlapping windows. Its logit for a label is the logarithm of the
    mean of their exponentials: one window is the stock model's answer, and strong evidence in any window
    outweighs silence in the others.
    """

    AUTO_CLASS = AutoModelForSequenceClassification
    METHOD_VERSION = 1

    @property
    def multi_label(self) -> bool:
        return self.encoder.model.config.problem_type == _MULTI

    def predict(self, texts: str | Iterable[str], text_pairs: str | Iterable[str] | None = None) -> Any:
        """For each text a dict of `scores` by label, and `label` with its `score` or else `labels`.

        One string gives one such dict. A multi-label model names the labels that score above 0.5.
        """
        if isinstance(text_pairs, str) != isinstance(texts, str) and text_pairs is not None:
            raise SettingError("Give one text and one second text, or two lists of the same length.")
        if isinstance(texts, str):
            return self.predict([texts], [text_pairs] if isinstance(text_pairs, str) else None)[0]
        if (takes_pairs := getattr(self.encoder.model.config, "text_pairs", None)) == (text_pairs is None):
            raise SettingError(
                f"This model was trained {'with' if takes_pairs else 'without'} text_pairs. Predict likewise."
            )
        firsts = [with_plain_line_ends(text).strip() for text in checked_texts(texts)]  # As in training.
        seconds: Sequence[str | None] = (
            [None] * len(firsts) if text_pairs is None else checked_texts(text_pairs)
        )
        if len(firsts) != len(seconds):
            raise SettingError(f"There are {len(firsts)} texts, but {len(seconds)} second texts.")
        return [self._answer(decision) for decision in self._answer_texts(firsts, seconds)]

    def encode(self, documents: Sequence[Document]) -> list[Example]:
        tokenizer = self.encoder.tokenizer
        seconds = tokenizer.ids([row.text_pair for row in documents if row.text_pair is not None])
        examples = []
        for document, ids in zip(documents, tokenizer.ids([row.text for row in documents]), strict=True):
            template = tokenizer.single if document.text_pair is None else tokenizer.pair
            room = self.window - template.size
            if document.text_pair is None:
                readings: list[tuple[Ids, ...]] = [(part,) for part in self._cut(ids, room)]
            else:
                readings = self._cut_pair(ids, next(seconds), room)
            types = [template.types(*texts) for texts in readings] if tokenizer.marks_pairs else []
            examples.append(Example(document, [template.ids(*texts) for texts in readings], types))
        return examples

    def parts(self, batch: Sequence[Example]) -> tuple[int, list[Part]]:
        """A window's targets are the row of its document's first window, then a 0 or 1 per label."""
        parts = []
        for bundle in self.encoder.bundles([example.sequences for example in batch]):
            examples = [batch[position] for position in bundle]
            gold = np.zeros((len(examples), len(self.outputs)), np.int64)
            for row, example in zip(gold, examples, strict=True):
                row[[self._output_ids[label] for label in example.document.labels or ()]] = 1
            sizes = np.array([len(example.sequences) for example in examples])
            targets = np.column_stack([sizes.cumsum() - sizes, gold]).repeat(sizes, axis=0)
            parts.append(_join(examples)._replace(targets=targets))
        return len(batch), parts

    def loss(self, logits: Tensor, part: Part) -> Tensor:
        targets = self._sent_targets(part)
        rows = torch.arange(len(logits), device=logits.device)
        firsts, gold = targets[:, 0], targets[:, 1:].float()
        pooled = pool_windows(logits, firsts)
        if self.multi_label:
            losses = nn.functional.binary_cross_entropy_with_logits(pooled, gold, reduction="none").mean(1)
        else:
            losses = nn.functional.cross_entropy(pooled, gold, reduction="none")
        return (losses * (firsts == rows)).sum()

    @classmethod
    def untrained(
        cls, checkpoint: Checkpoint, problem: Problem, recipe: Recipe, seed: int, device: str = "auto"
    ) -> Self:
        model = super().untrained(checkpoint, problem, recipe, seed, device)
        model.encoder.model.config.text_pairs = problem.pairs
        return model

    @classmethod
    def _head_options(cls, problem: Problem) -> dict[str, Any]:
        kind = _MULTI if problem.multi_label else _SINGLE
        return {"id2label": dict(enumerate(problem.labels)), "problem_type": kind}

    def _cut(self, ids: Ids, size: int) -> list[Ids]:
        return [ids[start:end] for start, end, *_ in cover(len(ids), size, self.recipe.truncate)]

    def _cut_pair(self, first: Ids, second: Ids, room: int) -> list[tuple[Ids, ...]]:
        """A text of up to half the room stays whole. Two longer ones are read side by side, at one pace."""
        short = min(len(first), len(second), room // 2)
        sizes = (short, room - short) if len(first) <= len(second) else (room - short, short)
        sides = [self._cut(ids, size) for ids, size in zip((first, second), sizes, strict=True)]
        count = max(map(len, sides))
        return [tuple(side[row * len(side) // count] for side in sides) for row in range(count)]

    @torch.inference_mode()
    def _infer(self, examples: Sequence[Example], bar: Any) -> list[Decision]:
        sizes = np.array([len(example.sequences) for example in examples])
        starts = sizes.cumsum() - sizes
        firsts = starts.repeat(sizes)
        logits = read_rows(self.encoder, _join(examples), len(self.outputs), Ticks(bar, firsts))
        pooled = pool_windows(torch.from_numpy(logits), torch.from_numpy(firsts))[starts]
        scores = pooled.sigmoid() if self.multi_label else pooled.softmax(-1)
        return decide(scores.numpy(), self.outputs, self.multi_label)

    def _answer(self, decision: Decision) -> dict[str, Any]:
        scores = dict(zip(self.outputs, decision.scores.tolist(), strict=True))
        if self.multi_label:
            return {"labels": list(decision.labels), "scores": scores}
        return {"label": decision.labels[0], "score": scores[decision.labels[0]], "scores": scores}


def pool_windows(logits: Tensor, firsts: Tensor) -> Tensor:
    """For every window, its document's logits. `firsts` is the row of that document's first window."""
    index = firsts[:, None].expand_as(logits)
    top = logits.detach().scatter_reduce(0, index, logits.detach(), "amax").gather(0, index)
    zeros = torch.zeros_like(logits)
    sums = zeros.scatter_add(0, index, (logits - top).exp()).gather(0, index)
    return top + (sums / zeros.scatter_add(0, index, torch.ones_like(logits)).gather(0, index)).log()


def _join(examples: Sequence[Example]) -> Part:
    types = [row for example in examples for row in example.types]
    return Part([row for example in examples for row in example.sequences], types or None)

"""Flat named entities: one IOB2 tag per word, from a linear head on its first piece."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from clinhelpers.document import Document, Found, Prediction, Span
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.encoder.windows import Window
from clinhelpers.problem import Problem
from clinhelpers.tags import find_chunks, spans_to_tags, tag_names, tags_to_spans
from clinhelpers.tasks.alignment import Aligned, align_documents, words_part
from clinhelpers.tasks.entities import EntityFinder
from clinhelpers.tasks.reading import Ticks, read_rows
from clinhelpers.words import find_words

IGNORED = -100


class Tagger(EntityFinder):
    """A token classifier that answers in character spans, on text of any length."""

    AUTO_CLASS = AutoModelForTokenClassification
    METHOD_VERSION = 1

    def encode(self, documents: Sequence[Document]) -> list[Aligned]:
        return align_documents(self.encoder.tokenizer, documents, self.window, self.recipe.truncate)

    def reachable(self, documents: Sequence[Document]) -> list[Prediction]:
        return [
            [Found(span, 1.0) for span in tags_to_spans(_gold_tags(example), example.words)]
            for example in self.encode(documents)
        ]

    def annotate_words(self, documents: Sequence[Document]) -> list[tuple[Prediction, np.ndarray]]:
        """Each prediction with its words' probabilities: of O, then of each type with B and I added up."""
        return self._in_blocks(documents, None, self._infer_words)

    def parts(self, batch: Sequence[Aligned]) -> tuple[int, list[Part]]:
        sequences, targets = [], []
        for example in batch:
            wanted = self._targets(example)
            for window in example.windows:
                sequences.append(self._read(example, window))
                targets.append(np.full(len(sequences[-1]), IGNORED))
                targets[-1][self._owned(window)] = wanted[window.own_start : window.own_end]
        count, parts = 0, []
        for pack in self.encoder.packs(sequences):
            gold = np.concatenate([targets[position] for position in pack])
            parts.append(Part([sequences[position] for position in pack], targets=gold))
            count += int((gold != IGNORED).sum())
        return count, parts

    def loss(self, logits: Tensor, part: Part) -> Tensor:
        targets = self._sent_targets(part)
        return nn.functional.cross_entropy(logits, targets, ignore_index=IGNORED, reduction="sum")

    @classmethod
    def _head_options(cls, problem: Problem) -> dict[str, Any]:
        return {"id2label": dict(enumerate(tag_names(problem.labels)))}

    def _read(self, example: Aligned, window: Window) -> Ids:
        return self.encoder.tokenizer.single.ids(example.ids[window.start : window.end])

    def _owned(self, window: Window) -> slice:
        shift = self.encoder.tokenizer.single.before - window.start
        return slice(window.own_start + shift, window.own_end + shift)

    def _targets(self, example: Aligned) -> Ids:
        tags = _gold_tags(example)
        tag_ids = np.array([self._output_ids[tag] for tag in tags], np.int64)
        targets = np.full(len(example.ids), IGNORED)
        if self.recipe.pieces == "all" and tags:
            inside = tag_ids + tag_ids % 2  # Each B tag has an odd id, and its I tag the next.
            targets[example.heads[0] :] = inside.repeat(np.diff(example.heads, append=len(targets)))
        targets[example.heads] = tag_ids
        return targets

    def _infer(self, examples: Sequence[Aligned], bar: Any) -> list[Prediction]:
        return list(map(self._decode, examples, self._read_words(examples, bar, with_types=False)))

    def _infer_words(self, examples: Sequence[Aligned], bar: Any) -> list[tuple[Prediction, np.ndarray]]:
        answers = []
        for example, read in zip(examples, self._read_words(examples, bar, with_types=True), strict=True):
            starts = find_words(example.document)[:, 0]
            types = np.zeros((len(starts), read.shape[1] - 2), np.float32)
            types[:, 0] = 1  # For a word that the model never saw.
            speakers = example.words[:, 1].searchsorted(starts, "right")
            seen = speakers < example.words[:, 0].searchsorted(starts, "right")
            types[seen] = read[speakers[seen], 2:]
            answers.append((self._decode(example, read), types))
        return answers

    @torch.inference_mode()
    def _read_words(self, examples: Sequence[Aligned], bar: Any, with_types: bool) -> list[np.ndarray]:
        """For each word its best tag's probability and id and, if wanted, each type's probability."""
        part, owners = words_part(self.encoder.tokenizer, examples)
        width = 2 + with_types * (len(self.outputs) + 1) // 2

        def summary(logits: Tensor, _: np.ndarray) -> Tensor:
            tags = logits.softmax(-1)
            types = [tags[:, :1], tags[:, 1::2] + tags[:, 2::2]] if with_types else []
            return torch.column_stack([*tags.max(-1), *types])

        read = read_rows(self.encoder, part, width, Ticks(bar, owners), summary)
        return np.split(read, np.cumsum([len(example.heads) for example in examples])[:-1])

    def _decode(self, example: Aligned, read: np.ndarray) -> Prediction:
        words, tags = example.words, [self.outputs[index] for index in read[:, 1].astype(int).tolist()]
        return [
            Found(
                Span(int(words[first, 0]), int(words[stop - 1, 1]), label),
                score=float(read[first:stop, 0].min()),
                well_formed=tags[first].startswith("B"),
            )
            for first, stop, label in find_chunks(tags)
        ]


def _gold_tags(example: Aligned) -> list[str]:
    return spans_to_tags(example.document.spans or (), example.words)

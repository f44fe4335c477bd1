"""Flat named entities: one IOB2 tag per word, from a linear head on its first piece."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from clinhelpers.document import Document, Found, Offsets, Prediction, Span, join_words
from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder, quiet_transformers
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.encoder.windows import Window, plan_windows
from clinhelpers.errors import SettingError, TrainingError
from clinhelpers.paths import PathLike
from clinhelpers.progress import progress_bar
from clinhelpers.recipe import Recipe
from clinhelpers.tags import find_chunks, parse_tag, spans_to_tags, tag_names, tags_to_spans
from clinhelpers.tasks.alignment import align
from clinhelpers.words import find_sentences, find_words

# Part of every run's key. Raise it when a change here or in the engine moves predictions.
METHOD_VERSION = 1
_IGNORED = -100
_TEXTS_AT_ONCE = 4096
_SURROGATE = re.compile(r"[\ud800-\udfff]")


@dataclass(frozen=True, slots=True, repr=False)
class Example:
    """A document as one tokenizer sees it."""

    document: Document
    ids: Ids
    words: Offsets
    heads: Ids  # Each word's first piece.
    windows: list[Window]

    def gold_tags(self) -> list[str]:
        return spans_to_tags(self.document.spans or (), self.words)


class Tagger:
    """A token classifier that answers in character spans, on text of any length."""

    def __init__(self, encoder: Encoder, recipe: Recipe) -> None:
        self.encoder, self.recipe = encoder, recipe
        self.window = encoder.checkpoint.window(recipe.window)
        names = encoder.model.config.id2label
        self.tags: list[str] = [names[index] for index in range(len(names))]
        self._tag_ids = {tag: index for index, tag in enumerate(self.tags)}

    @classmethod
    def untrained(
        cls, checkpoint: Checkpoint, labels: Sequence[str], recipe: Recipe, seed: int, device: str = "auto"
    ) -> "Tagger":
        names = dict(enumerate(tag_names(labels)))
        hardware = Hardware.choose(device, recipe.precision)
        options = {"id2label": names, "label2id": {tag: index for index, tag in names.items()}}
        encoder = Encoder(checkpoint, AutoModelForTokenClassification, hardware, seed, **options)
        # A checkpoint that is already a tagger would otherwise keep a head made for other labels.
        if isinstance(head := getattr(encoder.model, "classifier", None), nn.Linear):
            with hardware.seeded(seed):
                nn.init.normal_(head.weight, std=getattr(checkpoint.config, "initializer_range", 0.02))
                nn.init.zeros_(head.bias)
        return cls(encoder, recipe)

    def predict(self, texts: str | Iterable[str], by_sentence: bool = False) -> list[Any]:
        """For each text, its entities as dicts of start, end, label, text and score.

        One string gives one such list. The score is the lowest probability among the entity's tags.
        `by_sentence` reads each line and sentence apart, which suits a model that was trained on those.
        """
        if isinstance(texts, str):
            return self.predict([texts], by_sentence)[0]
        if not isinstance(texts, Iterable) or isinstance(texts, Mapping) or getattr(texts, "ndim", 1) > 1:
            raise SettingError(f"predict() takes a list or column of texts, not a {type(texts).__name__}.")
        checked = [_checked_text(text, position) for position, text in enumerate(texts)]
        parts = [
            (row, start, Document("", text[start:end]))
            for row, text in enumerate(checked)
            for start, end in (find_sentences(text) if by_sentence else [(0, len(text))])
        ]
        entities: list[list[dict[str, Any]]] = [[] for _ in checked]
        for (row, shift, part), found in zip(parts, self.annotate([part for *_, part in parts]), strict=True):
            entities[row] += [
                {"start": shift + a, "end": shift + b, "label": label, "text": part.text[a:b], "score": score}
                for (a, b, label, _), score, _ in found
            ]
        return entities

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """For sentences that are already lists of words, exactly one IOB2 tag per word."""
        documents = []
        for position, words in enumerate(sentences):
            if isinstance(words, str):
                raise SettingError("tag() takes lists of words. For running text, use predict().")
            text, offsets = join_words([_checked_text(word, position) for word in words])
            documents.append(Document("", text, words=offsets))
        return [
            spans_to_tags([found.span for found in prediction], find_words(document))
            for document, prediction in zip(documents, self.annotate(documents), strict=True)
        ]

    def save(self, folder: PathLike) -> None:
        """Writes a checkpoint that plain transformers loads, into a new or empty folder."""
        target = Path(folder).expanduser()
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise SettingError(f"{target} already exists. Choose a new folder, or remove it first.")
        # Weights can give away the notes that they were trained on.
        target.mkdir(mode=0o700, parents=True, exist_ok=True)
        (target / ".gitignore").write_text("*\n")
        self.encoder.model.config.clinhelpers = {"window": self.window, "truncate": self.recipe.truncate}
        self.encoder.tokenizer.stock.model_max_length = self.encoder.checkpoint.window(None)
        with quiet_transformers():
            self.encoder.model.save_pretrained(target)
            self.encoder.tokenizer.stock.save_pretrained(target)

    def annotate(self, documents: Sequence[Document]) -> list[Prediction]:
        predictions: list[Prediction] = []
        with progress_bar("Tagging", len(documents), "text") as bar:
            for first in range(0, len(documents), _TEXTS_AT_ONCE):
                predictions += self._infer(self.encode(documents[first : first + _TEXTS_AT_ONCE]), bar)
        return predictions

    def encode(self, documents: Sequence[Document]) -> list[Example]:
        tokenizer = self.encoder.tokenizer
        size = self.window - len(tokenizer.prefix) - len(tokenizer.suffix)
        examples = []
        for document, pieces in zip(documents, tokenizer.split([row.text for row in documents]), strict=True):
            words, heads = align(find_words(document), pieces)
            length = len(pieces.ids) if len(heads) else 0
            windows = plan_windows(length, size, heads.tolist(), self.recipe.truncate)
            read = heads.searchsorted(windows[-1].own_end) if windows else 0
            examples.append(Example(document, pieces.ids, words[:read], heads[:read], windows))
        return examples

    def reachable(self, documents: Sequence[Document]) -> list[Prediction]:
        """What a perfect model would answer with this tokenizer, window and flat tags."""
        return [
            [Found(span, 1.0) for span in tags_to_spans(example.gold_tags(), example.words)]
            for example in self.encode(documents)
        ]

    def losses(self, batch: Sequence[Example]) -> tuple[int, Iterator[Tensor]]:
        """How many targets a batch has, and the sum of their losses, one pack at a time."""
        sequences, targets = [], []
        for example in batch:
            wanted = self._targets(example)
            for window in example.windows:
                sequences.append(self._read(example, window))
                targets.append(np.full(len(sequences[-1]), _IGNORED))
                targets[-1][self._owned(window)] = wanted[window.own_start : window.own_end]

        def pack_loss(pack: list[int]) -> Tensor:
            logits = self.encoder([sequences[position] for position in pack])
            gold = torch.from_numpy(np.concatenate([targets[position] for position in pack]))
            return nn.functional.cross_entropy(logits, gold.to(logits.device), reduction="sum")

        count = sum(int((row != _IGNORED).sum()) for row in targets)
        return count, map(pack_loss, self.encoder.packs(sequences, self.recipe.pack_tokens))

    def _read(self, example: Example, window: Window) -> Ids:
        return self.encoder.tokenizer.add_special_tokens(example.ids[window.start : window.end])

    def _owned(self, window: Window) -> slice:
        shift = len(self.encoder.tokenizer.prefix) - window.start
        return slice(window.own_start + shift, window.own_end + shift)

    def _targets(self, example: Example) -> Ids:
        tags = example.gold_tags()
        tag_ids = np.array([self._tag_ids[tag] for tag in tags], np.int64)
        targets = np.full(len(example.ids), _IGNORED)
        if self.recipe.pieces == "all" and tags:
            inside = tag_ids + tag_ids % 2  # Each B tag has an odd id, and its I tag the next.
            targets[example.heads[0] :] = inside.repeat(np.diff(example.heads, append=len(targets)))
        targets[example.heads] = tag_ids
        return targets

    @torch.inference_mode()
    def _infer(self, examples: Sequence[Example], bar: Any) -> list[Prediction]:
        self.encoder.model.eval()
        jobs = [(row, window) for row, example in enumerate(examples) for window in example.windows]
        jobs.sort(key=lambda job: job[1].start - job[1].end)  # Equal lengths share an attention call.
        sequences = [self._read(examples[row], window) for row, window in jobs]
        best = [np.zeros(len(example.ids), np.int64) for example in examples]
        confidence = [np.zeros(len(example.ids), np.float32) for example in examples]
        for pack in self.encoder.packs(sequences, self.recipe.pack_tokens):
            logits = self.encoder([sequences[position] for position in pack]).cpu()
            if not logits.isfinite().all():
                raise TrainingError("The model's output is not finite, so no prediction can be made from it.")
            probabilities, tag_ids = (part.numpy() for part in logits.softmax(-1).max(-1))
            used = 0
            for position in pack:
                row, window = jobs[position]
                owned, into = self._owned(window), slice(window.own_start, window.own_end)
                best[row][into] = tag_ids[used:][owned]
                confidence[row][into] = probabilities[used:][owned]
                used += len(sequences[position])
            bar.update(sum(jobs[position][1].own_start == 0 for position in pack))
        return list(map(self._decode, examples, best, confidence))

    def _decode(self, example: Example, best: Ids, confidence: np.ndarray) -> Prediction:
        words, heads = example.words, example.heads
        tags = [self.tags[index] for index in best[heads].tolist()]
        return [
            Found(
                Span(int(words[first, 0]), int(words[stop - 1, 1]), label),
                score=float(confidence[heads[first:stop]].min()),
                well_formed=tags[first].startswith("B"),
            )
            for first, stop, label in find_chunks(tags)
        ]


def load_model(folder: PathLike, device: str = "auto") -> Tagger:
    """Opens a saved tagger, or any token classifier whose labels are IOB tags."""
    checkpoint = find_checkpoint(folder)
    encoder = Encoder(checkpoint, AutoModelForTokenClassification, Hardware.choose(device))
    if encoder.head_is_new or not all(map(parse_tag, checkpoint.config.id2label.values())):
        raise SettingError(f"{checkpoint.name} is not a tagger. Fine-tune it first, with ch.finetune.")
    return Tagger(encoder, Recipe(**getattr(checkpoint.config, "clinhelpers", {})))


def _checked_text(text: object, position: int) -> str:
    if not isinstance(text, str):
        raise SettingError(f"Item {position} is a {type(text).__name__}, not text.")
    if _SURROGATE.search(text):
        raise SettingError(f"Item {position} is not valid Unicode: it was probably decoded wrongly.")
    return text

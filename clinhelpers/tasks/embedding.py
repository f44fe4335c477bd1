"""A vector for each text, from an encoder as it is."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from operator import eq
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModel

from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.encoder.version import ENGINE_VERSION
from clinhelpers.encoder.windows import cover
from clinhelpers.errors import SettingError
from clinhelpers.paths import PathLike
from clinhelpers.progress import progress_bar
from clinhelpers.recipe import Pooling, Precision, Recipe
from clinhelpers.tasks.int8_check import Int8Check, vectors_agree
from clinhelpers.tasks.model import TEXTS_AT_ONCE, checked_texts
from clinhelpers.tasks.reading import Ticks, distinct, read_rows
from clinhelpers.tasks.vector_layers import load_layers, pool
from clinhelpers.tasks.vector_plan import plan_vectors

Vectors = NDArray[np.float32]
METHOD_VERSION = 2


def embed(
    name: PathLike,
    texts: str | Iterable[str],
    pooling: Pooling | None = None,
    *,
    window: int | None = None,
    truncate: bool = False,
    normalize: bool | None = None,
    prompt: str | None = None,
    prompt_name: str | None = None,
    device: str = "auto",
    precision: Precision = "auto",
    int8: bool = False,
) -> Vectors:
    """An array with a row per text, in order. One string gives one vector.

    An argument that is None follows a sentence-transformers checkpoint's own settings. For other checkpoints
    it means the mean, the whole context, no normalisation and no prompt. A text beyond the window is read in
    overlapping windows, whose pooled states are averaged by the tokens that each owns.

    Args:
        pooling: The "mean" of the last hidden states, special tokens included, or the "first" token's. With
            a pooling other than the checkpoint's own, its further layers are left out.
        truncate: Read only the first window, as sentence-transformers does.
        normalize: Scale each vector to length 1, so that a dot product is a cosine.
        prompt: Text to put before each text, and before each of its windows. "" is none.
        prompt_name: Which of the checkpoint's prompts to use instead, such as "query" or "document".
        int8: Multiply matrices in 8 bits, which is faster on a CPU, and print what that changes.
    """
    recipe = Recipe(pooling=pooling, window=window, truncate=truncate, precision=precision)
    checked = checked_texts([texts] if isinstance(texts, str) else texts)
    if not isinstance(prompt, str | None) or (prompt is not None and prompt_name is not None):
        raise SettingError("Give either prompt, as one string, or prompt_name.")
    embedder = Embedder(find_checkpoint(name), recipe, "cpu" if int8 and device == "auto" else device)
    if normalize is not None:
        embedder.plan = replace(embedder.plan, normalize=False)
    if int8:
        embedder.encoder.quantize()
    vectors = embedder(checked, prompt if prompt_name is None else embedder.plan.named_prompt(prompt_name))
    vectors = unit_length(vectors) if normalize else vectors
    return vectors[0] if isinstance(texts, str) else vectors


def settings(checkpoint: Checkpoint, recipe: Recipe, bare: bool = False) -> dict[str, Any]:
    """All that a vector depends on, besides the checkpoint's files and the text."""
    plan = plan_vectors(checkpoint, recipe, bare)
    return {
        **recipe.model_dump(include={"truncate", "precision"}),
        "pooling": "+".join(plan.poolings),
        "window": plan.window,
        "sentence_transformers": bool(checkpoint.modules) and not bare,
        "similarity": "dot product" if plan.ranks_by_dot_product else "cosine",
        "method": METHOD_VERSION,
        "engine_version": ENGINE_VERSION,
    }


def unit_length(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


class Embedder:
    """With `bare`, a sentence-transformers checkpoint is read like any other encoder."""

    def __init__(self, checkpoint: Checkpoint, recipe: Recipe, device: str, bare: bool = False) -> None:
        self.plan = plan_vectors(checkpoint, recipe, bare)
        self.window, self.truncate = self.plan.window, recipe.truncate
        self._layers = load_layers(self.plan.layers)
        self.encoder = Encoder(checkpoint, AutoModel, Hardware.choose(device, recipe))
        self._int8_check = Int8Check(self.encoder)

    def __call__(self, texts: Sequence[str], prompt: str | None = None) -> Vectors:
        """Equal texts are read once. Without a `prompt`, the checkpoint's default one is used."""
        unique, copies = distinct(texts)
        read = partial(self._vectors, prompt=self.plan.default_prompt if prompt is None else prompt)
        vectors = read(unique)
        self._int8_check(unique, vectors, read, vectors_agree)
        return vectors if len(unique) == len(texts) else vectors[copies]

    @torch.inference_mode()
    def _vectors(self, texts: Sequence[str], prompt: str) -> Vectors:
        width = self.encoder.model.config.hidden_size * len(self.plan.poolings)
        pooled = np.zeros((len(texts), width), np.float32)
        with progress_bar("Embedding", len(texts), "text") as bar:
            for first in range(0, len(texts), TEXTS_AT_ONCE):
                block = texts[first : first + TEXTS_AT_ONCE]
                self.encoder.within_memory(self._fill, pooled[first:], block, prompt, bar)
        vectors = self._layers(torch.from_numpy(pooled)).numpy()
        vectors = unit_length(vectors) if self.plan.normalize else vectors
        return np.ascontiguousarray(vectors[:, : self.plan.dimensions])

    def _fill(self, vectors: Vectors, texts: Sequence[str], prompt: str, bar: Any) -> None:
        encoder, template, poolings = self.encoder, self.encoder.tokenizer.single, self.plan.poolings
        (prompt_ids,) = self._ids([prompt])
        if len(prompt_ids) + template.size >= self.window:
            raise SettingError(f"The prompt fills the whole window of {self.window} tokens. Shorten it.")
        sequences, places = [], []
        for row, ids in enumerate(self._ids([prompt + text for text in texts])):
            for window, share in self._windows(ids, prompt_ids):
                sequences.append(template.ids(window))
                places.append((row, share))
        owners, shares = map(np.array, zip(*places, strict=True))
        lengths = np.array([len(ids) for ids in sequences])
        skip = template.before + len(prompt_ids) if prompt and not self.plan.pools_prompt else 0
        # If only the first token is pooled, the pass itself picks it, and its last layer skips the others.
        firsts = [np.zeros(1, np.int64)] * len(sequences) if poolings == ("first",) and not skip else None

        def reduce(states: Tensor, rows: np.ndarray) -> Tensor:
            return states if firsts else pool(states, lengths[rows], poolings, skip, encoder.hardware.send)

        pooled = read_rows(
            encoder, Part(sequences, picked=firsts), vectors.shape[1], Ticks(bar, owners), reduce
        )
        np.add.at(vectors, owners, pooled * shares[:, None].astype(np.float32))

    def _ids(self, texts: list[str]) -> Iterator[Ids]:
        return self.encoder.tokenizer.ids([text.lower() for text in texts] if self.plan.lowercase else texts)

    def _windows(self, ids: Ids, prompt_ids: Ids) -> Iterator[tuple[Ids, float]]:
        """Each window, led by the prompt, and the share of the text that it owns. `ids` has the prompt."""
        # The prompt's last token, such as a space, may have merged with the text's first.
        size = sum(takewhile(bool, map(eq, ids, prompt_ids)))
        prompt, text = ids[:size], ids[size:]
        room = self.window - self.encoder.tokenizer.single.size - len(prompt)
        windows = cover(len(text), room, self.truncate)
        for start, end, own_start, own_end in windows:
            share = max(own_end - own_start, 1) / max(windows[-1].own_end, 1)
            yield np.concatenate([prompt, text[start:end]]), share

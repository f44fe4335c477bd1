"""A vector for each text, from an encoder as it is."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModel

from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.pooling import POOLINGS
from clinhelpers.encoder.windows import cover
from clinhelpers.paths import PathLike
from clinhelpers.progress import progress_bar
from clinhelpers.recipe import Pooling, Precision, Recipe
from clinhelpers.tasks.int8_check import Int8Check, vectors_agree
from clinhelpers.tasks.model import TEXTS_AT_ONCE, checked_texts
from clinhelpers.tasks.reading import Ticks, distinct, read_rows

Vectors = NDArray[np.float32]
METHOD_VERSION = 1


def embed(
    name: PathLike,
    texts: str | Iterable[str],
    pooling: Pooling = "mean",
    *,
    window: int | None = None,
    truncate: bool = False,
    normalize: bool = False,
    device: str = "auto",
    precision: Precision = "auto",
    int8: bool = False,
) -> Vectors:
    """An array with a row per text, in order. One string gives one vector.

    A text beyond the window is read in overlapping windows, whose vectors are averaged by the tokens that
    each owns.

    Args:
        pooling: The "mean" of the last hidden states, special tokens included, or the "first" token's.
        truncate: Read only the first window, as sentence-transformers does.
        normalize: Scale each vector to length 1, so that a dot product is a cosine.
        int8: Round the matrix products to 8 bits, which is faster on a CPU, and print what that changes.
    """
    recipe = Recipe(pooling=pooling, window=window, truncate=truncate, precision=precision)
    checked = checked_texts([texts] if isinstance(texts, str) else texts)
    embedder = Embedder(find_checkpoint(name), recipe, "cpu" if int8 and device == "auto" else device)
    if int8:
        embedder.encoder.quantize()
    vectors = embedder(checked)
    vectors = unit_length(vectors) if normalize else vectors
    return vectors[0] if isinstance(texts, str) else vectors


def settings(checkpoint: Checkpoint, recipe: Recipe) -> dict[str, Any]:
    """All that a vector depends on, besides the weights and the text."""
    own = recipe.model_dump(include={"pooling", "truncate", "precision"})
    return {**own, "window": checkpoint.window(recipe.window), "method": METHOD_VERSION}


def unit_length(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12)


class Embedder:
    def __init__(self, checkpoint: Checkpoint, recipe: Recipe, device: str) -> None:
        self._pooling, self.window, self.truncate = (
            recipe.pooling,
            checkpoint.window(recipe.window),
            recipe.truncate,
        )
        self.encoder = Encoder(checkpoint, AutoModel, Hardware.choose(device, recipe))
        self._int8_check = Int8Check(self.encoder)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Equal texts are read once."""
        own, copies = distinct(texts)
        vectors = self._vectors(own)
        self._int8_check(own, vectors, self._vectors, vectors_agree)
        return vectors if len(own) == len(texts) else vectors[copies]

    def _vectors(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), self.encoder.model.config.hidden_size), np.float32)
        with progress_bar("Embedding", len(texts), "text") as bar:
            for first in range(0, len(texts), TEXTS_AT_ONCE):
                self.encoder.within_memory(
                    self._fill, vectors[first:], texts[first : first + TEXTS_AT_ONCE], bar
                )
        return vectors

    def _fill(self, vectors: Vectors, texts: Sequence[str], bar: Any) -> None:
        encoder, template = self.encoder, self.encoder.tokenizer.single
        sequences, places = [], []
        for row, ids in enumerate(encoder.tokenizer.ids(texts)):
            windows = cover(len(ids), self.window - template.size, self.truncate)
            for start, end, own_start, own_end in windows:
                sequences.append(template.ids(ids[start:end]))
                places.append((row, max(own_end - own_start, 1) / max(windows[-1].own_end, 1)))
        owners, shares = map(np.array, zip(*places, strict=True))

        def pool(states: Tensor, rows: np.ndarray) -> Tensor:
            if firsts:  # The pass gave only those.
                return states
            offsets = np.cumsum([0, *(len(sequences[row]) for row in rows)])
            return POOLINGS["mean"](states, encoder.hardware.send(offsets))

        firsts = [np.zeros(1, np.int64)] * len(sequences) if self._pooling == "first" else None
        pooled = read_rows(
            encoder, Part(sequences, picked=firsts), vectors.shape[1], Ticks(bar, owners), pool
        )
        np.add.at(vectors, owners, pooled * shares[:, None].astype(np.float32))

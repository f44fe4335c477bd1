"""A vector for each text, from an encoder as it is."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModel

from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pooling import POOLINGS
from clinhelpers.encoder.windows import cover
from clinhelpers.paths import PathLike
from clinhelpers.progress import progress_bar
from clinhelpers.recipe import Pooling, Precision, Recipe
from clinhelpers.tasks.model import TEXTS_AT_ONCE, checked_texts, require_finite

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
) -> Vectors:
    """An array with a row per text, in order. One string gives one vector.

    A text beyond the window is read in overlapping windows, whose vectors are averaged by the tokens that
    each owns.

    Args:
        pooling: The "mean" of the last hidden states, special tokens included, or the "first" token's.
        truncate: Read only the first window, as sentence-transformers does.
        normalize: Scale each vector to length 1, so that a dot product is a cosine.
    """
    recipe = Recipe(pooling=pooling, window=window, truncate=truncate, precision=precision)
    checked = checked_texts([texts] if isinstance(texts, str) else texts)
    vectors = Embedder(find_checkpoint(name), recipe, device)(checked)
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

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """Equal texts are read once."""
        rows: dict[str, int] = {}
        copies = [rows.setdefault(text, len(rows)) for text in texts]
        distinct = list(rows)
        vectors = np.zeros((len(distinct), self.encoder.model.config.hidden_size), np.float32)
        with progress_bar("Embedding", len(distinct), "text") as bar:
            for first in range(0, len(distinct), TEXTS_AT_ONCE):
                block = distinct[first : first + TEXTS_AT_ONCE]
                self.encoder.within_memory(self._fill, vectors[first:], block, bar)
        return vectors if len(distinct) == len(texts) else vectors[copies]

    @torch.inference_mode()
    def _fill(self, vectors: Vectors, texts: Sequence[str], bar: Any) -> None:
        encoder, template = self.encoder, self.encoder.tokenizer.single
        sequences, places = [], []
        for row, ids in enumerate(encoder.tokenizer.ids(texts)):
            windows = cover(len(ids), self.window - template.size, self.truncate)
            for start, end, own_start, own_end in windows:
                sequences.append(template.ids(ids[start:end]))
                places.append((row, not start, max(own_end - own_start, 1) / max(windows[-1].own_end, 1)))
        owners, opens, shares = map(np.array, zip(*places, strict=True))
        packs, outputs = encoder.packs_by_length(sequences), []
        for pack in packs:
            own = [sequences[position] for position in pack]
            offsets = encoder.hardware.send(np.cumsum([0, *map(len, own)]))
            outputs.append(POOLINGS[self._pooling](encoder(own), offsets))
            bar.update(int(opens[pack].sum()))
        order, pooled = np.concatenate(packs), require_finite(torch.cat(outputs).cpu()).numpy()
        np.add.at(vectors, owners[order], pooled * shares[order, None].astype(np.float32))

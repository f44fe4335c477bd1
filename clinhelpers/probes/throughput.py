"""How many of a corpus's own notes an encoder reads in a second."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clinhelpers.corpus import Corpus
from clinhelpers.encoder import meter
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.recipe import Recipe
from clinhelpers.tasks.embedding import Embedder

METHOD_VERSION = 1
_REPEATS = 3


def time_notes(
    checkpoint: Checkpoint, corpus: Corpus, recipe: Recipe, hardware: Hardware
) -> list[dict[str, Any]]:
    """From text to last hidden states, on the same sample for every model, scaled to the mean note."""
    texts = [row.text for row in corpus.training_documents()]
    own = first_of(list(dict.fromkeys(texts)), 1_000_000 if hardware.on_cuda else 6_000)
    embedder = Embedder(checkpoint, recipe, str(hardware.device), bare=True)
    notes = sum(map(len, own)) / np.mean(list(map(len, texts)))
    embedder(own[:1])
    speeds = sorted(notes / meter.seconds(lambda: embedder(own), hardware) for _ in range(_REPEATS))
    found = {"notes_per_second": speeds[_REPEATS // 2], "slowest": speeds[0], "fastest": speeds[-1]}
    size = {"parameters": embedder.encoder.model.num_parameters(), "repeats": _REPEATS, "documents": len(own)}
    return [found | size | hardware.describe()]


def first_of(texts: Sequence[str], characters: int) -> list[str]:
    """A fixed random sample of about this size, and at least two."""
    order = np.random.default_rng(0).permutation(len(texts))
    count = np.cumsum([len(texts[row]) for row in order]).searchsorted(characters)
    return [texts[row] for row in order[: max(count, 2)]]

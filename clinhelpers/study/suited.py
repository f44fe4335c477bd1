"""A recipe for notes that nobody has tuned one for."""

import math
from collections.abc import Sequence
from typing import Any

from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.problem import Task

_UPDATES = 300
_BASE_RATE, _BASE_WIDTH, _HIGHEST_RATE = 4e-5, 768, 1e-3


def suited(
    task: Task, documents: int, checkpoint: Checkpoint | None, factors: Sequence[float]
) -> dict[str, Any]:
    """As a layer of settings. Few documents get small batches and more epochs, to have enough updates.

    Narrow models need higher rates than wide ones, and taggers twice those of classifiers. Several `factors`
    make a grid around that rate.
    """
    batch = min(max(2 ** int(math.log2(max(documents / 48, 1))), 2), 32)
    epochs = min(max(math.ceil(_UPDATES * batch / documents), 3), 10)
    width = checkpoint.config.hidden_size if checkpoint else _BASE_WIDTH
    rate = min(_BASE_RATE * (_BASE_WIDTH / width) ** 2 * (2 if task == "tagging" else 1), _HIGHEST_RATE)
    rates = [float(f"{rate * factor:.2g}") for factor in factors]
    return {"recipe": {"epochs": epochs, "batch_size": batch}, "learning_rates": rates}

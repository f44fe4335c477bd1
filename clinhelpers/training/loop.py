"""Epochs of updates, for any task."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from clinhelpers.progress import progress_bar
from clinhelpers.tasks.model import Model
from clinhelpers.training.update import Updates


@dataclass
class Epoch:
    number: int
    loss: float
    seconds: float
    validation: float | None = None


def train_epochs(task: Model, examples: Sequence[Any], seed: int, name: str = "Training") -> Iterator[Epoch]:
    """Yields after each epoch. Its order and dropout depend on the seed and its number alone."""
    recipe, encoder = task.recipe, task.encoder
    steps = math.ceil(len(examples) / recipe.batch_size)
    updates = Updates(task, steps * recipe.epochs)
    with progress_bar(name, steps * recipe.epochs, "step") as bar:
        for number in range(1, recipe.epochs + 1):
            started, losses = time.perf_counter(), list[float]()
            random = np.random.default_rng([seed, number])
            order = random.permutation(len(examples))
            with encoder.training(), encoder.hardware.seeded(int(random.integers(2**63))):
                for step in range(steps):
                    rows = order[step * recipe.batch_size : (step + 1) * recipe.batch_size]
                    progress = updates.step / max(updates.total_steps - 1, 1)
                    updates.apply(task.vary([examples[row] for row in rows], progress, random))
                    if (step + 1) % encoder.hardware.steps_between_checks == 0 or step + 1 == steps:
                        losses += updates.read_losses()
                        bar.set_postfix(epoch=number, loss=f"{np.mean(losses[-20:]):.4f}", refresh=False)
                    bar.update()
            updates.finish_epoch()
            yield Epoch(number, float(np.mean(losses)), time.perf_counter() - started)


def fit(
    task: Model,
    examples: Sequence[Any],
    seed: int,
    validate: Callable[[], float] | None = None,
    name: str = "Training",
    bars: Sequence[float] = (),
) -> list[Epoch]:
    """Trains to the end or, given `validate`, leaves the model as it was after its best epoch.

    It gives up if its best score is below an epoch's bar.
    """
    model, history = task.encoder.model, []
    best_weights = None
    for epoch in train_epochs(task, examples, seed, name):
        history.append(epoch)
        if validate is None:
            continue
        epoch.validation = validate()
        waited = epoch.number - best_epoch(history).number
        if not waited:
            best_weights = None  # Freed first, so that two copies never exist.
            if epoch.number < task.recipe.epochs:
                best_weights = {key: value.to("cpu", copy=True) for key, value in model.state_dict().items()}
        if waited == task.recipe.patience or is_behind(history, bars):
            break
    if best_weights is not None:
        model.load_state_dict(best_weights)
    return history


def is_behind(history: Sequence[Epoch], bars: Sequence[float]) -> bool:
    return len(history) <= len(bars) and (best_epoch(history).validation or 0) < bars[len(history) - 1]


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """The best by validation. A tie goes to the later one: a model that still scores 0 trains on."""
    return max(reversed(history), key=lambda epoch: epoch.validation or 0)

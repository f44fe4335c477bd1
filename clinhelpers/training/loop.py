"""Epochs of updates, for any task."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import torch

from clinhelpers.progress import progress_bar
from clinhelpers.tasks.model import Model
from clinhelpers.training.snapshot import Snapshot, Tensors, under, within
from clinhelpers.training.update import Updates


@dataclass
class Epoch:
    number: int
    loss: float
    seconds: float
    validation: float | None = None


def train_epochs(
    task: Model, examples: Sequence[Any], seed: int, name: str = "Training", updates: Updates | None = None
) -> Iterator[Epoch]:
    """Yields after each epoch. Its order and dropout depend on the seed and its number alone."""
    recipe, encoder, steps = task.recipe, task.encoder, _steps(task, examples)
    updates = updates or Updates(task, steps * recipe.epochs)
    with progress_bar(name, updates.total_steps - updates.step, "step") as bar:
        for number in range(updates.step // steps + 1, recipe.epochs + 1):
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
    snapshot: Snapshot | None = None,
) -> list[Epoch]:
    """Trains to the end or, given `validate`, leaves the model as it was after its best epoch.

    It gives up if its best score is below an epoch's bar. It goes on from the `snapshot`, and renews it.
    """
    state = _State(task, Updates(task, _steps(task, examples) * task.recipe.epochs))
    if snapshot and (found := snapshot.load()):
        state.restore(*found)
    for epoch in train_epochs(task, examples, seed, name, state.updates):
        state.history.append(epoch)
        is_last = epoch.number == task.recipe.epochs
        if validate:
            epoch.validation = validate()
            if not (waited := epoch.number - best_epoch(state.history).number):
                state.keep_as_best(is_last)
            is_last |= waited == task.recipe.patience or is_behind(state.history, bars)
        if is_last:
            break
        if snapshot:
            snapshot.offer(*state.saved())
    _copy(state.best, state.weights)
    task.facts.update(state.best_facts)
    return state.history


class _State:
    """All that one epoch hands to the next."""

    def __init__(self, task: Model, updates: Updates) -> None:
        self._task, self.updates, self.history = task, updates, list[Epoch]()
        self.weights: Tensors = dict(task.encoder.model.named_parameters())
        self.best: Tensors = {}
        self.best_facts: dict[str, Any] = {}

    def keep_as_best(self, is_last: bool) -> None:
        self.best, self.best_facts = {}, dict(self._task.facts)  # Freed first: two copies never exist.
        if not is_last:
            self.best = {name: own.detach().to("cpu", copy=True) for name, own in self.weights.items()}

    def saved(self) -> tuple[Tensors, dict[str, Any]]:
        tensors, facts = self.updates.state()
        tensors = under("updates", tensors) | under("weights", self.weights) | under("best", self.best)
        own = {"history": list(map(asdict, self.history)), "best": self.best_facts}
        return tensors, facts | own | {"layout": self.updates.layout}

    def restore(self, tensors: Tensors, facts: dict[str, Any]) -> None:
        if facts["layout"] == self.updates.layout:  # Otherwise it is from another kind of device.
            self.updates.restore(within("updates", tensors), facts)
            _copy(within("weights", tensors), self.weights)
            self.history = [Epoch(**epoch) for epoch in facts["history"]]
            self.best, self.best_facts = within("best", tensors), facts["best"]


@torch.no_grad()
def _copy(source: Tensors, target: Tensors) -> None:
    for name, tensor in source.items():
        target[name].copy_(tensor)


def _steps(task: Model, examples: Sequence[Any]) -> int:
    return math.ceil(len(examples) / task.recipe.batch_size)


def is_behind(history: Sequence[Epoch], bars: Sequence[float]) -> bool:
    return len(history) <= len(bars) and (best_epoch(history).validation or 0) < bars[len(history) - 1]


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """The best by validation. A tie goes to the later one: a model that still scores 0 trains on."""
    return max(reversed(history), key=lambda epoch: epoch.validation or 0)

"""AdamW with linear warm-up and decay, for any task."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from clinhelpers.encoder.model import Encoder
from clinhelpers.errors import TrainingError
from clinhelpers.progress import progress_bar
from clinhelpers.recipe import Recipe


class Task(Protocol):
    encoder: Encoder
    recipe: Recipe

    def losses(self, batch: Sequence[Any]) -> tuple[int, Iterator[Tensor]]: ...


@dataclass
class Epoch:
    number: int
    loss: float
    seconds: float
    validation: float | None = None


def train_epochs(task: Task, examples: Sequence[Any], seed: int, name: str = "Training") -> Iterator[Epoch]:
    """Yields after each epoch. Its order and dropout depend on the seed and its number alone."""
    recipe, encoder = task.recipe, task.encoder
    steps = math.ceil(len(examples) / recipe.batch_size)
    update = _Update(task, steps * recipe.epochs)
    with progress_bar(name, steps * recipe.epochs, "step") as bar:
        for number in range(1, recipe.epochs + 1):
            started, losses = time.perf_counter(), []
            random = np.random.default_rng([seed, number])
            order = random.permutation(len(examples))
            with encoder.training(), encoder.hardware.seeded(int(random.integers(2**63))):
                for step in range(steps):
                    rows = order[step * recipe.batch_size : (step + 1) * recipe.batch_size]
                    losses.append(update([examples[row] for row in rows], (number - 1) * steps + step))
                    bar.set_postfix(epoch=number, loss=f"{np.mean(losses[-20:]):.4f}", refresh=False)
                    bar.update()
            yield Epoch(number, float(np.mean(losses)), time.perf_counter() - started)


def fit(
    task: Task,
    examples: Sequence[Any],
    seed: int,
    validate: Callable[[], float] | None = None,
    name: str = "Training",
) -> list[Epoch]:
    """Trains to the end or, given `validate`, leaves the model as it was after its best epoch."""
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
        elif waited == task.recipe.patience:
            break
    if best_weights is not None:
        model.load_state_dict(best_weights)
    return history


def best_epoch(history: Sequence[Epoch]) -> Epoch:
    """The best by validation. A tie goes to the later one: a model that still scores 0 trains on."""
    return max(reversed(history), key=lambda epoch: epoch.validation or 0)


class _Update:
    """One optimiser step on one batch."""

    def __init__(self, task: Task, total_steps: int) -> None:
        self.task, self.total_steps = task, total_steps
        self.warmup_steps = math.ceil(task.recipe.warmup * total_steps)
        self.parameters = list(task.encoder.model.parameters())
        groups = [
            {"params": [p for p in self.parameters if p.ndim > 1], "weight_decay": task.recipe.weight_decay},
            {"params": [p for p in self.parameters if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self.optimizer = torch.optim.AdamW(groups, eps=task.recipe.adam_epsilon, fused=True)
        self.scaler = task.encoder.hardware.loss_scaler()

    def __call__(self, batch: Sequence[Any], step: int) -> float:
        recipe = self.task.recipe
        count, losses = self.task.losses(batch)
        if not count:
            return 0.0
        total: Tensor | float = 0.0
        for loss in losses:
            # Dividing by the whole batch's count makes the split into packs invisible in the gradient.
            self.scaler.scale(loss / count).backward()
            total = total + loss.detach()
        self.scaler.unscale_(self.optimizer)
        norm = nn.utils.get_total_norm([p.grad for p in self.parameters if p.grad is not None])
        mean = float(total) / count
        # With fp16 an overflowing gradient is routine: the scaler skips that step and adapts.
        if not math.isfinite(mean) or not (self.scaler.is_enabled() or norm.isfinite()):
            raise TrainingError(
                f"The loss or its gradient is not finite at step {step + 1} of {self.total_steps}. "
                f"Try a learning rate below {recipe.learning_rate:g}, or precision='fp32'."
            )
        if norm > recipe.max_grad_norm:
            nn.utils.clip_grads_with_norm_(self.parameters, recipe.max_grad_norm, norm)
        for group in self.optimizer.param_groups:
            group["lr"] = recipe.learning_rate * self._rate(step)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.task.encoder.clear_gradients()
        return mean

    def _rate(self, step: int) -> float:
        # Unlike in transformers' schedule, the first step is not spent at a rate of zero.
        if step < self.warmup_steps:
            return (step + 1) / self.warmup_steps
        return (self.total_steps - step) / (self.total_steps - self.warmup_steps)

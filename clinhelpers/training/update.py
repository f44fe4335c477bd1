"""AdamW with linear warm-up and decay. No step waits for the device."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from clinhelpers.encoder.threads import share_among_cores
from clinhelpers.errors import TrainingError
from clinhelpers.tasks.model import Model
from clinhelpers.training.rows import UsedRows
from clinhelpers.training.snapshot import Tensors, under, within


class Updates:
    def __init__(self, task: Model, total_steps: int) -> None:
        self.task, self.total_steps, self.step = task, total_steps, 0
        recipe, hardware = task.recipe, task.encoder.hardware
        task.encoder.settle_training_path()  # Before a resumed run restores its weights.
        self._scaler = hardware.loss_scaler()
        table = None if self._scaler.is_enabled() else task.encoder.lookup_table
        self._parameters = [own for own in task.encoder.model.parameters() if own is not table]
        body = set(task.encoder.model.base_model.parameters())
        kinds = defaultdict(list)
        for parameter in self._parameters:
            decay = recipe.weight_decay if parameter.ndim > 1 else 0.0
            kinds[decay, 1 if parameter in body else task.HEAD_RATE].append(parameter)
        groups = [
            {"params": own, "weight_decay": decay, "pace": pace} for (decay, pace), own in kinds.items()
        ]
        self._optimizer = torch.optim.AdamW(groups, eps=recipe.adam_epsilon, fused=True)
        self._rows = None if table is None else UsedRows(table, self._optimizer.defaults, recipe.weight_decay)
        self._unread: list[Tensor] = []

    def apply(self, batch: Sequence[Any]) -> None:
        """One optimiser step on one batch."""
        loss = self.task.encoder.within_memory(self._backward, batch)
        rate = self.task.recipe.learning_rate * self._share_of_rate()
        for group in self._optimizer.param_groups:
            group["lr"] = rate * group["pace"]
        self.step += 1
        self._unread.append(self._parameters[0].new_zeros(2) if loss is None else self._step(loss, rate))

    def finish_epoch(self) -> None:
        if self._rows:
            self._rows.settle()

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        """Between two epochs."""
        tensors = under("rows", self._rows.state()) if self._rows else {}
        for number, moments in self._optimizer.state_dict()["state"].items():
            tensors |= under(str(number), moments)
        return tensors, {"step": self.step, "scaler": self._scaler.state_dict()}

    def restore(self, tensors: Tensors, facts: dict[str, Any]) -> None:
        found = {number: within(str(number), tensors) for number in range(len(self._parameters))}
        state = {number: moments for number, moments in found.items() if moments}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": state})
        if self._rows:
            self._rows.restore(within("rows", tensors))
        self._scaler.load_state_dict(facts["scaler"])
        self.step = facts["step"]

    @property
    def layout(self) -> list[bool]:
        """What a state must have in common with it."""
        return [self._rows is not None, self._scaler.is_enabled()]

    def read_losses(self) -> list[float]:
        """The mean loss of each step since the last call. Raises at the first that went wrong."""
        rows, self._unread = torch.stack(self._unread).tolist(), []
        for step, (loss, norm) in enumerate(rows, self.step - len(rows) + 1):
            # With fp16 an overflowing gradient is routine: the scaler skips that step and adapts.
            if not math.isfinite(loss) or not (self._scaler.is_enabled() or math.isfinite(norm)):
                raise TrainingError(
                    f"The loss or its gradient is not finite at step {step} of {self.total_steps}. "
                    f"Try a learning rate below {self.task.recipe.learning_rate:g}, or precision='fp32'."
                )
        return [loss for loss, _ in rows]

    def _backward(self, batch: Sequence[Any]) -> Tensor | None:
        """The mean loss, with its gradient in place. None if the batch has no target."""
        (count, parts), encoder = self.task.parts(batch), self.task.encoder
        if not count:
            return None
        if self._rows:
            self._rows.admit([ids for part in parts for ids in part.sequences])
        scale = self._scaler.scale(self._parameters[0].new_ones(()))
        # Dividing by the whole batch's count makes the split into packs invisible in the gradient.
        losses = encoder.backward(parts, lambda output, part: self.task.loss(output, part) * scale / count)
        return torch.stack(losses).sum() / scale

    def _step(self, loss: Tensor, rate: float) -> Tensor:
        """The loss and the gradient's norm."""
        self._scaler.unscale_(self._optimizer)
        rows = [self._rows.take_gradient()] if self._rows else []
        norm = nn.utils.get_total_norm([*rows, *(p.grad for p in self._parameters if p.grad is not None)])
        divisor = (norm / self.task.recipe.max_grad_norm).clamp(min=1)
        if self.task.encoder.hardware.optimizer_clips:  # Clipping then costs no pass of its own.
            self._optimizer.grad_scale = divisor  # type: ignore[attr-defined]
        else:
            nn.utils.clip_grads_with_norm_(self._parameters, self.task.recipe.max_grad_norm, norm)
        if self._rows:
            self._rows.step(rows[0], rate, divisor)
        if self.task.encoder.hardware.on_cpu and not self._scaler.is_enabled():
            share_among_cores(self._step_some, [own.numel() for own in self._parameters])
        else:
            self._scaler.step(self._optimizer)
        self._scaler.update()
        self.task.encoder.clear_gradients()
        return torch.stack([loss, norm])

    def _step_some(self, numbers: list[int]) -> None:
        """The optimiser's step for these parameters alone, on the state that all share."""
        whole, wanted = self._optimizer, {self._parameters[number] for number in numbers}
        groups = [
            {**group, "params": [p for p in group["params"] if p in wanted]} for group in whole.param_groups
        ]
        some: Any = torch.optim.AdamW(groups, fused=True)
        some.state, some.grad_scale = whole.state, getattr(whole, "grad_scale", None)
        some.step()

    def _share_of_rate(self) -> float:
        # Unlike in transformers' schedule, the first step is not spent at a rate of zero.
        warmup_steps = math.ceil(self.task.recipe.warmup * self.total_steps)
        if self.step < warmup_steps:
            return (self.step + 1) / warmup_steps
        return (self.total_steps - self.step) / (self.total_steps - warmup_steps)

"""AdamW for a vocabulary's embeddings, at the cost of the rows that the training data uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.optim.adamw import adamw

from clinhelpers.encoder.tokenizer import Ids


class UsedRows:
    """A row that was never read has no gradient and no momentum, so it only decays, which can wait."""

    def __init__(self, weight: Tensor, optimizer: dict[str, Any], decay: float) -> None:
        self.weight, self._optimizer, self._decay = weight, optimizer, decay
        self._slots, self._rows = torch.full((len(weight),), -1), torch.empty(0, dtype=torch.int64)
        self._moments = torch.empty(2, *weight.shape)  # Memory is taken only where it is written.
        self._step, self._owed = torch.zeros(()), 1.0

    def admit(self, sequences: Sequence[Ids]) -> None:
        """Before a forward pass over these."""
        ids = torch.from_numpy(np.unique(np.concatenate(sequences)))
        new, used = ids[self._slots[ids] < 0], len(self._rows)
        self._slots[new] = torch.arange(used, used + len(new))
        self._moments[:, used : used + len(new)] = 0
        self._rows = torch.cat([self._rows, new])
        self.weight.data[new] *= self._owed
        self.weight.grad = None

    def take_gradient(self) -> Tensor:
        assert self.weight.grad is not None
        sparse, self.weight.grad = self.weight.grad, None
        gradient = torch.zeros(len(self._rows), self.weight.shape[1])
        return gradient.index_add_(0, self._slots[sparse._indices()[0]], sparse._values())

    def step(self, gradient: Tensor, rate: float, divisor: Tensor) -> None:
        values, (first, second) = self.weight.data[self._rows], self._moments[:, : len(self._rows)]
        (beta1, beta2), eps = self._optimizer["betas"], self._optimizer["eps"]
        settings = {"beta1": beta1, "beta2": beta2, "eps": eps, "lr": rate, "weight_decay": self._decay}
        state = [values], [gradient], [first], [second], list[Tensor](), [self._step]
        adamw(*state, fused=True, grad_scale=divisor, amsgrad=False, maximize=False, **settings)
        self.weight.data[self._rows] = values
        self._owed *= 1 - rate * self._decay

    def state(self) -> dict[str, Tensor]:
        """Once it is settled."""
        return {"rows": self._rows, "moments": self._moments[:, : len(self._rows)], "step": self._step}

    def restore(self, state: dict[str, Tensor]) -> None:
        self._rows, self._step = state["rows"], state["step"]
        self._slots[self._rows] = torch.arange(len(self._rows))
        self._moments[:, : len(self._rows)] = state["moments"]

    def settle(self) -> None:
        """Before any other text is read."""
        self.weight.data.mul_(torch.where(self._slots < 0, self._owed, 1.0)[:, None])
        self._owed = 1.0

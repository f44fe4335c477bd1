"""Dropout that is cheap on a CPU, where drawing a random number per element costs more than the layer.

Each mask is a slice, at a random offset, of one long fixed sequence of independent draws.
"""

import numpy as np
import torch
from torch import Tensor, nn

_OFFSETS = 2**20
_draws: dict[tuple[float, torch.dtype], Tensor] = {}


def dropout(values: Tensor, rate: float) -> Tensor:
    if not rate:
        return values
    if values.device.type != "cpu" or rate == 1:
        return nn.functional.dropout(values, rate)
    offset, size = int(torch.randint(_OFFSETS, ())), values.numel()
    return values * _sequence(rate, values.dtype, _OFFSETS + size)[offset : offset + size].view(values.shape)


def _sequence(rate: float, dtype: torch.dtype, length: int) -> Tensor:
    """Zeros and factors. A longer sequence begins like a shorter one, so earlier calls change no mask."""
    if len(_draws.get((rate, dtype), ())) < length:
        kept = np.random.default_rng(0).random(length + length // 2, np.float32) >= rate
        with torch.inference_mode(False):
            _draws[rate, dtype] = torch.from_numpy(kept).to(dtype).div_(1 - rate)
    return _draws[rate, dtype]


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input


def replace_dropout(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, Dropout(child.p).train(child.training))

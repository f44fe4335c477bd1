"""Dropout that is cheap on a CPU, where drawing a random number per element costs more than the layer.

Each mask is a slice, at a random offset, of one long fixed sequence of independent draws.
"""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

_OFFSETS = 2**20
_draws: dict[tuple[float, torch.dtype], Tensor] = {}
_thread = threading.local()


def dropout(values: Tensor, rate: float) -> Tensor:
    if not rate:
        return values
    if values.device.type != "cpu" or rate == 1:
        return nn.functional.dropout(values, rate)
    generator = getattr(_thread, "generator", None)
    offset = generator.randrange(_OFFSETS) if generator else int(torch.randint(_OFFSETS, ()))
    size = values.numel()
    return values * _sequence(rate, values.dtype, _OFFSETS + size)[offset : offset + size].view(values.shape)


@contextmanager
def own_masks(seed: int) -> Iterator[None]:
    """This thread's masks follow from the seed. Threads would draw from torch's generator in any order."""
    _thread.generator = random.Random(seed)
    try:
        yield
    finally:
        del _thread.generator


def _sequence(rate: float, dtype: torch.dtype, length: int) -> Tensor:
    """Zeros and factors. A longer sequence begins like a shorter one, so earlier calls change no mask."""
    draws = _draws.get((rate, dtype))
    if draws is None or len(draws) < length:
        kept = np.random.default_rng(0).random(length + length // 2, np.float32) >= rate
        with torch.inference_mode(False):
            _draws[rate, dtype] = draws = torch.from_numpy(kept).to(dtype).div_(1 - rate)
    return draws


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input


def replace_dropout(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, Dropout(child.p).train(child.training))

"""Dropout that is cheap on a CPU, where torch spends a random double on every element."""

import torch
from torch import Tensor, nn

_LEVELS = 2**16


def dropout(values: Tensor, rate: float) -> Tensor:
    if values.device.type != "cpu" or not is_drawable(rate):
        return nn.functional.dropout(values, rate)
    return values * keep_mask(values.shape, rate).to(values.dtype)


def is_drawable(rate: float) -> bool:
    return 0 < round(rate * _LEVELS) < _LEVELS


def keep_mask(shape: torch.Size, rate: float) -> Tensor:
    """Zeros and factors. It draws 16 bits per element, so the rate is rounded to a multiple of 1/65,536."""
    dropped, size = round(rate * _LEVELS), shape.numel()
    bits = torch.empty((size + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
    levels = bits.view(torch.int16)[:size].view(shape)
    # Comparing straight into floats is vectorised; a boolean mask is not.
    return levels.float().ge_(dropped - _LEVELS // 2).mul_(_LEVELS / (_LEVELS - dropped))


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input


def replace_dropout(model: nn.Module) -> None:
    for parent in list(model.modules()):
        for name, child in parent.named_children():
            if type(child) is nn.Dropout:
                setattr(parent, name, Dropout(child.p).train(child.training))

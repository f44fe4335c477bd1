"""Linear layers whose weights are laid out for oneDNN once, and not again in every pass."""

import copy
from typing import Any, Self

import torch
from torch import Tensor, nn

from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.modules import body_linears

_USUAL_ROWS = 512


def prepack(forward: Forward) -> Forward:
    """A copy for inference. It does not follow later changes to the weights."""
    packed = forward.twin()
    for parent, name, layer in body_linears(packed.model):
        setattr(parent, name, PrepackedLinear(layer, forward.hardware.dtype))
    return packed


def weights_version(model: Any) -> list[tuple[int, int]]:
    """Changes when a weight that `prepack` copies is replaced or written to."""
    return [(own.data_ptr(), own._version) for *_, layer in body_linears(model) for own in layer.parameters()]


class PrepackedLinear(nn.Module):
    """torch has no public way to do this. These two operators are the ones that its compiler uses."""

    def __init__(self, layer: nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.out_features, self._dtype = layer.out_features, dtype
        self._weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach().to(dtype), _USUAL_ROWS)
        self._bias = None if layer.bias is None else layer.bias.detach().to(dtype)

    def __deepcopy__(self, _: Any) -> Self:
        """Threads share the weights."""
        return copy.copy(self)

    def forward(self, states: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(
            states.to(self._dtype), self._weight, self._bias, "none", [], ""
        )

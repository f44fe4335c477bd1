"""Making a linear layer's input fit 8 bits when a few of its channels are far larger than the rest.

Each channel is scaled so that it and its weights are equally large (SmoothQuant, arXiv:2211.10438). Then
blocks of channels are mixed by a Hadamard matrix (QuaRot, arXiv:2404.00456). The weights undo both.
"""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.modules import body_linears
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Tokenizer

_NEEDED_BY = {"modernbert"}  # It costs time, and BERT's vectors stay close without it.
_LARGEST_BLOCK = 64
# Invented. A fixed text, unlike the user's own, keeps each output independent of the other texts.
_CALIBRATION = [
    "The patient, a 64-year-old woman, was admitted on 3 May with chest pain (troponin 0.4 ng/ml). "
    "She has no fever.",
    "No cough.",
    "Mutations in the BRCA1 gene raise the risk of breast cancer; screening is advised every 2 years.",
]


class Spreading:
    """`inputs(x) @ weight(w).T` equals `x @ w.T`."""

    def __init__(self, weight: Tensor, examples: Tensor) -> None:
        # Each token is rounded within its own range, so only its proportions count.
        proportions = examples / examples.abs().amax(1, keepdim=True).clamp(min=1e-30)
        self._scales = (_channel_sizes(weight) / _channel_sizes(proportions)).sqrt()
        block = math.gcd(weight.shape[1], _LARGEST_BLOCK)
        self._mixing = torch.from_numpy(hadamard(block)).float() / block**0.5

    def inputs(self, rows: Tensor) -> Tensor:
        return self._mix(rows * self._scales)

    def weight(self, weight: Tensor) -> Tensor:
        return self._mix(weight / self._scales)

    def _mix(self, rows: Tensor) -> Tensor:
        return (rows.reshape(-1, len(self._mixing)) @ self._mixing).view(rows.shape)


@torch.no_grad()
def spreadings(forward: Forward, tokenizer: Tokenizer) -> dict[nn.Module, Spreading]:
    """One for each linear layer of the model's body, or none if its architecture needs none."""
    found: dict[nn.Module, Spreading] = {}
    if forward.model.config.model_type not in _NEEDED_BY:
        return found

    def calibrate(layer: Any, inputs: Sequence[Tensor]) -> None:
        found[layer] = Spreading(layer.weight, inputs[0].flatten(0, -2))

    with ExitStack() as hooks:
        for *_, layer in body_linears(forward.model):
            hooks.enter_context(layer.register_forward_pre_hook(calibrate))
        forward(Part([tokenizer.single.ids(ids) for ids in tokenizer.ids(_CALIBRATION)]), trim=False)
    return found


def _channel_sizes(rows: Tensor) -> Tensor:
    return rows.square().mean(0).sqrt().clamp(min=1e-4)

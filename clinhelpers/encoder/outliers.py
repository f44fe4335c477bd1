"""Which linear layers can be rounded to 8 bits.

Some models, such as ModernBERT, give a few tokens of each text activations in the thousands. Rounding in any
earlier layer can change which tokens those are, and with them the whole text's vector.
"""

from collections.abc import Sequence
from contextlib import ExitStack

import torch
from torch import Tensor, nn

from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.modules import body_linears
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Tokenizer

_MASSIVE = 1000  # The inputs of BERT's and RoBERTa's linear layers reach about a tenth of this.
# Invented. A fixed text, unlike the user's own, keeps each output independent of the other texts.
_CALIBRATION = [
    "The patient, a 64-year-old woman, was admitted on 3 May with chest pain (troponin 0.4 ng/ml).",
    "No cough.",
    "Mutations in the BRCA1 gene raise the risk of breast cancer; screening is advised every 2 years.",
]


@torch.no_grad()
def roundable_layers(forward: Forward, tokenizer: Tokenizer) -> set[nn.Module]:
    """The body's linear layers that run after the last one with a massive input, or else all of them."""
    layers = {layer for *_, layer in body_linears(forward.model)}
    roundable, seen = set[nn.Module](layers), set[nn.Module]()

    def watch(layer: nn.Module, inputs: Sequence[Tensor]) -> None:
        seen.add(layer)
        if inputs[0].abs().max() > _MASSIVE:
            roundable.difference_update(seen)

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(watch))
        forward(Part([tokenizer.single.ids(ids[:32]) for ids in tokenizer.ids(_CALIBRATION)]), trim=False)
    return roundable

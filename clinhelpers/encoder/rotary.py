"""ModernBERT's attention block for half precision.

The stock block turns queries and keys by their positions in sixteen passes over fp32 copies, which on a GPU
takes longer than all of the layer's matrix products. This one takes three.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor

from clinhelpers.encoder.attention import packed_attention
from clinhelpers.encoder.modules import replaced_forward


@contextmanager
def lean_rotation(body: Any, dtype: torch.dtype) -> Iterator[None]:
    def prepare(_: Any, __: Any, angles: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        cos, sin = (own[:, :, None, None].to(dtype).unflatten(-1, (2, -1)) for own in angles)
        sin[..., 0, :].neg_()
        return cos, sin

    with ExitStack() as changes:
        changes.enter_context(body.rotary_emb.register_forward_hook(prepare))
        for layer in body.layers:
            changes.enter_context(replaced_forward(layer.attn, partial(_attend, layer.attn)))
        yield


def _attend(
    block: Any, states: Tensor, position_embeddings: tuple[Tensor, Tensor], **options: Any
) -> tuple[Tensor, None]:
    cos, sin = position_embeddings
    both, value = block.Wqkv(states).unflatten(-1, (3, -1, block.head_dim)).split([2, 1], dim=2)
    halves = both.unflatten(-1, (2, -1))
    query, key = (halves * cos).addcmul_(halves.flip(-2), sin).flatten(-2).unbind(2)
    output, _ = packed_attention(
        block,
        query.transpose(1, 2),
        key.transpose(1, 2),
        value.squeeze(2).transpose(1, 2),
        None,
        boundaries=options["boundaries"],
        dropout=block.attention_dropout * block.training,
        sliding_window=block.sliding_window,
    )
    return block.out_drop(block.Wo(output.flatten(2))), None

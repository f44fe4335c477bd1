"""Attention over one flat pack of sequences, for the stock transformers layers."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from clinhelpers.encoder.buckets import Buckets
from clinhelpers.encoder.segments import Segments

PACKED = "clinhelpers_packed"


class FlashBoundaries(NamedTuple):
    """Where a pack's sequences meet, for flash attention, which takes the whole pack in one call."""

    offsets: Tensor
    longest: int

    def attend(self, q: Tensor, k: Tensor, v: Tensor, reach: int | None, scale: float, rate: float) -> Tensor:
        """Takes and returns (tokens, heads, dim)."""
        dtype = torch.get_autocast_dtype(q.device.type)
        offsets, longest = self
        band = {} if reach is None else {"window_size_left": reach, "window_size_right": reach}
        states = (own.to(dtype) for own in (q, k, v))
        # torch's public varlen_attn wraps this operator, but fixes its dropout at zero.
        output, *_ = torch.ops.aten._flash_attention_forward(
            *states, offsets, offsets, longest, longest, rate, False, False, scale=scale, **band
        )
        return output


Boundaries = Buckets | Segments | FlashBoundaries


def packed_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    boundaries: Boundaries | None = None,
    scaling: float | None = None,
    dropout: float = 0.0,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[Tensor, None]:
    """Takes (1, heads, tokens, dim) and returns (1, tokens, heads, dim)."""
    if boundaries is None:
        raise RuntimeError("packed attention was called without the pack's boundaries")
    # transformers passes the band's half-width plus one.
    reach = None if sliding_window is None else sliding_window - 1
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    q, k, v = (states.squeeze(0).transpose(0, 1) for states in (query, key, value))
    return boundaries.attend(q, k, v, reach, scale, dropout)[None], None


AttentionInterface.register(PACKED, packed_attention)

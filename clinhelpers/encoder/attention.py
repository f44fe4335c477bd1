"""Attention over one flat pack of sequences, for the stock transformers layers."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from transformers import AttentionInterface

from clinhelpers.encoder.dropout import dropout as drop
from clinhelpers.encoder.dropout import is_drawable
from clinhelpers.encoder.sentences import SentenceAttention

PACKED = "clinhelpers_packed"
_SENTENCE_TOKENS = 256  # Longer sequences spend their time on arithmetic.


def group_lengths(lengths: Sequence[int], limit: int) -> list[list[int]]:
    """Positions of consecutive items, in groups of at most `limit` tokens. A longer item stands alone."""
    groups: list[list[int]] = []
    room = 0
    for position, length in enumerate(lengths):
        if length > room or not groups:
            groups.append([])
            room = limit
        groups[-1].append(position)
        room -= length
    return groups


class Boundaries:
    """Where a pack's sequences end, cut into segments that each take one attention call.

    A segment is a batch of rows that are alike. A row is one sequence, or several short ones under a mask.
    """

    def __init__(self, lengths: Sequence[int], segment_tokens: int) -> None:
        self.lengths, self.is_sentences = lengths, not segment_tokens and max(lengths) <= _SENTENCE_TOKENS
        groups = (tuple(lengths[row] for row in group) for group in group_lengths(lengths, segment_tokens))
        self.segments = [(group, len(list(rows))) for group, rows in groupby(groups)]
        self.sizes = [sum(group) * rows for group, rows in self.segments]
        self._masks: dict[tuple[tuple[int, ...], int | None], Tensor] = {}

    def mask(self, lengths: tuple[int, ...], reach: int | None, device: torch.device) -> Tensor | None:
        """Which token of a row may see which; None if all may see all. Layers share it."""
        if len(lengths) == 1 and (reach is None or lengths[0] <= reach + 1):
            return None
        if (lengths, reach) not in self._masks:
            owner = torch.repeat_interleave(torch.tensor(lengths)).to(device)
            mask = owner[:, None] == owner
            self._masks[lengths, reach] = mask if reach is None else mask.triu(-reach).tril(reach)
        return self._masks[lengths, reach]


class FlashBoundaries(NamedTuple):
    """The same for flash attention, which reads them on the GPU and takes the whole pack in one call."""

    offsets: Tensor
    longest: int


def packed_attention(
    module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    boundaries: Boundaries | FlashBoundaries | None = None,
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
    if isinstance(boundaries, FlashBoundaries):
        return _attend_in_flash(query, key, value, boundaries, reach, scale, dropout), None
    if boundaries.is_sentences and is_drawable(dropout) and reach is None and query.dtype == torch.float32:
        heads_first = (own.squeeze(0) for own in (query * scale, key, value))
        return SentenceAttention.apply(*heads_first, boundaries.lengths, dropout).transpose(0, 1)[None], None
    # Unlike slices, split() has one backward node for all segments, and tokens-first makes it contiguous.
    parts = [states.transpose(1, 2).split(boundaries.sizes, dim=1) for states in (query, key, value)]
    outputs = []
    for (lengths, rows), *segment in zip(boundaries.segments, *parts, strict=True):
        q, k, v = (states.view(rows, -1, *states.shape[2:]).transpose(1, 2) for states in segment)
        if reach and len(lengths) == 1 and lengths[0] > 4 * reach:
            output = _attend_in_band(q, k, v, reach, scale, dropout)
        else:
            output = _attend(q, k, v, boundaries.mask(lengths, reach, q.device), scale, dropout)
        outputs.append(output.transpose(1, 2).flatten(0, 1))
    return torch.cat(outputs)[None], None


def _attend_in_flash(
    q: Tensor, k: Tensor, v: Tensor, boundaries: FlashBoundaries, reach: int | None, scale: float, rate: float
) -> Tensor:
    dtype = torch.get_autocast_dtype(q.device.type)
    flat = [states.squeeze(0).transpose(0, 1).to(dtype) for states in (q, k, v)]
    offsets, longest = boundaries
    band = {} if reach is None else {"window_size_left": reach, "window_size_right": reach}
    # torch's public varlen_attn wraps this operator, but fixes its dropout at zero.
    output, *_ = torch.ops.aten._flash_attention_forward(
        *flat, offsets, offsets, longest, longest, rate, False, False, scale=scale, **band
    )
    return output[None]


def _attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, scale: float, dropout: float) -> Tensor:
    if not dropout or q.device.type != "cpu":
        return nn.functional.scaled_dot_product_attention(q, k, v, mask, dropout, scale=scale)
    # The CPU has no fused kernel with dropout, and SDPA's fallback is slower than these three lines.
    scores = (q @ k.transpose(-1, -2)).mul_(scale)
    if mask is not None:
        scores = scores.masked_fill(~mask, -torch.inf)
    return drop(scores.softmax(-1), dropout) @ v


def _attend_in_band(q: Tensor, k: Tensor, v: Tensor, reach: int, scale: float, dropout: float) -> Tensor:
    """Local attention in linear time: each block of queries meets its own and the two adjacent blocks."""
    length = q.shape[2]
    spare = -length % reach

    def blocks(states: Tensor, margin: int) -> Tensor:
        padded = nn.functional.pad(states.flatten(0, 1), (0, 0, margin, margin + spare))
        return padded.unfold(1, reach + 2 * margin, reach).permute(1, 0, 3, 2)

    queries = torch.arange(length + spare, device=q.device).view(-1, 1, reach, 1)
    keys = queries[:, :, :1] + torch.arange(-reach, 2 * reach, device=q.device)
    mask = ((queries - keys).abs() <= reach) & (keys >= 0) & (keys < length)
    output = _attend(blocks(q, 0), blocks(k, reach), blocks(v, reach), mask, scale, dropout)
    return output.transpose(0, 1).flatten(1, 2)[:, :length].unflatten(0, q.shape[:2])


AttentionInterface.register(PACKED, packed_attention)

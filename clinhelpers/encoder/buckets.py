"""Attention over a pack on a CPU, with sequences of nearly the same length in one batch.

A call per sequence spends more time on overhead than on arithmetic, and oneDNN compiles a kernel for each new
shape. So lengths are rounded up to a multiple of 16, for attention alone, and each such width is one bucket.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from clinhelpers.encoder.band import band_mask, in_blocks, is_long_for_band
from clinhelpers.encoder.dropout import dropout

_STEP = 16
_SCORES_AT_ONCE = 2**20  # They stay in the cache between the two matrix multiplications.
_FEWEST_QUERIES = 256
_LONGEST_KEPT = 512  # Without dropout, the backward pass computes longer sequences' scores again.
_SHORTEST_FUSED, _SHORTEST_FUSED_WITH_ONEDNN = 256, 2048  # From here on torch's fused attention is faster.


class Buckets:
    """Where each token and head of a pack lies in the buckets. All layers share it.

    Args:
        onednn: Whether oneDNN multiplies fp32.
    """

    def __init__(self, lengths: Sequence[int], heads: int, onednn: bool) -> None:
        sizes = np.array(lengths)
        starts, widths = sizes.cumsum() - sizes, -(-sizes // _STEP) * _STEP
        self._buckets, sources = list[_Bucket](), []
        for width in np.unique(widths).tolist():
            members, positions = widths == width, np.arange(width)
            rows = (starts[members, None, None] + positions) * heads + np.arange(heads)[:, None]
            sources.append(np.where(positions < sizes[members, None, None], rows, -1).ravel())
            self._buckets.append(_Bucket(width, sizes[members].tolist(), heads, onednn))
        source = np.concatenate(sources)
        real = np.flatnonzero(source >= 0)
        place = np.empty_like(real)
        place[source[real]] = real
        self._source, self._place = torch.from_numpy(source.clip(0)), torch.from_numpy(place)
        self._padding, self._sizes = torch.from_numpy(np.flatnonzero(source < 0)), list(map(len, sources))

    def attend(self, q: Tensor, k: Tensor, v: Tensor, reach: int | None, scale: float, rate: float) -> Tensor:
        """Takes and returns (tokens, heads, dim)."""
        spread = [
            _Gather.apply(states.flatten(0, 1), self._source, self._place, None).split(self._sizes)
            for states in (q * scale, k, v)
        ]
        outputs = []
        for bucket, *parts in zip(self._buckets, *spread, strict=True):
            own_q, own_k, own_v = (part.view(-1, bucket.width, q.shape[-1]) for part in parts)
            outputs += bucket.attend(own_q, own_k, own_v, reach, rate)
        rows = torch.cat(outputs) if len(outputs) > 1 else outputs[0]
        return _Gather.apply(rows, self._place, self._source, self._padding).view(q.shape)


class _Bucket:
    def __init__(self, width: int, lengths: list[int], heads: int, onednn: bool) -> None:
        self.width, self._lengths, self._heads = width, lengths, heads
        self._shortest_fused = _SHORTEST_FUSED_WITH_ONEDNN if onednn else _SHORTEST_FUSED
        self._biases: dict[int | None, Tensor] = {}

    def attend(self, q: Tensor, k: Tensor, v: Tensor, reach: int | None, rate: float) -> list[Tensor]:
        """Takes (sequences * heads, width, dim), and returns the output's rows in consecutive parts."""
        if reach not in self._biases:
            self._biases[reach] = torch.where(self._mask(reach), 0.0, -torch.inf).to(q.dtype)
        bias = self._biases[reach]
        if reach and is_long_for_band(self.width, reach):
            return self._attend_in_band(q, k, v, bias, reach, rate)
        if self.width >= self._shortest_fused and q.dtype == torch.float32 and not rate:
            is_full = reach is None and min(self._lengths) == self.width
            mask = None if is_full else nn.functional.pad(bias, (self.width - bias.shape[-1], 0))[None]
            output = nn.functional.scaled_dot_product_attention(q[None], k[None], v[None], mask, scale=1.0)
            return [output.flatten(0, 2)]
        if len(q) * self.width**2 <= _SCORES_AT_ONCE:
            return [_attend(q, k.mT, v, bias, rate).flatten(0, 1)]
        return self._attend_in_parts(q, k, v, bias, rate)

    def _mask(self, reach: int | None) -> Tensor:
        """Which key each query sees. Without a band, only the last keys, which may be padding, are listed."""
        if reach and is_long_for_band(self.width, reach):
            cpu = torch.device("cpu")
            return torch.stack([band_mask(self.width, length, reach, cpu) for length in self._lengths])
        keys = torch.arange(self.width)
        is_real = keys < torch.tensor(self._lengths)[:, None, None]
        if reach is None or self.width <= reach + 1:
            mask = is_real[..., -_STEP:]
        else:
            distances = (keys[:, None] - keys).abs()
            mask = (distances <= reach) & is_real | (distances == 0)
        return mask.repeat_interleave(self._heads, 0)

    def _attend_in_parts(self, q: Tensor, k: Tensor, v: Tensor, bias: Tensor, rate: float) -> list[Tensor]:
        attend = partial(_attend, rate=rate)
        if self.width > _LONGEST_KEPT and q.requires_grad and not rate:
            attend = partial(checkpoint, attend, use_reentrant=False, preserve_rng_state=False)
        heads = max(_SCORES_AT_ONCE // self.width**2, 1)
        queries = max(_SCORES_AT_ONCE // self.width, _FEWEST_QUERIES)
        parts = (_split(own, heads, 0) for own in (q, k.mT.contiguous(), v, bias.expand(-1, self.width, -1)))
        return [
            attend(block, keys, values, block_bias).flatten(0, 1)
            for own, keys, values, own_bias in zip(*parts, strict=True)
            for block, block_bias in zip(_split(own, queries, 1), _split(own_bias, queries, 1), strict=True)
        ]

    def _attend_in_band(
        self, q: Tensor, k: Tensor, v: Tensor, biases: Tensor, reach: int, rate: float
    ) -> list[Tensor]:
        heads, outputs = max(_SCORES_AT_ONCE // biases[0].numel(), 1), []
        for bias, *sequence in zip(biases, *(_split(own, self._heads, 0) for own in (q, k, v)), strict=True):
            for queries, *others in zip(*(_split(own, heads, 0) for own in sequence), strict=True):
                keys, values = (in_blocks(own, reach, margin=reach) for own in others)
                output = _attend(in_blocks(queries, reach), keys.mT, values, bias, rate)
                outputs.append(output.flatten(1, 2)[:, : self.width].flatten(0, 1))
        return outputs


class _Gather(torch.autograd.Function):
    """Takes rows by index. The backward pass gathers too, which is several times faster than adding up."""

    @staticmethod
    def forward(context: Any, rows: Tensor, index: Tensor, inverse: Tensor, unread: Tensor | None) -> Tensor:
        context.inverse, context.unread = inverse, unread
        return rows.index_select(0, index)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows = gradient.contiguous().index_select(0, context.inverse)
        return rows if context.unread is None else rows.index_fill_(0, context.unread, 0), None, None, None


def _attend(q: Tensor, transposed_k: Tensor, v: Tensor, bias: Tensor, rate: float) -> Tensor:
    """`bias` is added to the scores of as many of the last keys as it has columns."""
    scores = q @ transposed_k
    scores.detach()[..., -bias.shape[-1] :].add_(bias)  # A constant does not change the gradient.
    return dropout(scores.softmax(-1), rate) @ v


def _split(states: Tensor, size: int, axis: int) -> Sequence[Tensor]:
    """Like `split`, but a single part costs no copy in the backward pass."""
    return states.split(size, axis) if states.shape[axis] > size else [states]

"""Attention over a pack by torch's fused kernel. On a GPU, short sequences share one masked call."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, groupby

import torch
from torch import Tensor, nn

from clinhelpers.encoder.band import band_mask, in_blocks, is_long_for_band
from clinhelpers.encoder.pack import group_lengths


class Segments:
    """A pack, cut into segments that each take one attention call. All layers share it.

    A segment is a batch of rows that are alike. A row is one sequence, or several short ones under a mask.

    Args:
        offsets: Where the sequences meet, on the device. Masks are made there, so no copy is waited for.
    """

    def __init__(self, lengths: Sequence[int], offsets: Tensor, segment_tokens: int) -> None:
        groups = (tuple(lengths[row] for row in group) for group in group_lengths(lengths, segment_tokens))
        self._segments = [(group, len(list(rows))) for group, rows in groupby(groups)]
        self._sizes = [sum(group) * rows for group, rows in self._segments]
        tokens = torch.arange(sum(lengths), dtype=offsets.dtype, device=offsets.device)
        self._owners = torch.searchsorted(offsets, tokens, right=True)
        self._masks: dict[tuple[tuple[int, ...], int | None], Tensor] = {}

    def attend(self, q: Tensor, k: Tensor, v: Tensor, reach: int | None, scale: float, rate: float) -> Tensor:
        """Takes and returns (tokens, heads, dim)."""
        attend = partial(nn.functional.scaled_dot_product_attention, dropout_p=rate, scale=scale)
        # Unlike slices, split() has one backward node for all segments.
        parts = [states.split(self._sizes) for states in (q, k, v)]
        starts, outputs = accumulate(self._sizes, initial=0), []
        for (lengths, rows), start, *segment in zip(self._segments, starts, *parts, strict=False):
            q, k, v = (states.unflatten(0, (rows, -1)).transpose(1, 2) for states in segment)
            if reach and len(lengths) == 1 and is_long_for_band(length := lengths[0], reach):
                queries = in_blocks(q.flatten(0, 1), reach).transpose(0, 1)
                keys, values = (in_blocks(own.flatten(0, 1), reach, reach).transpose(0, 1) for own in (k, v))
                output = attend(queries, keys, values, band_mask(length, length, reach, q.device)[:, None])
                output = output.transpose(0, 1).flatten(1, 2)[:, :length].unflatten(0, q.shape[:2])
            else:
                output = attend(q, k, v, self._mask(lengths, start, reach))
            outputs.append(output.transpose(1, 2).flatten(0, 1))
        return torch.cat(outputs)

    def _mask(self, lengths: tuple[int, ...], start: int, reach: int | None) -> Tensor | None:
        """Which token of a row may see which; None if all may see all."""
        if len(lengths) == 1 and (reach is None or lengths[0] <= reach + 1):
            return None
        if (lengths, reach) not in self._masks:
            owners = self._owners[start : start + sum(lengths)]
            mask = owners[:, None] == owners
            self._masks[lengths, reach] = mask if reach is None else mask.triu(-reach).tril(reach)
        return self._masks[lengths, reach]

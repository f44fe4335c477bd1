"""Attention with dropout over many short sequences on a CPU, as one step of autograd.

Left to autograd, each sequence takes some forty tiny operations, whose overhead exceeds their arithmetic.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from clinhelpers.encoder.dropout import keep_mask


class SentenceAttention(torch.autograd.Function):
    """Takes and returns (heads, tokens, dim). The queries are already scaled."""

    @staticmethod
    def forward(context: Any, q: Tensor, k: Tensor, v: Tensor, lengths: Sequence[int], rate: float) -> Tensor:
        heads = len(q)
        weights = q.new_empty(heads * sum(n * n for n in lengths))
        pairs = zip(q.split(lengths, 1), k.mT.split(lengths, 2), strict=True)
        for (queries, keys), square in zip(pairs, _squares(weights, heads, lengths), strict=True):
            torch.softmax(torch.bmm(queries, keys), -1, out=square)
        keep = keep_mask(weights.shape, rate)
        context.lengths = lengths
        context.save_for_backward(q, k, v, weights, keep)
        return _times(_squares(weights * keep, heads, lengths), v, lengths)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (q, k, v, weights, keep), lengths, heads = context.saved_tensors, context.lengths, len(gradient)
        squares = _squares(scratch := weights * keep, heads, lengths)
        of_values = _times([square.mT for square in squares], gradient, lengths)
        for own, values, square in zip(
            gradient.split(lengths, 1), v.mT.split(lengths, 2), squares, strict=True
        ):
            torch.bmm(own, values, out=square)
        scratch *= keep
        of_scores = [
            torch._softmax_backward_data(square, own, -1, own.dtype)
            for square, own in zip(squares, _squares(weights, heads, lengths), strict=True)
        ]
        return (
            _times(of_scores, k, lengths),
            _times([own.mT for own in of_scores], q, lengths),
            of_values,
            None,
            None,
        )


def _squares(flat: Tensor, heads: int, lengths: Sequence[int]) -> list[Tensor]:
    parts = flat.split([heads * n * n for n in lengths])
    return [part.view(heads, n, n) for part, n in zip(parts, lengths, strict=True)]


def _times(squares: Sequence[Tensor], states: Tensor, lengths: Sequence[int]) -> Tensor:
    return torch.cat(list(map(torch.bmm, squares, states.split(lengths, 1))), 1)

"""Local attention in linear time: each block of queries meets its own and the two adjacent blocks."""

import torch
from torch import Tensor, nn


def is_long_for_band(length: int, reach: int) -> bool:
    """Whether blocks are less work than masking the whole square."""
    return length > 4 * reach


def in_blocks(states: Tensor, reach: int, margin: int = 0) -> Tensor:
    """(heads, tokens, dim) as (heads, blocks, reach + 2 * margin, dim). Blocks overlap by their margins."""
    spare = -states.shape[1] % reach
    return nn.functional.pad(states, (0, 0, margin, margin + spare)).unfold(1, reach + 2 * margin, reach).mT


def band_mask(width: int, length: int, reach: int, device: torch.device) -> Tensor:
    """Which key each query sees, as (blocks, reach, 3 * reach). Of `width` tokens, `length` are real."""
    queries = torch.arange(width + -width % reach, device=device).view(-1, reach, 1)
    keys = queries[:, :1] + torch.arange(-reach, 2 * reach, device=device)
    is_seen = ((queries - keys).abs() <= reach) & (keys >= 0) & (keys < length)
    return is_seen | (queries == keys)  # A padding token without any key would not be finite.

"""Sequences as arrays for the model: laid end to end, or padded."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from clinhelpers.encoder.tokenizer import Ids

Arrays = dict[str, np.ndarray]


class Part(NamedTuple):
    """Sequences that go through the model together.

    Attributes:
        targets: A row for each row of the output.
        picked: For each sequence, the only positions at which the head is to run.
    """

    sequences: Sequence[Ids]
    types: Sequence[Ids] | None = None
    targets: np.ndarray | None = None
    picked: Sequence[Ids] | None = None

    def only(self, rows: Sequence[int] | np.ndarray) -> "Part":
        """Some of its sequences, without targets."""
        types, picked = (own and [own[row] for row in rows] for own in (self.types, self.picked))
        return Part([self.sequences[row] for row in rows], types, picked=picked)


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


def share_out(lengths: Sequence[int], count: int) -> list[list[int]]:
    """Positions of the items, in up to `count` groups of nearly equal size."""
    groups, sizes = [list[int]() for _ in range(count)], [0] * count
    for position in sorted(range(len(lengths)), key=lambda position: -lengths[position]):
        smallest = sizes.index(min(sizes))
        groups[smallest].append(position)
        sizes[smallest] += lengths[position]
    return [sorted(group) for group in groups if group]


def group_for_threads(lengths: Sequence[int], limit: int, threads: int) -> list[list[int]]:
    """Like `group_lengths`, but in groups of nearly equal size, as many for each thread."""
    for rounds in itertools.count(math.ceil(sum(lengths) / (limit * threads))):
        groups = share_out(lengths, rounds * threads)
        if all(len(group) == 1 or sum(lengths[position] for position in group) <= limit for group in groups):
            break
    return groups


def make_pack(part: Part, first_position: int) -> Arrays:
    """The inputs of a stock model as one row, and the `offsets` at which its sequences meet."""
    lengths = [len(ids) for ids in part.sequences]
    offsets = np.cumsum([0, *lengths], dtype=np.int32)
    positions = np.arange(offsets[-1]) - offsets[:-1].repeat(lengths) + first_position
    arrays: Arrays = {
        "input_ids": np.concatenate(part.sequences)[None],
        "position_ids": positions[None],
        "offsets": offsets,
    }
    if part.types is not None:
        arrays["token_type_ids"] = np.concatenate(part.types)[None]
    return arrays


def pad(part: Part, pad_id: int) -> Arrays:
    """The inputs of a stock model: a row per sequence, as wide as the longest."""
    lengths = np.array([len(ids) for ids in part.sequences])
    real = np.arange(lengths.max()) < lengths[:, None]
    arrays = {"attention_mask": real.astype(np.int64)}
    for name, rows, filler in (("input_ids", part.sequences, pad_id), ("token_type_ids", part.types, 0)):
        if rows is not None:
            arrays[name] = np.full(real.shape, filler)
            arrays[name][real] = np.concatenate(rows)
    return arrays

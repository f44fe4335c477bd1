"""Running an encoder over many sequences, and getting its answers back in their order."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.errors import TrainingError

Item = TypeVar("Item", bound=Hashable)


class Ticks:
    """Moves a bar by one for each document, when its first window is read."""

    def __init__(self, bar: Any, owners: Sequence[int] | np.ndarray) -> None:
        self._bar, self._opens = bar, np.diff(owners, prepend=-1) > 0

    def __call__(self, rows: np.ndarray) -> None:
        self._bar.update(int(self._opens[rows].sum()))


@torch.inference_mode()
def read_rows(
    encoder: Encoder,
    part: Part,
    width: int,
    ticks: Ticks | None = None,
    reduce: Callable[[Tensor, np.ndarray], Tensor] = lambda output, _: output,
) -> NDArray[np.float32]:
    """A row for each picked position or else each sequence. `reduce` gets a pass's output and its rows."""
    sizes = np.array([*map(len, part.picked)] if part.picked else [1] * len(part.sequences), np.int64)
    packs, outputs = [], []
    for rows, output in encoder.infer(part):  # Nothing is read back until the end, so a GPU never waits.
        packs.append(rows)
        outputs.append(reduce(output, rows))
        if ticks:
            ticks(rows)
    if not packs:
        return np.zeros((0, width), np.float32)
    order = np.concatenate(packs)
    return require_finite(torch.cat(outputs).cpu()).numpy()[order.repeat(sizes[order]).argsort(kind="stable")]


def require_finite(outputs: Tensor) -> Tensor:
    if not outputs.isfinite().all():
        raise TrainingError("The model's output is not finite, so no prediction can be made from it.")
    return outputs


def distinct(items: Sequence[Item]) -> tuple[list[Item], list[int]]:
    """Each item once, and for every item the place of its copy. Notes repeat whole sentences."""
    places: dict[Item, int] = {}
    copies = [places.setdefault(item, len(places)) for item in items]
    return list(places), copies

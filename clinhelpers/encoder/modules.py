"""Changing a stock model's modules for a while, and copying them without their weights."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

from torch import Tensor, nn


@contextmanager
def replaced_forward(module: Any, forward: Callable[..., Any]) -> Iterator[None]:
    module.forward = forward
    try:
        yield
    finally:
        del module.forward


def twin(model: nn.Module, swapped: Mapping[int, Tensor] | None = None) -> Any:
    """A copy with the same weights. `swapped` replaces some of them, by their `id`."""
    shared = {id(own): own for own in chain(model.parameters(), model.buffers())}
    return copy.deepcopy(model, shared | dict(swapped or {}))


def body_linears(model: Any) -> list[tuple[nn.Module, str, nn.Linear]]:
    """The encoder's linear layers, each after its parent and its name there. Head and pooler are left out."""
    return [
        (parent, name, child)
        for parent_name, parent in model.base_model.named_modules()
        for name, child in parent.named_children()
        if type(child) is nn.Linear and "pooler" not in (parent_name, name)
    ]

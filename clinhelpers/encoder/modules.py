"""Changing a stock model's modules for a while, and copying them without their weights."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from torch import nn


@contextmanager
def replaced_forward(module: Any, forward: Callable[..., Any]) -> Iterator[None]:
    module.forward = forward
    try:
        yield
    finally:
        del module.forward


def twin(model: nn.Module) -> Any:
    return copy.deepcopy(model, {id(own): own for own in chain(model.parameters(), model.buffers())})

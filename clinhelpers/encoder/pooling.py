"""What a head gets to see of the last hidden states: a row per sequence, or some positions only."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from clinhelpers.encoder.modules import replaced_forward

_KEYS_AND_VALUES = ("key", "value", "k_lin", "v_lin", "Wqkv")


@contextmanager
def pooled(model: Any, offsets: Tensor) -> Iterator[None]:
    """Stock heads pool each row, and a pack is one row. So they get a row of one token per sequence."""
    pooling = POOLINGS[pooling_of(model)]

    def pool(body: Any, _: Any, output: Any) -> None:
        states = output.last_hidden_state.squeeze(0)
        output.last_hidden_state = pooling(states, offsets)[:, None]
        if getattr(body, "pooler", None) is not None:
            output.pooler_output = body.pooler(output.last_hidden_state)

    with model.base_model.register_forward_hook(pool):
        yield


@contextmanager
def only_at(model: Any, rows: Tensor, columns: Tensor) -> Iterator[None]:
    """The head reads these positions as one row. A head as wide as the vocabulary is a fifth of the work."""

    def pick(body: Any, _: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state[rows, columns][None]

    with model.base_model.register_forward_hook(pick):
        yield


@contextmanager
def last_layer_at(model: Any, columns: Tensor) -> Iterator[None]:
    """For a pack of which only these positions are read. The others still give their keys and values."""

    def at_columns(linear: Any, states: Tensor) -> Tensor:
        found = type(linear).forward(linear, states.index_select(1, columns))
        return found.new_zeros(*states.shape[:2], linear.out_features).index_copy_(1, columns, found)

    layers = next(own for own in model.base_model.modules() if isinstance(own, nn.ModuleList))
    with ExitStack() as changes:
        for name, module in layers[-1].named_modules():
            if hasattr(module, "out_features") and not name.endswith(_KEYS_AND_VALUES):
                changes.enter_context(replaced_forward(module, partial(at_columns, module)))
        yield


def pooling_of(model: Any) -> str:
    return "mean" if getattr(model.config, "classifier_pooling", "cls") == "mean" else "first"


def _first(states: Tensor, offsets: Tensor) -> Tensor:
    return states.index_select(0, offsets[:-1])


def _mean(states: Tensor, offsets: Tensor) -> Tensor:
    tokens = torch.arange(len(states), dtype=offsets.dtype, device=states.device)
    owners = torch.searchsorted(offsets[1:], tokens, right=True)
    sums = states.new_zeros(len(offsets) - 1, states.shape[1], dtype=torch.float32)
    return sums.index_add(0, owners, states.float()) / offsets.diff()[:, None]


POOLINGS = {"first": _first, "mean": _mean}

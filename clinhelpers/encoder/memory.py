"""Keeping training within memory, by smaller packs and by recomputing activations."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from clinhelpers.encoder.device import Hardware

# What one layer keeps for the backward pass, per token and hidden unit.
_FULL_BYTES, _HALF_BYTES = 100, 64
_TOO_MUCH = 2**60
_ATTENTION_DROPOUT = ("attention_probs_dropout_prob", "attention_dropout")


class Memory:
    def __init__(self, model: Any, hardware: Hardware) -> None:
        self._model, config = model, model.config
        self._budget = hardware.activation_budget(model.num_parameters())
        layers = config.num_hidden_layers
        self._per_token = (
            layers
            * config.hidden_size
            * (_FULL_BYTES if hardware.training_precision == "fp32" else _HALF_BYTES)
        )
        # With dropout, attention on a CPU keeps three floats for every head and pair of tokens.
        quadratic = not hardware.on_cuda and any(getattr(config, name, 0) for name in _ATTENTION_DROPOUT)
        self._per_pair = 12 * layers * config.num_attention_heads * quadratic
        self._reach = np.max(getattr(config, "attention_window", math.inf))  # Longformer's is a list.
        self.recomputing = self.has_recomputed = False
        self.limit: int | None = None  # Of tokens in a pass, once memory has run out.

    @property
    def tokens(self) -> int:
        """How many tokens of short sequences fit in one pass."""
        return max(self._budget // self._per_token, 1)

    def prepare(self, lengths: Sequence[int]) -> None:
        """If a pass over these would not fit, each layer keeps only its input and runs again later."""
        self.recompute(not self.holds(lengths) and self._model.supports_gradient_checkpointing)

    def holds(self, lengths: Sequence[int]) -> bool:
        """Whether all activations of these sequences fit."""
        return (
            sum(n * (self._per_token + self._per_pair * min(n, self._reach)) for n in lengths) <= self._budget
        )

    def economise(self, lengths: Sequence[int]) -> bool:
        """After a pass over these ran out of memory. False if there is nothing left to try."""
        if len(lengths) > 1 and self.limit != 1:
            self.limit = max(min(sum(lengths), self.limit or sum(lengths)) // 2, 1)
            return True
        could_recompute = self._model.training and self._per_token < _TOO_MUCH
        self._per_token = _TOO_MUCH
        return could_recompute

    def recompute(self, wanted: bool) -> None:
        if wanted and not self.recomputing:
            self._model.config.use_cache = False  # An encoder has no cache, but transformers warns.
            self._switch("enable")({"use_reentrant": False})
        elif self.recomputing and not wanted:
            self._switch("disable")()
        self.recomputing, self.has_recomputed = wanted, wanted or self.has_recomputed

    def _switch(self, verb: str) -> Any:
        # transformers renamed these within the range of versions that we support.
        newer = getattr(self._model, f"activation_checkpointing_{verb}", None)
        return newer or getattr(self._model, f"gradient_checkpointing_{verb}")

"""One forward pass through a stock model, packed or padded."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from torch import Tensor

from clinhelpers.encoder.attention import PACKED, Boundaries, FlashBoundaries
from clinhelpers.encoder.buckets import Buckets
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.modules import twin
from clinhelpers.encoder.pack import Part, make_pack, pad
from clinhelpers.encoder.pooling import last_layer_at, only_at, pooled, pooling_of
from clinhelpers.encoder.process import onednn_for_fp32, reusing_memory, sleeping_threads
from clinhelpers.encoder.segments import Segments
from clinhelpers.encoder.sparse import run_independently


@dataclass(frozen=True)
class Forward:
    """Both ways give the head's output in fp32 and in order. A pass changes the model while it lasts.

    Attributes:
        per_sequence: Whether the output has a row per sequence. Otherwise it has a row per token.
        onednn: Whether oneDNN multiplies fp32 matrices, in place of torch's usual library.
        padded_because: Why the model runs on padded batches; None when it runs packed.
    """

    model: Any
    hardware: Hardware
    per_sequence: bool
    first_position: int
    pad_id: int
    flash: bool = False
    onednn: bool = False
    padded_because: str | None = None

    def __call__(self, part: Part, trim: bool = True) -> Tensor:
        """`trim` spares the last layer the positions that no head reads. A GPU gains nothing from that."""
        with self.cpu_settings():
            if self.padded_because:
                return run_independently(self._padded, self.model.config, part, self.per_sequence)
            return self._packed(part, trim)

    @contextmanager
    def cpu_settings(self) -> Iterator[None]:
        """Applies the process-wide settings for a CPU. It may be nested, and held over many passes."""
        with ExitStack() as settings:
            if self.hardware.on_cpu:
                settings.enter_context(reusing_memory)
                settings.enter_context(sleeping_threads)
            if self.onednn:
                settings.enter_context(onednn_for_fp32)
            yield

    def twin(self) -> "Forward":
        """The same with the same weights, for another thread."""
        return replace(self, model=twin(self.model))

    def _packed(self, part: Part, trim: bool) -> Tensor:
        pack, lengths = make_pack(part, self.first_position), [len(ids) for ids in part.sequences]
        inputs = {name: self.hardware.send(array) for name, array in pack.items()}
        offsets, starts = inputs.pop("offsets"), pack["offsets"][:-1]
        boundaries = self._boundaries(lengths, offsets)
        with self.packed_attention(), self.hardware.autocast(), ExitStack() as changes:
            if self.per_sequence:
                changes.enter_context(pooled(self.model, offsets))
            changes.enter_context(self._picking(part, np.zeros_like(starts), starts))
            if self.hardware.on_cpu and self.hardware.precision == "bf16":
                changes.enter_context(self.model.base_model.embeddings.register_forward_hook(_to_bf16))
            if trim and self.hardware.on_cpu:
                changes.enter_context(self._trimming(part, starts, sum(lengths)))
            return self.model(**inputs, boundaries=boundaries)[0].flatten(0, -2).float()

    def _padded(self, part: Part) -> Tensor:
        inputs, rows = pad(part, self.pad_id), np.arange(len(part.sequences))
        with self.hardware.autocast(), self._picking(part, rows, np.zeros_like(rows)):
            output = self.model(**{name: self.hardware.send(array) for name, array in inputs.items()})[0]
        if output.ndim == 2 or part.picked is not None:
            return output.flatten(0, -2).float()
        real = self.hardware.send(np.flatnonzero(inputs["attention_mask"]))
        return output[:, : inputs["input_ids"].shape[1]].flatten(0, 1)[real].float()

    @contextmanager
    def packed_attention(self) -> Iterator[None]:
        """Switches only for the block, so that `model` stays an ordinary model for anyone else."""
        config = self.model.config
        before, config._attn_implementation = config._attn_implementation, PACKED
        try:
            yield
        finally:
            config._attn_implementation = before

    def _boundaries(self, lengths: list[int], offsets: Tensor) -> Boundaries:
        if self.flash:
            return FlashBoundaries(offsets, max(lengths))
        # Buckets pay in training and with oneDNN. Otherwise torch's fused attention is faster.
        uses_buckets = self.model.training or self.onednn or self.hardware.precision != "fp32"
        if self.hardware.segment_tokens or not uses_buckets:
            return Segments(lengths, offsets, self.hardware.segment_tokens)
        return Buckets(lengths, self.model.config.num_attention_heads, self.onednn)

    def _picking(self, part: Part, rows: np.ndarray, starts: np.ndarray) -> AbstractContextManager[None]:
        """Takes the row of the input that each sequence lies in, and the column where it starts."""
        if part.picked is None:
            return nullcontext()
        own_rows = rows.astype(np.int64).repeat([len(positions) for positions in part.picked])
        return only_at(self.model, self.hardware.send(own_rows), self.hardware.send(_read(part, starts)))

    def _trimming(self, part: Part, starts: np.ndarray, tokens: int) -> AbstractContextManager[None]:
        if part.picked is None and not (self.per_sequence and pooling_of(self.model) == "first"):
            return nullcontext()
        read = np.unique(_read(part, starts)).astype(np.int64)
        gains = 0 < len(read) < 0.8 * tokens
        return last_layer_at(self.model, self.hardware.send(read)) if gains else nullcontext()


def _to_bf16(_: Any, inputs: Any, embedded: Tensor) -> Tensor:
    """The hidden states then stay in bf16. Autocast would convert them back and forth in every layer."""
    return embedded.bfloat16()


def _read(part: Part, starts: np.ndarray) -> np.ndarray:
    """The picked positions, or else each sequence's first."""
    if part.picked is None:
        return starts
    return np.concatenate(part.picked) + starts.repeat([len(positions) for positions in part.picked])

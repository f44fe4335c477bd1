"""A stock transformers model, run on packs of sequences."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint as recomputed
from transformers import AutoModel, AutoModelForMaskedLM, AutoModelForSequenceClassification

from clinhelpers.encoder.allowance import usable_threads, using_threads
from clinhelpers.encoder.check import PathCheck
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.copies import Copies
from clinhelpers.encoder.cpu import gains_from_onednn
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.dropout import replace_dropout
from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.memory import Memory
from clinhelpers.encoder.pack import Part, group_for_threads, group_lengths
from clinhelpers.encoder.replicas import Loss, Replicas
from clinhelpers.encoder.sparse import padded_length
from clinhelpers.encoder.threads import rounds, side_by_side, thread_count
from clinhelpers.encoder.tokenizer import Ids, Tokenizer
from clinhelpers.encoder.weights import load_weights
from clinhelpers.errors import SettingError, is_out_of_memory

T = TypeVar("T")
_SMALLEST_SHARED_WIDTH = 256  # A narrower model spends its time in Python, which threads cannot share.
_TOKENS_PER_THREAD = 128  # With fewer, a thread mostly waits for the weights to come from memory.
_MOST_REPLICAS = 4  # Each needs its own gradients.
_PACKS_PER_THREAD = 6  # With fewer, their sizes are evened out, so that no thread waits for the last one.


class Encoder:
    """A model with its head, its tokenizer, and the fastest path that is right.

    Attributes:
        per_sequence: Whether the output has a row per sequence. Otherwise it has a row per token.
        head_is_new: Whether any of the head's weights are random, because the checkpoint has none.
        int8: Whether `infer` uses the copy that `quantize` made.
    """

    def __init__(
        self, checkpoint: Checkpoint, auto_class: Any, hardware: Hardware, seed: int = 0, **options: Any
    ) -> None:
        self.checkpoint, self.hardware, self.int8 = checkpoint, hardware, False
        self.per_sequence = auto_class is AutoModelForSequenceClassification
        # Weights that get no new head must meet text spelt as it was when they were trained.
        self.tokenizer = Tokenizer(
            checkpoint, leading_space=auto_class not in (AutoModel, AutoModelForMaskedLM)
        )
        with hardware.seeded(seed):
            model, self.head_is_new = load_weights(checkpoint, auto_class, **options)
        self.model = model.to(hardware.device).eval()
        replace_dropout(self.model)
        self._memory, self._last_pass = Memory(self.model, hardware), list[int]()
        ids = checkpoint.first_position, self.tokenizer.stock.pad_token_id or 0
        onednn = hardware.on_cpu and gains_from_onednn()
        wanted = Forward(self.model, hardware, self.per_sequence, *ids, flash=hardware.flash, onednn=onednn)
        self._check = PathCheck(self.model.config, self.tokenizer, checkpoint.window(None))
        self._forward = self._check.fastest(wanted)
        self._training_forward: Forward | None = None
        self._replicas: Replicas | None = None
        self._copies = Copies(self._forward, self._check)

    @property
    def padded_because(self) -> str | None:
        """Why the model runs on padded batches; None when it runs packed."""
        return self._forward.padded_because

    @property
    def flash(self) -> bool:
        return self._forward.flash

    @property
    def pack_tokens(self) -> int:
        usual = self.hardware.pack_tokens(self.model.training)
        tokens = self.hardware.wanted_pack or (
            min(usual, self._memory.tokens) if self.model.training else usual
        )
        return min(tokens, self._memory.limit or tokens)

    def quantize(self) -> None:
        if not self.hardware.on_cpu or self.hardware.precision != "fp32":
            raise SettingError("int8 goes with a CPU and fp32 only. Leave device and precision at 'auto'.")
        self._copies.quantize(self.tokenizer)
        self.int8 = True

    def within_memory(self, work: Callable[..., T], *arguments: Any) -> T:
        """If memory runs out, the work starts again with packs of half the size, and then recomputing."""
        while True:
            try:
                return work(*arguments)
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error) or not self._memory.economise(self._last_pass):
                    raise
            if self.model.training:
                self.clear_gradients()
            torch.cuda.empty_cache()  # Only here are the error and the tensors in its frames gone.

    def packs(self, sequences: Sequence[Ids]) -> list[list[int]]:
        """Positions of the sequences, in groups that each fit one forward pass."""
        return self.bundles([[ids] for ids in sequences])

    def bundles(self, documents: Sequence[Sequence[Ids]]) -> list[list[int]]:
        """The same for documents whose sequences must stay together. One that is too large stands alone."""
        if self.padded_because is None:
            sizes = [sum(map(len, sequences)) for sequences in documents]
            if (threads := self._training_threads(sum(sizes))) > 1:
                return group_for_threads(sizes, max(self.pack_tokens // threads, 1), threads)
            return group_lengths(sizes, self.pack_tokens)
        widths = [max(self._lengths(sequences)) for sequences in documents]
        groups: list[list[int]] = []
        room = 0
        for position in sorted(range(len(widths)), key=lambda position: -widths[position]):
            if len(documents[position]) > room:
                groups.append([])
                room = self.pack_tokens // widths[position]
            groups[-1].append(position)
            room -= len(documents[position])
        return groups

    def __call__(self, sequences: Sequence[Ids], types: Sequence[Ids] | None = None) -> Tensor:
        """The head's output in fp32, in order, from one forward pass."""
        return self._pass(self._forward, Part(sequences, types))

    def infer(self, part: Part) -> Iterator[tuple[np.ndarray, Tensor]]:
        """For a part of any size: each pass's rows of it, and their output, which is still on the device."""

        @torch.inference_mode()
        def work(forward: Forward, rows: np.ndarray) -> tuple[np.ndarray, Tensor]:
            return rows, self._pass(forward, part.only(rows))

        with self._at_work():
            packs, threads = self._plan_inference(part)
            tokens = sum(map(len, part.sequences))
            yield from side_by_side(work, self._copies.take(threads, tokens, self.int8), packs)

    def backward(self, parts: Sequence[Part], loss_of: Loss) -> list[Tensor]:
        """In training, adds the gradient of each part's loss to the model's, and returns the losses."""
        losses, lengths = list[Tensor](), [self._lengths(part.sequences) for part in parts]
        if self._replicas:
            self._replicas.read_weights()
        for rows in rounds(lengths, self._training_threads(sum(map(sum, lengths))), self._memory.holds):
            together = [parts[row] for row in rows]
            self._last_pass = [length for row in rows for length in lengths[row]]
            if self._replicas and self._shares_cores and self._memory.holds(self._last_pass):
                losses += self._replicas.backward(together, loss_of)
                continue
            for part in together:
                (loss := loss_of(self.run(part), part)).backward()
                losses.append(loss.detach())
        return losses

    def run(self, part: Part) -> Tensor:
        """The output for a part of any size. Of several passes none keeps activations: each runs again."""
        groups = group_lengths(self._lengths(part.sequences), self.pack_tokens)
        if len(groups) == 1:
            return self._pass(self._forward, part)

        def one(_: Tensor, rows: list[int]) -> Tensor:
            return self._pass(self._forward, part.only(rows))

        # The tensor tells torch whose random state the second run has to restore.
        anchor = next(self.model.parameters())
        return torch.cat([recomputed(one, anchor, rows, use_reentrant=False) for rows in groups])

    def settle_training_path(self) -> Forward:
        """The first call decides, on the weights as they are then."""
        self._training_forward = self._training_forward or self._choose_training_path()
        return self._training_forward

    @contextmanager
    def training(self) -> Iterator[None]:
        """Dropout on, and gradients that are freed at the end."""
        forward = self.settle_training_path()
        embedding = self.model.get_input_embeddings()
        # On a CPU, allocating a vocabulary-sized gradient at every step costs more than the optimiser
        # does. Instead the rows that were used are added into one that is kept.
        if self._has_sparse_rows:
            embedding.sparse, embedding.weight.grad = True, torch.zeros_like(embedding.weight)
        self.model.train()
        self._copies.forget_weights()
        try:
            # Layers that run again do so in the backward pass, and need the same attention there.
            with nullcontext() if self.padded_because else forward.packed_attention(), self._at_work():
                # A padded model draws its dropout from torch's one generator, which threads cannot share.
                if self._shares_cores and not self.padded_because:
                    self._replicas = Replicas(forward, thread_count(_MOST_REPLICAS))
                yield
        finally:
            embedding.sparse, self._replicas = False, None
            self._memory.recompute(False)
            self.model.eval().zero_grad()

    @property
    def lookup_table(self) -> Tensor | None:
        """The embeddings, if a training pass touches only the rows of its own pieces."""
        is_untied = self.model.get_output_embeddings() is None
        suits = self._has_sparse_rows and self.padded_because is None and is_untied
        return self.model.get_input_embeddings().weight if suits else None

    def clear_gradients(self) -> None:
        embedding = self.model.get_input_embeddings()
        kept = embedding.weight.grad if getattr(embedding, "sparse", False) else None
        self.model.zero_grad()
        if kept is not None:
            embedding.weight.grad = kept.zero_()

    def describe(self) -> dict[str, Any]:
        packed = "flash" if self.flash else "sdpa"
        return {
            **(self._training_forward or self._forward).hardware.describe(),
            "prediction_precision": self.hardware.precision,
            "onednn_for_fp32": self._forward.onednn,
            "path": "padded" if self.padded_because else "packed",
            "attention": self.model.config._attn_implementation if self.padded_because else packed,
            "recomputed_activations": self._memory.has_recomputed,
            "pack_after_memory_ran_out": self._memory.limit,
            "padded_because": self.padded_because,
            "tokenizer_repairs": self.tokenizer.repairs,
        }

    @property
    def _has_sparse_rows(self) -> bool:
        return type(self.model.get_input_embeddings()) is torch.nn.Embedding and self.hardware.on_cpu

    def _choose_training_path(self) -> Forward:
        """A CPU predicts in fp32, and may train in half precision if that passes the check."""
        precision = self.hardware.training_precision
        # BigBird's sparse attention fails under a CPU's autocast, on longer texts than the check has.
        if precision == self.hardware.precision or self.checkpoint.config.model_type == "big_bird":
            return self._forward
        half = replace(self._forward, hardware=replace(self.hardware, precision=precision))
        return self._forward if self._check.fault_of(half, self._forward) else half

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        with using_threads(usable_threads()), self._forward.cpu_settings():
            yield

    @property
    def _shares_cores(self) -> bool:
        """Whether threads may take a pack each. After memory has run out, they may not."""
        is_wide = self.model.config.hidden_size >= _SMALLEST_SHARED_WIDTH
        return self.hardware.on_cpu and is_wide and not self._memory.limit

    def _training_threads(self, tokens: int) -> int:
        most = min(min(tokens, self.pack_tokens) // _TOKENS_PER_THREAD, _MOST_REPLICAS)
        return thread_count(most) if self._replicas and self._shares_cores else 1

    def _plan_inference(self, part: Part) -> tuple[list[np.ndarray], int]:
        """Each pack's rows of the part, and how many packs run side by side."""
        lengths = self._lengths(part.sequences)
        order = np.argsort(-np.array(lengths), kind="stable")  # Neighbours share attention calls.
        packs = [order[pack] for pack in self.packs([part.sequences[row] for row in order])]
        if not (packs and self._shares_cores):
            return packs, 1
        if max(lengths) > self.pack_tokens and not self.int8:
            return packs, 1  # Long sequences keep all cores busy anyway, and would take much memory.
        threads = thread_count(min(len(lengths), sum(lengths) // _TOKENS_PER_THREAD))
        if threads > 1 and len(packs) < _PACKS_PER_THREAD * threads and not self.padded_because:
            packs = list(map(np.array, group_for_threads(lengths, self.pack_tokens, threads)))
        return packs, thread_count(min(threads, len(packs)))

    def _lengths(self, sequences: Sequence[Ids]) -> list[int]:
        """With the padding that the model itself adds, as Longformer does."""
        config = self.checkpoint.config
        return [padded_length(config, len(ids)) if self.padded_because else len(ids) for ids in sequences]

    def _pass(self, forward: Forward, part: Part) -> Tensor:
        self._last_pass = lengths = self._lengths(part.sequences)
        if self.model.training:
            self._memory.prepare(lengths)
            forward = self._training_forward or forward
        return forward(part, trim=not self._memory.recomputing)

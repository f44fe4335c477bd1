"""A stock transformers model, run on packs of sequences."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint as recomputed
from transformers import AutoModel, AutoModelForMaskedLM, AutoModelForSequenceClassification

from clinhelpers.encoder.attention import PACKED, Boundaries, FlashBoundaries, group_lengths
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.dropout import replace_dropout
from clinhelpers.encoder.memory import Memory
from clinhelpers.encoder.pack import Part, make_pack, pad
from clinhelpers.encoder.pooling import only_at, pooled
from clinhelpers.encoder.tokenizer import Ids, Tokenizer
from clinhelpers.encoder.weights import load_weights
from clinhelpers.errors import is_out_of_memory

T = TypeVar("T")
# Attention is the only thing that mixes tokens in these, and its reach is known.
_PACKABLE = {"bert", "camembert", "distilbert", "electra", "modernbert", "roberta", "xlm-roberta"}


class Encoder:
    """A model with its head, its tokenizer, and the fastest path that is right.

    Attributes:
        per_sequence: Whether the output has a row per sequence. Otherwise it has a row per token.
        head_is_new: Whether any of the head's weights are random, because the checkpoint has none.
        padded_because: Why the model runs on padded batches; None when it runs packed.
    """

    def __init__(
        self, checkpoint: Checkpoint, auto_class: Any, hardware: Hardware, seed: int = 0, **options: Any
    ) -> None:
        self.checkpoint, self.hardware = checkpoint, hardware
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
        self.flash = hardware.flash
        self.padded_because = self._check_packing()
        if self.flash and self.padded_because:  # Flash attention takes only some head sizes.
            self.flash = False
            self.padded_because = self._check_packing()

    @property
    def pack_tokens(self) -> int:
        usual = self.hardware.pack_tokens(self.model.training)
        tokens = self.hardware.wanted_pack or (
            min(usual, self._memory.tokens) if self.model.training else usual
        )
        return min(tokens, self._memory.limit or tokens)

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

    def packs_by_length(self, sequences: Sequence[Ids]) -> list[np.ndarray]:
        """The same where the order is free. Neighbours of equal length share an attention call."""
        order = np.argsort([-len(ids) for ids in sequences], kind="stable")
        return [order[pack] for pack in self.packs([sequences[row] for row in order])]

    def bundles(self, documents: Sequence[Sequence[Ids]]) -> list[list[int]]:
        """The same for documents whose sequences must stay together. One that is too large stands alone."""
        if self.padded_because is None:
            return group_lengths([sum(map(len, sequences)) for sequences in documents], self.pack_tokens)
        widths = [max(map(len, sequences)) for sequences in documents]
        groups: list[list[int]] = []
        room = 0
        for position in sorted(range(len(widths)), key=lambda position: -widths[position]):
            if len(documents[position]) > room:
                groups.append([])
                room = self.pack_tokens // widths[position]
            groups[-1].append(position)
            room -= len(documents[position])
        return groups

    def __call__(
        self,
        sequences: Sequence[Ids],
        types: Sequence[Ids] | None = None,
        picked: Sequence[Ids] | None = None,
    ) -> Tensor:
        """The head's output in fp32, in order, from one forward pass."""
        self._last_pass = [len(ids) for ids in sequences]
        if self.model.training:
            self._memory.prepare(self._last_pass)
        run = self._run_padded if self.padded_because else self._run_packed
        return run(self.model, Part(sequences, types, picked=picked))

    def run(self, part: Part) -> Tensor:
        """The output for a part of any size. Of several passes none keeps activations: each runs again."""
        groups = group_lengths([len(ids) for ids in part.sequences], self.pack_tokens)
        if len(groups) == 1:
            return self(part.sequences, part.types, part.picked)
        slices = [slice(group[0], group[-1] + 1) for group in groups]
        passes = [[own and own[rows] for own in (part.sequences, part.types, part.picked)] for rows in slices]
        # The tensor tells torch whose random state the second run has to restore.
        anchor = next(self.model.parameters())
        return torch.cat(
            [recomputed(lambda _, one: self(*one), anchor, one, use_reentrant=False) for one in passes]
        )

    @contextmanager
    def training(self) -> Iterator[None]:
        """Dropout on, and gradients that are freed at the end."""
        embedding = self.model.get_input_embeddings()
        # On a CPU, allocating a vocabulary-sized gradient at every step costs more than the optimiser
        # does. Instead the rows that were used are added into one that is kept.
        if type(embedding) is torch.nn.Embedding and self.hardware.device.type == "cpu":
            embedding.sparse, embedding.weight.grad = True, torch.zeros_like(embedding.weight)
        self.model.train()
        try:
            # Layers that run again do so in the backward pass, and need the same attention there.
            with nullcontext() if self.padded_because else self._packed_attention():
                yield
        finally:
            embedding.sparse = False
            self._memory.recompute(False)
            self.model.eval().zero_grad()

    @property
    def lookup_table(self) -> Tensor | None:
        """The embeddings, if a training pass touches only the rows of its own pieces."""
        embedding, packed = self.model.get_input_embeddings(), self.padded_because is None
        is_sparse = type(embedding) is torch.nn.Embedding and self.hardware.device.type == "cpu"
        return (
            embedding.weight if is_sparse and packed and self.model.get_output_embeddings() is None else None
        )

    def clear_gradients(self) -> None:
        embedding = self.model.get_input_embeddings()
        kept = embedding.weight.grad if getattr(embedding, "sparse", False) else None
        self.model.zero_grad()
        if kept is not None:
            embedding.weight.grad = kept.zero_()

    def describe(self) -> dict[str, Any]:
        packed = "flash" if self.flash else "sdpa"
        return {
            **self.hardware.describe(),
            "path": "padded" if self.padded_because else "packed",
            "attention": self.model.config._attn_implementation if self.padded_because else packed,
            "recomputed_activations": self._memory.has_recomputed,
            "pack_after_memory_ran_out": self._memory.limit,
            "padded_because": self.padded_because,
            "tokenizer_repairs": self.tokenizer.repairs,
        }

    def _run_packed(self, model: Any, part: Part) -> Tensor:
        inputs = {
            name: self.hardware.send(a) for name, a in make_pack(part, self.checkpoint.first_position).items()
        }
        offsets, lengths = inputs.pop("offsets"), [len(ids) for ids in part.sequences]
        boundaries = (
            FlashBoundaries(offsets, max(lengths))
            if self.flash
            else Boundaries(lengths, self.hardware.segment_tokens)
        )
        pooling = pooled(model, offsets) if self.per_sequence and model is self.model else nullcontext()
        picking = self._picking(part, np.zeros(len(lengths), int), np.cumsum([0, *lengths[:-1]]))
        with self._packed_attention(), self.hardware.autocast(), pooling, picking:
            return model(**inputs, boundaries=boundaries)[0].flatten(0, -2).float()

    def _run_padded(self, model: Any, part: Part) -> Tensor:
        inputs = pad(part, self.tokenizer.stock.pad_token_id or 0)
        rows = np.arange(len(part.sequences))
        with self.hardware.autocast(), self._picking(part, rows, np.zeros_like(rows)):
            output = model(**{name: self.hardware.send(array) for name, array in inputs.items()})[0]
        if output.ndim == 2 or part.picked is not None:
            return output.flatten(0, -2).float()
        real = self.hardware.send(np.flatnonzero(inputs["attention_mask"]))
        return output[:, : inputs["input_ids"].shape[1]].flatten(0, 1)[real].float()

    def _picking(self, part: Part, rows: np.ndarray, starts: np.ndarray) -> AbstractContextManager[None]:
        """Takes the row of the input that each sequence lies in, and the column where it starts."""
        if part.picked is None:
            return nullcontext()
        counts = [len(positions) for positions in part.picked]
        columns = np.concatenate(part.picked) + starts.repeat(counts)
        return only_at(self.model, self.hardware.send(rows.repeat(counts)), self.hardware.send(columns))

    @contextmanager
    def _packed_attention(self) -> Iterator[None]:
        """Switches only for the block, so that `model` stays an ordinary model for anyone else."""
        before, self.model.config._attn_implementation = self.model.config._attn_implementation, PACKED
        try:
            yield
        finally:
            self.model.config._attn_implementation = before

    def _check_packing(self) -> str | None:
        """Compares packed with padded outputs, since a leak between sequences raises no error."""
        config = self.model.config
        if config.model_type not in _PACKABLE or getattr(config, "is_decoder", False):
            return f"{config.model_type} is not known to be safe to pack"
        tolerance = 1e-4 if self.hardware.precision == "fp32" else 3e-2
        sequences, types = self._probe()
        checks = [(self.model.base_model, Part(sequences, types), tolerance)]
        if self.per_sequence:  # A few logits near zero round worse than hidden states do.
            checks.append((self.model, Part(sequences[:2], types and types[:2]), 10 * tolerance))
        for model, part, allowed in checks:
            try:
                with torch.inference_mode():
                    padded, packed = self._run_padded(model, part), self._run_packed(model, part)
                    gap = float((packed - padded).norm() / padded.norm())
            except (RuntimeError, TypeError, ValueError, IndexError) as error:
                if is_out_of_memory(error):
                    raise
                return f"the packed check failed: {type(error).__name__}: {str(error).splitlines()[0]}"
            if not gap <= allowed:
                return f"packed and padded outputs differ by {gap:.1e}"
        return None

    def _probe(self) -> tuple[list[Ids], list[Ids] | None]:
        """A short text, a pair, and a text longer than any local attention band."""
        single, pair = self.tokenizer.single, self.tokenizer.pair
        band = getattr(self.model.config, "local_attention", 0)
        limit = min(2 * band + 16, self.checkpoint.window(None))
        long = "pain in the left knee since a fall " * limit
        fever, cough, day, pain = self.tokenizer.ids(["no fever", "a cough", "on day two", long])
        texts = [(single, [fever]), (pair, [cough, day]), (single, [pain[: limit - single.size]])]
        types = [template.types(*parts)[:limit] for template, parts in texts]
        sequences = [template.ids(*parts)[:limit] for template, parts in texts]
        return sequences, types if self.tokenizer.marks_pairs else None

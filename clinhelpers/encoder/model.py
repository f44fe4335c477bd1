"""A stock transformers model, run on packs of sequences."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers.utils import logging

from clinhelpers.encoder.attention import PACKED, Boundaries, group_lengths
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.dropout import replace_dropout
from clinhelpers.encoder.tokenizer import Ids, Tokenizer
from clinhelpers.errors import Unavailable

# Attention is the only thing that mixes tokens in these, and its reach is known.
_PACKABLE = {"bert", "camembert", "distilbert", "electra", "modernbert", "roberta", "xlm-roberta"}


class Encoder:
    """A model with a head that answers per token, its tokenizer, and the fastest path that is right.

    Attributes:
        head_is_new: Whether any of the head's weights are random, because the checkpoint has none.
        padded_because: Why the model runs on padded batches; None when it runs packed.
    """

    def __init__(
        self, checkpoint: Checkpoint, auto_class: Any, hardware: Hardware, seed: int = 0, **options: Any
    ) -> None:
        self.checkpoint, self.hardware = checkpoint, hardware
        self.tokenizer = Tokenizer(checkpoint)
        with hardware.seeded(seed):
            model, self.head_is_new = _load_weights(checkpoint, auto_class, options)
        self.model = model.to(hardware.device).eval()
        replace_dropout(self.model)
        self._stock_attention = self.model.config._attn_implementation
        self.padded_because = self._check_packing()

    def packs(self, sequences: Sequence[Ids], tokens: int | None = None) -> list[list[int]]:
        """Positions of the sequences, in groups that each fit one forward pass."""
        tokens = tokens or self.hardware.pack_tokens(self.model.training)
        lengths = [len(ids) for ids in sequences]
        if self.padded_because is None:
            return group_lengths(lengths, tokens)
        groups: list[list[int]] = []
        for position in sorted(range(len(lengths)), key=lambda position: -lengths[position]):
            if not groups or (len(groups[-1]) + 1) * lengths[groups[-1][0]] > tokens:
                groups.append([])
            groups[-1].append(position)
        return groups

    def __call__(self, sequences: Sequence[Ids]) -> Tensor:
        """The head's output in fp32: a row for each token of each sequence, in order."""
        run = self._run_padded if self.padded_because else self._run_packed
        return run(self.model, sequences)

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
            yield
        finally:
            embedding.sparse = False
            self.model.eval().zero_grad()

    def clear_gradients(self) -> None:
        embedding = self.model.get_input_embeddings()
        kept = embedding.weight.grad if getattr(embedding, "sparse", False) else None
        self.model.zero_grad()
        if kept is not None:
            embedding.weight.grad = kept.zero_()

    def describe(self) -> dict[str, Any]:
        return {
            **self.hardware.describe(),
            "path": "padded" if self.padded_because else "packed",
            "padded_because": self.padded_because,
            "tokenizer_repairs": self.tokenizer.repairs,
        }

    def _run_packed(self, model: Any, sequences: Sequence[Ids], types: Sequence[Ids] | None = None) -> Tensor:
        lengths = [len(ids) for ids in sequences]
        positions = [np.arange(length) + self.checkpoint.first_position for length in lengths]
        rows = {"input_ids": sequences, "position_ids": positions, "token_type_ids": types}
        inputs = {name: self._tensor(np.concatenate(row)[None]) for name, row in rows.items() if row}
        with self._attention(PACKED), self.hardware.autocast():
            output = model(**inputs, boundaries=Boundaries(lengths, self.hardware.segment_tokens))
        return output[0].squeeze(0).float()

    def _run_padded(self, model: Any, sequences: Sequence[Ids], types: Sequence[Ids] | None = None) -> Tensor:
        lengths = np.array([len(ids) for ids in sequences])
        real = np.arange(lengths.max()) < lengths[:, None]

        def pad(rows: Sequence[Ids], filler: int) -> Tensor:
            padded = np.full(real.shape, filler)
            padded[real] = np.concatenate(rows)
            return self._tensor(padded)

        inputs = {"input_ids": pad(sequences, self.tokenizer.stock.pad_token_id or 0)}
        if types:
            inputs["token_type_ids"] = pad(types, 0)
        mask = self._tensor(real)
        with self.hardware.autocast():
            output = model(**inputs, attention_mask=mask.long())
        return output[0][:, : real.shape[1]][mask].float()

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.hardware.device)

    @contextmanager
    def _attention(self, name: str) -> Iterator[None]:
        """Switches only for the call, so that `model` stays an ordinary model for anyone else."""
        self.model.config._attn_implementation = name
        try:
            yield
        finally:
            self.model.config._attn_implementation = self._stock_attention

    def _check_packing(self) -> str | None:
        """Compares packed with padded hidden states, since a leak between sequences raises no error."""
        config = self.model.config
        if config.model_type not in _PACKABLE or getattr(config, "is_decoder", False):
            return f"{config.model_type} is not known to be safe to pack"
        sequences, types = self._probe()
        try:
            with torch.inference_mode():
                padded = self._run_padded(self.model.base_model, sequences, types)
                packed = self._run_packed(self.model.base_model, sequences, types)
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            return f"the packed check failed: {type(error).__name__}: {str(error).splitlines()[0]}"
        gap = float((packed - padded).norm() / padded.norm())
        tolerance = 1e-4 if self.hardware.precision == "fp32" else 3e-2
        return None if gap <= tolerance else f"packed and padded outputs differ by {gap:.1e}"

    def _probe(self) -> tuple[list[Ids], list[Ids] | None]:
        """A short text, a pair, and a text longer than any local attention band."""
        stock, config = self.tokenizer.stock, self.model.config
        band = getattr(config, "local_attention", 0)
        limit = min(2 * band + 16, self.checkpoint.window(None))
        backend = stock.backend_tokenizer
        encodings = [backend.encode("no fever"), backend.encode("a cough", "on day two")]
        (long,) = self.tokenizer.split(["pain in the left knee since a fall " * limit])
        body = long.ids[: limit - len(self.tokenizer.prefix) - len(self.tokenizer.suffix)]
        sequences = [np.array(encoding.ids[:limit], np.int64) for encoding in encodings]
        types = [np.array(encoding.type_ids[:limit], np.int64) for encoding in encodings]
        sequences.append(self.tokenizer.add_special_tokens(body))
        types.append(np.zeros_like(sequences[-1]))
        return sequences, types if getattr(config, "type_vocab_size", 0) > 1 else None


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hides the report that a new head is untrained, and the bars for loading and saving."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **{**kwargs, "disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def _load_weights(checkpoint: Checkpoint, auto_class: Any, options: dict[str, Any]) -> tuple[Any, bool]:
    try:
        with quiet_transformers():
            model, loading = auto_class.from_pretrained(
                checkpoint.folder,
                dtype=torch.float32,
                trust_remote_code=False,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
                **options,
            )
    except Exception as error:  # Each weight format has error classes of its own.
        raise Unavailable(f"{checkpoint.name} cannot be loaded: {str(error).splitlines()[0]}") from error
    unfilled = [*loading["missing_keys"], *(key for key, *_ in loading["mismatched_keys"])]
    body = [key for key in unfilled if key.startswith(f"{model.base_model_prefix}.") and "pooler" not in key]
    if body:
        raise Unavailable(
            f"{checkpoint.name} lacks {len(body)} of its encoder's weights, such as {min(body)}."
        )
    return model, bool(unfilled)

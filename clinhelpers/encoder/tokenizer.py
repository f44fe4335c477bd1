"""A checkpoint's tokenizer, with the usual traps closed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray
from transformers import AutoTokenizer

from clinhelpers.document import Offsets
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.errors import Unavailable

Ids = NDArray[np.int64]


@dataclass(frozen=True, slots=True, repr=False)
class Pieces:
    """One text's pieces, without special tokens."""

    ids: Ids
    offsets: Offsets
    joined: NDArray[np.bool_]  # Whether the tokenizer counts a piece to the same word as the one before.


class Tokenizer:
    """Tokenises running text. `stock` is the transformers tokenizer, and saves with the same repairs."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.stock = _load(checkpoint)
        self.repairs = _repairs(self.stock)
        if self.repairs:
            self.stock = _load(checkpoint, **self.repairs)
        # A copy without the post-processor, whose trimming of offsets can cut off a text's first letter.
        self._backend = tokenizers.Tokenizer.from_str(self.stock.backend_tokenizer.to_str())
        self._backend.post_processor = None
        self._backend.encode_special_tokens = True  # "[SEP]" in a note is text.
        probe = self.stock.backend_tokenizer.encode("a")
        content = [position for position, owner in enumerate(probe.sequence_ids) if owner is not None]
        self.prefix = np.array(probe.ids[: content[0]], np.int64)
        self.suffix = np.array(probe.ids[content[-1] + 1 :], np.int64)

    def split(self, texts: Sequence[str]) -> Iterator[Pieces]:
        for first in range(0, len(texts), 1024):
            for encoding in self._backend.encode_batch(texts[first : first + 1024], add_special_tokens=False):
                offsets = np.fromiter(chain.from_iterable(encoding.offsets), np.int32).reshape(-1, 2)
                joined = np.diff(np.array(encoding.word_ids), prepend=-1) == 0
                yield Pieces(np.array(encoding.ids, np.int64), offsets, joined)

    def add_special_tokens(self, ids: Ids) -> Ids:
        return np.concatenate([self.prefix, ids, self.suffix])


def _load(checkpoint: Checkpoint, **options: bool) -> Any:
    try:
        tokenizer: Any = AutoTokenizer.from_pretrained(
            checkpoint.folder,
            config=checkpoint.config,
            trust_remote_code=False,
            split_special_tokens=True,
            **options,
        )
    except Exception as error:  # The tokenizers library raises plain Exception.
        raise Unavailable(f"The tokenizer of {checkpoint.name} cannot be loaded: {error}") from error
    if not tokenizer.is_fast:
        raise Unavailable(f"{checkpoint.name} has no tokenizer that reports character offsets.")
    backend = tokenizer.backend_tokenizer
    # Some tokenizer files, all-MiniLM-L6-v2's among them, silently cut and pad to a fixed length.
    backend.no_truncation()
    backend.no_padding()
    # The generic tokenizer class takes these options and then keeps what its file says.
    if "add_prefix_space" in options:
        backend.pre_tokenizer.add_prefix_space = options["add_prefix_space"]
    if "do_lower_case" in options:
        backend.normalizer.lowercase = options["do_lower_case"]
    return tokenizer


def _repairs(tokenizer: Any) -> dict[str, bool]:
    """Options that the checkpoint's own files get wrong."""
    backend, repairs = tokenizer.backend_tokenizer, {}
    # Byte-level BPE spells a word differently without a space before it.
    if getattr(backend.pre_tokenizer, "add_prefix_space", True) is False:
        repairs["add_prefix_space"] = True
    # Without a tokenizer config, BERT's tokenizer lower-cases even for a cased vocabulary.
    if hasattr(backend.normalizer, "lowercase"):
        words = [piece for piece in backend.get_vocab() if piece.isalpha()]
        uncased = sum(not word.islower() and word != word.lower() for word in words) < 0.01 * len(words)
        if backend.normalizer.lowercase != uncased:
            repairs["do_lower_case"] = uncased
    return repairs

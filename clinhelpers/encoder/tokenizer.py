"""A checkpoint's tokenizer, with the usual traps closed."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from string import ascii_uppercase
from typing import Any

import numpy as np
import tokenizers
from numpy.typing import NDArray
from transformers import AutoTokenizer, BertTokenizer

from clinhelpers.document import Offsets
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.module_files import read_settings
from clinhelpers.errors import Unavailable
from clinhelpers.words import UNSPACED

Ids = NDArray[np.int64]


@dataclass(frozen=True, slots=True, repr=False)
class Pieces:
    """One text's pieces, without special tokens."""

    ids: Ids
    offsets: Offsets
    joined: NDArray[np.bool_]  # Whether the tokenizer counts a piece to the same word as the one before.


class Template:
    """The special tokens around one text or two, read off an example."""

    def __init__(self, example: tokenizers.Encoding) -> None:
        rows = zip(example.sequence_ids, example.ids, example.type_ids, strict=True)
        runs = [(text, list(run)) for text, run in groupby(rows, lambda row: row[0])]
        self._runs = [(text, np.array([row[1] for row in run], np.int64)) for text, run in runs]
        self._types = [np.array([row[2] for row in run], np.int64) for _, run in runs]
        self.size: int = example.sequence_ids.count(None)
        self.before: int = example.sequence_ids.index(0)

    def ids(self, *texts: Ids) -> Ids:
        return np.concatenate([special if text is None else texts[text] for text, special in self._runs])

    def types(self, *texts: Ids) -> Ids:
        runs = zip(self._runs, self._types, strict=True)
        return np.concatenate(
            [own if text is None else own[:1].repeat(len(texts[text])) for (text, _), own in runs]
        )


class Tokenizer:
    """Tokenises running text. `stock` is the transformers tokenizer, and saves with the same repairs."""

    def __init__(self, checkpoint: Checkpoint, leading_space: bool = True) -> None:
        self.stock = _load(checkpoint)
        self.repairs = _repairs(checkpoint, self.stock, leading_space)
        if self.repairs:
            self.stock = _load(checkpoint, **self.repairs)
        # A copy without the post-processor, whose trimming of offsets can cut off a text's first letter.
        self._backend = tokenizers.Tokenizer.from_str(self.stock.backend_tokenizer.to_str())
        self._backend.post_processor = None
        self._backend.encode_special_tokens = True  # "[SEP]" in a note is text.
        self.single = Template(self.stock.backend_tokenizer.encode("a"))
        self.pair = Template(self.stock.backend_tokenizer.encode("a", "a"))
        # The second text of a pair is marked only where transformers itself would mark it.
        self.marks_pairs = (
            "token_type_ids" in self.stock.model_input_names
            and getattr(checkpoint.config, "type_vocab_size", 0) > 1
        )

    def isolate_characters(self) -> None:
        """From now on no piece spans two Chinese or Japanese characters, so an entity can end at either."""
        alone = tokenizers.pre_tokenizers.Split(tokenizers.Regex(UNSPACED), "isolated")
        steps = [step for step in (self._backend.pre_tokenizer, alone) if step is not None]
        self._backend.pre_tokenizer = tokenizers.pre_tokenizers.Sequence(steps)

    def split(self, texts: Sequence[str]) -> Iterator[Pieces]:
        for first in range(0, len(texts), 1024):
            for encoding in self._backend.encode_batch(texts[first : first + 1024], add_special_tokens=False):
                offsets = np.fromiter(chain.from_iterable(encoding.offsets), np.int32).reshape(-1, 2)
                joined = np.diff(np.array(encoding.word_ids), prepend=-1) == 0
                yield Pieces(np.array(encoding.ids, np.int64), offsets, joined)

    def ids(self, texts: Sequence[str]) -> Iterator[Ids]:
        """Like `split`, for tasks that need no offsets."""
        for first in range(0, len(texts), 1024):
            encodings = self._backend.encode_batch_fast(texts[first : first + 1024], add_special_tokens=False)
            yield from (np.array(encoding.ids, np.int64) for encoding in encodings)


def _load(checkpoint: Checkpoint, **options: bool) -> Any:
    # Chinese ALBERTs and RoBERTas come with BERT's vocabulary file, which their own classes cannot read.
    is_mixed = checkpoint.has_word_pieces_only and checkpoint.config.model_type in (
        "albert",
        "bert",
        "roberta",
    )
    load: Any = partial(AutoTokenizer.from_pretrained, config=checkpoint.config)
    load = BertTokenizer.from_pretrained if is_mixed else load
    try:
        tokenizer = load(checkpoint.folder, trust_remote_code=False, split_special_tokens=True, **options)
    except Exception as error:  # The tokenizers library raises plain Exception.
        # When transformers cannot read a SentencePiece file, it tries it as tiktoken's and reports only that.
        cause = "its SentencePiece file is damaged. Copy it again." if "tiktoken" in str(error) else error
        raise Unavailable(f"The tokenizer of {checkpoint.name} cannot be loaded: {cause}") from error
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


def _repairs(checkpoint: Checkpoint, tokenizer: Any, leading_space: bool) -> dict[str, bool]:
    """Options that the checkpoint's own files get wrong."""
    backend, repairs = tokenizer.backend_tokenizer, {}
    # Byte-level BPE spells a word differently without a space before it. A trained head keeps its spelling.
    lacks_space = getattr(backend.pre_tokenizer, "add_prefix_space", True) is False
    if leading_space and lacks_space and not checkpoint.has_task_head:
        repairs["add_prefix_space"] = True
    if hasattr(backend.normalizer, "lowercase"):
        lowercase = _should_lowercase(checkpoint, backend.get_vocab())
        if backend.normalizer.lowercase != lowercase:
            repairs["do_lower_case"] = lowercase
    return repairs


def _should_lowercase(checkpoint: Checkpoint, vocabulary: Collection[str]) -> bool:
    stated = read_settings(checkpoint.folder / "tokenizer_config.json").get("do_lower_case")
    if stated is None:
        stated = (read_settings(checkpoint.folder / "tokenizer.json").get("normalizer") or {}).get(
            "lowercase"
        )
    if stated is None:  # BERT's tokenizer would then lower-case even for a cased vocabulary, as BioBERT's.
        words = [token for token in vocabulary if token.isalpha()]
        return sum(word != word.lower() for word in words) < 0.01 * len(words)
    # One stated setting is known to be wrong. bert-base-chinese keeps capitals and has no token for any, so
    # each word with one becomes [UNK]. A head or a pooling that was trained like that must still get [UNK].
    lacks_capitals = "a" in vocabulary and not any(letter in vocabulary for letter in ascii_uppercase)
    return stated or (lacks_capitals and not checkpoint.has_task_head and not checkpoint.modules)

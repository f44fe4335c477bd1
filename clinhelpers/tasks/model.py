"""What every kind of trainable model shares."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from torch import Tensor, nn

from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.weights import quiet_transformers
from clinhelpers.errors import SettingError
from clinhelpers.formats.text import LINE_END
from clinhelpers.output.new import new_folder
from clinhelpers.paths import PathLike, private_folder
from clinhelpers.problem import Problem
from clinhelpers.progress import progress_bar
from clinhelpers.recipe import Recipe
from clinhelpers.scoring.answers import USUAL_THRESHOLD
from clinhelpers.tasks import exposure
from clinhelpers.tasks.int8_check import Int8Check, answers_agree
from clinhelpers.tasks.reading import distinct

TEXTS_AT_ONCE = 4096
_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Model(ABC):
    AUTO_CLASS: ClassVar[Any]
    # Part of every run's key. Raise it when a change to this task moves its numbers.
    METHOD_VERSION: ClassVar[int]
    HEAD_RATE: ClassVar[float] = 1  # The head's learning rate, as a multiple of the encoder's.

    def __init__(self, encoder: Encoder, recipe: Recipe) -> None:
        self.encoder, self.recipe = encoder, recipe
        self.window = encoder.checkpoint.window(recipe.window)
        self.adapted_on = exposure.adapted_on(encoder.checkpoint)
        self.facts: dict[str, Any] = getattr(encoder.model.config, "clinhelpers_head", {})

    def save(self, folder: PathLike) -> None:
        """Writes a checkpoint that plain transformers loads, into a new or empty folder."""
        with new_folder(Path(folder).expanduser()) as draft:
            self._write(private_folder(draft))  # Weights can give away the notes that they were trained on.

    def _write(self, target: Path) -> None:
        if self.adapted_on:
            (target / exposure.FILE).write_text("\n".join(sorted(self.adapted_on)))
        self.encoder.model.config.clinhelpers = {"window": self.window, "truncate": self.recipe.truncate}
        self.encoder.tokenizer.stock.model_max_length = self.encoder.checkpoint.window(None)
        with quiet_transformers():
            self.encoder.model.save_pretrained(target)
            self.encoder.tokenizer.stock.save_pretrained(target)

    def annotate(self, documents: Sequence[Document], examples: Sequence[Any] | None = None) -> list[Any]:
        """A prediction per document. `examples` spares the tokenising of documents that were encoded."""
        return self._in_blocks(documents, examples, self._infer)

    def lessons(self, train: Sequence[Document]) -> list[Any]:
        """The training documents, encoded. It is called before any other document is."""
        return self.encode(train)

    def validate(self, documents: Sequence[Document], examples: Sequence[Any]) -> list[Any]:
        """Predictions for the validation documents. A model with a threshold chooses it on them."""
        return self.annotate(documents, examples)

    def vary(self, batch: Sequence[Any], progress: float, random: np.random.Generator) -> Sequence[Any]:
        """A batch as it is trained on at this point, from 0 at the first update to 1 at the last."""
        return batch

    @abstractmethod
    def encode(self, documents: Sequence[Document]) -> list[Any]:
        """Each document as this tokenizer and window see it."""

    @abstractmethod
    def parts(self, batch: Sequence[Any]) -> tuple[int, list[Part]]:
        """How many targets a batch of encoded documents has, and the batch cut into forward passes."""

    @abstractmethod
    def loss(self, logits: Tensor, part: Part) -> Tensor:
        """The sum of one part's losses. It never waits for the device."""

    @abstractmethod
    def _infer(self, examples: Sequence[Any], bar: Any) -> list[Any]: ...

    def _in_blocks(
        self, documents: Sequence[Document], examples: Sequence[Any] | None, infer: Callable[..., list[Any]]
    ) -> list[Any]:
        self.encoder.model.eval()
        predictions: list[Any] = []
        with progress_bar("Predicting", len(documents), "text") as bar:
            for first in range(0, len(documents), TEXTS_AT_ONCE):
                rows = slice(first, first + TEXTS_AT_ONCE)
                block = examples[rows] if examples else self.encode(documents[rows])
                predictions += self.encoder.within_memory(infer, block, bar)
        return predictions

    def _sent_targets(self, part: Part) -> Tensor:
        assert part.targets is not None
        return self.encoder.hardware.send(part.targets)


class Predictor(Model):
    """A model with a head for a corpus's labels."""

    def __init__(self, encoder: Encoder, recipe: Recipe) -> None:
        super().__init__(encoder, recipe)
        names = encoder.model.config.id2label
        self.outputs: list[str] = [names[index] for index in range(len(names))]
        self._output_ids = {name: index for index, name in enumerate(self.outputs)}
        self.int8_check = Int8Check(encoder)

    @property
    def threshold(self) -> float:
        return self.facts.get("threshold", USUAL_THRESHOLD)

    def _answer_texts(self, texts: Sequence[str], pairs: Sequence[str | None] | None = None) -> list[Any]:
        """A prediction for each of a user's texts. Equal ones are read once."""
        own, copies = distinct(list(zip(texts, pairs or [None] * len(texts), strict=True)))
        documents = [Document("", text, text_pair=pair) for text, pair in own]
        found = self.annotate(documents)
        self.int8_check(documents, found, self.annotate, answers_agree)
        return [found[row] for row in copies]

    @classmethod
    def untrained(
        cls, checkpoint: Checkpoint, problem: Problem, recipe: Recipe, seed: int, device: str = "auto"
    ) -> Self:
        hardware, options = Hardware.choose(device, recipe).for_fine_tuning(), cls._head_options(problem)
        options["label2id"] = {name: index for index, name in options["id2label"].items()}
        encoder = Encoder(checkpoint, cls.AUTO_CLASS, hardware, seed, **options)
        # What a saved model knows of itself. It replaces what a fine-tuned checkpoint brought along.
        encoder.model.config.clinhelpers_head = cls._head_facts(problem)
        # A checkpoint that is already fine-tuned would otherwise keep a head made for other labels.
        head = getattr(encoder.model, "classifier", None)
        if isinstance(last := getattr(head, "out_proj", head), nn.Linear):
            with hardware.seeded(seed):
                nn.init.normal_(last.weight, std=getattr(checkpoint.config, "initializer_range", 0.02))
                nn.init.zeros_(last.bias)
        return cls(encoder, recipe)

    @classmethod
    def _head_facts(cls, problem: Problem) -> dict[str, Any]:
        """For a head that plain transformers cannot decode: its kind, and what it needs to be decoded."""
        return {}

    @classmethod
    @abstractmethod
    def _head_options(cls, problem: Problem) -> dict[str, Any]: ...


def checked_texts(texts: object) -> list[str]:
    if (
        not isinstance(texts, Iterable)
        or isinstance(texts, Mapping | Corpus)
        or getattr(texts, "ndim", 1) > 1
    ):
        raise SettingError(f"Give a list or column of texts, not a {type(texts).__name__}.")
    checked = [checked_text(text, position) for position, text in enumerate(texts)]
    if checked and all(map(_names_a_file, checked)):
        raise SettingError("These are the names of files. Give the texts in them.")
    return checked


def with_plain_line_ends(text: str) -> str:
    """The readers write every line end as a line feed, so a model was trained on no other."""
    return LINE_END.sub("\n", text)


def _names_a_file(text: str) -> bool:
    return "." in text and os.path.isfile(text)  # noqa: PTH113  Path.is_file raises on a long text.


def checked_text(text: object, position: int) -> str:
    if not isinstance(text, str):
        raise SettingError(f"Item {position} is a {type(text).__name__}, not text.")
    if _SURROGATE.search(text):
        raise SettingError(f"Item {position} is not valid Unicode: it was probably decoded wrongly.")
    return text

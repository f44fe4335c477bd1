"""Fine-tuning one model, outside any study."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Any

from clinhelpers.corpora.loading import as_corpus
from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.errors import SettingError
from clinhelpers.paths import PathLike
from clinhelpers.recipe import Recipe
from clinhelpers.scoring.entities import entity_f1
from clinhelpers.tasks.tagging import Tagger
from clinhelpers.training.loop import Epoch, fit


def finetune(
    model: PathLike,
    corpus: Corpus | PathLike,
    *,
    recipe: Recipe | dict[str, Any] | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Tagger:
    """Trains by exactly the recipe on "train" (or "all").

    The validation split is read only if the recipe has a patience, and the best epoch is then kept.
    """
    corpus, recipe = as_corpus(corpus), Recipe.of(recipe)
    if not isinstance(seed, Integral) or seed < 0:
        raise SettingError(f"seed={seed!r}: give a whole number, 0 or more.")
    if recipe.patience and "validation" not in corpus:
        raise SettingError(f"patience needs a validation split, and {corpus.name} has none.")
    train = corpus.training_documents()
    validation = corpus.labelled("validation") if recipe.patience else []
    require_entities(train, corpus.name)
    tagger = Tagger.untrained(find_checkpoint(model), corpus.labels, recipe, seed, device)
    train_tagger(tagger, train, validation, seed)
    return tagger


def train_tagger(
    tagger: Tagger,
    train: Sequence[Document],
    validation: Sequence[Document],
    seed: int,
    name: str = "Training",
) -> list[Epoch]:
    validate = partial(_score, tagger, validation) if validation else None
    return fit(tagger, tagger.encode(train), seed, validate, name)


def require_entities(train: Sequence[Document], corpus: str) -> None:
    if not any(document.spans for document in train):
        raise SettingError(f"The training documents of {corpus} hold no entity to learn from.")


def _score(tagger: Tagger, documents: Sequence[Document]) -> float:
    return entity_f1(documents, tagger.annotate(documents))

"""Fine-tuning one model."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from clinhelpers.corpora.loading import as_corpus
from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.sharing import using_device
from clinhelpers.errors import SettingError
from clinhelpers.paths import PathLike
from clinhelpers.problem import Problem
from clinhelpers.recipe import Recipe
from clinhelpers.scoring.metrics import measure
from clinhelpers.tasks.kinds import choose_model, is_frozen
from clinhelpers.tasks.model import Predictor
from clinhelpers.training.loop import Epoch, best_epoch, fit
from clinhelpers.training.snapshot import Snapshot


def finetune(
    model: PathLike,
    corpus: Corpus | PathLike,
    *,
    recipe: Recipe | dict[str, Any] | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Any:
    """Trains the model for the corpus's task by exactly the recipe on "train" (or "all").

    The validation split is read only if the recipe has a patience, and the best epoch is then kept.
    """
    corpus, recipe = as_corpus(corpus), Recipe.of(recipe)
    if not isinstance(seed, Integral) or seed < 0:
        raise SettingError(f"seed={seed!r}: give a whole number, 0 or more.")
    if recipe.patience and "validation" not in corpus:
        raise SettingError(f"patience needs a validation split, and {corpus.name} has none.")
    if is_frozen(corpus.task, recipe):
        raise SettingError("Retrieval and frozen probes fine-tune nothing. Use ch.evaluate, or ch.embed.")
    train = corpus.training_documents()
    validation = corpus.labelled("validation") if recipe.patience else []
    require_lessons(corpus.problem, train, corpus.name)
    checkpoint = find_checkpoint(model)
    kind, recipe = choose_model(corpus.task, checkpoint, recipe, train)
    untrained = kind.untrained(checkpoint, corpus.problem, recipe, seed, device)
    untrained.facts["text_columns"] = list(corpus.text_columns)
    with using_device(device):
        train_model(untrained, corpus.problem, train, validation, seed)
    return untrained


def train_model(
    model: Predictor,
    problem: Problem,
    train: Sequence[Document],
    validation: Sequence[Document],
    seed: int,
    name: str = "Training",
    bars: Sequence[float] = (),
    snapshot: Snapshot | None = None,
) -> tuple[list[Epoch], list[Any]]:
    """The epochs and, if it ran in this process, the best one's predictions for the validation documents."""
    lessons = model.lessons(train)
    examples, best, best_score = model.encode(validation), [], 0.0

    def validate() -> float:
        nonlocal best, best_score
        predictions = model.validate(validation, examples)
        score = measure(problem, validation, predictions)
        if score >= best_score:
            best, best_score = predictions, score
        return score

    history = fit(model, lessons, seed, validate if validation else None, name, bars, snapshot)
    return history, best if best_score == best_epoch(history).validation else []


def require_lessons(problem: Problem, train: Sequence[Document], corpus: str) -> None:
    if problem.task in ("tagging", "text") and not any(document.spans for document in train):
        raise SettingError(f"The training documents of {corpus} hold no entity to learn from.")
    if problem.task in ("triples", "linking") and not any(document.answers for document in train):
        raise SettingError(f"The training documents of {corpus} hold no answer to learn from.")
    if problem.task == "classification" and len({tuple(document.labels or ()) for document in train}) < 2:
        raise SettingError(
            f"The training documents of {corpus} all have the same answer, so there is nothing to learn."
        )

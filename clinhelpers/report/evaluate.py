"""Comparing models in one call."""

import os
from collections.abc import Sequence
from itertools import product
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from clinhelpers.corpora.loading import as_corpus
from clinhelpers.corpus import Corpus
from clinhelpers.encoder.checkpoint import find_checkpoints
from clinhelpers.paths import PathLike
from clinhelpers.recipe import Recipe
from clinhelpers.report.results import Results
from clinhelpers.study.batch import Batch
from clinhelpers.study.cluster import Cluster
from clinhelpers.study.executors import AUTO
from clinhelpers.study.finding import as_scored
from clinhelpers.study.plan import Plan
from clinhelpers.study.proposals import Search
from clinhelpers.study.settings import Parameters, Settings
from clinhelpers.study.store import Store
from clinhelpers.study.study import Study, distinct_names
from clinhelpers.study.typed import seed_list

Source: TypeAlias = Corpus | PathLike | pd.DataFrame


def evaluate(
    corpus: Source | Sequence[Source],
    models: PathLike | Sequence[PathLike],
    *,
    recipe: Recipe | dict[str, Any] | None = None,
    learning_rates: float | Sequence[float] | None = None,
    prune_after: int | None = None,
    search: Search | dict[str, Any] | None = None,
    seeds: int | Sequence[int] = 3,
    train_documents: int | Literal["all"] = "all",
    validation_documents: int | Literal["all"] = "all",
    refit: bool = False,
    score_test: bool = True,
    word_scores: bool = False,
    keep_weights: bool = False,
    metric: str | None = None,
    folds: int | Literal["auto"] = 1,
    device: str = "auto",
    executor: Any = AUTO,
    slurm: dict[str, Any] | None = None,
    runs_dir: PathLike | None = None,
) -> Results:
    """Fine-tunes each model on each corpus with each seed, beside the cheap baselines.

    The epoch is chosen on validation data and test is scored once. A run that is stored is not repeated.
    A run that fails is a row that says why. Only if every model fails is that an error.

    Args:
        learning_rates: A grid to search on validation data with the first seed, in place of the recipe's.
        prune_after: Stop that grid's trials after this many epochs, and train only the best in full.
        search: In place of that grid, a search by Optuna over learning rate, batch size and warm-up.
        seeds: How many, or which.
        train_documents, validation_documents: Use a fixed sample of this size. Test is never capped.
        refit: Train again on train and validation together, for the number of epochs that was chosen.
        score_test: False leaves the test split unread, for choosing a recipe.
        word_scores: Store a tagger's probabilities for every word, for `Results.tokens`.
        keep_weights: Keep the first run's model, for `Results.model`.
        metric: The one that chooses epochs and leads the tables, in place of the corpus's.
        folds: Cross-validate a corpus that has no test split. "auto" does if it is small.
        executor, slurm: "auto" (side by side on a CPU's cores where that is faster), "here", "gpus",
            "slurm" with what its jobs ask for, or any Executor.
        runs_dir: The run store. The default is $CLINHELPERS_RUNS, or else runs/.
    """
    plan = Plan(
        recipe=Recipe.of(recipe),
        learning_rates=[] if learning_rates is None else np.ravel(learning_rates).tolist(),
        prune_after=prune_after,
        search=Search(**search) if isinstance(search, dict) else search,
        seeds=seed_list(seeds),
        train_documents=train_documents,
        validation_documents=validation_documents,
        refit=refit,
    )
    sources = [corpus] if isinstance(corpus, Corpus | pd.DataFrame | str | os.PathLike) else corpus
    corpora = [as_scored(as_corpus(source), metric, word_scores) for source in sources]
    checkpoints = {checkpoint.name: checkpoint for checkpoint in find_checkpoints(models)}
    names = distinct_names([corpus.name for corpus in corpora])
    study = Study(
        dict(zip(names, corpora, strict=True)),
        checkpoints,
        dict.fromkeys(product(names, checkpoints), plan),
        Batch(Store(runs_dir), device, executor, Cluster(**slurm or {})),
        keep_weights=keep_weights,
        use="score" if score_test else "choose",
        folds=Parameters(folds=folds).folds or 1,
    )
    manifest = study.run()
    if all(entry.failed for entry in manifest.entries if entry.model in checkpoints or not checkpoints):
        study.require_success()
    return Results(manifest)


def redraw(notebook: str, profile: str = "laptop", **parameters: Any) -> Results:
    """A notebook's results as they were last stored. BioBERT's laptop profile comes with the package."""
    return Results(Study.from_settings(Settings(notebook, profile=profile, redraw=True, **parameters)).run())

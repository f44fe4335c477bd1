"""From a notebook's settings to its corpora, its checkpoints and the place where it runs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from clinhelpers.corpora.cblue import OFF_THE_HUB
from clinhelpers.corpora.codes import has_codes, simplify
from clinhelpers.corpora.loading import load
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import Corpus
from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.errors import SettingError, Unavailable, suggestion
from clinhelpers.problem import HALF_FOR_TRAINING, HeldOut
from clinhelpers.scoring.metrics import main_metrics
from clinhelpers.study.batch import Batch
from clinhelpers.study.memory import Memory
from clinhelpers.study.settings import Settings
from clinhelpers.study.store import Store
from clinhelpers.training.splits import require_whole

T = TypeVar("T")
_FOR_OWN_TABLES = {"text", "label", "group", "split", "sheet", "inclusive_ends"}


def make_batch(settings: Settings) -> Batch:
    given, store = settings.given, Store(settings.given.runs_dir)
    memory = (
        Memory.for_redrawing(store, settings.request) if given.redraw else Memory(store, settings.request)
    )
    return Batch(memory.store, given.device, given.executor, settings.cluster, memory, given.show_text)


def find_model(model: str, settings: Settings) -> Checkpoint | Unavailable:
    """Something missing is a row that says so if the profile named it, and an error if the user did."""
    given = settings.given

    def find() -> Checkpoint:
        if folder := (given.folders or {}).get(model):
            return replace(find_checkpoint(Path(folder)), name=model)
        if model in OFF_THE_HUB and not Path(model).is_dir():
            advice = f"{OFF_THE_HUB[model]} Then set folders: {model}=FOLDER"
            raise Unavailable(f"{model} is not on the Hub. {advice}")
        return find_checkpoint(model, settings.files["download"])

    named = [*(given.models or ()), *(given.phase_1 or ()), *(given.folders or ())]
    return attempt(find, required=model in named and settings.insists)


def find_corpus(source: str, settings: Settings) -> Corpus | Unavailable:
    given, profile, is_own = settings.given, settings.profile, source not in REGISTRY
    columns = given.model_dump(include=_FOR_OWN_TABLES, exclude_none=True) if is_own else {}
    options = {
        **settings.files,
        **columns,
        "empty": given.empty,
        "label_separator": given.label_separator,
        "labels": profile.get("labels", {}).get(source),
    }
    held_out = HALF_FOR_TRAINING if profile.get("half_for_training") else HeldOut(by_types=bool(given.path))
    find = partial(
        _prepare,
        partial(load, source, **options),
        settings.codes,
        bool(given.top_codes),
        held_out if is_own else None,
        given.metric,
        profile.get("word_scores", False),
    )
    found = attempt(find, required=bool(given.corpora or given.path) and settings.insists)
    return found.loaded_by(find) if isinstance(found, Corpus) else found


def as_scored(corpus: Corpus, metric: str | None, word_scores: bool) -> Corpus:
    if not metric and not word_scores:
        return corpus
    if metric and metric not in (known := main_metrics(corpus.problem)):
        raise SettingError(f"{metric} is no metric for {corpus.name}. {suggestion(metric, known)}")
    changes: dict[str, Any] = {
        "metric": metric or corpus.problem.metric,
        "word_scores": word_scores and corpus.task == "tagging",
    }
    scored = replace(corpus, problem=replace(corpus.problem, **changes))
    return scored.derived_from(corpus, partial(as_scored, metric=metric, word_scores=word_scores))


def attempt(find: Callable[[], T], required: bool) -> T | Unavailable:
    try:
        return find()
    except Unavailable as error:
        if required:
            raise
        return error


def _prepare(
    read: Callable[[], Corpus],
    codes: dict[str, Any],
    must_drop_codes: bool,
    held_out: HeldOut | None,
    metric: str | None,
    word_scores: bool,
) -> Corpus:
    require_whole(corpus := read())
    if has_codes(corpus):
        can_drop = corpus.problem.multi_label or must_drop_codes  # A document's one code cannot be left out.
        corpus = simplify(corpus, **codes | ({} if can_drop else {"top_codes": None}))
    if held_out and "all" in corpus:
        corpus = replace(corpus, held_out=held_out)
    return as_scored(corpus, metric, word_scores)

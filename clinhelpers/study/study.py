"""Corpus x model x seed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from clinhelpers.corpora.loading import load
from clinhelpers.corpus import Corpus
from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.encoder.device import find_device
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.study.manifest import Entry, Manifest
from clinhelpers.study.run import Run
from clinhelpers.study.settings import Plan, Settings
from clinhelpers.study.splits import Splits, make_splits
from clinhelpers.study.store import Store
from clinhelpers.tasks.dictionary import DICTIONARY
from clinhelpers.training.finetune import require_entities

T = TypeVar("T")


@dataclass(repr=False)
class Study:
    """Everything is found and checked before the first run starts.

    Attributes:
        corpora, checkpoints: By name: the thing itself, or why it is not at hand.
        corpora_of: For a model that does not run on every corpus, those that it runs on.
        keep_weights: Keep the first run's weights: the first model, corpus and seed, whatever they score.
        score_test: False leaves the test split unread, for choosing a recipe.
    """

    corpora: Mapping[str, Corpus | Unavailable]
    checkpoints: Mapping[str, Checkpoint | Unavailable]
    plans: Mapping[str, Plan]
    store: Store
    corpora_of: Mapping[str, Sequence[str]] = field(default_factory=dict)
    device: str = "auto"
    keep_weights: bool = False
    score_test: bool = True

    def __post_init__(self) -> None:
        find_device(self.device)
        if DICTIONARY in self.plans:
            raise SettingError(f"{DICTIONARY} is the baseline's name. Give that folder as ./{DICTIONARY}.")
        if not self.score_test and any(plan.refit for plan in self.plans.values()):
            raise SettingError("refit trains on the validation split, so it needs the test split to score.")
        for model, checkpoint in self.checkpoints.items():
            if isinstance(checkpoint, Checkpoint):
                checkpoint.window(self.plans[model].recipe.window)
        self.splits = {name: make_splits(corpus) for name, corpus in self.loaded.items()}
        self._documents: dict[str, Splits] = {}
        for name, splits in self.splits.items():
            if self.score_test and not any(document.spans for document in splits.test):
                raise SettingError(
                    f"The test documents of {name} hold no entity, so there is nothing to score."
                )
            for model in self._models(name):
                require_entities(self._capped(name, self.plans[model]).train, name)

    @classmethod
    def from_settings(cls, settings: Settings) -> "Study":
        """Something missing is a row that says so if the profile named it, and an error if the user did."""
        given = settings.given
        loaded = {}
        for source in settings.corpora:
            read = partial(load, source, labels=settings.labels.get(source), data_dir=given.data_dir)
            loaded[source] = _attempt(partial(read, download=given.download), required=bool(given.corpora))
        names = dict(
            zip(loaded, distinct_names([getattr(c, "name", s) for s, c in loaded.items()]), strict=True)
        )
        return cls(
            corpora={names[source]: corpus for source, corpus in loaded.items()},
            checkpoints={
                model: _attempt(partial(find_checkpoint, model, given.download), required=bool(given.models))
                for model in settings.plans
            },
            plans=settings.plans,
            store=Store(given.runs_dir),
            corpora_of={model: [names[source] for source in on] for model, on in settings.corpora_of.items()},
            device=given.device,
            keep_weights=True,
        )

    @property
    def loaded(self) -> dict[str, Corpus]:
        return {name: corpus for name, corpus in self.corpora.items() if isinstance(corpus, Corpus)}

    def run(self) -> Manifest:
        """Executes the runs that are not stored yet."""
        entries: list[Entry] = []
        for name, corpus in self.corpora.items():
            models = self._models(name)
            if isinstance(corpus, Unavailable):
                entries += [Entry(name, model, unavailable=str(corpus)) for model in [*models, DICTIONARY]]
                continue
            entries += [self._run_model(name, corpus, model) for model in models]
            entries.append(self._run_baseline(name, corpus))
        return Manifest(Manifest.write(self.store, entries), entries, self._documents)

    def _models(self, corpus: str) -> list[str]:
        return [model for model in self.plans if corpus in self.corpora_of.get(model, [corpus])]

    def _capped(self, corpus: str, plan: Plan) -> Splits:
        caps = (None if cap == "all" else cap for cap in (plan.train_documents, plan.validation_documents))
        splits = self.splits[corpus].capped(*caps)
        return splits if self.score_test else replace(splits, test=[])

    def _run_model(self, name: str, corpus: Corpus, model: str) -> Entry:
        checkpoint, plan = self.checkpoints[model], self.plans[model]
        if isinstance(checkpoint, Unavailable):
            return Entry(name, model, unavailable=str(checkpoint))
        splits, keys = self._capped(name, plan), []
        for seed in plan.seeds:
            title = f"{name}, {Path(model).name}, seed {seed}"
            run = Run(splits, corpus.labels, checkpoint, plan.recipe, seed)
            if plan.refit:
                chosen = replace(run, splits=replace(splits, test=[])).result(self.store, self.device, title)
                recipe = plan.recipe.model_copy(
                    update={"epochs": chosen.record["chosen_epoch"], "patience": None}
                )
                run = replace(run, splits=splits.merged(), recipe=recipe)
            keep = self.keep_weights and (name, model, seed) == self._first_run()
            keys.append(self._key_of(run, title, keep))
        return self._entry(name, corpus, model, plan, keys)

    def _run_baseline(self, name: str, corpus: Corpus) -> Entry:
        """The baseline learns from as much as the best-supplied model does."""

        def supply(plan: Plan) -> Splits:
            return self._capped(name, plan).merged() if plan.refit else self._capped(name, plan)

        plans = [self.plans[model] for model in self._models(name)] or [Plan()]
        plan = max(plans, key=lambda plan: len(supply(plan).train))
        key = self._key_of(Run(supply(plan), corpus.labels, None, plan.recipe, 0), name)
        return self._entry(name, corpus, DICTIONARY, plan, [key])

    def _key_of(self, run: Run, title: str, keep_weights: bool = False) -> str:
        key = run.result(self.store, self.device, title, keep_weights).folder.name
        self._documents[key] = run.splits
        return key

    def _first_run(self) -> tuple[str, str, int]:
        return next(
            (name, model, self.plans[model].seeds[0])
            for name in self.splits
            for model in self._models(name)
            if isinstance(self.checkpoints[model], Checkpoint)
        )

    def _entry(self, name: str, corpus: Corpus, model: str, plan: Plan, keys: list[str]) -> Entry:
        return Entry(
            name,
            model,
            self.splits[name].protocol,
            keys,
            trained_on="train+validation" if plan.refit else "train",
            invented=corpus.invented,
            registered=corpus.registered,
            private=corpus.access == "restricted",
        )


def distinct_names(names: list[str]) -> list[str]:
    for name in names:
        if names.count(name) > 1:
            raise SettingError(f"Two corpora are both called {name}. Rename one, or run them apart.")
    return names


def _attempt(find: Callable[[], T], required: bool) -> T | Unavailable:
    try:
        return find()
    except Unavailable as error:
        if required:
            raise
        return error

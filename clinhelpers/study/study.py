"""Corpus x model x seed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from clinhelpers.corpora.cblue import OFF_THE_HUB
from clinhelpers.corpora.codes import has_codes, simplify
from clinhelpers.corpora.loading import load
from clinhelpers.corpora.pretraining import KNOWN, PHASE_1, Pretraining
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import Corpus
from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.encoder.device import Hardware, find_device
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.probes import latency
from clinhelpers.probes.lengths import Lengths
from clinhelpers.problem import HALF_FOR_TRAINING
from clinhelpers.study.manifest import Entry, Manifest
from clinhelpers.study.measurements import stored_timings
from clinhelpers.study.run import Run, Trained
from clinhelpers.study.search import Choice, search
from clinhelpers.study.settings import Plan, Settings
from clinhelpers.study.store import Store
from clinhelpers.tasks.exposure import require_unseen
from clinhelpers.tasks.kinds import BASELINES, is_frozen
from clinhelpers.training.finetune import require_lessons
from clinhelpers.training.splits import Splits, make_splits, require_whole

T = TypeVar("T")
Pair = tuple[str, str]  # A corpus and a model.


@dataclass(repr=False)
class Study:
    """Everything is found and checked before the first run starts.

    Attributes:
        corpora, checkpoints: By name: the thing itself, or why it is not at hand.
        plans: For each corpus and model that are to run together.
        pretraining: What is known about checkpoints, by name.
        keep_weights: Keep the first run's weights: the first model, corpus and seed, whatever they score.
        score_test: False leaves the test split unread, for choosing a recipe.
    """

    corpora: Mapping[str, Corpus | Unavailable]
    checkpoints: Mapping[str, Checkpoint | Unavailable]
    plans: Mapping[Pair, Plan]
    store: Store
    pretraining: Mapping[str, Pretraining] = field(default_factory=lambda: KNOWN)
    device: str = "auto"
    keep_weights: bool = False
    score_test: bool = True

    def __post_init__(self) -> None:
        find_device(self.device)
        for name in self.checkpoints.keys() & {name for own in BASELINES.values() for name in own}:
            raise SettingError(f"{name} is a baseline's name. Give that folder as ./{name}.")
        if not self.score_test and any(plan.refit for plan in self.plans.values()):
            raise SettingError("refit trains on the validation split, so it needs the test split to score.")
        self.splits = {name: make_splits(corpus) for name, corpus in self.loaded.items()}
        self._documents: dict[str, Splits] = {}
        for name, splits in self.splits.items():
            if not self.score_test and not splits.validation:
                raise SettingError(f"{name} has test queries only, so it needs score_test=True.")
            if self.score_test and not any(document.answers for document in splits.test):
                raise SettingError(
                    f"The test documents of {name} hold no entity or label, so there is nothing to score."
                )
        for (name, model), plan in self.plans.items():
            if isinstance(checkpoint := self.checkpoints[model], Checkpoint):
                checkpoint.window(plan.recipe.window)
            if name in self.splits:
                require_lessons(self.loaded[name].problem, self._capped(name, plan).train, name)
                is_frozen(self.loaded[name].task, plan.recipe)
        for (name, _), checkpoint in self.ready.items():
            require_unseen(checkpoint, [*self.splits[name].validation, *self.splits[name].test], name)

    @classmethod
    def from_settings(cls, settings: Settings) -> "Study":
        """Something missing is a row that says so if the profile named it, and an error if the user did."""
        given = settings.given
        loaded = {
            source: attempt(partial(_load_whole, source, settings), required=bool(given.corpora))
            for source in settings.corpora
        }
        names = dict(
            zip(loaded, distinct_names([getattr(c, "name", s) for s, c in loaded.items()]), strict=True)
        )
        named = [*(given.models or ()), *(given.phase_1 or ()), *(given.folders or ())]
        return cls(
            corpora={names[source]: corpus for source, corpus in loaded.items()},
            checkpoints={
                model: attempt(partial(_find_model, model, settings), required=model in named)
                for model in settings.models
            },
            plans={(names[source], model): plan for (source, model), plan in settings.plans.items()},
            store=Store(given.runs_dir),
            pretraining={**KNOWN, **dict.fromkeys(given.phase_1 or (), PHASE_1)},
            device=given.device,
            keep_weights=True,
        )

    @property
    def loaded(self) -> dict[str, Corpus]:
        return {name: corpus for name, corpus in self.corpora.items() if isinstance(corpus, Corpus)}

    @property
    def ready(self) -> dict[Pair, Checkpoint]:
        """What will be trained, in order."""
        pairs = ((name, model) for name in self.splits for model in self._models(name))
        return {pair: found for pair in pairs if isinstance(found := self.checkpoints[pair[1]], Checkpoint)}

    def run(self) -> Manifest:
        """Executes the runs that are not stored yet."""
        entries: list[Entry] = []
        for name, corpus in self.corpora.items():
            entries += [self._run_model(name, model) for model in self._models(name)]
            task = corpus.task if isinstance(corpus, Corpus) else REGISTRY[name].task
            entries += [self._run_baseline(name, baseline) for baseline in BASELINES.get(task, ())]
        return Manifest(Manifest.write(self.store, entries), entries, self._documents)

    def timings(self, **timing: Any) -> pd.DataFrame:
        """Each checkpoint's speed as `latency` gives it, measured unless it is stored."""
        hardware = Hardware.choose(self.device, next((plan.recipe for plan in self.plans.values()), None))
        plan = latency.Timing(**timing)
        settings = {"probe": "latency", "method": latency.METHOD_VERSION, "timing": plan.model_dump()}
        time = partial(latency.time_checkpoint, timing=plan, hardware=hardware)
        return latency.tidy(stored_timings(self.checkpoints, settings, time, hardware, self.store))

    @cached_property
    def lengths(self) -> dict[Pair, Lengths]:
        """Of the test documents."""
        return {pair: Lengths(self.tokenizers[pair[1]], self.splits[pair[0]].test) for pair in self.ready}

    @cached_property
    def tokenizers(self) -> dict[str, Tokenizer]:
        found = self.checkpoints.items()
        return {model: Tokenizer(own) for model, own in found if isinstance(own, Checkpoint)}

    def with_truncation_reversed(self) -> "Study":
        """Where a test document exceeds the window: the same runs truncated, or whole if they were cut."""
        plans = {}
        for (name, model), checkpoint in self.ready.items():
            if self.lengths[name, model].lengths.max() <= checkpoint.window(
                self.plans[name, model].recipe.window
            ):
                continue
            plan, (run, *_) = self.plans[name, model], self._choose(name, model)
            recipe = run.changed(truncate=not plan.recipe.truncate).recipe
            plans[name, model] = plan.settled(recipe)
        return self._derived(plans)

    def with_flat_tags(self) -> "Study":
        """Where spans are scored: the same runs with flat tags."""
        plans = {}
        for name, model in self.ready:
            plan, is_tagging = self.plans[name, model], self.loaded[name].task == "tagging"
            if is_tagging and plan.also_flat and "head" in (run := self._choose(name, model).run).settings:
                plans[name, model] = plan.settled(run.changed(head="flat").recipe)
        return self._derived(plans)

    def with_frozen_encoders(self) -> "Study":
        """The classification corpora again, by linear probes."""
        plans = {
            (name, model): plan.model_copy(update={"recipe": plan.recipe.model_copy(update={"frozen": True})})
            for (name, model), plan in self.plans.items()
            if name in self.loaded and self.loaded[name].task == "classification"
        }
        return self._derived(plans)

    def is_frozen(self, name: str, model: str) -> bool:
        return is_frozen(self.loaded[name].task, self.plans[name, model].recipe)

    def _derived(self, plans: Mapping[Pair, Plan]) -> "Study":
        corpora = {name: self.corpora[name] for name, _ in plans}
        return replace(self, corpora=corpora, plans=plans, keep_weights=False)

    def _models(self, corpus: str) -> list[str]:
        return [model for name, model in self.plans if name == corpus]

    def _capped(self, corpus: str, plan: Plan) -> Splits:
        splits = self.splits[corpus].capped(plan.train_documents, plan.validation_documents)
        if self.loaded[corpus].task == "retrieval" and self.score_test:  # There is nothing to choose.
            return replace(splits, validation=[])
        return splits if self.score_test else replace(splits, test=[])

    def _supply(self, corpus: str, plan: Plan) -> Splits:
        """For a learner that is fitted in one go."""
        return self._capped(corpus, plan).merged() if plan.refit else self._capped(corpus, plan)

    def _choose(self, name: str, model: str) -> Choice:
        plan = self.plans[name, model]
        run = Run(
            self._capped(name, plan),
            self.loaded[name].problem,
            self.ready[name, model],
            plan.recipe,
            plan.seeds[0],
        )
        proposer = None if run.frozen else plan.proposer()
        return search(run, proposer, self.store, self.device, f"{name}, {Path(model).name}")

    def _run_model(self, name: str, model: str) -> Entry:
        if (name, model) not in self.ready:
            return self._entry(name, model)
        plan, keys = self.plans[name, model], []
        if self.is_frozen(name, model):
            run = Run(
                self._supply(name, plan), self.loaded[name].problem, self.ready[name, model], plan.recipe, 0
            )
            return replace(self._entry(name, model, plan), runs=[self._key_of(run, name)])
        chosen, trials, trained = self._choose(name, model)
        first_trained = next(pair for pair in self.ready if not self.is_frozen(*pair))
        for seed in plan.seeds:
            run, title = replace(chosen, seed=seed), f"{name}, {Path(model).name}, seed {seed}"
            if plan.refit:
                trained = None
                first = replace(run, splits=replace(run.splits, test=[])).result(
                    self.store, self.device, title
                )
                run = replace(
                    run, splits=run.splits.merged(), threshold=first.record.get("threshold")
                ).changed(epochs=first.record["chosen_epoch"], patience=None)
            keep = self.keep_weights and (name, model) == first_trained and seed == plan.seeds[0]
            keys.append(self._key_of(run, title, keep, trained))
            trained = None
        return replace(self._entry(name, model, plan), runs=keys, trials=trials, sampled=bool(plan.search))

    def _run_baseline(self, name: str, baseline: str) -> Entry:
        """A baseline learns from as much as the best-supplied model does."""
        if name not in self.splits:
            return self._entry(name, baseline)
        plans = [self.plans[name, model] for model in self._models(name)] or [Plan()]
        plan = max(plans, key=lambda plan: len(self._supply(name, plan).train))
        key = self._key_of(
            Run(self._supply(name, plan), self.loaded[name].problem, baseline, plan.recipe, 0), name
        )
        return replace(self._entry(name, baseline, plan), runs=[key])

    def _key_of(
        self, run: Run, title: str, keep_weights: bool = False, trained: Trained | None = None
    ) -> str:
        run.result(self.store, self.device, title, keep_weights, trained)
        self._documents[run.key] = run.splits
        return run.key

    def _entry(self, name: str, model: str, plan: Plan | None = None) -> Entry:
        """Without a plan, it says why nothing ran."""
        corpus, known = self.corpora[name], self.pretraining.get(model, Pretraining())
        if isinstance(corpus, Unavailable):
            return Entry(name, model, REGISTRY[name].task, unavailable=str(corpus), phase=known.phase)
        if plan is None:
            return Entry(
                name, model, corpus.task, unavailable=str(self.checkpoints[model]), phase=known.phase
            )
        return Entry(
            name,
            model,
            corpus.task,
            self.splits[name].protocol,
            trained_on="train+validation" if plan.refit else "train",
            invented=corpus.invented,
            development=corpus.hidden_test,
            registered=corpus.registered,
            private=corpus.access == "restricted",
            phase=known.phase,
            seen_source=corpus.drawn_from if corpus.drawn_from in known.sources else "",
        )


def distinct_names(names: list[str]) -> list[str]:
    for name in names:
        if names.count(name) > 1:
            raise SettingError(f"Two corpora are both called {name}. Rename one, or run them apart.")
    return names


def _find_model(model: str, settings: Settings) -> Checkpoint:
    if folder := (settings.given.folders or {}).get(model):
        return replace(find_checkpoint(Path(folder)), name=model)
    if model in OFF_THE_HUB and not Path(model).is_dir():
        raise Unavailable(f"{model} is not on the Hub. {OFF_THE_HUB[model]} Then set folders: {model}=FOLDER")
    return find_checkpoint(model, settings.given.download)


def _load_whole(source: str, settings: Settings) -> Corpus:
    given = settings.given
    files = given.model_dump(include={"data_dir", "download", "empty"})
    corpus = load(source, labels=settings.labels.get(source), **files)
    require_whole(corpus)
    if has_codes(corpus):
        can_drop = corpus.problem.multi_label or given.top_codes  # A document's one code cannot be left out.
        corpus = simplify(corpus, **settings.codes | ({} if can_drop else {"top_codes": None}))
    if settings.half_for_training and "all" in corpus and source not in REGISTRY:
        corpus = replace(corpus, held_out=HALF_FOR_TRAINING)
    return corpus.with_word_scores() if settings.word_scores else corpus


def attempt(find: Callable[[], T], required: bool) -> T | Unavailable:
    try:
        return find()
    except Unavailable as error:
        if required:
            raise
        return error

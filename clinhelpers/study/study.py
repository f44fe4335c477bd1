"""Corpus x model x seed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from clinhelpers.corpora.pretraining import KNOWN, PHASE_1, Pretraining
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import Corpus
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.probes import latency
from clinhelpers.probes.lengths import Lengths
from clinhelpers.problem import Task
from clinhelpers.recipe import Recipe
from clinhelpers.study import measurements
from clinhelpers.study.batch import Batch
from clinhelpers.study.chain import Chain, Finished
from clinhelpers.study.finding import find_corpus, find_model, make_batch
from clinhelpers.study.folds import pool
from clinhelpers.study.jobs import Keep
from clinhelpers.study.manifest import Entry, Manifest
from clinhelpers.study.plan import Plan
from clinhelpers.study.run import Run
from clinhelpers.study.settings import Settings
from clinhelpers.study.shares import Share
from clinhelpers.tasks.exposure import require_unseen
from clinhelpers.tasks.kinds import BASELINES, is_frozen
from clinhelpers.training.finetune import require_lessons
from clinhelpers.training.splits import Splits, count_folds

Pair = tuple[str, str]  # A corpus and a model.


@dataclass(repr=False)
class Study:
    """Everything is found and checked before the first run starts.

    Attributes:
        corpora, checkpoints: By name: the thing itself, or why it is not at hand.
        plans: For each corpus and model that are to run together.
        pretraining: What is known about checkpoints, by name.
        keep_weights: Keep the first run's weights: the first model, corpus and seed, whatever they score.
            "if trained" keeps each model's first.
        use: "choose" and "rank" leave the test split unread.
        folds: For corpora without a test split. "auto" cross-validates those that are too small for one.
        step: Its name among the studies of one notebook.
        settings: Those of the notebook that it was made for, if any.
    """

    corpora: Mapping[str, Corpus | Unavailable]
    checkpoints: Mapping[str, Checkpoint | Unavailable]
    plans: Mapping[Pair, Plan]
    batch: Batch = field(default_factory=Batch)
    pretraining: Mapping[str, Pretraining] = field(default_factory=lambda: KNOWN)
    keep_weights: Keep = False
    use: Literal["score", "choose", "rank"] = "score"
    folds: int | Literal["auto"] = 1
    step: str = "study"
    settings: Settings | None = None

    def __post_init__(self) -> None:
        for name in self.checkpoints.keys() & {name for own in BASELINES.values() for name in own}:
            raise SettingError(f"{name} is a baseline's name. Give that folder as ./{name}.")
        if self.use != "score" and any(plan.refit for plan in self.plans.values()):
            raise SettingError("refit trains on the validation split, so it needs the test split to score.")
        self.fold_counts = {name: count_folds(corpus, self.folds) for name, corpus in self.loaded.items()}
        self.splits = {name: Share(folds=n).of(self.loaded[name]) for name, n in self.fold_counts.items()}
        self.recipes: dict[Pair, Recipe] = {}  # As they were chosen, once it has run.
        for name, corpus in self.loaded.items():
            self._require_scorable(name, corpus)
        for (name, model), plan in self.plans.items():
            if isinstance(checkpoint := self.checkpoints[model], Checkpoint):
                checkpoint.window(plan.recipe.window)
            if name in self.splits:
                corpus = self.loaded[name]
                require_lessons(corpus.problem, self.share(name, plan).of(corpus).train, name)
                is_frozen(corpus.task, plan.recipe)
        for (name, _), checkpoint in self.ready.items():
            tested = Share(folds=self.fold_counts[name]).pooled(self.loaded[name])
            require_unseen(checkpoint, [*tested.validation, *tested.test], name)

    @classmethod
    def from_settings(cls, settings: Settings) -> "Study":
        batch, loaded = make_batch(settings), {own: find_corpus(own, settings) for own in settings.corpora}
        names = dict(
            zip(loaded, distinct_names([getattr(c, "name", s) for s, c in loaded.items()]), strict=True)
        )
        return cls(
            corpora={names[source]: corpus for source, corpus in loaded.items()},
            checkpoints={model: find_model(model, settings) for model in settings.models},
            plans={(names[source], model): plan for (source, model), plan in settings.plans.items()},
            batch=batch,
            pretraining={**KNOWN, **dict.fromkeys(settings.given.phase_1 or (), PHASE_1)},
            keep_weights=settings.keep_weights,
            folds=settings.folds,
            settings=settings,
        )

    @property
    def loaded(self) -> dict[str, Corpus]:
        return {name: corpus for name, corpus in self.corpora.items() if isinstance(corpus, Corpus)}

    @property
    def ready(self) -> dict[Pair, Checkpoint]:
        """What will be trained, in order."""
        pairs = ((name, model) for name in self.splits for model in self._models(name))
        return {pair: found for pair in pairs if isinstance(found := self.checkpoints[pair[1]], Checkpoint)}

    @cached_property
    def chains(self) -> dict[Pair, list[Chain]]:
        """For each row, baselines included, its independent parts: fold by fold, and then seed by seed."""
        rows = (pair for name in self.splits for pair in self._rows(name))
        first = next((pair for pair in self.ready if not self.is_frozen(*pair)), None)
        return {
            pair: self._chains(*pair, (pair == first or self.keep_weights is not True) and self.keep_weights)
            for pair in rows
            if not isinstance(self.checkpoints.get(pair[1]), Unavailable)
        }

    @property
    def all_chains(self) -> list[Chain]:
        return [chain for own in self.chains.values() for chain in own]

    def run(self) -> Manifest:
        """Executes the runs that are not stored yet. One that fails is a row that says why."""
        store, memory = self.batch.store, self.batch.memory
        if memory and memory.redraws:
            name = memory.recall(self.step)
            found = Manifest.read(store.folder / name) if name else Manifest(store.folder / "none", [])
            return replace(found, documents=self._documents(found.entries), study=self)
        outcomes = iter(self.batch.run(self.all_chains))
        entries = [
            self._entry(*pair, [next(outcomes) for _ in self.chains.get(pair, ())])
            for name in self.corpora
            for pair in self._rows(name)
        ]
        path = Manifest.write(store, entries)
        if memory:
            keys = [key for entry in entries for key in entry.runs]
            memory.note(self.step, path.name, keys, failed=any(entry.failed for entry in entries))
        return Manifest(path, entries, self._documents(entries), self)

    def submit(self) -> int:
        """Queues what is not stored on Slurm, and counts the jobs. `run` later waits for them."""
        return self.batch.submit(self.all_chains)

    def require_success(self) -> None:
        """Raises if a run has failed, in this study or in one that was derived from it."""
        self.batch.require_success()

    def timings(self, **timing: Any) -> pd.DataFrame:
        """Each checkpoint's speed as `latency` gives it, measured unless it is stored."""
        plan, recipe = latency.Timing(**timing), next((plan.recipe for plan in self.plans.values()), None)
        settings = {"probe": "latency", "method": latency.METHOD_VERSION, "timing": plan.model_dump()}
        time = partial(latency.time_checkpoint, timing=plan)
        return latency.tidy(measurements.timings(self.batch, self.checkpoints, settings, time, recipe))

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
        plans = {
            pair: self.plans[pair].settled(recipe, truncate=not recipe.truncate)
            for pair, recipe in self._chosen().items()
            if self.lengths[pair].lengths.max() > self.ready[pair].window(recipe.window)
        }
        return self.derived("truncation", plans)

    def with_flat_tags(self) -> "Study":
        """Where spans are scored: the same runs with flat tags."""
        plans = {
            pair: self.plans[pair].settled(recipe, head="flat")
            for pair, recipe in self._chosen().items()
            if self.plans[pair].also_flat and "head" in self.chains[pair][0].run.settings
        }
        return self.derived("flat tags", plans)

    def with_frozen_encoders(self) -> "Study":
        """The classification corpora again, by linear probes."""
        plans = {
            (name, model): plan.settled(plan.recipe, frozen=True)
            for (name, model), plan in self.plans.items()
            if name in self.loaded and self.loaded[name].task == "classification"
        }
        return self.derived("frozen", plans)

    def derived(self, step: str, plans: Mapping[Pair, Plan], **changes: Any) -> "Study":
        corpora = {name: self.corpora[name] for name, _ in plans}
        return replace(self, corpora=corpora, plans=plans, step=step, keep_weights=False, **changes)

    def is_frozen(self, name: str, model: str) -> bool:
        return is_frozen(self.loaded[name].task, self.plans[name, model].recipe)

    def share(self, name: str, plan: Plan) -> Share:
        """Of the first fold."""
        return Share(self.use, plan.train_documents, plan.validation_documents, 0, self.fold_counts[name])

    def _require_scorable(self, name: str, corpus: Corpus) -> None:
        if self.use != "score" and corpus.task == "retrieval" and len(corpus.splits) < 2:
            raise SettingError(f"{name} has test queries only, so it needs score_test=True.")
        tested = Share(folds=self.fold_counts[name]).pooled(corpus).test
        if self.use == "score" and not any(document.answers for document in tested):
            raise SettingError(
                f"The test documents of {name} hold no entity or label, so there is nothing to score."
            )

    def _chosen(self) -> dict[Pair, Recipe]:
        if not self.recipes:
            self.run()
        return {pair: recipe for pair, recipe in self.recipes.items() if pair in self.ready}

    def _models(self, corpus: str) -> list[str]:
        return [model for name, model in self.plans if name == corpus]

    def _rows(self, name: str) -> list[Pair]:
        corpus = self.corpora[name]
        task = corpus.task if isinstance(corpus, Corpus) else _usual_task(name)
        return [(name, model) for model in (*self._models(name), *BASELINES.get(task, ()))]

    def _plan(self, name: str, model: str) -> Plan:
        """A baseline learns from as much as the best-supplied model does."""
        if model in self.checkpoints:
            return self.plans[name, model]
        plans = [self.plans[name, model] for model in self._models(name)] or [Plan()]
        return max(plans, key=lambda plan: len(self._supply(name, plan).of(self.loaded[name]).train))

    def _supply(self, name: str, plan: Plan) -> Share:
        """What the run that is scored learns from."""
        return replace(self.share(name, plan), use="refit") if plan.refit else self.share(name, plan)

    def _chains(self, name: str, model: str, keep_weights: Keep) -> list[Chain]:
        plan, learner = self._plan(name, model), self.ready.get((name, model), model)
        run = Run(self.loaded[name], self.share(name, plan), learner, plan.recipe, plan.seeds[0])
        plans = [plan]
        if not run.is_seeded:  # It is fitted in one go.
            run = replace(run, share=self._supply(name, plan))
        elif not (plan.search or plan.learning_rates):
            plans = [plan.model_copy(update={"seeds": [seed]}) for seed in plan.seeds]
        folds = self.fold_counts[name] if self.use == "score" else 1
        return [
            Chain(
                replace(run, share=replace(run.share, fold=fold), seed=own.seeds[0]),
                own,
                f"{name}, {Path(model).name}{f', fold {fold + 1}' * (folds > 1)}",
                not fold and own is plans[0] and keep_weights,
            )
            for fold in range(folds)
            for own in plans
        ]

    def _entry(self, name: str, model: str, outcomes: Sequence[Finished | str]) -> Entry:
        corpus, known = self.corpora[name], self.pretraining.get(model, Pretraining())
        if isinstance(corpus, Unavailable):
            return Entry(name, model, _usual_task(name), unavailable=str(corpus), phase=known.phase)
        entry = Entry(name, model, corpus.task, phase=known.phase)
        if not outcomes:
            return replace(entry, unavailable=str(self.checkpoints[model]))
        finished = [own for own in outcomes if isinstance(own, Finished)]
        if causes := [own for own in outcomes if isinstance(own, str)]:
            return replace(entry, unavailable=f"Failed. {causes[0].splitlines()[0]}", failed=True)
        plan, folds = self._plan(name, model), self.fold_counts[name] if self.use == "score" else 1
        keys, self.recipes[name, model] = [key for own in finished for key in own.runs], finished[0].recipe
        seeds = len(keys) // folds
        return replace(
            entry,
            protocol=self.splits[name].protocol,
            runs=[pool(self.batch.store, keys[seed::seeds]) for seed in range(seeds)],
            trials=finished[0].trials,
            sampled=bool(plan.search and finished[0].trials),
            folds=folds,
            trained_on="train+validation" if plan.refit else "train",
            invented=corpus.invented,
            development=corpus.hidden_test,
            registered=corpus.registered,
            private=corpus.access == "restricted",
            seen_source=corpus.drawn_from if corpus.drawn_from in known.sources else "",
        )

    def _documents(self, entries: Sequence[Entry]) -> dict[str, Splits]:
        """By a row's first run, the documents that are at hand and are still those that it had."""
        found = {}
        for entry in (entry for entry in entries if entry.runs and entry.corpus in self.loaded):
            if (entry.corpus, entry.model) in self._rows(entry.corpus) and entry.runs[0] in self.batch.store:
                corpus = self.loaded[entry.corpus]
                share = self._supply(entry.corpus, self._plan(entry.corpus, entry.model))
                had = self.batch.store[entry.runs[0]].record["settings"]["documents"]
                if had == share.of(corpus).fingerprints:
                    found[entry.runs[0]] = share.pooled(corpus) if entry.folds > 1 else share.of(corpus)
        return found


def _usual_task(name: str) -> Task:
    return REGISTRY[name].task if name in REGISTRY else "text"


def distinct_names(names: list[str]) -> list[str]:
    for name in names:
        if names.count(name) > 1:
            raise SettingError(f"Two corpora are both called {name}. Rename one, or run them apart.")
    return names

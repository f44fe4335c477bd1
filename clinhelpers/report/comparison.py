"""From a user's own notes to a choice of encoder. Each step runs when it is first asked for."""

from dataclasses import replace
from functools import cached_property, partial
from statistics import fmean, median_high

import pandas as pd

from clinhelpers.corpora.shortlist import SHORTLISTS, guess_language
from clinhelpers.corpus import Corpus
from clinhelpers.errors import RunsFailed, SettingError, Unavailable, suggestion
from clinhelpers.probes import throughput
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.results import Results
from clinhelpers.study import measurements
from clinhelpers.study.chain import Chain
from clinhelpers.study.finding import find_corpus, find_model, make_batch
from clinhelpers.study.plan import Plan
from clinhelpers.study.settings import Settings
from clinhelpers.study.shares import Share
from clinhelpers.study.store import StoredRun
from clinhelpers.study.study import Study
from clinhelpers.study.suited import suited
from clinhelpers.training.splits import count_folds, sample

_RANKING_CHARACTERS = 240_000  # About two minutes for a base-size model on two cores.
_CURVE_SHARES, _FEWEST_ON_CURVE = (0.25, 0.5), 8


class Comparison:
    """`candidates` is a study of every model, of which only the finalists are fine-tuned."""

    def __init__(self, settings: Settings) -> None:
        self.settings, given = settings, settings.given
        if len(settings.corpora) != 1:
            raise SettingError("This notebook compares encoders on one file or folder. Give it as path.")
        if given.redraw or given.refit:
            raise SettingError(
                "This notebook takes neither redraw nor refit. To redraw: clinhelpers runs show"
            )
        self.corpus: Corpus = measurements.at_hand(find_corpus(settings.corpora[0], settings))
        if self.corpus.task not in ("tagging", "classification"):
            raise SettingError(f"{self.corpus.name} needs entities or classes to be compared on.")
        self.name, self._folds = self.corpus.name, count_folds(self.corpus, settings.folds)
        self.splits = Share(folds=self._folds).of(self.corpus)
        self.language = given.language or guess_language(row.text for row in sample(self.splits.train, 300))
        self.is_shortlisted = not given.models and not (settings.models and not given.path)
        names = [own.name for own in SHORTLISTS[self.language]] if self.is_shortlisted else settings.models
        self._checkpoints = {name: find_model(name, settings) for name in [*names, *(given.folders or ())]}
        if given.choose not in (None, *self._checkpoints):
            raise SettingError(f"choose is none of the models. {suggestion(str(given.choose), names)}")
        plans = {(self.name, model): self._plan(model) for model in self._checkpoints}
        self.candidates = Study(
            {self.name: self.corpus},
            self._checkpoints,
            plans,
            make_batch(settings),
            keep_weights=self._folds == 1 and "if trained",
            folds=self._folds,
            settings=settings,
        )
        if not self.candidates.ready and settings.insists:
            raise Unavailable(f"None of the shortlist is at hand. {next(iter(self._checkpoints.values()))}")

    @cached_property
    def ranking(self) -> Results:
        """Linear probes on frozen features of a sample, scored on a part held out of it."""
        size = max(int(_RANKING_CHARACTERS / fmean(len(row.text) for row in self.splits.train)), 60)
        caps = {"train_documents": size * 2 // 3, "validation_documents": size // 3}
        plans = {}
        for pair, plan in self.candidates.plans.items():
            asked = {name: min(caps[name], cap) for name in caps if (cap := getattr(plan, name)) != "all"}
            plans[pair] = plan.settled(plan.recipe, frozen=True).model_copy(update=caps | asked)
        return Results(self.candidates.derived("ranking", plans, use="rank").run())

    @cached_property
    def study(self) -> Study:
        """Models that the user named are all fine-tuned, unless they also set a number of finalists."""
        given, plans = self.settings.given, self.candidates.plans
        count = given.finalists or (self.settings.profile["finalists"] if self.is_shortlisted else len(plans))
        if count >= len(self.candidates.ready):
            return self.candidates
        ranked = sorted(self.ranking.outcomes, key=lambda outcome: -outcome.scores().values[0, 0])
        best = [outcome.entry.model for outcome in ranked if outcome.entry.model in self._checkpoints][:count]
        return replace(
            self.candidates, plans={p: own for p, own in plans.items() if p[1] in [*best, given.choose]}
        )

    @cached_property
    def results(self) -> Results:
        """Each model's first weights are kept until it is known which one is chosen."""
        store = self.study.batch.store
        earlier = set(store.folder.glob("*/model"))
        results = Results(self.study.run(), averages=False)
        chosen = self._best(results)
        for weights in {own.runs[0].weights for own in results.outcomes if own is not chosen} - earlier:
            if weights.is_dir() and not (chosen and weights == chosen.runs[0].weights):
                store.discard(weights)
        return results

    @cached_property
    def chosen(self) -> Outcome | None:
        """The best by validation score, unless the user chose. None if no model finished."""
        return self._best(self.results)

    @cached_property
    def curve(self) -> list[Results]:
        """The chosen model and the baselines again on parts of the training documents, the smallest first."""
        if self.chosen is None:
            return []
        model, full, found = self.chosen.entry.model, self.chosen.record["train_documents"], []
        rate = self.study.recipes[self.name, model].learning_rate
        for size in (int(share * full) for share in _CURVE_SHARES):
            if (
                size >= _FEWEST_ON_CURVE
                and len({tuple(d.answers or ()) for d in sample(self.splits.train, size)}) > 1
            ):
                plan = self._plan(model, size)
                plan = plan.settled(plan.recipe, learning_rate=rate).model_copy(
                    update={"train_documents": size, "seeds": plan.seeds[:2]}
                )
                found.append(Results(self.study.derived(f"curve {size}", {(self.name, model): plan}).run()))
        return [*found, self.results]

    @cached_property
    def speeds(self) -> pd.DataFrame:
        """A row per fine-tuned model."""
        tuned = {
            own.entry.model: self._checkpoints[own.entry.model] for own in self.results.outcomes if own.seeded
        }
        recipe = next(iter(self.study.plans.values())).recipe
        settings = {
            "probe": "notes per second",
            "method": throughput.METHOD_VERSION,
            "documents": self.corpus.digest,
            **recipe.model_dump(include={"window", "truncate"}),
        }
        time = partial(throughput.time_notes, corpus=self.corpus, recipe=recipe)
        rows = measurements.timings(self.study.batch, tuned, settings, time, recipe)
        return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["model", "notes_per_second"])

    @cached_property
    def delivered(self) -> StoredRun:
        """The chosen model's first seed with its weights. After cross-validation it learns from all."""
        assert self.chosen is not None
        pair, batch = (self.name, self.chosen.entry.model), self.study.batch
        run = replace(self.study.chains[pair][0].run, recipe=self.study.recipes[pair])
        if records := [fold.record for fold in self.chosen.runs[0].folds]:
            thresholds = [record["threshold"] for record in records if "threshold" in record]
            run = replace(run.used_to("deliver"), threshold=median_high(thresholds) if thresholds else None)
            run = run.changed(patience=None)
        plan = Plan(recipe=run.recipe, seeds=[run.seed])
        if isinstance(
            outcome := batch.run([Chain(run, plan, f"{self.name}, the model to keep", True)])[0], str
        ):
            raise RunsFailed(outcome)
        return batch.store[outcome.runs[0]]

    def _best(self, results: Results) -> Outcome | None:
        wanted = self.settings.given.choose
        models = [own for own in results.outcomes if own.seeded and wanted in (None, own.entry.model)]
        return max(models, key=lambda outcome: outcome.validation_score, default=None)

    def _plan(self, model: str, documents: int | None = None) -> Plan:
        source, checkpoint = self.settings.corpora[0], self._checkpoints[model]
        documents = documents or len(
            sample(self.splits.train, self.settings.plan(source, model).train_documents)
        )
        found = None if isinstance(checkpoint, Unavailable) else checkpoint
        factors = self.settings.profile["rate_factors"]
        return self.settings.plan(source, model, suited(self.corpus.task, documents, found, factors))

"""One run: a model trained once on one corpus, scored, and stored."""

import time
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Any, NamedTuple

from clinhelpers.corpus import Corpus
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.version import ENGINE_VERSION
from clinhelpers.errors import Unavailable
from clinhelpers.problem import Problem
from clinhelpers.recipe import Recipe
from clinhelpers.scoring.metrics import measure
from clinhelpers.study.evidence import evidence, words_table
from clinhelpers.study.shares import Share, Use
from clinhelpers.study.store import Store, make_key
from clinhelpers.tasks import embedding
from clinhelpers.tasks.entities import EntityFinder
from clinhelpers.tasks.kinds import BASELINES, FROZEN, Baseline, choose_model, is_frozen
from clinhelpers.tasks.model import Model
from clinhelpers.tasks.pointer import Pointer
from clinhelpers.tasks.spans import SpanFinder
from clinhelpers.tasks.tagging import Tagger
from clinhelpers.training.finetune import train_model
from clinhelpers.training.loop import best_epoch, is_behind
from clinhelpers.training.snapshot import Snapshot
from clinhelpers.training.splits import Splits

_LIBRARIES = ("clinhelpers", "torch", "transformers", "tokenizers", "datasets", "numpy")
# Like the device, attention changes how the arithmetic is done and not what is computed. The others enter
# a key only where they apply.
NOT_IN_KEY = {"attention", "candidates", "frozen", "head", "pooling"}


class Trained(NamedTuple):
    model: Model | Baseline
    facts: dict[str, Any]
    validation: list[Any]  # Its predictions, if they were made in training.
    seconds: float


@dataclass(frozen=True, eq=False)
class Run:
    """`learner` is a checkpoint, or the name of a baseline, which has no recipe or seed.

    A frozen checkpoint has no seed either. `bars` are the scores that a trial must reach, epoch by epoch.
    """

    corpus: Corpus
    share: Share
    learner: Checkpoint | str
    recipe: Recipe
    seed: int
    is_trial: bool = False
    bars: tuple[float, ...] = ()
    threshold: float | None = None  # For a refit, the one that was chosen on validation data.

    @property
    def splits(self) -> Splits:
        return self.share.of(self.corpus)

    @property
    def problem(self) -> Problem:
        return replace(self.corpus.problem, word_scores=False) if self.is_trial else self.corpus.problem

    @cached_property
    def settings(self) -> dict[str, Any]:
        shared, task = {**self.problem.settings(), "documents": self.splits.fingerprints}, self.problem.task
        if isinstance(self.learner, str):
            return {
                **shared,
                "baseline": self.learner,
                "method": BASELINES[task][self.learner].METHOD_VERSION,
            }
        shared |= {"checkpoint": self.learner.identity, "engine_version": ENGINE_VERSION}
        if self.frozen:
            vectors = embedding.settings(self.learner, self.recipe, self._reads_words)
            return {**shared, "method": FROZEN[task].METHOD_VERSION, "vectors": vectors}
        kind, recipe = choose_model(task, self.learner, self.recipe, self.splits.train)
        shared |= {"head": "spans"} if kind is SpanFinder else {}
        shared |= {"candidates": recipe.candidates} if task == "linking" else {}
        shared |= {"threshold": self.threshold} if self.threshold else {}
        shared |= {"bars": list(self.bars)} if self.bars else {}
        own = {"method": kind.METHOD_VERSION, "recipe": recipe.model_dump(exclude=NOT_IN_KEY)}
        return {**shared, **own, "seed": self.seed}

    @property
    def frozen(self) -> bool:
        return is_frozen(self.problem.task, self.recipe)

    @property
    def _reads_words(self) -> bool:
        """A frozen tagger takes a vector for each word, from the bare encoder."""
        return self.problem.task == "tagging"

    @property
    def is_seeded(self) -> bool:
        return not isinstance(self.learner, str) and not self.frozen

    @cached_property
    def key(self) -> str:
        return make_key(self.settings)

    def changed(self, **recipe: Any) -> "Run":
        return replace(self, recipe=self.recipe.model_copy(update=recipe))

    def used_to(self, use: Use) -> "Run":
        return replace(self, share=replace(self.share, use=use))

    def refitted(self, record: dict[str, Any], use: Use = "refit") -> "Run":
        """On more documents, with the epochs and the threshold that a stored run chose."""
        again = replace(self.used_to(use), threshold=record.get("threshold"))
        return again.changed(epochs=record["chosen_epoch"], patience=None)

    def train(self, device: str, name: str, snapshot: Snapshot | None = None) -> Trained:
        started, task, (train, validation) = (
            time.perf_counter(),
            self.problem.task,
            (self.splits.train, self.splits.validation),
        )
        if isinstance(self.learner, str):
            baseline = BASELINES[task][self.learner](self.problem, train, validation)
            return Trained(baseline, {}, [], time.perf_counter() - started)
        if replace(self.learner).identity != self.learner.identity:
            raise Unavailable(
                f"{self.learner.name} was changed after the study began. Start the study again."
            )
        if self.frozen:
            embedder = embedding.Embedder(self.learner, self.recipe, device, self._reads_words)
            fitted = FROZEN[task](embedder, self.problem, train, validation)
            return Trained(fitted, {"engine": embedder.encoder.describe()}, [], time.perf_counter() - started)
        kind, recipe = choose_model(task, self.learner, self.recipe, train)
        model = kind.untrained(self.learner, self.problem, recipe, self.seed, device)
        model.facts |= {"threshold": self.threshold} if self.threshold else {}
        model.facts["text_columns"] = list(self.corpus.text_columns)
        history, predictions = train_model(
            model, self.problem, train, validation, self.seed, name, self.bars, snapshot
        )
        facts = {
            "engine": model.encoder.describe(),
            "epochs": [asdict(epoch) for epoch in history],
            "chosen_epoch": best_epoch(history).number,
            "pruned": is_behind(history, self.bars),
            **{name: value for name, value in model.facts.items() if name == "threshold"},
        }
        return Trained(model, facts, predictions, time.perf_counter() - started)

    def add_to(self, store: Store, title: str, trained: Trained) -> None:
        started, model = time.perf_counter(), trained.model
        facts, tables = {}, dict[str, Any]()
        for split, documents in self.splits.predicted.items():
            words = None
            if self.problem.word_scores and isinstance(model, Tagger):
                predictions, words = map(list, zip(*model.annotate_words(documents), strict=True))
            else:
                predictions = (split == "validation" and trained.validation) or model.annotate(documents)
            own_facts, own = evidence(self.problem, self.splits.train, documents, predictions)
            if self.problem.word_scores:
                own["words"] = words_table(self.problem, documents, predictions, words)
            tables |= {f"{split}.{kind}": table for kind, table in own.items()}
            if split in self.splits.scored:
                facts[split] = own_facts
                if isinstance(model, EntityFinder | Pointer):
                    facts[split]["ceiling_f1"] = measure(self.problem, documents, model.reachable(documents))
        seconds = trained.seconds + time.perf_counter() - started
        store.add_run(self.key, self.record(title, **trained.facts, splits=facts, seconds=seconds), tables)

    def record(self, title: str, **facts: Any) -> dict[str, Any]:
        head = {"title": title, "settings": self.settings, "train_documents": len(self.splits.train)}
        if not isinstance(self.learner, str) and self.learner.has_task_head:
            head["replaced_head"] = True  # So the score is not that of the model as it was given.
        return head | facts | provenance()


def provenance() -> dict[str, Any]:
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "libraries": {library: version(library) for library in _LIBRARIES},
    }

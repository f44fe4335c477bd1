"""The stored runs of one model on one corpus, as numbers."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinhelpers.problem import Problem
from clinhelpers.report.cells import TEST_NOISE_ONLY
from clinhelpers.report.probabilities import Probabilities
from clinhelpers.scoring import classes, curves, tokens
from clinhelpers.scoring.intervals import Scores
from clinhelpers.scoring.metrics import count_names, metric_names, ratio
from clinhelpers.scoring.ratios import Counts
from clinhelpers.study.manifest import Entry
from clinhelpers.study.store import Store

_REPLACED_HEAD = (
    "already fine-tuned: its head was replaced and trained again, so this is not the score of the model as "
    "it was given"
)


class Outcome:
    def __init__(self, entry: Entry, store: Store, split: str) -> None:
        self.entry, self.split = entry, split
        self.runs = [store[key] for key in entry.runs]
        self.record = self.runs[0].record
        self.problem = Problem.from_settings(self.record["settings"])
        self.labels = self.problem.labels
        self.seeded = "seed" in self.record["settings"]
        self.facts: dict[str, Any] = self.record["splits"][split]
        self.ungrouped_documents = self.facts["documents"] if self.facts["resampled_by"] == "block" else None

    @cached_property
    def counts(self) -> Counts:
        names = count_names(self.problem)
        counts = np.zeros((self.facts["groups"], len(self.runs), len(self.labels), len(names)))
        for seed, run in enumerate(self.runs):
            table = run.columns(self.split, "counts")
            groups, labels, *columns = (table[name].to_numpy() for name in ("group", "label", *names))
            counts[groups, seed, labels] = np.column_stack(columns)
        return Counts(counts, self.seeded, self.ungrouped_documents)

    @property
    def validation_score(self) -> float:
        """Of a fine-tuned model's best epoch, as the mean over seeds."""
        return fmean(run.validation_score or 0 for run in self.runs)

    @property
    def split_name(self) -> str:
        """As the corpus calls it."""
        return (
            {"test": "validation", "validation": "train"}[self.split]
            if self.entry.development
            else self.split
        )

    def scores(self, metric: str | None = None, label: str | None = None) -> Scores:
        """By default the corpus's main metric, over all labels."""
        metric = metric or self.problem.metric
        if metric in (*curves.METRICS, *tokens.METRICS) or metric.startswith(classes.TUNED):
            return self.probabilities.scores(metric, label)
        labels = slice(None) if label is None else [self.labels.index(label)]
        return self.counts.scores(partial(ratio, self.problem, metric=metric), labels)

    @cached_property
    def probabilities(self) -> Probabilities:
        return Probabilities(self.problem, self.runs, self.split, self.seeded, self.ungrouped_documents)

    @property
    def metrics(self) -> tuple[str, ...]:
        """Thresholds are not scored on the split that they were tuned on."""
        can_tune = self.split == "test" and "validation" in self.record["splits"]
        return (*metric_names(self.problem), *classes.tuned_metrics(self.problem) * can_tune)

    @property
    def method(self) -> str:
        """How a frozen encoder was used, or that spans were scored; empty for all else."""
        if self.head == "spans":
            return "span head"
        if not (vectors := self.record["settings"].get("vectors")):
            return ""
        use = vectors.get("similarity", "cosine") if self.problem.task == "retrieval" else "linear probe"
        cut = f", cut at {vectors['window']:,} tokens" * vectors["truncate"]
        pooled = "word" if self.problem.task == "tagging" else f"{vectors['pooling']}-token"
        return f"{use} on frozen {pooled} vectors{cut}"

    @property
    def head(self) -> str:
        """Empty for flat tags and for a classifier."""
        name = {"triples": "linked spans", "linking": "reranker"}.get(self.problem.task, "")
        return self.record["settings"].get("head", name) * self.seeded

    def total(self, count: str) -> NDArray[np.float64]:
        """Seeds x labels, on the split itself."""
        return self.counts.totals[0, :, :, count_names(self.problem).index(count)]

    @property
    def failure(self) -> str:
        """How a seed failed to learn, if one did. That says more about the recipe than the model."""
        # A model that is judged by its ranking may well put every document on one side of a half.
        if not self.seeded or self.problem.metric in curves.METRICS:
            return ""
        predicted = self.total("predicted")
        if self.problem.task != "classification":
            cause, failed = (
                "found no entity" if self.problem.task == "tagging" else "found nothing",
                ~predicted.any(1),
            )
        else:
            constant = np.isin(predicted, (0, self.facts["documents"])).all(1)
            varies = not np.isin(self.total("gold"), (0, self.facts["documents"])).all()
            cause, failed = "gave every document the same answer", constant & varies
        return f"a run {cause}; train longer or at a higher learning rate" * bool(failed.any())

    @property
    def replaced_head(self) -> str:
        """A caveat, if the checkpoint came with a trained head."""
        return _REPLACED_HEAD if self.record.get("replaced_head") else ""

    @property
    def caveats(self) -> list[str]:
        """What to know when reading any of these scores."""
        one_seed = TEST_NOISE_ONLY if self.seeded and len(self.runs) == 1 else ""
        return [caveat for caveat in (self.replaced_head, self.failure, one_seed) if caveat]

    @property
    def cells(self) -> dict[str, str]:
        """What every table says about a row."""
        return {
            "Corpus": self.entry.corpus,
            "Model": self.entry.model,
            "Seeds": str(len(self.runs)) if self.seeded else "",
            "Training documents": f"{self.record['train_documents']:,} ({self.entry.trained_on})"
            if self.record["train_documents"]
            else "",
        }


def by_model(outcomes: Iterable[Outcome]) -> list[list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.entry.model].append(outcome)
    return list(groups.values())

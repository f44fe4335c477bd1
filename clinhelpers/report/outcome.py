"""The stored runs of one model on one corpus, as numbers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clinhelpers.document import TERM, Span
from clinhelpers.problem import Problem
from clinhelpers.report.probabilities import Probabilities
from clinhelpers.scoring import classes, curves, tokens
from clinhelpers.scoring.intervals import Scores, resample
from clinhelpers.scoring.metrics import count_names, metric_names, score
from clinhelpers.scoring.mistakes import classify, wrong_labels
from clinhelpers.study.manifest import Entry
from clinhelpers.study.store import Store, StoredRun


class Outcome:
    def __init__(self, entry: Entry, store: Store, split: str) -> None:
        self.entry, self.split = entry, split
        self.runs = [store[key] for key in entry.runs]
        self.record = self.runs[0].record
        self.problem = Problem.from_settings(self.record["settings"])
        self.labels = self.problem.labels
        self.seeded = "seed" in self.record["settings"]
        self.facts: dict[str, Any] = self.record["splits"][split]

    @cached_property
    def totals(self) -> NDArray[np.float64]:
        """Bootstrap samples x seeds x labels x counts."""
        names = count_names(self.problem)
        counts = np.zeros((self.facts["groups"], len(self.runs), len(self.labels), len(names)))
        for seed, run in enumerate(self.runs):
            table = run.columns(self.split, "counts")
            groups, labels, *columns = (table[name].to_numpy() for name in ("group", "label", *names))
            counts[groups, seed, labels] = np.column_stack(columns)
        return resample(counts)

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
            values = self.probabilities.score(metric, label)
        else:
            totals = self.totals if label is None else self.totals[:, :, [self.labels.index(label)]]
            values = score(self.problem, totals, metric)
        groups = self.facts["groups"]
        if label in self.labels:  # No more groups tell anything about a label than it has cases.
            groups = min(groups, int(self.total("gold")[0, self.labels.index(label)]))
        return Scores(values, groups, self.seeded)

    @cached_property
    def probabilities(self) -> Probabilities:
        return Probabilities(self.problem, self.runs, self.split)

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
        use = "cosine" if self.problem.task == "retrieval" else "linear probe"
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
        return self.totals[0, :, :, count_names(self.problem).index(count)]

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

    def mistakes(self) -> Iterator[dict[str, Any]]:
        """In every run, a row for each gold span and spurious prediction, for each wrong label,
        or for each relevant document outside the first ten.
        """
        finders = {"tagging": self._span_mistakes, "retrieval": self._unretrieved}
        finders |= {"triples": self._triple_mistakes, "linking": self._term_mistakes}
        find = finders.get(self.problem.task, self._label_mistakes)
        for run in self.runs:
            seed = run.record["settings"].get("seed")
            for row in find(run):
                yield {"corpus": self.entry.corpus, "model": self.entry.model, "seed": seed, **row}

    def _span_mistakes(self, run: StoredRun) -> Iterator[dict[str, Any]]:
        sides: dict[int, tuple[dict[Span, bool], dict[Span, bool]]] = defaultdict(lambda: ({}, {}))
        for row in run.table(self.split, "spans").to_dict("records"):
            fragments = tuple((int(start), int(end)) for start, end in row["fragments"])
            span = Span(row["start"], row["end"], self.labels[row["label"]], fragments)
            sides[row["document"]][0 if row["gold"] else 1][span] = row["seen"]
        for document, (gold, predicted) in sides.items():
            for kind, wanted, found in classify(gold, predicted):
                seen = gold[wanted] if wanted else found and predicted[found]
                yield {"document": document, "kind": kind, "seen": seen, "gold": wanted, "predicted": found}

    def _triple_mistakes(self, run: StoredRun) -> Iterator[dict[str, Any]]:
        table = run.table(self.split, "triples")
        table["label"] = [self.problem.schemas[schema][1] for schema in table["schema"]]
        places = ["document", "subject_start", "subject_end", "object_start", "object_end", "label"]
        return _unmatched(table[table.groupby(places)["gold"].transform("nunique") == 1])

    def _term_mistakes(self, run: StoredRun) -> Iterator[dict[str, Any]]:
        table = run.table(self.split, "terms").assign(label=TERM)
        return _unmatched(table[table["gold"] != table["kept"]])

    def _unretrieved(self, run: StoredRun) -> Iterator[dict[str, Any]]:
        for query, (rows, _, judgements) in enumerate(run.table(self.split, "rankings").to_numpy()):
            for row in (row for row, grade in judgements if grade > 0 and row not in rows[:10]):
                yield {
                    "document": query,
                    "kind": "missed",
                    "relevant": row,
                    "first": rows[0] if len(rows) else None,
                }

    def _label_mistakes(self, run: StoredRun) -> Iterator[dict[str, Any]]:
        names: dict[int | None, str] = dict(enumerate(self.labels))
        for document, (gold, predicted, scores, *_) in enumerate(run.table(self.split, "labels").to_numpy()):
            for kind, wanted, found, confidence in wrong_labels(
                gold, predicted, scores, self.problem.multi_label
            ):
                labels = {"gold_label": names.get(wanted), "predicted_label": names.get(found)}
                yield {"document": document, "kind": kind, **labels, "confidence": confidence}


def _unmatched(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for position, row in zip(table.index, table.to_dict("records"), strict=True):
        kind, side = ("missed", "gold") if row["gold"] else ("spurious", "predicted")
        found = {"document": row["document"], "kind": kind, "seen": row["seen"], "confidence": row["score"]}
        yield found | {f"{side}_label": row["label"], "row": position}


def by_model(outcomes: Iterable[Outcome]) -> list[list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.entry.model].append(outcome)
    return list(groups.values())

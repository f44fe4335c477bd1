"""The stored runs of one model on one corpus, as numbers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinhelpers.document import Span
from clinhelpers.scoring.entities import COUNTS, score
from clinhelpers.scoring.intervals import Scores, resample
from clinhelpers.scoring.mistakes import classify
from clinhelpers.study.manifest import Entry
from clinhelpers.study.store import Store


class Outcome:
    def __init__(self, entry: Entry, store: Store, split: str) -> None:
        self.entry, self.split = entry, split
        self.runs = [store[key] for key in entry.runs]
        self.record = self.runs[0].record
        self.labels: list[str] = self.record["settings"]["labels"]
        self.seeded = "seed" in self.record["settings"]
        self.facts: dict[str, Any] = self.record["splits"][split]

    @cached_property
    def totals(self) -> NDArray[np.float64]:
        """Bootstrap samples x seeds x labels x COUNTS."""
        counts = np.zeros((self.facts["groups"], len(self.runs), len(self.labels), len(COUNTS)), np.int32)
        for seed, run in enumerate(self.runs):
            table = run.table(self.split, "counts")
            counts[table["group"], seed, table["label"]] = table[list(COUNTS)]
        return resample(counts)

    def scores(self, metric: str, label: str | None = None) -> Scores:
        totals = self.totals.sum(2) if label is None else self.totals[:, :, self.labels.index(label)]
        return Scores(score(totals, metric), self.facts["groups"], self.seeded)

    @property
    def found_nothing(self) -> bool:
        """Whether a seed predicted no entity at all, which says more about the recipe than the model."""
        return self.seeded and not self.totals[0, :, :, COUNTS.index("predicted")].sum(1).all()

    @property
    def training(self) -> str:
        return f"{self.record['train_documents']:,} ({self.entry.trained_on})"

    def mistakes(self) -> Iterator[dict[str, Any]]:
        """A row for every gold span and every spurious prediction, in every run."""
        for run in self.runs:
            sides: dict[int, tuple[dict[Span, bool], dict[Span, bool]]] = defaultdict(lambda: ({}, {}))
            for row in run.table(self.split, "spans").to_dict("records"):
                fragments = tuple((int(start), int(end)) for start, end in row["fragments"])
                span = Span(row["start"], row["end"], self.labels[row["label"]], fragments)
                sides[row["document"]][0 if row["gold"] else 1][span] = row["seen"]
            seed = run.record["settings"].get("seed")
            for document, (gold, predicted) in sides.items():
                for kind, wanted, found in classify(gold, predicted):
                    yield {
                        "corpus": self.entry.corpus,
                        "model": self.entry.model,
                        "seed": seed,
                        "document": document,
                        "kind": kind,
                        "seen": gold[wanted] if wanted else found and predicted[found],
                        "gold": wanted,
                        "predicted": found,
                    }


def by_model(outcomes: Iterable[Outcome]) -> list[list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.entry.model].append(outcome)
    return list(groups.values())

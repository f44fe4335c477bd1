"""What follows from stored probabilities: areas, tuned thresholds and scores per word."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from clinhelpers.problem import Problem
from clinhelpers.scoring import classes, curves, tokens
from clinhelpers.scoring.curves import Scored
from clinhelpers.scoring.intervals import Scores, sample_weights
from clinhelpers.scoring.ratios import Counts
from clinhelpers.scoring.thresholds import best_threshold
from clinhelpers.study.store import StoredRun


class Probabilities:
    """Of a classifier's documents or a tagger's words. Arrays are bootstrap samples x seeds x ..."""

    def __init__(
        self,
        problem: Problem,
        runs: Sequence[StoredRun],
        split: str,
        seeded: bool,
        ungrouped_documents: int | None,
    ) -> None:
        self._problem, self._runs = problem, runs
        self._seeded, self._ungrouped_documents = seeded, ungrouped_documents
        self._groups = runs[0].record["splits"][split]["groups"]
        self.classes = (tokens.OUTSIDE, *problem.labels) if problem.word_scores else problem.labels
        self.by_seed = [self._read(run, split) for run in runs]
        self._areas: dict[str, NDArray[np.float64]] = {}

    def scores(self, metric: str, label: str | None = None) -> Scores:
        """For one label, f1, precision and recall stand where the averages' names would."""
        columns = slice(None) if label is None else [self.classes.index(label)]
        plain = metric.removeprefix("token_").removeprefix(classes.TUNED)
        if plain in curves.METRICS:
            return self._area_scores(plain, slice(None) if self._problem.is_binary else columns)
        if plain == "types_f1":
            plain, columns = "macro_f1", slice(1, None)
        return self._counts.scores(partial(classes.ratio, self._problem, metric=plain), columns)

    def _area_scores(self, metric: str, columns: slice | list[int]) -> Scores:
        areas = self.areas(metric)[..., columns]
        ranked = curves.ranked(self._problem, self.by_seed[0], metric)
        support = curves.support(
            metric, ranked.gold[:, columns], ranked.groups, areas[0].mean(0), self._ungrouped_documents
        )
        return Scores(curves.macro(areas), self._groups, self._seeded, support)

    def areas(self, metric: str) -> NDArray[np.float64]:
        if metric not in self._areas:
            ranked = (curves.ranked(self._problem, scored, metric) for scored in self.by_seed)
            found = [curves.areas(metric, own, sample_weights(self._groups)) for own in ranked]
            self._areas[metric] = np.stack(found, 1)
        return self._areas[metric]

    @property
    def left_out(self) -> str:
        """How many classes have no AUROC."""
        count = sum(gold.all() or not gold.any() for gold in self.by_seed[0].gold.T)
        return f"{count} of {len(self.classes)}" if count else ""

    @cached_property
    def thresholds(self) -> NDArray[np.float64]:
        """Seeds x classes, each from that seed's validation predictions."""
        return np.array([self._tune(self._read(run, "validation")) for run in self._runs])

    @cached_property
    def _counts(self) -> Counts:
        """Of words by their likeliest class, or of documents at the tuned thresholds."""
        counts = np.zeros((self._groups, len(self._runs), len(self.classes), len(classes.COUNTS)))
        for seed, (gold, scores, groups) in enumerate(self.by_seed):
            if self._problem.word_scores:
                chosen = scores.argmax(1)[:, None] == np.arange(len(self.classes))
            else:
                chosen = scores > self.thresholds[seed]
            if self._problem.is_binary:
                finding = curves.positive(self._problem)
                chosen[:, 1 - finding] = ~chosen[:, finding]
            for kind, marks in enumerate((gold & chosen, chosen, gold)):
                rows, columns = np.nonzero(marks)
                np.add.at(counts[:, seed, :, kind], (groups[rows], columns), 1)
        return Counts(counts, self._seeded, self._ungrouped_documents)

    def _tune(self, validation: Scored) -> list[float]:
        pairs = zip(validation.gold.T, validation.scores.T, strict=True)
        return [best_threshold(gold, scores, gold.sum(), self._problem.is_binary) for gold, scores in pairs]

    def _read(self, run: StoredRun, split: str) -> Scored:
        table = run.columns(split, "words" if self._problem.word_scores else "labels")
        answers, scores = (table[name].combine_chunks() for name in ("gold", "scores"))
        gold = np.zeros((len(table), len(self.classes)), bool)
        if self._problem.word_scores:
            gold[np.arange(len(gold)), answers.to_numpy()] = True
        else:
            gold[answers.value_parent_indices().to_numpy(), answers.flatten().to_numpy()] = True
        return Scored(gold, scores.flatten().to_numpy().reshape(gold.shape), table["group"].to_numpy())

"""Subject, predicate and object, found jointly, after Su's GPLinker.

Three grids are scored at once: spans that are subjects or objects, a link per schema between their first
positions, and one between their last. Both arguments must lie in one window.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from scipy.special import log_expit, softmax

from clinhelpers.document import Extracted, Triple
from clinhelpers.problem import Problem
from clinhelpers.tasks.model import checked_texts
from clinhelpers.tasks.pointer import Cell, Grid, Pointer, Reading, best_cells

Place = tuple[int, int]
_SPANS, _HEADS, _TAILS = range(3)
_ENDS_TRIED, _OCCURRENCES = 4, 12


class TripleFinder(Pointer):
    """Of a string's occurrences it learns the closest pair, and is neither right nor wrong on the others."""

    METHOD_VERSION = 1
    OWNED_STARTS_ONLY = False  # Two arguments may lie in parts that different windows own.

    def predict(self, texts: str | Iterable[str]) -> list[Any]:
        """For each text, its triples as dicts of subject, predicate, object, their types and score."""
        if isinstance(texts, str):
            return self.predict([texts])[0]
        found = self._answer_texts(checked_texts(texts))
        return [[{**triple._asdict(), "score": score} for triple, score in own] for own in found]

    @classmethod
    def _head_facts(cls, problem: Problem) -> dict[str, Any]:
        return {"kind": "triples", "schemas": list(map(list, problem.schemas))}

    @classmethod
    def _layout(cls, facts: dict[str, Any]) -> list[Grid]:
        return [Grid(2, ordered=True), Grid(len(facts["schemas"]), ordered=False), Grid(1, ordered=False)]

    def _cells(self, reading: Reading) -> set[Cell]:
        wanted: dict[tuple[int, ...], bool] = {}
        for triple in reading.document.triples or ():
            schema = self.facts["schemas"].index(list(triple.schema))
            pairs = product(_places(reading, triple.subject), _places(reading, triple.object))
            for rank, (subject, target) in enumerate(sorted(pairs, key=_distance)):
                for cell in (
                    (_SPANS, 0, *subject),
                    (_SPANS, 1, *target),
                    (_HEADS, schema, subject[0], target[0]),
                    (_TAILS, 0, subject[1], target[1]),
                ):
                    wanted[cell] = wanted.get(cell, False) or not rank
        return {Cell(grid, label, a, b, is_wanted) for (grid, label, a, b), is_wanted in wanted.items()}

    def _decode(self, reading: Reading, grids: Sequence[np.ndarray]) -> list[Extracted]:
        """A triple's score is its first positions' link, times the chance that the two end where they do."""
        (spans, heads, (tails,)), found = grids, []
        ends = cache(lambda role, first: first + np.argsort(-spans[role, first, first:])[:_ENDS_TRIED])
        for schema, subject, target in best_cells(heads, 4 * len(reading.words), self.threshold).tolist():
            ours, theirs = ends(0, subject), ends(1, target)
            fits = log_expit(spans[0, subject, ours])[:, None] + log_expit(spans[1, target, theirs])
            scores = softmax(fits + log_expit(tails[np.ix_(ours, theirs)]))
            scores *= np.exp(log_expit(heads[schema, subject, target]))
            subject_type, predicate, object_type = self.facts["schemas"][schema]
            for row, column in np.argwhere(scores > self.threshold):
                first, second = reading.string(subject, ours[row]), reading.string(target, theirs[column])
                triple = Triple(first, predicate, second, subject_type, object_type)
                found.append(Extracted(triple, float(scores[row, column])))
        return found

    def _merge(self, windows: Sequence[list[Extracted]]) -> list[Extracted]:
        best: dict[tuple[str, ...], Extracted] = {}
        for found in sorted((own for window in windows for own in window), key=lambda own: -own.score):
            best.setdefault(found.triple[:3], found)
        return list(best.values())


def _places(reading: Reading, string: str) -> list[Place]:
    """Occurrences that begin and end with a position come before those inside a word."""
    text, (start, end) = reading.document.text, reading.offsets(0, -1)
    exact, inexact = list[Place](), list[Place]()
    while (
        string.strip() and len(exact) < _OCCURRENCES and (start := text.find(string.strip(), start, end)) >= 0
    ):
        if place := reading.place(start, start + len(string.strip())):
            (exact if reading.string(*place) == string.strip() else inexact).append(place)
        start += 1
    return exact or inexact[:_OCCURRENCES]


def _distance(pair: tuple[Place, Place]) -> tuple[bool, int]:
    """One argument inside the other is the last resort."""
    (first, last), (other_first, other_last) = pair
    gap = max(other_first - last, first - other_last)
    return gap <= 0, gap

"""Named entities that may nest or overlap: every span of a window is scored for every type."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import expit

from clinhelpers.document import Document, Found, Prediction, Span, overlapping
from clinhelpers.problem import Problem
from clinhelpers.tasks.entities import EntityFinder
from clinhelpers.tasks.pointer import Cell, Grid, Pointer, Reading, best_cells

NESTED = 0.05  # With a larger share of overlapping spans, flat tags lose more than a point.


class SpanFinder(Pointer, EntityFinder):
    """A span belongs to the window that owns its start, and must end in that window."""

    METHOD_VERSION = 1
    OWNED_STARTS_ONLY = True

    @classmethod
    def _head_facts(cls, problem: Problem) -> dict[str, Any]:
        return {"kind": "spans", "labels": list(problem.labels)}

    @classmethod
    def _layout(cls, facts: dict[str, Any]) -> list[Grid]:
        return [Grid(len(facts["labels"]), ordered=True)]

    def _cells(self, reading: Reading) -> set[Cell]:
        start, end = reading.offsets(reading.owned[0], reading.owned[-1])
        near = (span for span in reading.document.spans or () if span.start < end and start < span.end)
        return {
            Cell(0, self.facts["labels"].index(span.label), *place)
            for span in near
            if (place := reading.place(span.start, span.end)) and place[0] in reading.owned
        }

    def _decode(self, reading: Reading, grids: Sequence[np.ndarray]) -> Prediction:
        (scores,), labels = grids, self.facts["labels"]
        return [
            Found(Span(*reading.offsets(a, b), labels[label]), float(expit(scores[label, a, b])))
            for label, a, b in best_cells(scores, 8 * len(reading.words), self.threshold).tolist()
        ]

    def _merge(self, windows: Sequence[Prediction]) -> Prediction:
        return sorted(found for window in windows for found in window)


def overlap(documents: Sequence[Document]) -> float:
    """The share of spans that share a character with another."""
    total = sum(len(row.spans or ()) for row in documents)
    return sum(len(overlapping(row.spans or ())) for row in documents) / max(total, 1)

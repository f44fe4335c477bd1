"""Scoring sentences of gold and predicted tags."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clinhelpers.document import Document, Found, Span
from clinhelpers.scoring.entities import count_entities, score
from clinhelpers.scoring.intervals import Scores, estimate, group_ordinals, resample, sum_by_group
from clinhelpers.tags import find_chunks, strict_scheme

Sentences = Sequence[Sequence[str]]


def score_tags(
    gold: Sentences, predicted: Sentences, *, strict: bool = False, groups: Sequence[str | None] | None = None
) -> dict[str, Any]:
    """Entity-level precision, recall and F1, overall and per type, by conlleval's rule or strictly."""
    if list(map(len, gold)) != list(map(len, predicted)):
        raise ValueError("gold and predicted tags differ in number")
    scheme = strict_scheme([*gold, *predicted]) if strict else None
    gold_spans, found_spans = (
        [[Span(*chunk) for chunk in find_chunks(tags, strict=scheme)] for tags in side]
        for side in (gold, predicted)
    )
    labels = sorted({span.label for spans in (*gold_spans, *found_spans) for span in spans})
    documents = [Document("", "", spans) for spans in gold_spans]
    counts = count_entities(
        documents, [[Found(span, 1.0) for span in spans] for spans in found_spans], labels
    )
    by_group = sum_by_group(counts, group_ordinals(groups or [None] * len(gold)))
    return {
        **_summary(by_group.sum(1)),
        "rule": f"strict {scheme}" if strict else "conlleval",
        "types": {label: _summary(by_group[:, index]) for index, label in enumerate(labels)},
    }


def _summary(by_group: np.ndarray) -> dict[str, Any]:
    totals = resample(by_group)
    f1 = estimate(Scores(score(totals, "f1")[:, None], len(by_group)))
    return {
        **{metric: float(score(totals[0], metric)) for metric in ("precision", "recall", "f1")},
        "f1_interval": None if np.isnan(f1.low) else [f1.low, f1.high],
        **dict(zip(("correct", "predicted", "gold"), map(int, totals[0]), strict=False)),
    }

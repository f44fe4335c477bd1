"""Scoring sentences of gold and predicted tags."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from clinhelpers.document import Document, Found, Span
from clinhelpers.scoring.entities import count_entities, ratio
from clinhelpers.scoring.intervals import count_ungrouped, estimate, group_ordinals, sum_by_group
from clinhelpers.scoring.ratios import Counts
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
    by_sentence = count_entities(
        documents, [[Found(span, 1.0) for span in spans] for spans in found_spans], labels
    )
    groups = groups or [None] * len(gold)
    counts = Counts(
        sum_by_group(by_sentence, group_ordinals(groups))[:, None],
        seeded=False,
        ungrouped_documents=count_ungrouped(groups),
    )
    return {
        **_summary(counts, slice(None)),
        "rule": f"strict {scheme}" if strict else "conlleval",
        "types": {label: _summary(counts, [index]) for index, label in enumerate(labels)},
    }


def _summary(counts: Counts, labels: slice | list[int]) -> dict[str, Any]:
    totals = counts.totals[0, 0, labels]
    f1 = estimate(counts.scores(partial(ratio, metric="f1"), labels))
    return {
        **{metric: float(ratio(totals, metric).value) for metric in ("precision", "recall", "f1")},
        "f1_interval": None if f1.why_no_interval else [f1.low, f1.high],
        **dict(zip(("correct", "predicted", "gold"), map(int, totals.sum(0)), strict=False)),
    }

"""The tables that a run stores for one split: counts, and every answer beside its gold. Never text."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from clinhelpers.document import Decision, Document, Found, Prediction, Span
from clinhelpers.problem import Problem
from clinhelpers.scoring import tokens
from clinhelpers.scoring.intervals import group_ordinals, sum_by_group
from clinhelpers.scoring.metrics import count, count_names


def evidence(
    problem: Problem, train: Sequence[Document], documents: Sequence[Document], predictions: Sequence[Any]
) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """Facts for the record, and tables by kind."""
    ordinals = group_ordinals([row.group for row in documents])
    counts = sum_by_group(count(problem, documents, predictions), ordinals)
    groups, labels = np.array(np.nonzero(counts.any(-1)), np.int32)
    columns = dict(zip(count_names(problem), counts[groups, labels].T, strict=True))
    tables = {"counts": pd.DataFrame({"group": groups, "label": labels, **columns})}
    index = {label: position for position, label in enumerate(problem.labels)}
    if problem.task == "tagging":
        seen = {_mention(row, span) for row in train for span in row.spans or ()}
        tables["spans"] = _spans_table(documents, predictions, index, seen)
    elif problem.task == "triples":
        tables["triples"] = _triples_table(problem, train, documents, predictions)
    elif problem.task == "linking":
        tables["terms"] = _terms_table(problem, train, documents, predictions)
    elif problem.task == "retrieval":
        judgements = [list(map(list, row.judgements or ())) for row in documents]
        tables["rankings"] = pd.DataFrame(predictions).assign(judgements=judgements)
    else:
        tables["labels"] = _labels_table(documents, predictions, index).assign(
            group=ordinals.astype(np.int32)
        )
    facts = {
        "documents": len(documents),
        "groups": len(counts),
        "resampled_by": "block" if all(row.group is None for row in documents) else "group",
    }
    return facts, tables


def words_table(
    problem: Problem,
    documents: Sequence[Document],
    predictions: Sequence[Prediction],
    scores: Sequence[np.ndarray] | None,
) -> pd.DataFrame:
    """Each word's gold class and probabilities, which come from the spans if there are no `scores`."""
    gold = [tokens.gold_classes(row, problem.labels) for row in documents]
    scores = scores or [
        tokens.from_spans(*pair, problem.labels) for pair in zip(documents, predictions, strict=True)
    ]
    groups = group_ordinals([row.group for row in documents]).astype(np.int32).repeat(list(map(len, gold)))
    return pd.DataFrame(
        {"gold": np.concatenate(gold), "scores": list(np.concatenate(scores)), "group": groups}
    )


def _mention(document: Document, span: Span) -> str:
    return document.text[span.start : span.end].casefold()


def _spans_table(
    documents: Sequence[Document], predictions: Sequence[Prediction], index: dict[str, int], seen: set[str]
) -> pd.DataFrame:
    rows = []
    for row, (document, prediction) in enumerate(zip(documents, predictions, strict=True)):
        gold = [Found(span, np.nan) for span in sorted(set(document.spans or ()))]
        for is_gold, side in ((True, gold), (False, prediction)):
            for span, score, well_formed in side:
                place = (row, span.start, span.end, index[span.label], list(map(list, span.fragments)))
                rows.append((*place, is_gold, score, well_formed, _mention(document, span) in seen))
    types = {
        **dict.fromkeys(["document", "start", "end", "label"], "int32"),
        **{"fragments": "object", "gold": "bool", "score": "float32", "well_formed": "bool", "seen": "bool"},
    }
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _triples_table(
    problem: Problem, train: Sequence[Document], documents: Sequence[Document], predictions: Sequence[Any]
) -> pd.DataFrame:
    """An argument is given by its first occurrence, or as -1 to -1 if it is not in the text."""
    seen, rows = {triple[:3] for row in train for triple in row.triples or ()}, []
    schemas = {schema: position for position, schema in enumerate(problem.schemas)}
    for row, (document, prediction) in enumerate(zip(documents, predictions, strict=True)):
        for triple, score in [*((triple, np.nan) for triple in document.triples or ()), *prediction]:
            starts = [(document.text.find(own), len(own)) for own in (triple.subject, triple.object)]
            edges = [edge for start, size in starts for edge in (start, start + size * (start >= 0))]
            rows.append((row, *edges, schemas[triple.schema], np.isnan(score), score, triple[:3] in seen))
    numbers = ["document", "subject_start", "subject_end", "object_start", "object_end", "schema"]
    types = {**dict.fromkeys(numbers, "int32"), "gold": "bool", "score": "float32", "seen": "bool"}
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _terms_table(
    problem: Problem, train: Sequence[Document], documents: Sequence[Document], predictions: Sequence[Any]
) -> pd.DataFrame:
    """Every candidate, and every gold term: one that was not retrieved has no score."""
    assert problem.collection is not None
    index = {term: position for position, term in enumerate(problem.collection.terms([*train, *documents]))}
    seen, rows = {term for row in train for term in row.terms or ()}, []
    for row, (document, prediction) in enumerate(zip(documents, predictions, strict=True)):
        gold, offered = document.terms or (), {found.term for found in prediction}
        missed = [(term, np.nan, False) for term in gold if term not in offered]
        rows += [
            (row, index[t], t in gold, kept, score, t in seen) for t, score, kept in [*prediction, *missed]
        ]
    types = {
        "document": "int32",
        "term": "int32",
        "gold": "bool",
        "kept": "bool",
        "score": "float32",
        "seen": "bool",
    }
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def _labels_table(
    documents: Sequence[Document], decisions: Sequence[Decision], index: dict[str, int]
) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "gold": [np.array([index[label] for label in row.labels or ()], np.int32) for row in documents],
            "predicted": [np.array([index[label] for label in row.labels], np.int32) for row in decisions],
            "scores": [decision.scores for decision in decisions],
        }
    )

"""Counts and scores for any kind of task. All but the areas come from counts that add up over documents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clinhelpers.document import Document, label_matrix
from clinhelpers.problem import Problem
from clinhelpers.scoring import answers, classes, curves, entities, retrieval, tokens
from clinhelpers.scoring.ratios import Ratio

_LABEL_METRICS = classes.metrics(Problem("classification", (), "", multi_label=True, negative=""))
ALL_METRICS = (
    *(*entities.METRICS, *tokens.METRICS, *curves.METRICS, *retrieval.METRICS, "candidate_recall"),
    *(kind + metric for kind in ("", classes.TUNED) for metric in (*_LABEL_METRICS, "accuracy")),
)
_SETS = ("triples", "linking")


def count_names(problem: Problem) -> tuple[str, ...]:
    others = {"classification": classes.COUNTS, "retrieval": retrieval.COUNTS}
    others |= dict.fromkeys(_SETS, answers.COUNTS)
    return others.get(problem.task, (*entities.COUNTS, *entities.TOKEN_COUNTS))


def metric_names(problem: Problem) -> tuple[str, ...]:
    if problem.task == "classification":
        return (*curves.metrics(problem), *classes.metrics(problem))
    if problem.task == "tagging":
        return (*entities.METRICS, *tokens.METRICS * problem.word_scores)
    return retrieval.METRICS if problem.task == "retrieval" else answers.metrics(problem)


def main_metrics(problem: Problem) -> list[str]:
    """Those by which an epoch can be chosen."""
    return [metric for metric in metric_names(problem) if metric not in tokens.METRICS]


def count(problem: Problem, documents: Sequence[Document], predictions: Sequence[Any]) -> NDArray:
    """An array of documents x labels x count_names."""
    if problem.task == "classification":
        return classes.count(problem, documents, predictions)
    if problem.task == "retrieval":
        return retrieval.count(documents, predictions)
    if problem.task in _SETS:
        return answers.count(problem, documents, predictions)
    counters = (entities.count_entities, entities.count_tokens)
    return np.concatenate([counter(documents, predictions, problem.labels) for counter in counters], -1)


def ratio(problem: Problem, totals: NDArray, metric: str) -> Ratio:
    """A metric from labels x count_names on the last two axes."""
    if problem.task == "classification":
        return classes.ratio(problem, totals, metric)
    return {"retrieval": retrieval.ratio, "tagging": entities.ratio}.get(problem.task, answers.ratio)(
        totals, metric
    )


def measure(problem: Problem, documents: Sequence[Document], predictions: Sequence[Any]) -> float:
    """The problem's main metric. An area that has only one class to go by is a half."""
    if (problem.task, problem.metric) == ("tagging", "f1"):  # Without counting tokens, which takes longer.
        return entities.entity_f1(documents, predictions)
    if problem.metric in curves.METRICS:
        gold = label_matrix([row.labels for row in documents], problem.labels)
        scored = curves.Scored(gold, np.stack([row.scores for row in predictions]), np.zeros(len(gold), int))
        found = curves.areas(
            problem.metric, curves.ranked(problem, scored, problem.metric), [np.ones((1, 1))]
        )
        return float(np.nan_to_num(curves.macro(found)[0], nan=0.5))
    return float(ratio(problem, count(problem, documents, predictions).sum(0), problem.metric).value)

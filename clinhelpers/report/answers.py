"""A stored run's answers, joined to their documents again."""

from typing import Any

from clinhelpers.document import Span, Triple
from clinhelpers.problem import Problem
from clinhelpers.study.store import StoredRun
from clinhelpers.training.splits import Splits


def spelt_rows(run: StoredRun, problem: Problem, splits: Splits, split: str) -> list[Any]:
    """For each row of a table of triples or of terms, the triple or the term."""
    documents = splits.predicted[split]
    if problem.task == "linking":
        assert splits.collection is not None
        terms = splits.collection.terms([*splits.train, *documents])
        return [terms[term] for term in run.table(split, "terms")["term"]]
    triples = []
    for document, a, b, c, d, schema, *_ in run.table(split, "triples").itertuples(index=False):
        text, (subject_type, predicate, object_type) = documents[document].text, problem.schemas[schema]
        triples.append(Triple(text[a:b], predicate, text[c:d], subject_type, object_type))
    return triples


def predicted_answers(run: StoredRun, problem: Problem, splits: Splits, split: str) -> list[list[Any]]:
    """For each document, its labels, spans, triples or terms."""
    if problem.task == "classification":
        return [[problem.labels[label] for label in own] for own in run.table(split, "labels")["predicted"]]
    table = run.table(split, {"tagging": "spans", "linking": "terms"}.get(problem.task, "triples"))
    if problem.task == "tagging":
        rows = table[["start", "end", "label"]].to_numpy().tolist()
        spelt: list[Any] = [Span(start, end, problem.labels[label]) for start, end, label in rows]
    else:
        spelt = spelt_rows(run, problem, splits, split)
    answers: list[list[Any]] = [[] for _ in splits.predicted[split]]
    for document, answer, given in zip(
        table["document"], spelt, table.get("kept", ~table["gold"]), strict=True
    ):
        answers[document] += [answer] * given
    return answers

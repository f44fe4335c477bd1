"""What stored runs got wrong, as rows without any text."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from clinhelpers.document import TERM, Span
from clinhelpers.report.outcome import Outcome
from clinhelpers.scoring.mistakes import classify, wrong_labels
from clinhelpers.study.store import StoredRun


def mistake_rows(outcome: Outcome) -> Iterator[dict[str, Any]]:
    """In every run, a row for each gold span and spurious prediction, for each wrong label,
    or for each relevant document outside the first ten.
    """
    finders = {"tagging": _span_mistakes, "retrieval": _unretrieved}
    finders |= {"triples": _triple_mistakes, "linking": _term_mistakes}
    find = finders.get(outcome.problem.task, _label_mistakes)
    for run in outcome.runs:
        seed = run.record["settings"].get("seed")
        for row in find(outcome, run):
            yield {"corpus": outcome.entry.corpus, "model": outcome.entry.model, "seed": seed, **row}


def _span_mistakes(outcome: Outcome, run: StoredRun) -> Iterator[dict[str, Any]]:
    sides: dict[int, tuple[dict[Span, bool], dict[Span, bool]]] = defaultdict(lambda: ({}, {}))
    for row in run.table(outcome.split, "spans").to_dict("records"):
        fragments = tuple((int(start), int(end)) for start, end in row["fragments"])
        span = Span(row["start"], row["end"], outcome.labels[row["label"]], fragments)
        sides[row["document"]][0 if row["gold"] else 1][span] = row["seen"]
    for document, (gold, predicted) in sides.items():
        for kind, wanted, found in classify(gold, predicted):
            seen = gold[wanted] if wanted else found and predicted[found]
            yield {"document": document, "kind": kind, "seen": seen, "gold": wanted, "predicted": found}


def _triple_mistakes(outcome: Outcome, run: StoredRun) -> Iterator[dict[str, Any]]:
    table = run.table(outcome.split, "triples")
    table["label"] = [outcome.problem.schemas[schema][1] for schema in table["schema"]]
    places = ["document", "subject_start", "subject_end", "object_start", "object_end", "label"]
    return _unmatched(table[table.groupby(places)["gold"].transform("nunique") == 1])


def _term_mistakes(outcome: Outcome, run: StoredRun) -> Iterator[dict[str, Any]]:
    table = run.table(outcome.split, "terms").assign(label=TERM)
    return _unmatched(table[table["gold"] != table["kept"]])


def _unretrieved(outcome: Outcome, run: StoredRun) -> Iterator[dict[str, Any]]:
    for query, (rows, _, judgements) in enumerate(run.table(outcome.split, "rankings").to_numpy()):
        for row in (row for row, grade in judgements if grade > 0 and row not in rows[:10]):
            yield {
                "document": query,
                "kind": "missed",
                "relevant": row,
                "first": rows[0] if len(rows) else None,
            }


def _label_mistakes(outcome: Outcome, run: StoredRun) -> Iterator[dict[str, Any]]:
    names: dict[int | None, str] = dict(enumerate(outcome.labels))
    for document, (gold, predicted, scores, *_) in enumerate(run.table(outcome.split, "labels").to_numpy()):
        for kind, wanted, found, confidence in wrong_labels(
            gold, predicted, scores, outcome.problem.multi_label
        ):
            labels = {"gold_label": names.get(wanted), "predicted_label": names.get(found)}
            yield {"document": document, "kind": kind, **labels, "confidence": confidence}


def _unmatched(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for position, row in zip(table.index, table.to_dict("records"), strict=True):
        kind, side = ("missed", "gold") if row["gold"] else ("spurious", "predicted")
        found = {"document": row["document"], "kind": kind, "seen": row["seen"], "confidence": row["score"]}
        yield found | {f"{side}_label": row["label"], "row": position}

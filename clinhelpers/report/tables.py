"""A study's scores as they are shown, in percent."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from clinhelpers.corpus import OFFICIAL
from clinhelpers.report.cells import interval, with_interval
from clinhelpers.report.outcome import Outcome, by_model
from clinhelpers.report.scores import averages, find_published, left_out
from clinhelpers.report.table import INTERVAL, Table, filled, metric_title, p_value, percent
from clinhelpers.scoring import retrieval
from clinhelpers.scoring.intervals import Estimate, Scores, estimate
from clinhelpers.study.manifest import Entry

_CAPTIONS = {
    "tagging": "Entity-level precision, recall and F1 (%), with exact boundaries and types.",
    "classification": "Classification scores (%), each with its 95% interval.",
    "triples": "Precision, recall and F1 (%) of triples whose three strings are all exact.",
    "linking": "Precision, recall and F1 (%) of the pairs of a text and a term.",
    "retrieval": "trec_eval's scores (%) over the first 1,000 documents, each with its 95% interval.",
}
_IN_CELLS = (
    *("auroc", "auprc", "macro_f1", "weighted_f1", "positive_f1", "micro_f1", "accuracy"),
    *retrieval.METRICS,
)
_COLUMNS = [
    *("Corpus", "Model", "Phase", *map(metric_title, _IN_CELLS), "P", "R", "F1"),
    *(
        INTERVAL,
        "Median",
        "Best seed",
        "Published F1",
        "Token F1",
        "Candidate recall",
        "Seeds",
        "Training documents",
        "Note",
    ),
]
_EXPLANATIONS = {
    "Median": "Scores are means over seeds. The best seed is picked on this split, so it flatters.",
    "Positive F1": "Positive F1 pools every class but the one that means no finding.",
    "Candidate recall": "Candidate recall is the share of gold terms that were retrieved for reranking.",
    "Token F1": "Token F1 pools the B and I tags of words, without O.",
}


def score_table(
    name: str, entries: Sequence[Entry], outcomes: Sequence[Outcome], averaged: bool, data: str
) -> Table:
    found = {(outcome.entry.corpus, outcome.entry.model): outcome for outcome in outcomes}
    scored = {corpus for corpus, _ in found}
    rows: list[dict[str, Any]] = []
    for entry in (entry for entry in entries if entry.corpus in scored):
        if outcome := found.get((entry.corpus, entry.model)):
            rows.append(_score_row(outcome))
        else:
            rows.append(
                {
                    "Corpus": entry.corpus,
                    "Model": entry.model,
                    "Phase": entry.phase,
                    "Note": entry.unavailable,
                }
            )
    missing = {entry.corpus: entry.unavailable for entry in entries if entry.corpus not in scored}
    rows += [{"Corpus": corpus, "Model": "not run", "Note": reason} for corpus, reason in missing.items()]
    if averaged:
        taggers = [outcome for outcome in outcomes if outcome.problem.task == "tagging"]
        rows += _average_rows(taggers, len({entry.corpus for entry in entries if entry.task == "tagging"}))
    frame = filled(rows, _COLUMNS)
    leading = {
        o.entry.corpus: o.problem.metric for o in outcomes if o.problem.task == "classification" and o.seeded
    }
    recipes = {paper[1] for o in outcomes if (paper := find_published(o, o.problem.metric))}
    notes = [
        *(note for column, note in _EXPLANATIONS.items() if column in frame),
        *(
            f"For {', '.join(corpus for corpus in leading if leading[corpus] == metric)}, {metric} chooses "
            "the epoch and the learning rate, and the median and the best seed refer to it."
            for metric in dict.fromkeys(leading.values())
        ),
        *["That a classifier's published F1 is this metric is inferred from the authors' code."]
        * any(find_published(o, o.problem.metric) for o in outcomes if o.entry.corpus in leading),
        *(f"Published F1 is {recipe}." for recipe in sorted(recipes)),
    ]
    captions = (caption for task, caption in _CAPTIONS.items() if any(e.task == task for e in entries))
    return Table(name, frame, " ".join([*captions, data]), notes)


def _score_row(outcome: Outcome) -> dict[str, Any]:
    entry, by_seed = outcome.entry, outcome.scores().values[0]
    published = find_published(outcome, outcome.problem.metric)
    row = _row(
        outcome,
        entry.protocol * (entry.protocol != OFFICIAL),
        outcome.method,
        left_out(outcome) if "auroc" in outcome.metrics else "",
        entry.seen_source and f"pre-trained on {entry.seen_source}, the source of this corpus",
    )
    row |= {"Phase": entry.phase, "Published F1": percent(published[0] if published else None)}
    if len(by_seed) > 1:
        row |= {"Median": percent(np.median(by_seed)), "Best seed": percent(by_seed.max())}
    if outcome.problem.task == "tagging":
        token_f1 = outcome.scores("token_f1").values[0].mean()
        return row | _f1_cells(outcome.scores) | {"Token F1": percent(token_f1)}
    if outcome.problem.task == "linking":
        row["Candidate recall"] = percent(outcome.scores("candidate_recall").values[0].mean())
    if "f1" in outcome.metrics:
        return row | _f1_cells(outcome.scores)
    for metric in (metric for metric in outcome.metrics if metric in _IN_CELLS):
        row[metric_title(metric)] = with_interval(estimate(outcome.scores(metric)))
    return row


def _row(outcome: Outcome, *remarks: str) -> dict[str, Any]:
    notes = dict.fromkeys([*remarks, *outcome.caveats])
    return outcome.cells | {"Note": "; ".join(filter(None, notes))}


def _f1_cells(scores: Callable[[str], Scores]) -> dict[str, str]:
    f1 = estimate(scores("f1"))
    return {
        "P": percent(scores("precision").values[0].mean()),
        "R": percent(scores("recall").values[0].mean()),
        "F1": percent(f1.value),
        INTERVAL: interval(f1),
    }


def _average_rows(outcomes: Sequence[Outcome], corpora: int) -> list[dict[str, Any]]:
    rows, models = [], [(own, averages(own)) for own in by_model(outcomes) if len(own) > 1]
    for kind in ("plain mean", "micro average"):
        for own, found in models:
            fewest = min(own, key=lambda outcome: len(outcome.runs))
            row = _row(fewest, f"over {len(own)} of {corpora} corpora", *(one.failure for one in own))
            row |= _f1_cells(found[kind].__getitem__)
            rows.append(row | {"Corpus": kind, "Training documents": ""})
    return rows


def type_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = [
        _row(outcome)
        | _f1_cells(partial(outcome.scores, label=label))
        | {"Type": label, "Gold": f"{gold:,.0f}"}
        | ({} if gold else {"R": ""})
        for outcome in outcomes
        if outcome.problem.task not in ("retrieval", "linking")
        for label, gold in zip(outcome.labels, outcome.total("gold")[0], strict=True)
    ]
    columns = [
        "Corpus",
        "Type",
        "Gold",
        "Model",
        "P",
        "R",
        "F1",
        INTERVAL,
        "Seeds",
        "Training documents",
        "Note",
    ]
    return Table("types", pd.DataFrame(rows, columns=columns), f"Scores (%) per entity type or label. {data}")


def gain_table(name: str, differences: pd.DataFrame, data: str) -> Table:
    rows = [
        {
            "Corpus": row["corpus"],
            "Metric": row["metric"],
            "Model": row["model"],
            "Against": row["against"],
            "Gain": percent(row["gain"]),
            INTERVAL: interval(
                Estimate(row["gain"], row["low"], row["high"], row["p"], row["why_no_interval"])
            ),
            "p": "" if row["verdict"].startswith("none") else p_value(row["p"]),
            "Verdict": row["verdict"],
            "Runs": f"{row['seeds']} and {row['against_seeds']}",
            "Training documents": f"{row['train_documents']:,} and {row['against_train_documents']:,}",
        }
        for row in differences.to_dict("records")
    ]
    notes = ["p has Holm's correction over the pairs of one corpus; the intervals have none."]
    return Table(name, pd.DataFrame(rows), f"Paired differences, in points. {data}", notes)

"""Tables that rest on probabilities: thresholds, token-level scores, and both per class."""

from collections.abc import Sequence

import numpy as np

from clinhelpers.report.cells import with_interval
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.table import Table, filled, percent
from clinhelpers.scoring import curves
from clinhelpers.scoring.classes import TUNED
from clinhelpers.scoring.intervals import estimate

_MEASURES = {"f1": "F1", "precision": "P", "recall": "R"}
_AVERAGES = {
    f"{average}_{measure}": f"{average.capitalize()} {title}"
    for average in ("macro", "micro")
    for measure, title in _MEASURES.items()
} | {"accuracy": "Accuracy"}
_AREAS = {"auroc": "AUROC", "micro_auroc": "Micro AUROC"}
_TOKENS = {
    "token_auroc": "Token AUROC",
    **{f"token_macro_{measure}": f"Token macro {title}" for measure, title in _MEASURES.items()},
    "token_types_f1": "Macro F1 without O",
    "f1": "Entity F1",
}
_FACTS = ("Left out", "Seeds", "Training documents", "Note")
_LEFT_OUT = "A class with no positive or no negative case has no AUROC, and is left out of that mean."


def has_probabilities(outcome: Outcome) -> bool:
    return outcome.problem.task == "classification" or outcome.problem.word_scores


def threshold_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = []
    for outcome in outcomes:
        usual = "0.5" if outcome.problem.multi_label or outcome.problem.is_binary else "likeliest class"
        rows.append(_facts(outcome) | _cells(outcome, _AREAS | _AVERAGES) | {"Threshold": usual})
        if tuned := _cells(outcome, {TUNED + metric: title for metric, title in _AVERAGES.items()}):
            rows.append(_facts(outcome) | tuned | {"Threshold": "tuned", "Left out": ""})
    columns = ["Corpus", "Model", "Threshold", *_AREAS.values(), *_AVERAGES.values(), *_FACTS]
    notes = [
        "AUROC is the mean over classes, each against the rest. " + _LEFT_OUT,
        "Macro scores are means over the classes in the gold or the predictions; micro scores pool them.",
        "Thresholds are tuned for F1 on validation data, one per label and seed.",
    ]
    caption = f"Classification scores (%), with 95% intervals for AUROC and F1. {data}"
    return Table("thresholds", filled(rows, columns), caption, notes)


def token_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = [_facts(own) | _cells(own, _TOKENS) for own in outcomes if own.problem.word_scores]
    notes = [
        "All words of the split are pooled, each read at its first piece. B and I are one class per type.",
        "Token scores are unweighted means over the types and O. " + _LEFT_OUT,
        "Entity F1 pools all entities, and needs exact boundaries.",
    ]
    if not rows:
        return Table("tokens", filled([], []), "This needs a tagger that was run with word_scores.")
    caption = f"Token-level and entity-level scores (%), with 95% intervals for AUROC and F1. {data}"
    return Table("tokens", filled(rows, ["Corpus", "Model", *_TOKENS.values(), *_FACTS]), caption, notes)


def class_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = []
    for outcome in filter(has_probabilities, outcomes):
        found, problem = outcome.probabilities, outcome.problem
        for column, label in enumerate(found.classes):
            row = _facts(outcome) | {"Class": label, "Gold": f"{found.by_seed[0].gold[:, column].sum():,}"}
            auroc = estimate(outcome.scores("auroc", label))
            row["AUROC"] = "none" if np.isnan(auroc.value) else with_interval(auroc)
            for measure, title in _MEASURES.items():
                row[title] = _cell(outcome, "token_macro_" * problem.word_scores + measure, label)
            if TUNED + "macro_f1" in outcome.metrics:
                row["Tuned F1"] = _cell(outcome, TUNED + "f1", label)
                if not problem.is_binary or column == curves.positive(problem):
                    row["Tuned threshold"] = f"{np.median(found.thresholds[:, column]):.2f}"
            rows.append(row)
    columns = [
        "Corpus",
        "Class",
        "Gold",
        "Model",
        "AUROC",
        *_MEASURES.values(),
        "Tuned threshold",
        "Tuned F1",
    ]
    caption = f"Scores (%) per class, of documents or, for entities, of words. {data}"
    notes = ["A threshold is the median over seeds."]
    return Table("classes", filled(rows, [*columns, "Seeds", "Training documents", "Note"]), caption, notes)


def _facts(outcome: Outcome) -> dict[str, str]:
    return outcome.cells | {"Left out": outcome.probabilities.left_out, "Note": "; ".join(outcome.caveats)}


def _cells(outcome: Outcome, titles: dict[str, str]) -> dict[str, str]:
    return {title: _cell(outcome, metric) for metric, title in titles.items() if metric in outcome.metrics}


def _cell(outcome: Outcome, metric: str, label: str | None = None) -> str:
    found = estimate(outcome.scores(metric, label))
    has_interval = metric.endswith(("f1", "auroc"))
    return with_interval(found) if has_interval else percent(found.value)

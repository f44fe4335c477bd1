"""A closer look at classifiers: by part of a corpus, where they are sure, and what they confuse."""

from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clinhelpers.report.cells import with_interval
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.results import Results
from clinhelpers.report.table import Table, metric_title
from clinhelpers.scoring import classes
from clinhelpers.scoring.intervals import estimate, group_ordinals, sum_by_group
from clinhelpers.scoring.ratios import Counts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SURE = 0.9


def part_table(results: Results) -> Table:
    """A classifier's main score in each part that the corpus names, such as a disease."""
    rows = []
    for outcome, splits in results.with_documents():
        documents, problem = splits.scored[outcome.split], outcome.problem
        parts, taught = np.array([row.meta or "" for row in documents]), Counter(r.meta for r in splits.train)
        if problem.task != "classification" or not parts.any():
            continue
        metric = problem.metric if problem.metric in classes.metrics(problem) else "macro_f1"
        counts = np.stack([_counts(outcome, seed) for seed in range(len(outcome.runs))], 1)
        groups = group_ordinals([row.group for row in documents])
        for part in np.unique(parts):
            own = sum_by_group(
                counts[parts == part], np.unique(groups[parts == part], return_inverse=True)[1]
            )
            ungrouped = outcome.ungrouped_documents and int((parts == part).sum())
            scores = Counts(own, outcome.seeded, ungrouped).scores(
                partial(classes.ratio, problem, metric=metric)
            )
            rows.append(
                {"Corpus": outcome.entry.corpus, "Part": part, "Documents": f"{(parts == part).sum():,}"}
                | {"Model": outcome.entry.model, "Metric": metric_title(metric)}
                | {
                    "Score": with_interval(estimate(scores)),
                    "Seeds": outcome.cells["Seeds"],
                }
                | {"Training documents of this part": f"{taught[part]:,}"}
            )
    return Table("parts", pd.DataFrame(rows), f"Scores (%) per part of a corpus. {results.data}")


def suspect_table(results: Results) -> Table:
    rows = []
    for outcome in results.outcomes:
        if outcome.seeded and outcome.problem.task == "classification" and not outcome.problem.multi_label:
            gold, scores, _ = outcome.probabilities.by_seed[0]
            sure = scores.max(1) >= _SURE
            wrong = ~gold[np.arange(len(gold)), scores.argmax(1)]
            rows.append(
                {"Corpus": outcome.entry.corpus, "Model": outcome.entry.model, "Documents": f"{len(gold):,}"}
                | {"Mistakes": f"{wrong.sum():,}", "Sure answers": f"{sure.sum():,}"}
                | {"Sure and against the label": f"{(sure & wrong).sum():,}"}
                | {"Training documents": outcome.cells["Training documents"]}
            )
    caption = (
        f"Answers of the first seed with a probability of {_SURE:.0%} or more. Those against the label are "
        f"suspects, and no more than that. {results.data}"
    )
    return Table("suspects", pd.DataFrame(rows), caption)


def confusion_figure(results: Results, names: dict[str, str] | None = None, most: int = 12) -> "Figure":
    """For each corpus with three classes or more, its first model. `names` are shown in place of labels."""
    from clinhelpers.report.matrices import matrix_panels  # seaborn takes a second to import.

    panels: dict[str, pd.DataFrame] = {}
    for outcome in reversed(results.outcomes):
        if (
            outcome.problem.task == "classification"
            and not outcome.problem.multi_label
            and outcome.labels[2:]
        ):
            gold, scores, _ = outcome.probabilities.by_seed[0]
            counts = gold.T.astype(int) @ np.eye(len(outcome.labels), dtype=int)[scores.argmax(1)]
            shown = np.sort(np.argsort(-counts.sum(1), kind="stable")[:most])
            labels = [(names or {}).get(outcome.labels[row], outcome.labels[row]) for row in shown]
            shares = (counts / counts.sum(1, keepdims=True).clip(min=1))[np.ix_(shown, shown)]
            panels[outcome.entry.corpus] = pd.DataFrame(shares, labels, labels).rename_axis(
                outcome.entry.model
            )
    caption = f"Of each gold class, the share (%) that got each answer; at most the {most} commonest classes."
    return matrix_panels(dict(reversed(panels.items())), f"{caption} First seed. {results.data}")


def _counts(outcome: Outcome, seed: int) -> np.ndarray:
    gold, predicted = (
        np.array([np.isin(range(len(outcome.labels)), own) for own in column])
        for column in outcome.runs[seed].table(outcome.split, "labels")[["gold", "predicted"]].to_numpy().T
    )
    return np.stack([gold & predicted, predicted, gold], -1).astype(int)

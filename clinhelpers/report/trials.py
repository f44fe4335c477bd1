"""The trials of Optuna's searches, as a table and a figure."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from clinhelpers.report.outcome import Outcome
from clinhelpers.report.table import INVENTED, Table, metric_title, percent
from clinhelpers.study.store import Store

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SETTINGS = {"learning_rate": "Learning rate", "batch_size": "Batch", "warmup": "Warm-up"}
_COLUMNS = ["Corpus", "Model", "Trial", *_SETTINGS.values(), "Epochs", "Metric", "Score", "State"]


def trial_table(outcomes: Sequence[Outcome], store: Store) -> Table:
    frame = _trials(outcomes, store)
    shown = frame.assign(Score=frame["Score"].map(percent))
    shown["Learning rate"] = frame["Learning rate"].map("{:g}".format)
    return Table("trials", shown, _caption(outcomes))


def trial_figure(outcomes: Sequence[Outcome], store: Store) -> "Figure":
    from clinhelpers.report.probe_figures import trial_panels  # seaborn takes a second to import.

    return trial_panels(_trials(outcomes, store).dropna(subset="Score"), _caption(outcomes))


def _trials(outcomes: Sequence[Outcome], store: Store) -> pd.DataFrame:
    rows = []
    for outcome in (outcome for outcome in outcomes if outcome.entry.sampled):
        trials = [store[key] for key in outcome.entry.trials]
        winner = max(
            trials, key=lambda trial: -1 if trial.validation_score is None else trial.validation_score
        )
        for number, trial in enumerate(trials, 1):
            recipe = trial.record["settings"]["recipe"]
            rows.append(
                outcome.cells
                | {title: recipe[name] for name, title in _SETTINGS.items()}
                | {
                    "Trial": number,
                    "Epochs": len(trial.curve),
                    "Metric": metric_title(outcome.problem.metric),
                }
                | {"Score": trial.validation_score, "State": "chosen" if trial is winner else trial.state}
            )
    return pd.DataFrame(rows, columns=[*_COLUMNS, "Training documents"])


def _caption(outcomes: Sequence[Outcome]) -> str:
    if not any(outcome.entry.sampled for outcome in outcomes):
        return "Optuna searched nothing. Set trials to a number to search."
    invented = f" {INVENTED}" * any(outcome.entry.invented for outcome in outcomes)
    return f"Validation score (%) of each trial's best epoch, with the first seed.{invented}"

"""Tables of how a study's models were trained."""

from collections.abc import Sequence

import pandas as pd

from clinhelpers.report.outcome import Outcome
from clinhelpers.report.table import Table, filled, percent
from clinhelpers.study.store import Store, StoredRun

_RUN_COLUMNS = [
    *("Corpus", "Model", "Training documents", "Learning rate", "Batch", "Warm-up", "Epoch kept, per seed"),
    *("Window", "Head", "Ceiling F1", "Ran as"),
]


def run_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = []
    for outcome in (outcome for outcome in outcomes if outcome.seeded):
        engine, recipe = outcome.record["engine"], outcome.record["settings"]["recipe"]
        records = [run.record for run in outcome.runs]
        rows.append(
            outcome.cells
            | {
                "Learning rate": f"{recipe['learning_rate']:g}",
                "Batch": recipe["batch_size"],
                "Warm-up": f"{recipe['warmup']:.0%}" * outcome.entry.sampled,
                "Head": outcome.head,
                "Epoch kept, per seed": ", ".join(
                    f"{r['chosen_epoch']} of {len(r['epochs'])}" for r in records
                ),
                "Window": f"{recipe['window']}{', truncated' if recipe['truncate'] else ''}",
                "Ceiling F1": percent(outcome.facts.get("ceiling_f1")),
                "Ran as": f"{engine['path']}, {engine['device']}, {engine['precision']}",
            }
        )
    frame = filled(rows, _RUN_COLUMNS)
    ceiling = (
        "The ceiling is what a perfect model would score with this tokenizer, this window and this head."
    )
    return Table("runs", frame, f"How each model was trained. {data}", [ceiling] * ("Ceiling F1" in frame))


def search_table(outcomes: Sequence[Outcome], store: Store) -> Table:
    rows, rates = [], set[float]()
    for outcome in (outcome for outcome in outcomes if outcome.entry.trials and not outcome.entry.sampled):
        trials = (store[key] for key in outcome.entry.trials)
        last = {trial.record["settings"]["recipe"]["learning_rate"]: trial for trial in trials}
        chosen = outcome.record["settings"]["recipe"]["learning_rate"]
        rates |= last.keys()
        rows.append(
            outcome.cells
            | {f"{rate:g}": _trial_cell(trial) for rate, trial in last.items()}
            | {"Metric": outcome.problem.metric, "Chosen": f"{chosen:g}"}
            | {"Note": "at the grid's edge" * (chosen in (min(last), max(last)))}
        )
    if not rows:
        return Table("search", pd.DataFrame(), "No grid of learning rates was searched.")
    columns = [
        "Corpus",
        "Model",
        "Training documents",
        "Metric",
        *(f"{r:g}" for r in sorted(rates)),
        "Chosen",
        "Note",
    ]
    caption = "Validation score (%) of the best epoch at each learning rate, with the first seed."
    return Table("search", filled(rows, columns), caption)


def _trial_cell(trial: StoredRun) -> str:
    if trial.validation_score is None:
        return "diverged"
    return percent(trial.validation_score) + f", pruned at epoch {len(trial.curve)}" * (
        trial.state == "pruned"
    )

"""The finalists side by side: their scores, and what those cost in speed."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from clinhelpers.report.cells import interval
from clinhelpers.report.comparison import Comparison
from clinhelpers.report.highlight import Html, message
from clinhelpers.report.speed import BUSY, machine
from clinhelpers.report.table import INTERVAL, Table, filled, metric_title, percent
from clinhelpers.scoring.intervals import estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def table(comparison: Comparison) -> Table:
    results, metric = comparison.results, metric_title(comparison.corpus.problem.metric)
    speeds, rows = _timed(comparison).set_index("model"), list[dict[str, Any]]()
    for outcome in sorted(results.outcomes, key=lambda outcome: -outcome.scores().values[0].mean()):
        found, model = estimate(outcome.scores()), outcome.entry.model
        row = outcome.cells | {metric: percent(found.value), INTERVAL: interval(found)}
        if outcome.seeded:
            row["On validation"] = percent(outcome.validation_score)
        if model in speeds.index:
            row["Notes a second"] = f"{float(f'{speeds.notes_per_second[model]:.3g}'):,g}"
        notes = ["chosen" * (outcome is comparison.chosen), "cheap baseline" * (not outcome.seeded)]
        notes += outcome.caveats
        if model in speeds.index and speeds.busy[model]:
            notes.append(BUSY)
        rows.append(row | {"Note": "; ".join(filter(None, notes))})
    rows += [{"Model": e.model, "Note": e.unavailable} for e in results.manifest.entries if not e.runs]
    columns = [
        "Model",
        metric,
        INTERVAL,
        "On validation",
        "Notes a second",
        "Seeds",
        "Training documents",
        "Note",
    ]
    return Table("standing", filled(rows, columns), f"{metric} (%), as the mean over seeds. {results.data}")


def speed_figure(comparison: Comparison) -> "Figure | None":
    from clinhelpers.report.figures import quality_speed_figure  # seaborn takes a second to import.

    if (timed := _timed(comparison)).empty:
        return None
    points = comparison.results.main_scores.merge(
        timed.rename(columns={"notes_per_second": "ours"}), on="model"
    )
    caption = f"Each score with its 95% interval. {machine(timed)}. {comparison.results.data}"
    return quality_speed_figure(points, "Notes a second", caption)


def gains(comparison: Comparison) -> Table:
    return _only(comparison.results.gains(), ["Model", "Against", "Gain", INTERVAL, "p", "Verdict"])


def labels(comparison: Comparison) -> Table:
    """The chosen model's score for each label, the commonest first. Gold counts the test cases."""
    types = _only(comparison.results.types(), ["Model", "Type", "Gold", "P", "R", "F1", INTERVAL])
    frame = types.frame.sort_values(
        "Gold", key=lambda gold: -gold.str.replace(",", "").astype(int), kind="stable"
    )
    return _of_chosen(comparison, replace(types, frame=frame))


def mistake_table(comparison: Comparison) -> Table:
    results = comparison.results
    return _of_chosen(
        comparison, results.error_counts() if comparison.corpus.task == "tagging" else results.confusions()
    )


def mistakes(comparison: Comparison, per_kind: int = 3) -> Html:
    """The chosen model's."""
    if comparison.chosen is None:
        return message("No model finished.")
    show_text = comparison.settings.given.show_text
    return comparison.results.show_errors(None, comparison.chosen.entry.model, per_kind, show_text)


def _only(table: Table, columns: list[str]) -> Table:
    return replace(table, frame=table.frame.filter(columns))


def _of_chosen(comparison: Comparison, table: Table) -> Table:
    if comparison.chosen is None or "Model" not in table.frame:
        return table
    frame = table.frame[table.frame["Model"] == comparison.chosen.entry.model]
    return replace(
        table, frame=frame.drop(columns=["Corpus", "Model", "Seeds", "Training documents"], errors="ignore")
    )


def _timed(comparison: Comparison) -> pd.DataFrame:
    speeds = comparison.speeds
    return speeds.dropna(subset="notes_per_second") if "notes_per_second" in speeds else speeds[:0]

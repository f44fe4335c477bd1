"""The rows of `latency` as a table, and set against a study's scores."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import pandas as pd

from clinhelpers.probes.latency import OURS, STOCK
from clinhelpers.report.results import Results
from clinhelpers.report.table import Table, extremes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BUSY = "timed on a busy machine"
_SPEED = "thousand_tokens_per_second"


def speed_table(timings: pd.DataFrame) -> Table:
    """A row per model and path, and a column per length."""
    caption = "Thousand real tokens a second through the bare encoder: the median (slowest to fastest pass)."
    return _wide("speed", timings, _speed_cell, caption)


def memory_table(timings: pd.DataFrame) -> Table:
    caption = (
        "Peak memory of weights and tensors in those passes. On a GPU, stock takes 90% of what fits. "
        "Ours is for one pack; on a CPU, each thread may hold a pack of short documents."
    )
    return _wide("memory", timings, _memory_cell, caption)


def quality_against_speed(results: Results, timings: pd.DataFrame) -> "Figure":
    """At the shortest variable length, on the corpora where most models ran."""
    from clinhelpers.report.figures import quality_speed_figure  # seaborn takes a second to import.

    length = timings["length"].min()
    shortest = timings[(timings["length"] == length) & (timings["lengths"] == "variable")]
    speeds = shortest.pivot(index="model", columns="path", values=_SPEED).reindex(columns=[STOCK, OURS])
    points = results.main_scores.join(speeds.set_axis(["stock", "ours"], axis=1), "model").dropna(
        subset="ours"
    )
    rivals = points.groupby("corpus")["model"].transform("size")
    points = points[rivals == rivals.max()]
    caption = (
        f"Filled: clinhelpers, with the score's 95% interval. Hollow: stock transformers. "
        f"Speed is for variable lengths up to {length} tokens. "
        f"{_setting(timings)} {results.caption(points)}"
    )
    return quality_speed_figure(points, "Thousand tokens a second", caption)


def _wide(name: str, timings: pd.DataFrame, cell: Callable[[dict[str, Any]], str], caption: str) -> Table:
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for row in timings.to_dict("records"):
        head = {column.capitalize(): row[column] for column in ("model", "path", "precision", "attention")}
        own = rows.setdefault((row["model"], str(row["path"])), head)
        if row["busy"]:
            own["Note"] = BUSY
        if pd.isna(row["length"]):
            own["Note"] = row["note"]
        else:
            own[f"{row['length']:,}, {row['lengths']}"] = row["note"] or cell(row)
    frame = pd.DataFrame(list(rows.values())).fillna("")
    return Table(
        name, frame[sorted(frame, key=lambda column: column == "Note")], caption, [_setting(timings)]
    )


def _speed_cell(row: dict[str, Any]) -> str:
    median, low, high = (
        f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"
        for value in (row[_SPEED], row["low"], row["high"])
    )
    return f"{median} ({low} to {high})"


def _memory_cell(row: dict[str, Any]) -> str:
    memory = "not measured" if pd.isna(row["peak_memory_gb"]) else f"{row['peak_memory_gb']:.2f} GB"
    batches = (
        f"{title} {row[name]:,}"
        for name, title in (("batch", "batch"), ("largest_batch", "largest"))
        if pd.notna(row[name])
    )
    return ", ".join([memory, *batches])


def _setting(timings: pd.DataFrame) -> str:
    timed = timings.dropna(subset=_SPEED)
    if timed.empty:
        return "Nothing was timed."
    return (
        f"{machine(timed)}: {timed['repeats'].iloc[0]} passes after a warm-up, "
        f"each of {extremes(timed['documents'])} random documents."
    )


def machine(timed: pd.DataFrame) -> str:
    """The start of a sentence that says where these rows were timed, and in what precision."""
    place = "Timed on {device_name} ({device}, host threads: {threads:.0f})".format(**timed.iloc[0])
    precision = timed["precision"].iloc[0]
    if timed["precision"].nunique() > 1:
        paths = timed[["precision", "path"]].drop_duplicates().itertuples(index=False)
        precision = " and ".join(f"{own} ({path})" for own, path in paths)
    busy = timed.loc[timed["busy"], "model"].unique()
    if not len(busy):
        return f"{place} in {precision}"
    which = "" if timed["busy"].all() else f" for {', '.join(busy)}"
    return f"{place} in {precision}, on a busy machine{which}, so a quiet one would be faster"

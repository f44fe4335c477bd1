"""Latency against the number of texts, as a table and a figure."""

from typing import TYPE_CHECKING

import pandas as pd

from clinhelpers.report.speed import BUSY, machine
from clinhelpers.report.table import Table, filled

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = [
    "Text",
    "Model",
    "Path",
    "Precision",
    "Texts",
    "Tokens read",
    "Total",
    "Range",
    "Tokenising",
    "Forward",
    "Note",
]


def latency_table(timings: pd.DataFrame) -> Table:
    rows = []
    for row in timings.sort_values(["text", "count"], kind="stable").to_dict("records"):
        cells = {
            column.capitalize(): row[column] for column in ("text", "model", "path", "precision", "note")
        }
        if pd.notna(row["count"]):
            cells |= {
                "Texts": f"{row['count']:,.0f}",
                "Tokens read": f"{row['tokens']:,.0f}",
                "Total": f"{row['milliseconds']:,.0f}",
                "Range": f"{row['low']:,.0f} to {row['high']:,.0f}",
                "Tokenising": f"{row['tokenising']:,.1f}",
                "Forward": f"{row['forward']:,.0f}",
                "Note": BUSY if row["busy"] else "",
            }
        rows.append(cells)
    caption = (
        "Milliseconds from texts in memory to last hidden states. Tokens include the overlap of windows."
    )
    return Table("latency", filled(rows, _COLUMNS), caption, [_setting(timings)])


def latency_figure(timings: pd.DataFrame) -> "Figure":
    from clinhelpers.report.probe_figures import latency_curves  # seaborn takes a second to import.

    caption = f"Solid: clinhelpers. Dotted: stock transformers. Bars span the passes. {_setting(timings)}"
    return latency_curves(timings.dropna(subset="count"), caption)


def _setting(timings: pd.DataFrame) -> str:
    if (timed := timings.dropna(subset="count")).empty:
        return "Nothing was timed."
    return f"{machine(timed)}: the mean of {timed['repeats'].iloc[0]:.0f} passes after a warm-up."

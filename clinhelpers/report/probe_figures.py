"""Figures of the probes and of searches."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from clinhelpers.probes.latency import OURS
from clinhelpers.report.figures import add_legend, colours_of, new_figure, panel_grid, score_title


def rate_curves(points: pd.DataFrame, caption: str) -> Figure:
    """A panel per k."""
    colours, panels = colours_of(points["model"]), points.groupby("k")
    with new_figure(11, 4, caption) as figure:
        for panel, (k, own) in enumerate(panels, 1):
            axes = figure.add_subplot(1, len(panels), panel, title=f"Top-{k}", xlabel="Pieces masked (%)")
            axes.set(ylim=(0, 100), ylabel="Accuracy (%)" * (panel == 1))
            for model, line in own.groupby("model"):
                _curve(axes, 100 * line[["rate", "value", "low", "high"]], colours[str(model)], "-")
        add_legend(figure, colours, 3)
    return figure


def latency_curves(points: pd.DataFrame, caption: str) -> Figure:
    """A panel per kind of text."""
    colours, panels = colours_of(points["model"]), points.groupby("text", sort=False)
    with new_figure(10, 4.8, caption) as figure:
        for panel, (text, own) in enumerate(panels, 1):
            axes = figure.add_subplot(
                1, len(panels), panel, title=text, xlabel="Texts", ylabel="Milliseconds"
            )
            for (model, path), line in own.groupby(["model", "path"]):
                style = "-" if path == OURS else ":"
                _curve(axes, line[["count", "milliseconds", "low", "high"]], colours[str(model)], style)
            axes.set(xlim=(0, None), ylim=(0, None))
            axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
            for axis in (axes.xaxis, axes.yaxis):
                axis.set_major_formatter("{x:,.0f}")
        add_legend(figure, colours, 2)
    return figure


def map_panels(panels: Mapping[str, pd.DataFrame], caption: str) -> Figure:
    """From frames of x, y and a categorical label."""
    rows = math.ceil(len(panels) / 2)
    with new_figure(10, 1.6 + 4.4 * rows, caption) as figure:
        colours = {}
        for panel, (title, points) in enumerate(panels.items(), 1):
            labels = points["label"].cat.categories
            colours = dict(zip(labels, sns.color_palette("tab20", len(labels)), strict=True))
            axes = figure.add_subplot(rows, min(len(panels), 2), panel, title=title, xticks=[], yticks=[])
            size = min(max(20_000 / len(points), 2), 30)
            axes.scatter(
                points["x"], points["y"], size, [colours[label] for label in points["label"]], linewidths=0
            )
        add_legend(figure, colours, 5)
    return figure


def fertility_panels(points: pd.DataFrame, caption: str) -> Figure:
    """A panel per corpus, from tidy scores with the further column `fertility`."""
    colours, panels = colours_of(points["model"]), points.groupby("corpus", sort=False)
    rows, columns = panel_grid(len(panels))
    with new_figure(max(8, 3.6 * columns), 1.6 + 3 * rows + 0.1 * len(colours), caption) as figure:
        for panel, (corpus, own) in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, panel, title=corpus, xlabel="Pieces per word")
            for row in own.to_dict("records"):
                if pd.isna(row["value"]):
                    axes.axvline(row["fertility"], color=colours[row["model"]], linestyle="--")
                    continue
                point = [row["fertility"], *(100 * row[name] for name in ("value", "low", "high"))]
                _curve(axes, pd.DataFrame([point]), colours[row["model"]], "")
                axes.set_ylabel(f"{score_title(row['metric'])} (%)")
            axes.set(xlim=(1, np.nanmax([1, *points["fertility"]]) + 0.2), ylim=(0, 102))
        add_legend(figure, colours, 2)
    return figure


def trial_panels(trials: pd.DataFrame, caption: str) -> Figure:
    """A row per corpus, and a panel for the order of the trials and for each setting."""
    colours, corpora = colours_of(trials["Model"]), trials.groupby("Corpus", sort=False)
    marks = {"finished": ("o", 35), "pruned": ("x", 35), "chosen": ("*", 220)}
    caption += " Crosses were pruned, and the star was chosen." * len(trials.head(1))
    with new_figure(11, 1.1 + 2.5 * len(corpora) + 0.1 * len(colours), caption) as figure:
        for row, (corpus, own) in enumerate(corpora):
            for column, setting in enumerate(("Trial", "Learning rate", "Batch", "Warm-up")):
                axes = figure.add_subplot(len(corpora), 4, 4 * row + column + 1, xlabel=setting)
                for (model, state), points in own.groupby(["Model", "State"]):
                    (marker, size), colour = marks[str(state)], colours[str(model)]
                    axes.scatter(points[setting], 100 * points["Score"], size, [colour], marker=marker)
                axes.margins(0.12)
                if setting == "Trial":
                    axes.set_ylabel(f"{corpus}\n{own['Metric'].iloc[0]} (%)")
                    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
                elif setting != "Warm-up":
                    values = sorted(set(own[setting]))
                    ticks = values if setting == "Batch" else [values[0], values[-1]]
                    axes.set_xscale("log")
                    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
                    axes.minorticks_off()
        add_legend(figure, colours, 3)
    return figure


def _curve(axes: Axes, points: pd.DataFrame, colour: Any, style: str) -> None:
    x, y, low, high = points.to_numpy(float).T
    axes.plot(x, y, color=colour, linestyle=style, marker="o", markersize=4)
    axes.vlines(x, low, high, [colour])

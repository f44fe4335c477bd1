"""Scores with their intervals, as figures."""

import io
import math
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from clinhelpers.report.table import metric_title

_LEGEND_CHARACTERS = 90  # That fit across a figure.


class _Inline(Figure):
    """Shows itself in a notebook, without pyplot's global state."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


@contextmanager
def new_figure(width: float, height: float, caption: str) -> Iterator[Figure]:
    # Names come from users' files, so dollar signs in them must not start a formula.
    with rc_context(
        {"text.parse_math": False, **sns.axes_style("whitegrid"), **sns.plotting_context("notebook", 0.85)}
    ):
        figure = _Inline(figsize=(width, height), layout="constrained", dpi=110)
        yield figure
        figure.supxlabel(textwrap.fill(caption, int(15.6 * width)), fontsize=8, x=0.01, ha="left")


def panel_grid(panels: int) -> tuple[int, int]:
    columns = min(max(panels, 1), 3)
    return math.ceil(panels / columns), columns


def colours_of(models: pd.Series) -> dict[str, Any]:
    count = models.nunique()
    return dict(
        zip(models.unique(), sns.color_palette("colorblind" if count <= 10 else "husl", count), strict=True)
    )


def add_legend(figure: Figure, colours: dict[str, Any], columns: int) -> None:
    marks = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in colours.values()]
    if marks:
        figure.legend(marks, colours, loc="outside upper left", ncols=columns, frameon=False)


def score_figure(scores: pd.DataFrame, caption: str) -> Figure:
    """A row per corpus and a dot per model, from tidy scores of one split and one metric per corpus."""
    height = 1.9 + 0.2 * (len(scores) + scores["corpus"].nunique() + scores["model"].nunique() / 2)
    with new_figure(8, height, caption) as figure:
        if len(scores):
            _draw(figure.subplots(), scores)
    return figure


def quality_speed_figure(points: pd.DataFrame, speed_title: str, caption: str) -> Figure:
    """A panel per corpus, from tidy scores with the further columns `ours` and perhaps `stock`: speeds."""
    corpora, colours = points["corpus"].unique(), colours_of(points["model"])
    speeds = points.filter(["stock", "ours"]).stack()
    rows, columns = panel_grid(len(corpora))
    with new_figure(max(8, 3.6 * columns), 1.4 + 3 * rows + 0.1 * len(colours), caption) as figure:
        for panel, corpus in enumerate(corpora, 1):
            axes = figure.add_subplot(rows, columns, panel, xscale="log", title=corpus, xlabel=speed_title)
            own = points[points["corpus"] == corpus]
            for row in own.to_dict("records"):
                value, colour = 100 * row["value"], colours[row["model"]]
                axes.vlines(row["ours"], 100 * row["low"], 100 * row["high"], [colour], linewidth=2)
                if "stock" in row:
                    axes.plot([row["stock"], row["ours"]], [value, value], ":", color=colour)
                    axes.plot(row["stock"], value, "o", color=colour, markerfacecolor="white", markersize=8)
                axes.plot(row["ours"], value, "o", color=colour, markersize=8)
            axes.set_ylabel(f"{score_title(own['metric'].iloc[0])} (%)")
            # Axes that fit the points tightly would make any gap look large.
            axes.set_xlim(speeds.min() / 1.5, speeds.max() * 1.5)
            bottom, top = axes.get_ylim()
            axes.set_ylim(max(bottom - 2, -2), min(top + 2, 102))
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter(NullFormatter())
        add_legend(figure, colours, 2)
    return figure


def score_title(metric: str) -> str:
    return "Exact-match F1" if metric == "f1" else metric_title(metric)


def _draw(axes: Axes, scores: pd.DataFrame) -> None:
    titles = scores.groupby("corpus", sort=False)["metric"].first().map(score_title)
    corpora, colours, mixed = list(titles.index), colours_of(scores["model"]), titles.nunique() > 1
    rivals = scores.groupby("corpus")["model"]
    slot = rivals.cumcount() - (rivals.transform("size") - 1) / 2
    points = scores.assign(y=scores["corpus"].map(corpora.index) + slot * 0.7 / rivals.size().max())
    points[["value", "low", "high", "published"]] *= 100
    axes.hlines(
        points["y"], points["low"], points["high"], [colours[m] for m in points["model"]], linewidth=2
    )
    shapes = {"style": "model", "markers": dict(zip(colours, cycle("osD^vP"))), "s": 55, "zorder": 3}
    sns.scatterplot(points, x="value", y="y", hue="model", palette=colours, ax=axes, **shapes)
    if points["published"].notna().any():
        label = "published for the same model"
        axes.scatter(points["published"], points["y"], marker="x", c="black", zorder=4, label=label)
    # The grid lines run between the corpora, not through them.
    axes.set_yticks(
        range(len(corpora)), [f"{corpus}\n({title})" if mixed else corpus for corpus, title in titles.items()]
    )
    axes.set_yticks([row + 0.5 for row in range(len(corpora))], minor=True)
    axes.yaxis.grid(False)
    axes.yaxis.grid(True, which="minor")
    axes.set(
        xlabel=f"{'Score' if mixed else titles.iloc[0]} (%) with its 95% interval",
        ylabel=None,
        ylim=(len(corpora) - 0.5, -0.5),
    )
    axes.legend().remove()
    columns = 1 + (sum(sorted(map(len, colours))[-2:]) <= _LEGEND_CHARACTERS)
    axes.figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper left", ncols=columns, frameon=False
    )

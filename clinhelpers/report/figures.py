"""Scores with their intervals, as a figure."""

import io
import textwrap

import pandas as pd
import seaborn as sns
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure


class _Inline(Figure):
    """Shows itself in a notebook, without pyplot's global state."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def score_figure(scores: pd.DataFrame, caption: str) -> Figure:
    """A row per corpus and a dot per model, from tidy scores of one metric and split."""
    scores = scores.dropna(subset="value")
    # Names come from users' files, so dollar signs in them must not start a formula.
    with rc_context(
        {"text.parse_math": False, **sns.axes_style("whitegrid"), **sns.plotting_context("notebook", 0.85)}
    ):
        height = 1.9 + 0.2 * scores["corpus"].nunique() * (scores["model"].nunique() + 0.5)
        figure = _Inline(figsize=(8, height), layout="constrained", dpi=110)
        if len(scores):
            _draw(figure.subplots(), scores)
        figure.supxlabel(textwrap.fill(caption, 125), fontsize=8, x=0.01, ha="left")
    return figure


def _draw(axes: Axes, scores: pd.DataFrame) -> None:
    corpora, models = list(scores["corpus"].unique()), list(scores["model"].unique())
    colours = dict(zip(models, sns.color_palette("colorblind", len(models)), strict=True))
    rivals = scores.groupby("corpus")["model"]
    slot = rivals.cumcount() - (rivals.transform("size") - 1) / 2
    points = scores.assign(y=scores["corpus"].map(corpora.index) + slot * 0.7 / len(models))
    points[["value", "low", "high", "published"]] *= 100
    axes.hlines(
        points["y"], points["low"], points["high"], [colours[m] for m in points["model"]], linewidth=2
    )
    sns.scatterplot(points, x="value", y="y", hue="model", palette=colours, s=55, zorder=3, ax=axes)
    if points["published"].notna().any():
        axes.scatter(points["published"], points["y"], marker="x", c="black", zorder=4, label="published")
    # The grid lines run between the corpora, not through them.
    axes.set_yticks(range(len(corpora)), corpora)
    axes.set_yticks([row + 0.5 for row in range(len(corpora))], minor=True)
    axes.yaxis.grid(False)
    axes.yaxis.grid(True, which="minor")
    axes.set(xlabel="Entity-level F1 (%) with its 95% interval", ylabel=None, ylim=(len(corpora) - 0.5, -0.5))
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)

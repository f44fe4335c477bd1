"""Scores with their intervals, as a figure."""

import io
import textwrap

import pandas as pd
import seaborn as sns
from matplotlib import rc_context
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
    corpora, models = list(scores["corpus"].unique()), list(scores["model"].unique())
    slots = scores.groupby("corpus")["model"]
    height = scores["corpus"].map(corpora.index) + (slots.cumcount() - (slots.transform("size") - 1) / 2) * (
        0.7 / max(len(models), 1)
    )
    points = scores.assign(
        height=height, **{name: 100 * scores[name] for name in ("value", "low", "high", "published")}
    )
    colours = dict(zip(models, sns.color_palette("colorblind", len(models)), strict=True))
    # Names come from users' files, so dollar signs in them must not start a formula.
    with (
        sns.axes_style("whitegrid"),
        sns.plotting_context("notebook", 0.85),
        rc_context({"text.parse_math": False}),
    ):
        figure = _Inline(
            figsize=(8, 1.9 + 0.2 * len(corpora) * (len(models) + 0.5)), layout="constrained", dpi=110
        )
        axes = figure.subplots()
        for model, own in points.groupby("model", sort=False):
            axes.hlines(own["height"], own["low"], own["high"], color=colours[model], linewidth=2)
        if len(points):
            sns.scatterplot(
                points, x="value", y="height", hue="model", palette=colours, s=55, zorder=3, ax=axes
            )
        if points["published"].notna().any():
            axes.scatter(
                points["published"], points["height"], marker="x", color="black", zorder=4, label="published"
            )
        axes.set_yticks(range(len(corpora)), corpora)
        axes.set_yticks([row + 0.5 for row in range(len(corpora))], minor=True)
        axes.yaxis.grid(False)
        axes.yaxis.grid(True, which="minor")
        axes.set(
            xlabel="Entity-level F1 (%) with its 95% interval",
            ylabel=None,
            ylim=(max(len(corpora), 1) - 0.5, -0.5),
        )
        if len(points):
            axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
        figure.supxlabel(textwrap.fill(caption, 125), fontsize=8, x=0.01, ha="left")
    return figure

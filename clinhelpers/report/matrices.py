"""Figures with a row per class or task: confusion matrices, and the gap between models and people."""

import math
import textwrap
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font

from clinhelpers.report.figures import new_figure


def matrix_panels(panels: Mapping[str, pd.DataFrame], caption: str) -> Figure:
    """From square frames of shares, whose index is named after the model."""
    rows = math.ceil(len(panels) / 2)
    with new_figure(12, 0.8 + 5.4 * rows, caption) as figure:
        for panel, (corpus, shares) in enumerate(panels.items(), 1):
            axes = figure.add_subplot(rows, min(len(panels), 2), panel)
            labels = [_drawable(label, number) for number, label in enumerate(shares.columns, 1)]
            style = {"cmap": "Blues", "cbar": False, "fmt": ".0f", "annot_kws": {"size": 8}}
            sns.heatmap(100 * shares, vmin=0, vmax=100, annot=True, ax=axes, **style)
            middles = [position + 0.5 for position in range(len(labels))]
            axes.set_xticks(middles, labels, rotation=40, ha="right")
            axes.set_yticks(middles, labels, rotation=0)
            axes.set(title=f"{corpus}, {Path(str(shares.index.name)).name}", xlabel="Answer", ylabel="Gold")
    return figure


def gap_figure(models: pd.DataFrame, people: pd.Series, caption: str) -> Figure:
    """From a row per model and a column per task, in percent."""
    with new_figure(8, 1.6 + 0.42 * len(people), caption) as figure:
        axes, rows, best = figure.subplots(), range(len(people)), models.max()
        blue, orange = sns.color_palette("colorblind", 2)
        axes.hlines(rows, best, people, ["0.6"], linewidth=2)
        for number, (_, scores) in enumerate(models.iterrows()):
            axes.scatter(scores, rows, 28, [blue], alpha=0.55, zorder=3, label=None if number else "a model")
        axes.scatter(people, rows, 70, [orange], marker="D", zorder=3, label="trained amateurs")
        for row, (human, model) in enumerate(zip(people, best, strict=True)):
            axes.annotate(
                f"{human - model:+.1f}", (max(human, model), row), (9, -3), textcoords="offset points"
            )
        axes.set_yticks(rows, people.index)
        axes.set(xlabel="Published test score (%)", ylim=(len(people) - 0.5, -0.5), xlim=(None, 100))
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
    return figure


def _drawable(label: str, number: int) -> str:
    """A label that the font lacks letters for would be a row of empty boxes."""
    known = get_font(findfont(FontProperties())).get_charmap()
    if not all(ord(letter) in known for letter in label):
        return f"class {number}"
    return textwrap.shorten(label, 26, placeholder="…") if " " in label else label[:26]

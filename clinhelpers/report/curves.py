"""ROC and precision-recall curves."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from clinhelpers.errors import SettingError
from clinhelpers.report.figures import add_legend, colours_of, new_figure, panel_grid
from clinhelpers.report.outcome import Outcome
from clinhelpers.scoring.curves import Scored, ranked

_AXES = {"roc": ("False positive rate", "True positive rate"), "precision-recall": ("Recall", "Precision")}


def curve_figure(outcomes: Sequence[Outcome], kind: str, data: str) -> Figure:
    """A panel per corpus."""
    if kind not in _AXES:
        raise SettingError(f"Choose a kind of curve from: {', '.join(_AXES)}.")
    corpora = {name: list(own) for name, own in groupby(outcomes, lambda outcome: outcome.entry.corpus)}
    colours = colours_of(pd.Series([outcome.entry.model for outcome in outcomes]))
    caption = (
        "Bold: all classes pooled, or the positive one of two. Thin: each class, for a panel's first model. "
        f"Entities are scored by word, without O. First seed. {data}"
    )
    rows, columns = panel_grid(len(corpora))
    with new_figure(max(8, 3.6 * columns), 1.3 + 3.4 * rows + 0.1 * len(colours), caption) as figure:
        for panel, (corpus, rivals) in enumerate(corpora.items(), 1):
            axes = figure.add_subplot(rows, columns, panel, title=corpus, aspect="equal")
            axes.set(xlabel=_AXES[kind][0], ylabel=_AXES[kind][1], xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
            for outcome in rivals:
                scored, colour = _findings(outcome), colours[outcome.entry.model]
                _draw(axes, scored.pooled(), kind, color=colour, linewidth=2)
                for column in range(scored.gold.shape[1]) if outcome is rivals[0] else ():
                    _draw(axes, scored.only(column), kind, color=colour, linewidth=0.7, alpha=0.35)
        add_legend(figure, colours, 2)
    return figure


def _findings(outcome: Outcome) -> Scored:
    gold, scores, groups = ranked(outcome.problem, outcome.probabilities.by_seed[0], "auroc")
    first = int(outcome.problem.word_scores)
    return Scored(gold[:, first:], scores[:, first:], groups)


def _draw(axes: Axes, scored: Scored, kind: str, **style: Any) -> None:
    gold, scores = scored.gold.ravel(), scored.scores.ravel()
    if gold.all() or not gold.any():
        return
    if kind == "roc":
        axes.plot(*roc_curve(gold, scores)[:2], **style)
    else:
        precision, recall, _ = precision_recall_curve(gold, scores, drop_intermediate=True)
        precision[-1] = precision[-2]  # scikit-learn adds a point that no threshold reaches.
        axes.plot(recall, precision, drawstyle="steps-post", **style)

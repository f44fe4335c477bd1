"""The learning curve and the reliability diagram."""

import pandas as pd
from matplotlib.figure import Figure

from clinhelpers.report.figures import add_legend, colours_of, new_figure, score_title


def learning_curve(points: pd.DataFrame, metric: str, caption: str) -> Figure:
    colours = colours_of(points["model"])
    with new_figure(8, 4.4, caption) as figure:
        axes = figure.subplots()
        for model, own in points.groupby("model", sort=False):
            axes.plot(own["documents"], 100 * own["value"], "o-", color=colours[str(model)])
            band = {"color": colours[str(model)], "alpha": 0.15, "linewidth": 0}
            axes.fill_between(own["documents"], 100 * own["low"], 100 * own["high"], **band)
        axes.set(xlabel="Training documents", ylabel=f"{score_title(metric)} (%)", xlim=(0, None))
        add_legend(figure, colours, 2)
    return figure


def reliability_diagram(tenths: pd.DataFrame, caption: str) -> Figure:
    colours = colours_of(tenths["model"])
    with new_figure(8, 5.4 + 0.1 * len(colours), caption) as figure:
        axes = figure.subplots()
        axes.plot([0, 100], [0, 100], color="0.6", linewidth=1)
        for model, own in tenths.groupby("model", sort=False):
            sizes = 15 + 300 * own["count"] / own["count"].sum()
            axes.scatter(100 * own["said"], 100 * own["true"], sizes, [colours[str(model)]], alpha=0.75)
        axes.set(xlabel="The model said (%)", ylabel="It came true (%)", aspect="equal")
        add_legend(figure, colours, 2)
    return figure

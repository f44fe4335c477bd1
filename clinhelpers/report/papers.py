"""What the papers printed, and how our copies of their data compare with theirs."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from clinhelpers.corpora.agreement import blue_agreement
from clinhelpers.corpora.published import paper_table
from clinhelpers.corpora.registry import PAPERS
from clinhelpers.paths import PathLike
from clinhelpers.report.table import Table, metric_title, percent
from clinhelpers.study.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_PRIOR, _HUMAN, _AVERAGE = "Prior SOTA", "Human", "Average"


def published_table(paper: str) -> Table:
    """A paper's test score per corpus and model, with the plain mean if they are all F1."""
    rows = paper_table(paper).query("metric not in ('precision', 'recall', 'seconds')")
    mixed = rows["metric"].nunique() > 1
    if mixed:
        rows = rows.assign(corpus=rows["corpus"] + " (" + rows["metric"].map(metric_title) + ")")
    prior = rows["model"].str.startswith(_PRIOR)
    rows = rows.assign(column=rows["model"].mask(prior, "Prior best (other architectures)"))
    wide = rows.pivot_table("value", "corpus", "column", sort=False)
    if not mixed:
        wide.loc["plain mean"] = wide.mean()
    frame = wide.map(percent).rename_axis(index="Corpus", columns="Model")
    if prior.any():
        frame["Prior best by"] = (
            rows[prior].set_index("corpus")["model"].str.removeprefix(_PRIOR).str.strip(" ()")
        )
    frame = frame.T if frame.shape[1] > len(frame) else frame
    notes = [
        "These are the authors' numbers, not runs of ours."
        + " The plain mean is computed from them." * (not mixed)
    ]
    caption = f"Published {'scores' if mixed else 'test F1'} (%). Source: {rows['source'].iloc[0]}."
    return Table("published", frame.reset_index().rename_axis(columns=None), caption, notes)


def published_metrics(paper: str) -> Table:
    """A row per corpus and model and a column per metric, from the paper's first source."""
    rows = _main_table(paper)
    wide = rows.pivot_table("value", ["corpus", "model"], "metric", sort=False).map(percent)
    frame = wide.rename(columns=metric_title).rename_axis(index=["Corpus", "Model"], columns=None)
    caption = f"Published scores (%), not runs of ours. Source: {rows['source'].iloc[0]}."
    return Table("published", frame.reset_index(), caption)


def published_order(paper: str, first: str, second: str, metric: str) -> Table:
    """Two models in every source that has both."""
    rows = paper_table(paper)
    rows = rows[rows["metric"] == metric]
    wide = rows.pivot_table("value", ["corpus", "source"], "model", sort=False)[[first, second]].dropna()
    frame = wide.map(percent).assign(Ahead=wide.idxmax(axis=1))
    frame = frame.rename_axis(index=["Corpus", "Source"], columns=None).reset_index()
    return Table("published-order", frame, f"Published {metric_title(metric)} (%), by source.")


def published_leaderboard(paper: str) -> Table:
    wide, source = _leaderboard(paper)
    frame = wide.map("{:.1f}".format).rename_axis(index="Model", columns=None).reset_index()
    notes = [
        f"{_HUMAN} is trained amateurs, scored against specialists' labels. The averages are as printed."
    ]
    return Table(
        "published", frame, f"Published scores (%) on the hidden test split. Source: {source}.", notes
    )


def published_claims(paper: str, claims: Mapping[str, Sequence[Sequence[str]]]) -> Table:
    wide, names = _leaderboard(paper)[0], next(own.models for own in PAPERS if own.name == paper)
    rows = []
    for claim, pairs in claims.items():
        for first, second in ((names[a], names[b]) for a, b in pairs if a in names and b in names):
            gains = wide.loc[first] - wide.loc[second]
            tasks = gains.drop(_AVERAGE)
            rows.append(
                {
                    "Claim": claim,
                    "Model": first,
                    "Against": second,
                    "Gain in the average": f"{gains[_AVERAGE]:+.1f}",
                }
                | {"Tasks ahead": f"{(tasks > 0).sum()} of {len(tasks)}"}
            )
    caption = "Differences between the published test scores, in points. No interval was published."
    return Table("published-claims", pd.DataFrame(rows), caption)


def human_gap(paper: str) -> "Figure":
    from clinhelpers.report.matrices import gap_figure  # seaborn takes a second to import.

    wide, _ = _leaderboard(paper)
    caption = "The authors' numbers, not runs of ours. Each figure is the lead of people over the best model."
    return gap_figure(wide.drop(_HUMAN), wide.loc[_HUMAN], caption)


def _main_table(paper: str) -> pd.DataFrame:
    rows = paper_table(paper)
    return rows[rows["table"] == rows["table"].iloc[0]]


def _leaderboard(paper: str) -> tuple[pd.DataFrame, str]:
    rows = _main_table(paper)
    return 100 * rows.pivot_table("value", "model", "corpus", sort=False), rows["source"].iloc[0]


def published_latency(paper: str) -> Table:
    rows = paper_table(paper).query("metric == 'seconds'")
    counts = rows["corpus"].str.partition("=")[2].astype(int).rename("Texts")
    frame = rows.pivot_table("value", counts, "model").reset_index().rename_axis(columns=None)
    caption = f"Published seconds, on a GPU of unknown kind. Source: {rows['source'].iloc[0]}."
    return Table("published-latency", frame.map("{:,.0f}".format), caption)


def agreement_table(study: Study, data_dir: PathLike | None = None) -> Table:
    counts = blue_agreement(data_dir) if "chemprot-biocreative-vi" in study.loaded else None
    if counts is None:
        caption = "This check needs chemprot-biocreative-vi in the study, and BLUE's dev.tsv as well."
        return Table("blue-agreement", pd.DataFrame(), caption)
    total = next(iter(counts.values()))
    rows = [
        {"Rows": what, "Count": f"{count:,}", "Of BLUE's (%)": percent(count / total)}
        for what, count in counts.items()
    ]
    caption = "ChemProt's development split: our conversion of the original files against BLUE's file."
    return Table("blue-agreement", pd.DataFrame(rows), caption)

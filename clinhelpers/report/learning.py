"""The learning curve: would more labels help?"""

from typing import TYPE_CHECKING

import pandas as pd

from clinhelpers.report.cells import interval_clause, with_interval
from clinhelpers.report.comparison import Comparison
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.scores import BETTER, ONE_SEED, TIED, verdict
from clinhelpers.report.table import Table, filled, metric_title
from clinhelpers.scoring.intervals import difference, estimate

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def sentence(comparison: Comparison) -> str:
    own = [outcome for outcome in _outcomes(comparison) if outcome.seeded]
    if len(own) < 2:
        return "There are too few training documents to say whether more would help. They most likely would."
    half, full = own[-2:]
    if full.failure:
        return ""
    gain = difference(full.scores(), half.scores())
    sizes = (f"{outcome.record['train_documents']:,}" for outcome in (half, full))
    reach = interval_clause(gain, full.scores().test_noise_only or half.scores().test_noise_only)
    moved = f"the score moved by {100 * gain.value:+.1f} points {reach}"
    step = f"from {' to '.join(sizes)} training documents, {moved}."
    said = verdict((full, half), gain)
    if gain.value > 0 and (said == BETTER or (half.failure and not full.failure)):
        return f"More labels would probably help: {step}"
    if said == ONE_SEED and gain.low > 0:
        return f"More labels helped this seed: {step}"
    if said == TIED and gain.high < 0.02:
        return f"More labels of the same kind would probably add little: {step}"
    return f"Whether more labels would help cannot be told: {step}"


def table(comparison: Comparison) -> Table:
    title = metric_title(comparison.corpus.problem.metric)
    rows = [
        {"Model": own.entry.model, "Training documents": f"{own.record['train_documents']:,}"}
        | {
            "Runs": len(own.runs),
            title: with_interval(estimate(own.scores())),
            "Note": "; ".join(own.caveats),
        }
        for own in _outcomes(comparison)
    ]
    columns = ["Model", "Training documents", "Runs", title, "Note"]
    return Table("learning-curve", filled(rows, columns), _caption(comparison))


def figure(comparison: Comparison) -> "Figure":
    from clinhelpers.report.note_figures import learning_curve  # seaborn takes a second to import.

    return learning_curve(_points(comparison), comparison.corpus.problem.metric, _caption(comparison))


def _outcomes(comparison: Comparison) -> list[Outcome]:
    model = comparison.chosen and comparison.chosen.entry.model
    every = (outcome for results in comparison.curve for outcome in results.outcomes)
    return [own for own in every if own.entry.model in (model, "tf-idf", "dictionary")]


def _points(comparison: Comparison) -> pd.DataFrame:
    rows = [
        (own.entry.model, own.record["train_documents"], found.value, found.low, found.high)
        for own in _outcomes(comparison)
        for found in [estimate(own.scores())]
    ]
    return pd.DataFrame(rows, columns=["model", "documents", "value", "low", "high"])


def _caption(comparison: Comparison) -> str:
    return (
        f"Scores (%) with 95% intervals, after learning from ever more documents. {comparison.results.data}"
    )

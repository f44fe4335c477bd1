"""How far the classifiers' confidence can be trusted."""

from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from clinhelpers.report.cells import with_interval
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.results import Results
from clinhelpers.report.table import Table, filled, percent
from clinhelpers.scoring.calibration import calibration_error, claims, reliability, squared_errors
from clinhelpers.scoring.curves import Scored
from clinhelpers.scoring.intervals import estimate, share

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def table(results: Results) -> Table:
    rows = []
    for outcome in _classifiers(results):
        claimed = _claims(outcome)
        errors = np.column_stack([squared_errors(own) for own in claimed])
        brier = estimate(share(errors, claimed[0].groups, outcome.seeded, outcome.ungrouped_documents))
        gap = fmean(map(calibration_error, claimed))
        rows.append(
            outcome.cells
            | {
                "Calibration error": percent(gap),
                "Brier score": with_interval(brier),
                "Note": "; ".join(outcome.caveats),
            }
        )
    if not rows:
        return Table("calibration", pd.DataFrame(), "Calibration is measured for classifiers only.")
    notes = [
        "The calibration error is the mean gap between what was said and what came true, over ten ranges. "
        "With few documents even a perfect model has one. The Brier score is the mean squared error."
    ]
    return Table(
        "calibration", filled(rows, list(rows[0])), f"In percent; lower is better. {results.data}", notes
    )


def figure(results: Results) -> "Figure | None":
    from clinhelpers.report.note_figures import reliability_diagram  # seaborn takes a second to import.

    tenths = [reliability(_claims(own)[0]).assign(model=own.entry.model) for own in _classifiers(results)]
    caption = (
        f"A point below the line was too sure. A larger point has more cases. First seed. {results.data}"
    )
    return reliability_diagram(pd.concat(tenths), caption) if tenths else None


def _classifiers(results: Results) -> list[Outcome]:
    return [o for o in results.outcomes if o.problem.task == "classification" and o.entry.model != "majority"]


def _claims(outcome: Outcome) -> list[Scored]:
    return [claims(outcome.problem, scored) for scored in outcome.probabilities.by_seed]

"""Whether a classifier that says 80% is right 80% of the time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from clinhelpers.problem import Problem
from clinhelpers.scoring.curves import Scored, positive


def claims(problem: Problem, scored: Scored) -> Scored:
    """One column: the finding of two classes, the answer among more, or every label of several."""
    if problem.is_binary:
        return scored.only(positive(problem))
    if problem.multi_label:
        return scored.pooled()
    answers = scored.scores.argmax(1)[:, None]
    gold, scores = (np.take_along_axis(own, answers, 1) for own in scored[:2])
    return Scored(gold, scores, scored.groups)


def reliability(claimed: Scored) -> pd.DataFrame:
    """For each tenth of the scale that has any: the mean probability, the share that came true, the count."""
    frame = pd.DataFrame({"said": claimed.scores.ravel().astype(float), "true": claimed.gold.ravel()})
    tenths = frame.groupby(np.minimum(frame["said"] * 10, 9).astype(int))
    return tenths.mean().assign(count=tenths.size()).reset_index(drop=True)


def calibration_error(claimed: Scored) -> float:
    tenths = reliability(claimed)
    return float(np.average(abs(tenths["said"] - tenths["true"]), weights=tenths["count"]))


def squared_errors(claimed: Scored) -> NDArray[np.float64]:
    """Their mean is the Brier score."""
    return (claimed.scores.ravel().astype(float) - claimed.gold.ravel()) ** 2

"""Where to cut probabilities, chosen on validation data."""

import numpy as np
from numpy.typing import NDArray

HALF = 0.5


def best_threshold(correct: NDArray[np.bool_], scores: NDArray, gold: int, both_sides: bool = False) -> float:
    """The cut above which answers give the best F1, midway between two scores. A half if none is correct.

    `gold` also counts the answers that have no score. `both_sides` is for two classes: it adds the F1 of
    those below the cut.
    """
    if not correct.any():
        return HALF
    order = np.argsort(-scores, kind="stable")
    ranked = np.append(scores[order].astype(np.float64), 0)
    kept = np.flatnonzero(np.diff(ranked)) + 1
    if not len(kept):
        return HALF
    hits = correct[order].cumsum()[kept - 1]
    f1 = 2 * hits / (kept + gold)
    if both_sides:
        others = len(scores) - gold
        f1 += 2 * (others - (kept - hits)) / np.maximum(others + len(scores) - kept, 1)
    cuts = (ranked[kept - 1] + ranked[kept]) / 2
    return float(min(cuts[np.isclose(f1, f1.max())], key=lambda cut: abs(cut - HALF)))

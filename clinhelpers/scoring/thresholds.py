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
    ranked = np.concatenate([[1.0], scores[order], [0.0]])
    kept = np.flatnonzero(np.diff(ranked))
    hits = np.cumsum([0, *correct[order]])[kept]
    f1 = 2 * hits / (kept + gold)
    if both_sides:
        others = len(scores) - gold
        f1 += 2 * (others - (kept - hits)) / np.maximum(others + len(scores) - kept, 1)
    cuts = (ranked[kept] + ranked[kept + 1]) / 2
    return float(min(cuts[np.isclose(f1, f1.max())], key=lambda cut: abs(cut - HALF)))

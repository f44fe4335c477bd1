"""Telling the user what int8 changes on their own texts."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from clinhelpers.document import Decision
from clinhelpers.encoder.model import Encoder
from clinhelpers.scoring.answers import kept_claims

_SHARE, _MOST = 32, 200


class Int8Check:
    """Reads one text in 32 again in fp32, up to 200 for a model, and says how well the two agree.

    It speaks after the first call, and again whenever the sample has doubled.
    """

    def __init__(self, encoder: Encoder) -> None:
        self._encoder, self._seen, self._told = encoder, 0, 0
        self._pairs: list[tuple[Any, Any]] = []

    def __call__(
        self,
        items: Sequence[Any],  # Texts or documents.
        found: Any,
        answer: Callable[[list[Any]], Any],
        describe: Callable[[list[tuple[Any, Any]]], str],
    ) -> None:
        if not self._encoder.int8:
            return
        filled = [row for row, item in enumerate(items) if getattr(item, "text", item).strip()]
        rows = filled[-self._seen % _SHARE :: _SHARE][: _MOST - len(self._pairs)]
        self._seen += len(filled)
        if not rows:
            return
        with exactly(self._encoder):
            self._pairs += zip(
                (found[row] for row in rows), answer([items[row] for row in rows]), strict=True
            )
        if len(self._pairs) >= min(2 * self._told, _MOST):
            self._told = len(self._pairs)
            sample = f"{self._told} text{'s' * (self._told > 1)}"
            print(f"int8 against fp32, on a sample of {sample}: {describe(self._pairs)}.", file=sys.stderr)


@contextmanager
def exactly(encoder: Encoder) -> Iterator[None]:
    before, encoder.int8 = encoder.int8, False
    try:
        yield
    finally:
        encoder.int8 = before


def answers_agree(pairs: list[tuple[Any, Any]]) -> str:
    sets = [(_answers(rounded), _answers(exact)) for rounded, exact in pairs]
    kept, total = sum(len(ours & exact) for ours, exact in sets), sum(len(exact) for _, exact in sets)
    new = sum(len(ours - exact) for ours, exact in sets)
    if not total + new:
        return "neither found anything, so their agreement is not known"
    return f"{kept} of {total} answers are the same, and {new} are new"


def vectors_agree(pairs: list[tuple[Any, Any]]) -> str:
    cosines = [ours @ exact / (np.linalg.norm(ours) * np.linalg.norm(exact)) for ours, exact in pairs]
    return f"the vectors' cosine is {np.mean(cosines):.4f} on average, and at least {min(cosines):.4f}"


def _answers(prediction: Any) -> set[Any]:
    return set(prediction.labels) if isinstance(prediction, Decision) else kept_claims(prediction)

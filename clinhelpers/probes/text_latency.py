"""Milliseconds from texts in memory to their last hidden states, against the number of texts."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np
import torch
from pydantic import Field, PositiveInt

from clinhelpers.encoder import meter
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.tokenizer import Ids, Tokenizer
from clinhelpers.encoder.windows import cover
from clinhelpers.probes.latency import OURS, STOCK, Ours, Stock, describe
from clinhelpers.probes.synthetic import synthetic_texts
from clinhelpers.progress import progress_bar
from clinhelpers.tasks.model import TEXTS_AT_ONCE
from clinhelpers.validation import Checked

METHOD_VERSION = 2
SYNTHETIC, NOTES = "synthetic", "notes"
COLUMNS = [
    *("model", "text", "path", "count", "tokens", "milliseconds", "low", "high", "tokenising", "forward"),
    *("repeats", "batch", "device", "device_name", "threads", "precision", "busy", "note"),
]
_AUTHORS_BATCH = 64
Tokenise = Callable[[Sequence[str]], Sequence[Ids]]


class TextTiming(Checked):
    counts: list[PositiveInt] = Field(default=[2, 4, 8], min_length=1)
    length: int = Field(default=512, ge=16)
    repeats: PositiveInt = 3


def time_texts(
    checkpoint: Checkpoint, notes: Sequence[str], timing: TextTiming, hardware: Hardware
) -> list[dict[str, Any]]:
    """A row per kind of text, path and count. Notes are read whole, and again if there are too few."""
    tokenizer, window = Tokenizer(checkpoint, leading_space=False), checkpoint.window(None)
    most, rows = max(timing.counts), []
    kinds = {
        SYNTHETIC: synthetic_texts(tokenizer, most, min(timing.length, window)),
        **({NOTES: list(islice(cycle(notes), most))} if notes else {}),
    }
    with progress_bar(f"Timing {checkpoint.name}", 2 * len(kinds) * sum(timing.counts), "text") as bar:
        for name, engine, tokenise in ((STOCK, Stock, _stock_ids), (OURS, Ours, _our_ids)):
            path = engine(checkpoint, hardware)
            for kind, texts in kinds.items():
                measured = _measure(path, partial(tokenise, tokenizer, window), texts, timing, bar)
                rows += [{"text": kind, "path": name, **describe(path), **row} for row in measured]
            del path
    return rows


def _stock_ids(tokenizer: Tokenizer, window: int, texts: Sequence[str]) -> list[Ids]:
    options = {"max_length": window, "stride": window // 4, "return_overflowing_tokens": True}
    return list(map(np.array, tokenizer.stock(list(texts), truncation=True, **options)["input_ids"]))


def _our_ids(tokenizer: Tokenizer, window: int, texts: Sequence[str]) -> list[Ids]:
    template = tokenizer.single
    return [
        template.ids(ids[start:end])
        for ids in tokenizer.ids(texts)
        for start, end, *_ in cover(len(ids), window - template.size, False)
    ]


@torch.inference_mode()
def _measure(
    path: Stock | Ours, tokenise: Tokenise, texts: list[str], timing: TextTiming, bar: Any
) -> list[dict[str, Any]]:
    by_length = sorted(texts, key=len)
    hardest = tokenise([*by_length[-_AUTHORS_BATCH:], by_length[0]])
    batch = min(path.plan(hardest).get("batch", 0), _AUTHORS_BATCH)
    rows: list[dict[str, Any]] = []

    def work() -> None:
        _one_pass(path, tokenise, texts[: min(*timing.counts, 4 * _AUTHORS_BATCH)], batch)  # To warm up.
        for count in sorted(timing.counts):
            passes = np.array(
                [_one_pass(path, tokenise, texts[:count], batch) for _ in range(timing.repeats)]
            )
            (tokenising, forward, tokens), totals = passes.mean(0).tolist(), passes[:, :2].sum(1)
            times = {"milliseconds": totals.mean(), "low": totals.min(), "high": totals.max()}
            facts = {
                "count": count,
                "tokens": round(tokens),
                "repeats": timing.repeats,
                "batch": batch or None,
            }
            rows.append({**facts, **times, "tokenising": tokenising, "forward": forward})
            bar.update(count)

    return rows if meter.fits(work) else [*rows, {"note": "out of memory"}]


def _one_pass(path: Stock | Ours, tokenise: Tokenise, texts: Sequence[str], batch: int) -> np.ndarray:
    """Milliseconds of tokenising and of the forward pass, and the tokens that the model read."""
    totals = np.zeros(3)
    for first in range(0, len(texts), TEXTS_AT_ONCE):
        sequences, tokenising = meter.timed(
            partial(tokenise, texts[first : first + TEXTS_AT_ONCE]), path.hardware
        )
        forward = meter.seconds(partial(path.run, sequences, batch), path.hardware)
        totals += 1000 * tokenising, 1000 * forward, sum(map(len, sequences))
    return totals

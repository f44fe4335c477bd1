"""How many tokens a second an encoder reads, through stock transformers and through our engine."""

import math
import statistics
from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Annotated, Any

import numpy as np
import pandas as pd
import torch
from pydantic import Field, PositiveInt
from transformers import AutoModel

from clinhelpers.encoder import meter
from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoints
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part, pad
from clinhelpers.encoder.sharing import watched
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.encoder.weights import load_weights
from clinhelpers.errors import is_out_of_memory
from clinhelpers.paths import PathLike
from clinhelpers.progress import progress_bar
from clinhelpers.recipe import Precision, Recipe
from clinhelpers.validation import Checked

METHOD_VERSION = 2
STOCK, OURS = "stock", "clinhelpers"
COLUMNS = [
    *("model", "length", "lengths", "path", "thousand_tokens_per_second", "low", "high", "repeats"),
    *("documents", "batch", "largest_batch", "peak_memory_gb", "device", "device_name", "threads"),
    *("precision", "attention", "busy", "note"),
]
_SHORTEST, _LARGEST_BATCH = 16, 4096


class Timing(Checked):
    lengths: Annotated[list[Annotated[int, Field(ge=_SHORTEST)]], Field(min_length=1)] = [512, 4096, 8192]  # noqa: RUF012
    documents: PositiveInt | None = None
    repeats: PositiveInt = 3


def latency(
    names: PathLike | Sequence[PathLike],
    lengths: int | Sequence[int] = (512, 4096, 8192),
    *,
    documents: int | None = None,
    repeats: int = 3,
    device: str = "auto",
    precision: Precision = "auto",
) -> pd.DataFrame:
    """A row per model, length, kind of lengths (fixed or variable) and path (stock or clinhelpers).

    The bare encoder reads random token ids, from the host's memory to its last hidden state. Variable
    lengths are normal, with half of `length` as their mean and an eighth as their deviation. Speed counts
    real tokens, never padding, and is the median of `repeats` passes after one to warm up; low and high
    are the slowest and the fastest. A cell that cannot be measured has a note that says why. `busy`
    marks rows that were timed while your other clinhelpers jobs used the device.

    Args:
        documents: How many in a pass. The default makes 4,096 tokens on a CPU and a million on CUDA.
    """
    timing = Timing(lengths=np.ravel(lengths).tolist(), documents=documents, repeats=repeats)
    hardware = Hardware.choose(device, Recipe(precision=precision))
    rows = []
    for checkpoint in find_checkpoints(names):
        timed, busy = watched(device, partial(time_checkpoint, checkpoint, timing, hardware))
        rows += [{"model": checkpoint.name, **row, "busy": busy} for row in timed]
    return tidy(rows)


def tidy(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    whole = ("length", "repeats", "documents", "batch", "largest_batch", "threads")
    frame = pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(whole, "Int64"))
    return frame.assign(note=frame["note"].astype("string").fillna(""))


def time_checkpoint(checkpoint: Checkpoint, timing: Timing, hardware: Hardware) -> list[dict[str, Any]]:
    cells = list(product(timing.lengths, ("fixed", "variable")))
    context, rows = checkpoint.window(None), []
    with progress_bar(f"Timing {checkpoint.name}", 2 * len(cells), "cell") as bar:
        for name, kind in ((STOCK, Stock), (OURS, Ours)):
            path = kind(checkpoint, hardware)
            for length, lengths in cells:
                row = {"length": length, "lengths": lengths, "path": name, **describe(path)}
                if length > context:
                    row["note"] = f"too long: the model takes {context:,} tokens"
                else:
                    documents = draw(
                        length, lengths == "variable", checkpoint.config.vocab_size, timing, hardware
                    )
                    row |= _measure(path, documents, timing.repeats)
                rows.append(row)
                bar.update()
            del path  # Two models on the device would make the second one's largest batch smaller.
    return sorted(rows, key=lambda row: cells.index((row["length"], row["lengths"])))


def draw(length: int, variable: bool, vocabulary: int, timing: Timing, hardware: Hardware) -> list[Ids]:
    """The same documents for every model and path, with the lengths and ids of Sounack et al."""
    random = np.random.default_rng(42)
    count = timing.documents or math.ceil((2**20 if hardware.on_cuda else 4096) / length) * (1 + variable)
    drawn = random.normal(length / 2, length / 8, count) if variable else np.full(count, length)
    low, high = min(100, vocabulary // 2), min(16000, vocabulary)
    return [random.integers(low, high, (size,)) for size in drawn.astype(int).clip(_SHORTEST, length)]


class Stock:
    """The model as transformers loads it, with each batch padded to its longest document."""

    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        self.hardware = hardware
        self.model = load_weights(checkpoint, AutoModel, hardware.dtype)[0].to(hardware.device).eval()
        self.attention = self.model.config._attn_implementation

    def plan(self, documents: Sequence[Ids]) -> dict[str, int]:
        if hasattr(self.model, "set_attention_type"):  # After one short batch, BigBird would stay dense.
            self.model.set_attention_type(self.model.config.attention_type)
        longest = max(documents, key=len)
        if not self.hardware.on_cuda:  # Larger batches gain nothing there.
            return {"batch": min(len(documents), max(2, 8192 // len(longest)))}
        # A shorter neighbour makes the model build the padding mask, if the real batches need one.
        worst = [longest, min(documents, key=len)]
        largest = meter.largest_batch(
            lambda size: self.run((worst * size)[:size], size), self.hardware, _LARGEST_BATCH
        )
        return {"batch": min(len(documents), max(int(0.9 * largest), 1)), "largest_batch": largest}

    def run(self, documents: Sequence[Ids], batch: int) -> None:
        for first in range(0, len(documents), batch):
            inputs = pad(Part(documents[first : first + batch]), self.model.config.pad_token_id or 0)
            self.model(**{name: self.hardware.send(array) for name, array in inputs.items()})

    def warm_up(self, documents: Sequence[Ids], batch: int) -> float:
        """Makes one pass, and returns the peak of its tensors in bytes."""
        return meter.peak_bytes(partial(self.run, documents, batch), self.hardware)


class Ours:
    """The path that `predict` and `embed` take. It makes its own packs, so there is no batch to choose."""

    def __init__(self, checkpoint: Checkpoint, hardware: Hardware) -> None:
        self.hardware, self.encoder = hardware, Encoder(checkpoint, AutoModel, hardware)
        self.model, facts = self.encoder.model, self.encoder.describe()
        self.attention = f"{facts['attention']}, {facts['path']}"

    def plan(self, documents: Sequence[Ids]) -> dict[str, int]:
        return {}

    def run(self, documents: Sequence[Ids], batch: int) -> None:
        for _ in self.encoder.infer(Part(documents)):
            pass

    def warm_up(self, documents: Sequence[Ids], batch: int) -> float:
        """The peak is that of the fullest pack, because torch's profiler sees no packs in other threads."""
        self.run(documents, batch)
        longest_first = sorted(documents, key=len, reverse=True)
        packs = ([longest_first[row] for row in rows] for rows in self.encoder.packs(longest_first))
        fullest = max(packs, key=lambda pack: sum(map(len, pack)))
        return meter.peak_bytes(partial(self.run, fullest, batch), self.hardware)


def describe(path: Stock | Ours) -> dict[str, Any]:
    """How a path runs. Its precision is "mixed" if it computes in half precision from fp32 weights."""
    hardware = path.hardware
    precision = hardware.precision if path.model.dtype == hardware.dtype else f"mixed {hardware.precision}"
    return {**hardware.describe(), "precision": precision, "attention": path.attention}


@torch.inference_mode()
def _measure(path: Stock | Ours, documents: Sequence[Ids], repeats: int) -> dict[str, Any]:
    facts: dict[str, Any] = {"documents": len(documents)}
    try:
        facts |= path.plan(documents)
        batch = facts.get("batch", 0)
        peak = path.warm_up(documents, batch) + path.model.get_memory_footprint()
        work = partial(path.run, documents, batch)
        speeds = [
            sum(map(len, documents)) / 1000 / meter.seconds(work, path.hardware) for _ in range(repeats)
        ]
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        return facts | {"note": "out of memory"}
    return facts | {
        "thousand_tokens_per_second": statistics.median(speeds),
        "low": min(speeds),
        "high": max(speeds),
        "repeats": repeats,
        "peak_memory_gb": None if math.isnan(peak) else peak / 1e9,
    }

"""A row of the speed table, and how its contenders are timed."""

import statistics
import time
import timeit
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import NamedTuple

import torch

import clinhelpers as ch
from clinhelpers.encoder.prepacked import PrepackedLinear
from clinhelpers.encoder.process import reusing_memory
from clinhelpers.training.splits import sample

OURS = "clinhelpers"
SMALL, BASE = "sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-cased"
MODERN = "answerdotai/ModernBERT-base"
NAMES = {SMALL: "MiniLM", BASE: "bert-base", MODERN: "ModernBERT-base"}


class Row(NamedTuple):
    work: str
    ours: str
    against: str = ""
    result: str = ""

    def __str__(self) -> str:
        return f"| {' | '.join(self)} |"


HEADER = "| Work | Ours | Against | Result |\n|---|---|---|---|"


def duration(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 10 else 1 if seconds < 100 else 0}f} s"


def races(work: str, seconds: Mapping[str, float], note: str = "") -> Iterable[Row]:
    """A row for each rival. Only the first names the work."""
    ours = duration(seconds[OURS]) + (f", {note}" if note else "")
    for rival in (name for name in seconds if name != OURS):
        ratio = seconds[rival] / seconds[OURS]
        yield Row(
            work, ours, f"{rival}: {duration(seconds[rival])}", f"{ratio:,.{1 if ratio < 100 else 0}f}x"
        )
        work = ours = ""


def in_turns(contenders: Mapping[str, Callable[[], object]], repeats: int = 1) -> dict[str, float]:
    """Each one's median seconds."""
    seconds = {name: [] for name in contenders}
    for name in list(contenders) * repeats:
        started = time.perf_counter()
        contenders[name]()
        seconds[name].append(time.perf_counter() - started)
    return {name: statistics.median(own) for name, own in seconds.items()}


@cache
def peak_throughput(dtype: torch.dtype) -> float:
    """Operations a second in matrix multiplication: the best of many tries, by torch's fastest way."""
    rows, layer = torch.randn(2048, 768).to(dtype), torch.nn.Linear(768, 3072, bias=False, dtype=dtype)
    ways = [layer, PrepackedLinear(layer, dtype)] if torch.backends.mkldnn.is_available() else [layer]
    with torch.inference_mode(), reusing_memory:
        seconds = min(min(timeit.repeat(partial(way, rows), number=1, repeat=50)) for way in ways)
    return 2 * len(rows) * layer.weight.numel() / seconds


def share_of_peak(model, texts: list[str], seconds: float, training: bool = False) -> str:
    """How much of that time the stock linear layers would need for the real tokens, at peak throughput."""
    encoder = model.encoder
    layers = (own for name, own in encoder.model.base_model.named_modules() if "pooler" not in name)
    weights = sum(own.weight.numel() for own in layers if isinstance(own, torch.nn.Linear))
    lengths = (len(ids) + encoder.tokenizer.single.size for ids in encoder.tokenizer.ids(texts))
    hardware = encoder.hardware
    is_bf16 = (hardware.training_precision if training else hardware.precision) == "bf16"
    operations = (6 if training else 2) * weights * sum(min(n, model.window) for n in lengths)
    return (
        f"{operations / peak_throughput(torch.bfloat16 if is_bf16 else torch.float32) / seconds:.0%} of peak"
    )


def some(name: str, **counts: int) -> ch.Corpus:
    """A fixed sample of each split that is named, such as train=640."""
    corpus = ch.load(name)
    splits = {split: sample(corpus.documents(split), count) for split, count in counts.items()}
    return ch.Corpus.from_documents(name, splits)

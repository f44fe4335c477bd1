"""A row of the speed table, and how its contenders are timed."""

import statistics
import time
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

import torch

import clinhelpers as ch
from clinhelpers.training.splits import sample

OURS = "clinhelpers"
SMALL, BASE = "sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-cased"
NAMES = {SMALL: "MiniLM", BASE: "bert-base"}


class Row(NamedTuple):
    work: str
    ours: str
    against: str = ""
    result: str = ""
    target: str = ""
    met: bool = True

    def __str__(self) -> str:
        target = self.target and f"{self.target}, {'met' if self.met else '**missed**'}"
        return f"| {' | '.join([*self[:4], target])} |"


HEADER = "| Work | Ours | Against | Result | Target |\n|---|---|---|---|---|"


def duration(seconds: float) -> str:
    return f"{seconds:.{2 if seconds < 10 else 1 if seconds < 100 else 0}f} s"


def races(
    work: str, seconds: Mapping[str, float], targets: Mapping[str, float] | None = None, note: str = ""
) -> Iterable[Row]:
    """A row for each rival. Only the first names the work."""
    ours = duration(seconds[OURS]) + f", {note}" * bool(note)
    for rival in (name for name in seconds if name != OURS):
        ratio, target = seconds[rival] / seconds[OURS], (targets or {}).get(rival, 0)
        ratio = min(ratio, target - 0.01) if ratio < target else ratio  # A miss is never rounded up to a hit.
        result, wanted = f"{ratio:,.{2 if ratio < 100 else 0}f}x", f"{target:g}x" * bool(target)
        yield Row(work, ours, f"{rival}: {duration(seconds[rival])}", result, wanted, ratio >= target)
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
def product_rate() -> float:
    """Operations a second in a large matrix product, which no exact method can exceed."""
    left, right = torch.randn(2, 3072, 3072)
    return 2 * 3072**3 / in_turns({"": lambda: left @ right}, 7)[""]


def share_of_rate(model, texts: list[str], seconds: float, products: int = 1) -> float:
    """How much of that time the stock linear layers need for the real tokens. Training has 3 products."""
    encoder = model.encoder
    layers = (own for name, own in encoder.model.base_model.named_modules() if "pooler" not in name)
    weights = sum(own.weight.numel() for own in layers if isinstance(own, torch.nn.Linear))
    lengths = (len(ids) + encoder.tokenizer.single.size for ids in encoder.tokenizer.ids(texts))
    return 2 * products * weights * sum(min(n, model.window) for n in lengths) / product_rate() / seconds


def some(name: str, **counts: int) -> ch.Corpus:
    """A fixed sample of each split that is named, such as train=640."""
    corpus = ch.load(name)
    splits = {split: sample(corpus.documents(split), count) for split, count in counts.items()}
    return ch.Corpus.from_documents(name, splits)

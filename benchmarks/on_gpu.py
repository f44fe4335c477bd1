"""Fine-tuning and prediction on CUDA in bf16, on random full-size models and generated text.

Each timing has a fresh process, and compiling starts from an empty cache. The last epoch shows the speed
of a long run, in which loading and compiling no longer count.
"""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import generated
import torch
from contenders import BATCHES, GROUPED, SORTED, Job, Measurement, measure_apart
from rows import OURS, Row, races

import clinhelpers as ch

COMPILED = "The same, compiled"


def sentences() -> Iterator[Row]:
    work = "GPU: fine-tune bert-base, 3 epochs on 5,440 sentences"
    yield from _race(work, "fine-tune", "bert-base", generated.sentences(5440), 32, [GROUPED, COMPILED])


def notes() -> Iterator[Row]:
    work = "GPU: fine-tune ModernBERT-base, 3 epochs on 256 notes"
    yield from _race(work, "fine-tune", "modernbert-base", generated.notes(256), 8, [GROUPED])
    work = "GPU: predict with ModernBERT-base, 1,024 notes"
    yield from _race(work, "predict", "modernbert-base", generated.notes(1024), 8, [BATCHES, SORTED])


def _race(
    work: str, kind: str, family: str, corpus: ch.Corpus, batch: int, rivals: list[str]
) -> Iterator[Row]:
    if not torch.cuda.is_available():
        yield Row(work, "not run: there is no GPU")
        return
    found: dict[str, Measurement] = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = f"{folder}/compiled"
        recipe = ch.Recipe(epochs=3, batch_size=batch, pieces="first", precision="bf16")
        job = Job(generated.checkpoint(family, Path(folder) / family), corpus, recipe, "cuda")
        for name in (OURS, *rivals):
            compiled = name == COMPILED
            found[name] = measure_apart(kind, GROUPED if compiled else name, replace(job, compiled=compiled))
    yield from races(work, {name: own.seconds for name, own in found.items()})
    if kind == "fine-tune":
        yield from races("Its last epoch alone", {name: own.last_epoch for name, own in found.items()})

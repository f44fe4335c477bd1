"""Fine-tuning on a CPU beside Trainer in its best precision: one epoch, each in a fresh process."""

import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace

from contenders import GROUPED, Job, measure_apart
from rows import BASE, NAMES, OURS, SMALL, Row, duration, races, share_of_peak, some

import clinhelpers as ch
from clinhelpers.document import Document
from clinhelpers.paths import data_folder

RECIPE = ch.Recipe(epochs=1, batch_size=32, pieces="first")
SENTENCES = [(SMALL, "bc2gm", 2560), (SMALL, "nicta-piboso", 2560), (BASE, "jnlpba", 960)]
NOTES = [(SMALL, 64), (BASE, 32)]


def sentences() -> Iterator[Row]:
    for model, name, count in SENTENCES:
        job = Job(model, some(name, train=count), RECIPE)
        yield from _race(job, f"{job.corpus.task}, {count:,} sentences of {name}")


def notes() -> Iterator[Row]:
    """Trainer reads only a note's first 512 tokens, so ours does too. The labels are arbitrary."""
    texts = sorted(ch.load(data_folder(None) / "maccrobat")["all"]["text"])
    for model, count in NOTES:
        rows = [Document("", text, labels=["ab"[row % 2]]) for row, text in enumerate(texts[:count])]
        recipe = RECIPE.model_copy(update={"batch_size": 8, "truncate": True})
        job = Job(model, ch.Corpus.from_documents("maccrobat", {"train": rows}), recipe)
        yield from _race(job, f"classification, {count} notes of maccrobat")


def beside_a_busy_core() -> Iterator[Row]:
    job = Job(SMALL, some("bc2gm", train=640), RECIPE)
    quiet = measure_apart("fine-tune", OURS, job).seconds
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            busy = measure_apart("fine-tune", OURS, job).seconds
        finally:
            other.kill()
    work = "Fine-tune MiniLM on 640 sentences, beside a process that keeps one core busy"
    yield Row(
        work, duration(busy), f"On a quiet machine: {duration(quiet)}", f"{busy / quiet:.1f} times as long"
    )


def _race(job: Job, data: str) -> Iterator[Row]:
    precision = job.hardware.training_precision
    theirs = replace(job, recipe=job.recipe.model_copy(update={"precision": precision}))
    found = {
        OURS: measure_apart("fine-tune", OURS, job),
        GROUPED: measure_apart("fine-tune", GROUPED, theirs),
    }
    share = share_of_peak(job.ours(), job.texts, found[OURS].seconds, training=True)
    seconds = {contender: own.seconds for contender, own in found.items()}
    yield from races(f"Fine-tune {NAMES[job.model]} in {precision}, {data}", seconds, share)
    if job.model == BASE:
        yield Row(
            "", f"{found[OURS].peak_gb:.1f} GB at the peak", f"{GROUPED}: {found[GROUPED].peak_gb:.1f} GB"
        )

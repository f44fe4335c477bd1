"""Fine-tuning on a CPU beside Trainer: one epoch in batches of 32, each contender in a fresh process."""

from collections.abc import Iterator

from contenders import CONTENDERS, GROUPED, PADDED, Job, measure_apart
from rows import BASE, NAMES, OURS, SMALL, Row, races, share_of_rate, some

import clinhelpers as ch

RECIPE = ch.Recipe(epochs=1, batch_size=32, pieces="first", precision="fp32")
CASES = [(SMALL, "bc2gm", 1280), (SMALL, "nicta-piboso", 1280), (BASE, "jnlpba", 512)]


def rows() -> Iterator[Row]:
    for model, name, count in CASES:
        job = Job(model, some(name, train=count), RECIPE)
        found = {
            contender: measure_apart("fine-tune", contender, job) for contender in CONTENDERS["fine-tune"]
        }
        share = share_of_rate(job.ours(), job.texts, found[OURS].last_epoch, products=3)
        work = f"Fine-tune {NAMES[model]}, {job.corpus.task}, {count:,} sentences of {name}"
        seconds = {contender: own.seconds for contender, own in found.items()}
        yield from races(work, seconds, {PADDED: 2.5, GROUPED: 1.4}, f"{share:.0%} products")
        if model == BASE:
            yield Row("", "", "The matrix-product rate", f"{share:.0%}", "80%", share >= 0.8)
            ours, theirs = found[OURS].peak_gb, found[GROUPED].peak_gb
            yield Row("", f"{ours:.1f} GB at the peak", f"{GROUPED}: {theirs:.1f} GB")

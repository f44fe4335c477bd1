"""Prediction and embedding on a CPU, exact and in int8: from texts to answers, on loaded and warm models."""

import tempfile
from collections.abc import Iterator
from functools import partial

from contenders import BATCHES, CONTENDERS, Job
from rows import BASE, NAMES, OURS, SMALL, Row, in_turns, races, share_of_rate, some

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.tasks.embedding import Embedder, unit_length

PEER, WINDOW = "sentence-transformers", 256
# Model, corpus, texts, repeats.
PREDICTED = [(SMALL, "jnlpba", 1000, 1), (SMALL, "nicta-piboso", 1000, 1), (BASE, "bc2gm", 320, 1)]
EMBEDDED = [
    (SMALL, "s800", 16, 9),
    (SMALL, "s800", 1500, 1),
    (SMALL, "scifact-beir", 200, 1),
    (BASE, "s800", 320, 1),
]
# Model, training sentences, learning rate.
ROUNDED = [(SMALL, 3200, 3e-4), (BASE, 960, 8e-5)]


def prediction() -> Iterator[Row]:
    for model, name, count, repeats in PREDICTED:
        job, warm = (Job(model, some(name, train=size), ch.Recipe()) for size in (count, 16))
        in_turns({contender: prepare(warm) for contender, prepare in CONTENDERS["predict"].items()})
        seconds = in_turns(
            {contender: prepare(job) for contender, prepare in CONTENDERS["predict"].items()}, repeats
        )
        share = share_of_rate(job.ours(), job.texts, seconds[OURS])
        work = f"Predict with {NAMES[model]}, {job.corpus.task}, {count:,} sentences of {name}"
        yield from races(work, seconds, {BATCHES: 3}, f"{share:.0%} products")


def embedding() -> Iterator[Row]:
    from sentence_transformers import SentenceTransformer

    for model, name, count, repeats in EMBEDDED:
        checkpoint, (texts, kind) = find_checkpoint(model), _texts(name, count)
        exact, rounded = (
            Embedder(checkpoint, ch.Recipe(window=WINDOW, truncate=True), "cpu") for _ in range(2)
        )
        rounded.encoder.quantize()
        peer = SentenceTransformer(model, device="cpu")
        peer.max_seq_length = WINDOW
        contenders = {OURS: exact, "int8": rounded, PEER: peer.encode}
        ours, _, theirs = (unit_length(work(texts[:16])) for work in contenders.values())
        assert abs(ours - theirs).max() < 1e-4
        seconds = in_turns({own: partial(work, texts) for own, work in contenders.items()}, repeats)
        int8, share = seconds.pop("int8"), share_of_rate(exact, texts, seconds[OURS])
        work = f"Embed with {NAMES[model]}, {count:,} {kind} of {name}"
        yield from races(work, seconds, {PEER: 1.2}, f"{share:.0%} products")
        yield from races("The same in int8", seconds | {OURS: int8}, {PEER: 2})


def int8_loss() -> Iterator[Row]:
    for model, count, rate in ROUNDED:
        recipe = ch.Recipe(epochs=1, batch_size=16, learning_rate=rate)
        with tempfile.TemporaryDirectory() as folder:
            ch.finetune(model, some("ncbi-disease", train=count), recipe=recipe, device="cpu").save(folder)
            found = ch.int8_loss(folder, "ncbi-disease")
        fp32, int8, loss, low, high = 100 * found[["fp32", "int8", "loss", "low", "high"]]
        work = f"Tag ncbi-disease's validation split in int8, {NAMES[model]} trained on {count:,} sentences"
        ours, lost = (
            f"{int8:.2f} F1, {found['faster']:.2f}x our fp32",
            f"loss {loss:.2f} ({low:.1f} to {high:.1f})",
        )
        yield Row(work, ours, f"fp32: {fp32:.2f} F1", lost, "under 0.5", loss < 0.5)


def _texts(name: str, count: int) -> tuple[list[str], str]:
    if collection := ch.load(name).problem.collection:
        return next(iter(collection.blocks()))[:count], "abstracts"
    return list(dict.fromkeys(some(name, train=2 * count)["train"]["text"]))[:count], "sentences"

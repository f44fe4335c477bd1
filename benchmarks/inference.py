"""Prediction and embedding on a CPU, exact and rounded: from texts to predictions, on loaded models."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch
from contenders import CONTENDERS, SORTED, Job
from rows import BASE, MODERN, NAMES, OURS, SMALL, Row, in_turns, races, share_of_peak, some

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.cpu import has_bf16
from clinhelpers.tasks.embedding import Embedder, unit_length

PEER, WINDOW, REPEATS = "sentence-transformers", 256, 3
PEER_PYTHON = Path(os.environ.get("PEER_PYTHON", Path(__file__).parents[1] / ".venv-peers/bin/python"))
# Model, corpus, texts.
PREDICTED = [(SMALL, "jnlpba", 1000), (SMALL, "nicta-piboso", 1000), (BASE, "bc2gm", 320)]
EMBEDDED = [(SMALL, "s800", 16), (SMALL, "s800", 1500), (SMALL, "scifact-beir", 200), (BASE, "s800", 320)]
# Model, training sentences, learning rate.
ROUNDED = [(SMALL, 3200, 3e-4), (BASE, 960, 8e-5), (MODERN, 960, 8e-5)]


def prediction() -> Iterator[Row]:
    for model, name, count in PREDICTED:
        job = Job(model, some(name, train=count), ch.Recipe())
        seconds = in_turns({own: CONTENDERS["predict"][own](job) for own in (OURS, SORTED)}, REPEATS)
        work = f"Predict with {NAMES[model]}, {job.corpus.task}, {count:,} sentences of {name}"
        yield from races(work, seconds, share_of_peak(job.ours(), job.texts, seconds[OURS]))


def embedding() -> Iterator[Row]:
    from sentence_transformers import SentenceTransformer

    for model, name, count in EMBEDDED:
        (texts, kind), exact, peer = (
            _texts(name, count),
            _embedder(model),
            SentenceTransformer(model, device="cpu"),
        )
        peer.max_seq_length = WINDOW
        contenders = {OURS: exact, PEER: peer.encode}
        ours, theirs = (unit_length(work(texts[:80])) for work in contenders.values())
        assert abs(ours - theirs).max() < 1e-4
        seconds = in_turns({own: partial(work, texts) for own, work in contenders.items()}, REPEATS)
        work = f"Embed with {NAMES[model]}, {count:,} {kind} of {name}"
        yield from races(work, seconds, share_of_peak(exact, texts, seconds[OURS]))


def rounded_embedding() -> Iterator[Row]:
    """Our int8 and bf16, against each faster option of sentence-transformers."""
    for model in dict.fromkeys(model for model, *_ in EMBEDDED):
        inputs = [(name, *_texts(name, count)) for own, name, count in EMBEDDED if own == model]
        peers = _time_peers(model, [texts for _, texts, _ in inputs])
        ours = {"int8": _embedder(model)} | ({"bf16": _embedder(model, "bf16")} if has_bf16() else {})
        ours["int8"].encoder.quantize()
        for (name, texts, kind), theirs in zip(inputs, peers, strict=True):
            seconds = in_turns({own: partial(embed, texts) for own, embed in ours.items()}, REPEATS)
            note = ", ".join(f"{own} {taken:.2f} s" for own, taken in seconds.items())
            work = f"Embed with {NAMES[model]}, {len(texts):,} {kind} of {name}"
            fastest_first = dict(sorted(theirs.items(), key=lambda item: item[1]))
            for number, row in enumerate(races(work, {OURS: min(seconds.values()), **fastest_first})):
                yield row if number else row._replace(ours=note)


def int8_loss() -> Iterator[Row]:
    for model, count, rate in ROUNDED:
        recipe = ch.Recipe(epochs=1, batch_size=16, learning_rate=rate)
        with tempfile.TemporaryDirectory() as folder:
            ch.finetune(model, some("ncbi-disease", train=count), recipe=recipe, device="cpu").save(folder)
            found = ch.int8_loss(folder, "ncbi-disease")
        fp32, int8, loss, low, high = 100 * found[["fp32", "int8", "loss", "low", "high"]]
        work = f"Tag ncbi-disease's validation split in int8, {NAMES[model]} trained on {count:,} sentences"
        yield Row(
            work, f"{int8:.2f} F1", f"fp32: {fp32:.2f} F1", f"loss {loss:.2f} ({low:.1f} to {high:.1f})"
        )


def int8_vectors() -> Iterator[Row]:
    """Vectors are centred first, since a direction that all share would hide the error."""
    texts, _ = _texts("s800", 60)
    for model in (BASE, MODERN):
        exact, rounded = (
            torch.from_numpy(ch.embed(model, texts, device="cpu", int8=own)) for own in (False, True)
        )
        cosines = torch.cosine_similarity(exact - exact.mean(0), rounded - exact.mean(0))
        work = f"Cosine of int8 with fp32, {NAMES[model]}, 60 sentences of s800"
        yield Row(work, f"{cosines.mean():.3f} on average", "", f"at least {cosines.min():.3f}")


def _embedder(model: str, precision: str = "auto") -> Embedder:
    return Embedder(
        find_checkpoint(model), ch.Recipe(window=WINDOW, truncate=True, precision=precision), "cpu"
    )


def _time_peers(model: str, inputs: list[list[str]]) -> list[dict[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        job = {
            "folder": str(find_checkpoint(model).folder),
            "inputs": inputs,
            "window": WINDOW,
            "repeats": REPEATS,
        }
        job |= {"calibration": _texts("jnlpba", 32)[0], "bf16": has_bf16()}
        (path := Path(folder) / "job.json").write_text(json.dumps(job))
        subprocess.run(
            [PEER_PYTHON, Path(__file__).with_name("peers") / "backends.py", path],
            check=True,
            stdout=sys.stderr,
        )
        return json.loads(path.with_name("seconds.json").read_text())


def _texts(name: str, count: int) -> tuple[list[str], str]:
    if collection := ch.load(name).problem.collection:
        return next(iter(collection.blocks()))[:count], "abstracts"
    return list(dict.fromkeys(some(name, train=2 * count)["train"]["text"]))[:count], "sentences"

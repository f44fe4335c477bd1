"""Long notes through ModernBERT-base on a CPU, beside stock transformers. Run it on a quiet machine."""

import argparse
import statistics
from functools import partial

import numpy as np
import torch
from contenders import Job, describe, measure_apart
from rows import OURS
from transformers import AutoModel

import clinhelpers as ch
from clinhelpers.document import Document
from clinhelpers.encoder import meter
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part, pad
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.encoder.weights import load_weights
from clinhelpers.probes.latency import Timing, draw

MODEL, CONTEXT = "answerdotai/ModernBERT-base", 8192
CPU = Hardware.choose("cpu")


def notes_of(encoder: Encoder, lengths: list[int]) -> list[Ids]:
    """The sample's sentences, one after another, cut to these lengths."""
    text = " ".join(list(ch.load("sample-i2b2")["train"]["text"]) * 20)
    (ids,), single = encoder.tokenizer.ids([text]), encoder.tokenizer.single
    return [
        single.ids(ids[start:][: length - single.size])
        for start, length in zip(np.cumsum([0, *lengths]), lengths, strict=False)
    ]


def packed(encoder: Encoder, notes: list[Ids]) -> torch.Tensor:
    return torch.cat([encoder([notes[row] for row in pack]) for pack in encoder.packs(notes)])


def padded(model: torch.nn.Module, notes: list[Ids], batch: int) -> torch.Tensor:
    outputs = []
    for first in range(0, len(notes), batch):
        arrays = pad(Part(notes[first : first + batch]), model.config.pad_token_id)
        inputs = {name: torch.from_numpy(array) for name, array in arrays.items()}
        outputs.append(model(**inputs).last_hidden_state[inputs["attention_mask"].bool()])
    return torch.cat(outputs)


def timed(work: meter.Work) -> tuple[float, torch.Tensor]:
    outputs = []
    return meter.seconds(lambda: outputs.append(work()), CPU), outputs[0]


@torch.inference_mode()
def compare(repeats: int) -> None:
    checkpoint = find_checkpoint(MODEL)
    encoder, stock = Encoder(checkpoint, AutoModel, CPU), load_weights(checkpoint, AutoModel)[0].eval()
    padded(stock, notes_of(encoder, [256]), 1)  # Ours was warmed up by its check at load time.
    variable = [len(ids) for ids in draw(CONTEXT, True, 1000, Timing(documents=4), CPU)]
    print(
        "| Tokens | Contender | Seconds (range) | Ours is faster by | Relative error |\n|---|---|---|---|---|"
    )
    for lengths in ([CONTEXT], variable):
        notes = notes_of(encoder, lengths)
        contenders = {
            OURS: partial(packed, encoder, notes),
            "stock": partial(padded, stock, notes, len(notes)),
        }
        if len(notes) > 1:
            contenders["stock, one note at a time"] = partial(padded, stock, notes, 1)
        rounds = [{name: timed(work) for name, work in contenders.items()} for _ in range(repeats)]
        ours, states = statistics.median(one[OURS][0] for one in rounds), rounds[0][OURS][1]
        for name in contenders:
            seconds, expected = [one[name][0] for one in rounds], rounds[0][name][1]
            median, error = statistics.median(seconds), (states - expected).norm() / expected.norm()
            cells = [
                " + ".join(f"{n:,}" for n in lengths),
                name,
                f"{median:.1f} ({min(seconds):.1f} to {max(seconds):.1f})",
            ]
            cells += ["", ""] if name == OURS else [f"{median / ours:.2f}x", f"{error:.0e}"]
            print(f"| {' | '.join(cells)} |", flush=True)


def fine_tune() -> None:
    """Two updates, so that the second meets the optimiser's state."""
    rows = [Document("", "pain " * (CONTEXT - 2), labels=[label]) for label in "ab"]
    corpus = ch.Corpus.from_documents("long notes", {"train": rows})
    found = measure_apart(
        "fine-tune", OURS, Job(MODEL, corpus, ch.Recipe(epochs=1, batch_size=1)), warm_up=False
    )
    print(f"Fine-tuning on two notes of {CONTEXT:,} tokens: {found.seconds:.0f} s, {found.peak_gb:.1f} GB.\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()
    print(describe(CPU))
    fine_tune()  # First, because a child process inherits its parent's peak memory.
    compare(options.repeats)

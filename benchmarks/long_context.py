"""Long notes through ModernBERT-base on a CPU, beside stock transformers."""

from collections.abc import Iterator

import numpy as np
import torch
from contenders import Job, measure_apart
from rows import MODERN, NAMES, OURS, Row, duration, in_turns, races
from transformers import AutoModel

import clinhelpers as ch
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Ids
from clinhelpers.encoder.weights import load_weights
from clinhelpers.probes.latency import Timing, draw

CONTEXT = 8192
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
    """Each note is longer than half a pack, and so has a pass of its own."""
    outputs = {int(row): states for (row,), states in encoder.infer(Part(notes))}
    return torch.cat([outputs[row] for row in range(len(notes))])


def one_at_a_time(model: torch.nn.Module, notes: list[Ids]) -> torch.Tensor:
    return torch.cat([model(torch.from_numpy(ids)[None]).last_hidden_state[0] for ids in notes])


def one_note() -> Iterator[Row]:
    yield from _compare([CONTEXT])


def several_notes() -> Iterator[Row]:
    yield from _compare([len(ids) for ids in draw(CONTEXT, True, 1000, Timing(documents=4), CPU)])


@torch.inference_mode()
def _compare(lengths: list[int]) -> Iterator[Row]:
    """From token ids to last hidden states. Stock reads one note at a time, which beats padding them."""
    checkpoint = find_checkpoint(MODERN)
    encoder, stock = Encoder(checkpoint, AutoModel, CPU), load_weights(checkpoint, AutoModel)[0].eval()
    notes, outputs = notes_of(encoder, lengths), {}
    contenders = {
        OURS: lambda: outputs.update(ours=packed(encoder, notes)),
        "Stock transformers": lambda: outputs.update(stock=one_at_a_time(stock, notes)),
    }
    seconds = in_turns(contenders, repeats=2)
    error = (outputs["ours"] - outputs["stock"]).norm() / outputs["stock"].norm()
    work = f"Read {' + '.join(f'{n:,}' for n in lengths)} tokens with {NAMES[MODERN]}"
    yield from races(work, seconds, f"relative error {error:.0e}")


def fine_tuning() -> Iterator[Row]:
    """Two updates, so that the second meets the optimiser's state."""
    rows = [Document("", "pain " * (CONTEXT - 2), labels=[label]) for label in "ab"]
    corpus = ch.Corpus.from_documents("long notes", {"train": rows})
    job = Job(MODERN, corpus, ch.Recipe(epochs=1, batch_size=1))
    found = measure_apart("fine-tune", OURS, job, warm_up=False)
    work = f"Fine-tune {NAMES[MODERN]} on two notes of {CONTEXT:,} tokens"
    yield Row(work, f"{duration(found.seconds)}, {found.peak_gb:.1f} GB at the peak")

"""The masked-language probe on a CPU, beside full logits in padded batches.

Both go from sentences to top-k accuracy on a loaded model, with the same masks and the same accuracy.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import torch
import transformers as tf
from contenders import BATCHES, SORTED
from rows import OURS, Row, in_turns, races

import clinhelpers as ch
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.probes.masked import KS, Masking, rank_masked
from clinhelpers.tasks.masked import MaskedModel
from clinhelpers.training.splits import sample

BATCH = 32
CASES = [("distilbert/distilbert-base-uncased", "s800", 320)]


def ours(model: MaskedModel, documents: list[Document]) -> list[float]:
    ranks = rank_masked(model, documents, Masking())["rank"]
    return [(ranks < k).mean() for k in KS]


@torch.inference_mode()
def naive(model, tokenizer, masked: list[tuple[str, np.ndarray]], by_length: bool) -> list[float]:
    masked, hits = sorted(masked, key=lambda row: len(row[0])) if by_length else masked, []
    for first in range(0, len(masked), BATCH):
        texts, positions = zip(*masked[first : first + BATCH], strict=True)
        batch = tokenizer(list(texts), padding=True, return_tensors="pt")
        chosen = torch.zeros_like(batch["input_ids"], dtype=torch.bool)
        for row, own in zip(chosen, positions, strict=True):
            row[own + 1] = True
        gold = batch["input_ids"][chosen]
        batch["input_ids"][chosen] = tokenizer.mask_token_id
        hits.append(model(**batch).logits[chosen].topk(max(KS)).indices == gold[:, None])
    return [torch.cat(hits)[:, :k].any(1).double().mean().item() for k in KS]


def compare(name: str, corpus: str, sentences: int) -> Iterator[Row]:
    checkpoint, documents = find_checkpoint(name), list(sample(ch.load(corpus).documents("test"), sentences))
    model, plan = MaskedModel.pretrained(checkpoint, ch.Recipe(), "cpu"), Masking()
    stock = tf.AutoModelForMaskedLM.from_pretrained(checkpoint.folder, dtype=torch.float32)
    split = model.encoder.tokenizer.split([row.text for row in documents])
    masked = [
        (row.text, model.masker.mask(row, pieces, plan.masking, plan.rate, plan.seed).positions)
        for row, pieces in zip(documents, split, strict=True)
    ]
    full = partial(naive, stock, tf.AutoTokenizer.from_pretrained(checkpoint.folder))
    ours(model, documents[:8]), full(masked[:8], False)  # To warm up.
    contenders = {
        OURS: partial(ours, model, documents),
        BATCHES: partial(full, masked, False),
        SORTED: partial(full, masked, True),
    }
    answers = {}
    seconds = in_turns({own: partial(_keep, answers, own, work) for own, work in contenders.items()})
    assert all(np.allclose(own, answers[OURS]) for own in answers.values())
    yield from races(
        f"Top-k of masked words, {name.split('/')[-1]}, {sentences} sentences of {corpus}", seconds
    )


def _keep(answers: dict, name: str, work) -> None:
    answers[name] = work()


def rows() -> Iterator[Row]:
    for case in CASES:
        yield from compare(*case)

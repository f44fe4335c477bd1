"""The CUDA path against the stock model, at full size with random weights. Run it with: make gpu"""

import gc

import generated
import numpy as np
import pytest
import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoModelForTokenClassification,
)

import clinhelpers as ch
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part, pad
from clinhelpers.errors import TrainingError
from clinhelpers.scoring.entities import entity_f1
from clinhelpers.tasks.kinds import MODELS
from clinhelpers.training.update import Updates

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
needs_flash = pytest.mark.skipif(not Hardware.choose().flash, reason="this GPU has no flash attention")
NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
LENGTHS = [5, 500, 129, 3, 64, 65, 300, 17]


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folders = {}

    def build(family, **changes):
        key = family, *changes.items()
        if key not in folders:
            folders[key] = generated.checkpoint(family, tmp_path_factory.mktemp(family), **changes)
        return folders[key]

    return build


@pytest.fixture
def small_card():
    """Makes the GPU as small as this many GB."""

    def shrink(gigabytes):
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(min(gigabytes * 1e9 / torch.cuda.mem_get_info()[1], 1.0))

    yield shrink
    torch.cuda.set_per_process_memory_fraction(1.0)


def untrained(folder, corpus, **recipe):
    return MODELS[corpus.task].untrained(
        find_checkpoint(folder), corpus.problem, ch.Recipe(**recipe), 0, "cuda"
    )


def gradient(model):
    return torch.cat([parameter.grad.flatten() for parameter in model.parameters()])


def learn(logits):
    targets = torch.arange(len(logits), device="cuda") % 3
    torch.nn.functional.cross_entropy(logits, targets, reduction="sum").backward()
    return logits.detach()


def gap(ours, theirs):
    return float(((ours - theirs).norm() / theirs.norm()).detach())


@pytest.mark.parametrize(
    ("recipe", "tolerance"),
    [({"precision": "fp32"}, 1e-4), ({"precision": "fp16"}, 1e-2), ({}, 5e-2), ({"attention": "sdpa"}, 5e-2)],
)
@pytest.mark.parametrize("head", [AutoModelForTokenClassification, AutoModelForSequenceClassification])
@pytest.mark.parametrize("family", generated.CONFIGS)
def test_outputs_and_gradients_equal_the_stock_model_in_fp32(full, family, head, recipe, tolerance):
    folder, hardware = full(family, **NO_DROPOUT), Hardware.choose("cuda", ch.Recipe(**recipe))
    encoder = Encoder(find_checkpoint(folder), head, hardware, num_labels=16)
    assert (encoder.padded_because, encoder.flash) == (None, hardware.flash)
    stock = head.from_pretrained(folder, attn_implementation="eager", num_labels=16).cuda().train()
    stock.load_state_dict(encoder.model.state_dict())
    sequences = [np.random.default_rng(length).integers(6, 20_000, length) for length in LENGTHS]
    inputs = {name: torch.from_numpy(array).cuda() for name, array in pad(Part(sequences), 0).items()}
    expected = stock(**inputs).logits
    expected = expected if encoder.per_sequence else expected[inputs["attention_mask"].bool()]
    learn(expected)
    with encoder.training():
        assert gap(learn(encoder(sequences)), expected) < tolerance
        assert gap(gradient(encoder.model), gradient(stock)) < tolerance


@needs_flash
@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "modernbert", "electra"])
def test_every_packed_family_runs_through_flash_attention(tiny, sample, quick, family):
    tagger, test = ch.finetune(tiny(family), sample, recipe=quick), sample.documents("test")
    assert tagger.encoder.describe()["attention"] == "flash"
    assert entity_f1(test, tagger.annotate(test)) > 0.4


@pytest.mark.parametrize("family", ["deberta", "longformer"])
def test_other_families_train_padded(tiny, sample, quick, family):
    tagger, test = ch.finetune(tiny(family), sample, recipe=quick), sample.documents("test")
    assert tagger.encoder.describe()["path"] == "padded"
    assert entity_f1(test, tagger.annotate(test)) > 0.4


@needs_flash
@pytest.mark.parametrize("band", [None, 9])
def test_flash_attention_keeps_its_dropout_forward_and_backward(band):
    from clinhelpers.encoder.attention import FlashBoundaries, packed_attention

    # With one-hot values the output is the attention matrix itself, and the values' gradient its transpose.
    q, k = torch.randn(2, 1, 12, 64, 64, device="cuda", dtype=torch.bfloat16).mul(0.3).unbind()
    v = torch.eye(64, device="cuda", dtype=torch.bfloat16).repeat(1, 12, 1, 1).requires_grad_()
    options = {
        "boundaries": FlashBoundaries(torch.tensor([0, 24, 64]).int().cuda(), 128),
        "sliding_window": band,
    }
    with torch.autocast("cuda", torch.bfloat16):
        exact, dropped = (
            packed_attention(None, q, k, v, None, dropout=rate, **options)[0] for rate in (0, 0.25)
        )
    assert (dropped[exact > 0] == 0).float().mean().item() == pytest.approx(0.25, abs=0.02)
    torch.testing.assert_close(dropped[dropped > 0], exact[dropped > 0] / 0.75, rtol=0.03, atol=0)
    dropped.backward(v.detach().transpose(1, 2))
    torch.testing.assert_close(v.grad, dropped.permute(0, 2, 3, 1), rtol=0.03, atol=0)


@needs_flash
@pytest.mark.parametrize(
    ("family", "corpus"), [("bert-base", generated.sentences), ("modernbert-base", generated.notes)]
)
def test_no_step_waits_for_the_gpu(full, family, corpus):
    corpus = corpus(8)
    model = untrained(full(family), corpus)
    updates, batch = Updates(model, 4), model.encode(corpus.documents("train"))
    with model.encoder.training():
        updates.apply(batch), updates.apply(batch)
        torch.cuda.set_sync_debug_mode("error")
        try:
            updates.apply(batch)
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert len(updates.read_losses()) == 3


@pytest.mark.parametrize("recipe", [{}, {"precision": "fp16"}], ids=str)
@pytest.mark.parametrize("family", generated.CONFIGS)
def test_a_short_fine_tune_learns(full, family, recipe, tmp_path):
    recipe = ch.Recipe(epochs=1, learning_rate=1e-4, **recipe)
    tagger = ch.finetune(full(family), generated.sentences(3200), recipe=recipe)
    test = generated.sentences(200, seed=1).documents("train")
    assert entity_f1(test, tagger.annotate(test)) > 0.95
    tagger.save(tmp_path / "tagger")
    assert entity_f1(test, ch.load_model(tmp_path / "tagger", "cpu").annotate(test)) > 0.95


@pytest.mark.parametrize("family", ["bert", "modernbert", "deberta"])
def test_probes_and_pretraining_agree_with_the_cpu(tiny, sample, family, tmp_path):
    folder, texts = tiny(family, head=True), list(sample["train"]["text"])
    for pooling in ("first", "mean"):
        here, there = (ch.embed(folder, texts, pooling, window=16, device=d) for d in ("cuda", "cpu"))
        assert gap(torch.from_numpy(here), torch.from_numpy(there)) < 0.03
    recipe = {"epochs": 8, "learning_rate": 8e-3, "batch_size": 8}
    ch.pretrain(folder, texts, recipe=recipe).save(tmp_path / "adapted")
    here, there = (ch.mlm_topk(tmp_path / "adapted", texts, device=d)["accuracy"] for d in ("cuda", "cpu"))
    assert here.tolist() == pytest.approx(there.tolist(), abs=0.02)
    assert here.iloc[-1] > 0.3


def test_a_run_that_diverges_names_its_step(tiny, sample):
    with pytest.raises(TrainingError, match=r"not finite at step [1-4] of 21"):
        ch.finetune(tiny(), sample, recipe=ch.Recipe(learning_rate=1e30))


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_notes_of_8192_tokens_train_in_12_gb(full, small_card, precision):
    rows = [
        Document("", "w7 " * words, labels=[label])
        for words, label in ((8190, "a"), (20_000, "b"), (99, "a"))
    ]
    folder = full("modernbert-base")
    small_card(11)  # The driver takes up to another.
    model = ch.finetune(
        folder, ch.Corpus.from_documents("long", {"train": rows}), recipe={"precision": precision}
    )
    assert model.encoder.describe()["recomputed_activations"]


def test_latency_finds_the_largest_batch_and_reports_a_lack_of_memory(full, small_card):
    folder = full("modernbert-base")
    small_card(4)
    stock, ours, *_ = ch.latency(folder, 2048, documents=8, repeats=1).to_dict("records")
    assert 8 < stock["largest_batch"] < 4096
    assert max(stock["peak_memory_gb"], ours["peak_memory_gb"]) < 4
    small_card(1.5)
    notes = ch.latency(folder, 8192, documents=4, repeats=1, precision="fp32")["note"]
    assert "out of memory" in set(notes)


def test_the_executor_for_gpus_trains_on_them(tiny, quick):
    results = ch.evaluate("sample-conll", tiny(), recipe=quick, seeds=2, executor="gpus")
    assert [run.record["engine"]["device"] for run in results.outcomes[0].runs] == ["cuda"] * 2
    assert results.main_scores["value"].iloc[0] > 0.4

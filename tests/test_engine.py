"""Packed execution against the stock model on padded batches."""

import shutil
import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from huggingface_hub.errors import GatedRepoError
from safetensors.torch import load_file, save_file
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoModelForTokenClassification

from clinhelpers.encoder import attention
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware, find_device
from clinhelpers.encoder.dropout import dropout
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.recipe import Recipe
from clinhelpers.tasks.reading import read_rows

PACKED = ["bert", "roberta", "distilbert", "modernbert", "electra"]
PADDED = ["deberta", "longformer"]
LENGTHS = [5, 100, 100, 3, 12, 12, 33, 9, 40]


@dataclass(frozen=True)
class SharedSegments(Hardware):
    """A CPU that groups sequences under one mask, as a GPU does."""

    segment_tokens = 64


def open_encoder(folder, hardware=None):
    return Encoder(
        find_checkpoint(folder), AutoModelForTokenClassification, hardware or Hardware.choose("cpu")
    )


def random_sequences(lengths, vocabulary=200):
    random = np.random.default_rng(0)
    return [random.integers(5, vocabulary, length) for length in lengths]


def stock_twin(encoder):
    stock = AutoModelForTokenClassification.from_pretrained(
        encoder.checkpoint.folder, attn_implementation="eager"
    )
    stock.load_state_dict(encoder.model.state_dict())
    return stock


def padded_logits(stock, sequences):
    rows = [torch.tensor(ids) for ids in sequences]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=stock.config.pad_token_id)
    mask = ids != stock.config.pad_token_id
    return stock(input_ids=ids, attention_mask=mask.long()).logits[mask]


@pytest.mark.parametrize("hardware", [Hardware, SharedSegments])
@pytest.mark.parametrize("family", PACKED + PADDED)
def test_outputs_and_gradients_equal_the_stock_model(tiny, family, hardware):
    encoder = open_encoder(tiny(family, dropout=False), hardware.choose("cpu"))
    assert encoder.describe()["path"] == ("packed" if family in PACKED else "padded")
    stock, sequences = stock_twin(encoder).train(), random_sequences(LENGTHS)
    targets = torch.arange(sum(LENGTHS)) % 2
    expected = padded_logits(stock, sequences)
    torch.nn.functional.cross_entropy(expected, targets).backward()
    with encoder.training():
        logits = encoder(sequences)
        torch.nn.functional.cross_entropy(logits, targets).backward()
        torch.testing.assert_close(logits, expected, atol=1e-5, rtol=1e-4)
        for ours, theirs in zip(encoder.model.parameters(), stock.parameters(), strict=True):
            torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-6, rtol=1e-3)


@pytest.mark.parametrize("family", PACKED)
def test_a_last_layer_at_picked_positions_gives_the_stock_outputs_and_gradients(tiny, family):
    encoder = open_encoder(tiny(family, dropout=False))
    stock, sequences = stock_twin(encoder).train(), random_sequences(LENGTHS)
    picked = [np.arange(length)[1::7] for length in LENGTHS]
    rows = np.concatenate([start + own for start, own in zip(np.cumsum([0, *LENGTHS]), picked, strict=False)])
    (expected := padded_logits(stock, sequences)[rows]).square().mean().backward()
    with encoder.training(), FlopCounterMode(display=False) as trimmed:
        (logits := encoder.run(Part(sequences, picked=picked))).square().mean().backward()
        torch.testing.assert_close(logits, expected, atol=1e-5, rtol=1e-4)
        for ours, theirs in zip(encoder.model.parameters(), stock.parameters(), strict=True):
            torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-6, rtol=1e-3)
    with encoder.training(), FlopCounterMode(display=False) as whole:
        encoder(sequences).sum().backward()
    assert trimmed.get_total_flops() < 0.95 * whole.get_total_flops()


@pytest.mark.parametrize("family", ["bert", "modernbert", "deberta"])
def test_packs_side_by_side_give_the_stock_answers_in_order(tiny, family, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(3)
    encoder = open_encoder(tiny(family), Hardware.choose("cpu", Recipe(pack_tokens=100)))
    sequences, threads = random_sequences(LENGTHS * 12), set()
    encoder.model.register_forward_hook(lambda *_: threads.add(threading.get_ident()))
    found = read_rows(encoder, Part(sequences, picked=[np.arange(len(ids))[::2] for ids in sequences]), 2)
    expected = padded_logits(stock_twin(encoder), sequences).split(list(map(len, sequences)))
    torch.testing.assert_close(torch.from_numpy(found), torch.cat([own[::2] for own in expected]))
    assert len(threads) > 1 and torch.get_num_threads() == 3
    with pytest.raises(IndexError):
        read_rows(encoder, Part([ids + 10**6 for ids in sequences]), 2)
    assert torch.get_num_threads() == 3


@pytest.mark.parametrize(
    "name",
    [
        "sentence-transformers/all-MiniLM-L6-v2",
        "distilbert/distilbert-base-uncased",
        "FacebookAI/roberta-base",
        "answerdotai/ModernBERT-base",
    ],
)
def test_real_checkpoints_run_packed_and_equal_the_stock_model(from_hub, name):
    encoder = Encoder(from_hub(name), AutoModelForTokenClassification, Hardware.choose("cpu"))
    assert encoder.padded_because is None
    sequences = random_sequences([7, 290], vocabulary=20_000)
    with torch.inference_mode():
        expected = padded_logits(stock_twin(encoder), sequences)
        assert (encoder(sequences) - expected).norm() / expected.norm() < 1e-4


@pytest.mark.parametrize("family", PACKED)
def test_a_leak_between_sequences_is_caught_at_load_time(tiny, family, monkeypatch):
    honest = attention.Boundaries.__init__
    monkeypatch.setattr(
        attention.Boundaries, "__init__", lambda self, lengths, n: honest(self, [sum(lengths)], n)
    )
    encoder = open_encoder(tiny(family))
    assert "outputs differ" in encoder.padded_because
    sequences = random_sequences(LENGTHS)
    torch.testing.assert_close(encoder(sequences), padded_logits(stock_twin(encoder), sequences))


def test_a_wrong_band_is_caught_at_load_time(tiny, monkeypatch):
    honest = attention._attend_in_band
    monkeypatch.setattr(
        attention, "_attend_in_band", lambda q, k, v, reach, *rest: honest(q, k, v, reach + 1, *rest)
    )
    assert "outputs differ" in open_encoder(tiny("modernbert")).padded_because


@pytest.mark.parametrize("band", [None, 5])
def test_attention_with_dropout_averages_to_attention_without(band):
    torch.manual_seed(0)
    states = torch.randn(3, 1, 2, 30, 4).unbind()
    options = {"boundaries": attention.Boundaries([4, 6, 20], 10), "sliding_window": band}
    exact, _ = attention.packed_attention(None, *states, None, **options)
    draws = torch.stack(
        [attention.packed_attention(None, *states, None, dropout=0.2, **options)[0] for _ in range(600)]
    )
    assert (draws[0] - exact).abs().max() > 0.2
    assert (draws.mean(0) - exact).abs().max() < 0.15


def test_attention_over_sentences_equals_autograds_with_the_same_dropout(monkeypatch):
    states, found = torch.randn(3, 1, sum(LENGTHS), 4, 8, requires_grad=True), []
    for longest in (100, 0):
        monkeypatch.setattr(attention, "_SENTENCE_TOKENS", longest)
        torch.manual_seed(0)
        boundaries = attention.Boundaries(LENGTHS, 0)
        output, _ = attention.packed_attention(
            None, *states.transpose(2, 3), None, boundaries=boundaries, dropout=0.3
        )
        found.append((output, *torch.autograd.grad(output.sin().sum(), states)))
        assert boundaries.is_sentences == bool(longest)
    torch.testing.assert_close(*found)


def test_dropout_has_the_rate_and_scale_asked_for():
    torch.manual_seed(0)
    kept = dropout(torch.ones(1001, 999), 0.1)
    assert (kept == 0).float().mean() == pytest.approx(0.1, abs=0.002)
    assert kept.max() == pytest.approx(1 / 0.9, rel=1e-4)
    for lane in range(4):  # Four elements share one random number.
        assert (kept.flatten()[lane::4] == 0).float().mean() == pytest.approx(0.1, abs=0.003)


@pytest.mark.parametrize("family", ["bert", "deberta"])
def test_packs_hold_every_sequence_once_within_the_budget(tiny, family):
    packs = open_encoder(tiny(family), Hardware.choose("cpu", Recipe(pack_tokens=50))).packs(
        random_sequences(LENGTHS)
    )
    assert sorted(position for pack in packs for position in pack) == list(range(len(LENGTHS)))
    for lengths in ([LENGTHS[position] for position in pack] for pack in packs):
        cost = sum(lengths) if family == "bert" else max(lengths) * len(lengths)
        assert cost <= 50 or len(lengths) == 1


def test_half_precision_stays_packed_and_close(tiny):
    exact, half = (
        open_encoder(tiny(), Hardware.choose("cpu", Recipe(precision=precision)))
        for precision in ("fp32", "bf16")
    )
    sequences = random_sequences(LENGTHS)
    assert half.padded_because is None
    assert 0 < (half(sequences) - exact(sequences)).abs().max() < 0.1


@pytest.mark.parametrize(("capability", "precision"), [(6, "fp32"), (7, "fp16"), (8, "bf16"), (9, "bf16")])
def test_half_precision_is_chosen_only_where_it_gains(monkeypatch, capability, precision):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (capability, 0))
    assert Hardware.choose() == Hardware(torch.device("cuda", 0), precision, flash=capability >= 8)
    assert Hardware.choose("cpu").precision == "fp32"


@pytest.mark.parametrize("name", ["cuda:99", "mps:1", "tpu", "cuda:x"])
def test_a_device_that_is_not_there_is_an_error(name):
    with pytest.raises(SettingError, match=name):
        find_device(name)


@pytest.mark.parametrize("name", ["./my-model", "/no/such/model", "my-model", "a/b/c", "~/x", "models/typo"])
def test_a_mistyped_path_is_not_sent_to_the_hub(name, tmp_path, monkeypatch, no_network):
    monkeypatch.chdir(tmp_path)
    Path("models").mkdir()
    with pytest.raises(Unavailable, match="no folder"):
        find_checkpoint(name)


def test_a_cached_checkpoint_opens_without_a_connection(from_hub, request):
    name = from_hub("sentence-transformers/all-MiniLM-L6-v2").name
    request.getfixturevalue("no_network")
    assert open_encoder(name).padded_because is None


def test_a_bin_checkpoint_opens_without_a_connection(tiny, tmp_path, no_network):
    folder = shutil.copytree(tiny(), tmp_path / "old")
    weights = load_file(folder / "model.safetensors")
    torch.save(weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    assert (
        open_encoder(folder)
        .model.get_input_embeddings()
        .weight.equal(weights["embeddings.word_embeddings.weight"])
    )


def test_missing_encoder_weights_are_never_filled_at_random(tiny, tmp_path):
    folder = shutil.copytree(tiny(), tmp_path / "holed")
    weights = load_file(folder / "model.safetensors")
    save_file(
        {key: value.clone() for key, value in weights.items() if "layer.1." not in key},
        folder / "model.safetensors",
    )
    with pytest.raises(Unavailable, match="lacks 16 of its encoder's weights"):
        open_encoder(folder)


def test_a_gated_checkpoint_says_how_to_gain_access(monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError("gated", response=Mock(status_code=401, headers={}))

    monkeypatch.setattr("huggingface_hub.model_info", refuse)
    with pytest.raises(Unavailable, match=r"is gated: log in at .*accept its terms.*hf auth login"):
        find_checkpoint("GerMedBERT/medbert-512")

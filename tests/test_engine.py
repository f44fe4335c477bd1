"""Packed execution against the stock model on padded batches."""

import shutil
import threading
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from huggingface_hub.errors import GatedRepoError
from safetensors.torch import load_file, save_file
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoModelForTokenClassification

from clinhelpers.encoder.buckets import Buckets
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.segments import Segments
from clinhelpers.errors import Unavailable
from clinhelpers.recipe import Recipe
from clinhelpers.tasks.reading import read_rows

PACKED = ["bert", "roberta", "distilbert", "modernbert", "electra"]
PADDED = ["deberta", "longformer"]
LENGTHS = [5, 100, 100, 3, 12, 12, 33, 9, 40]
FP32 = Recipe(precision="fp32")


@dataclass(frozen=True)
class SharedSegments(Hardware):
    """A CPU that groups sequences under one mask, as a GPU does."""

    segment_tokens = 64


def open_encoder(folder, hardware=None):
    return Encoder(
        find_checkpoint(folder), AutoModelForTokenClassification, hardware or Hardware.choose("cpu", FP32)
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
    encoder = open_encoder(tiny(family, dropout=False), hardware.choose("cpu", FP32))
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
def test_packs_side_by_side_give_the_stock_answers_in_order(tiny, family, three_cores):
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
    assert encoder.settle_training_path().hardware.precision == encoder.hardware.training_precision
    sequences = random_sequences([7, 290], vocabulary=20_000)
    with torch.inference_mode():
        expected = padded_logits(stock_twin(encoder), sequences)
        assert (encoder(sequences) - expected).norm() / expected.norm() < 1e-4


@pytest.mark.parametrize("family", PACKED)
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_leak_between_sequences_is_caught_at_load_time(tiny, family, precision, monkeypatch):
    honest = Forward._boundaries
    monkeypatch.setattr(
        Forward, "_boundaries", lambda self, lengths, offsets: honest(self, [sum(lengths)], offsets[[0, -1]])
    )
    hardware = Hardware.choose("cpu", Recipe(precision=precision))
    assert "outputs differ" in open_encoder(tiny(family), hardware).padded_because
    encoder = open_encoder(tiny(family))
    sequences = random_sequences(LENGTHS)
    torch.testing.assert_close(encoder(sequences), padded_logits(stock_twin(encoder), sequences))


def test_a_wrong_band_is_caught_at_load_time(tiny, monkeypatch):
    for kind in (Buckets, Segments):

        def too_wide(self, q, k, v, reach, *rest, honest=kind.attend):
            return honest(self, q, k, v, reach and reach + 1, *rest)

        monkeypatch.setattr(kind, "attend", too_wide)
    assert "outputs differ" in open_encoder(tiny("modernbert")).padded_because


@pytest.mark.parametrize("family", ["bert", "deberta"])
def test_packs_hold_every_sequence_once_within_the_budget(tiny, family):
    packs = open_encoder(tiny(family), Hardware.choose("cpu", Recipe(pack_tokens=50))).packs(
        random_sequences(LENGTHS)
    )
    assert sorted(position for pack in packs for position in pack) == list(range(len(LENGTHS)))
    for lengths in ([LENGTHS[position] for position in pack] for pack in packs):
        cost = sum(lengths) if family == "bert" else max(lengths) * len(lengths)
        assert cost <= 50 or len(lengths) == 1


@pytest.mark.parametrize("family", PACKED)
def test_gradients_of_packs_side_by_side_equal_the_stock_models(tiny, family, three_cores):
    encoder = open_encoder(
        tiny(family, dropout=False), Hardware.choose("cpu", Recipe(precision="fp32", pack_tokens=330))
    )
    stock, sequences, threads = stock_twin(encoder).train(), random_sequences(LENGTHS * 2), set()
    padded_logits(stock, sequences).sin().sum().backward()

    def loss(logits, _):
        threads.add(threading.get_ident())
        return logits.sin().sum()

    with encoder.training():
        parts = [Part([sequences[row] for row in pack]) for pack in encoder.packs(sequences)]
        assert len(encoder.backward(parts, loss)) == len(parts) >= 6
        for ours, theirs in zip(encoder.model.parameters(), stock.parameters(), strict=True):
            torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-3, rtol=1e-3)
    assert len(threads) > 1 and torch.get_num_threads() == 3


@pytest.mark.parametrize("side_by_side", [False, True])
@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_gradients_in_bf16_are_close_to_the_stock_models_in_fp32(tiny, family, side_by_side, request):
    if side_by_side:
        request.getfixturevalue("three_cores")
    hardware = Hardware.choose("cpu", Recipe(precision="bf16")).for_fine_tuning()
    encoder, sequences = open_encoder(tiny(family, dropout=False), hardware), random_sequences(LENGTHS)
    with encoder.training():
        for _ in range(2):  # The second time, the rounded weights must follow the changed ones.
            encoder.clear_gradients()
            padded_logits(stock := stock_twin(encoder).train(), sequences).square().sum().backward()
            parts = [Part([sequences[row] for row in pack]) for pack in encoder.packs(sequences)]
            encoder.backward(parts, lambda logits, _: logits.square().sum())
            ours, theirs = (
                torch.cat([p.grad.flatten() for p in own.parameters()]) for own in (encoder.model, stock)
            )
            assert 1e-4 < (ours - theirs).norm() / theirs.norm() < 3e-2
            for weight in encoder.model.parameters():
                weight.data.mul_(1.3)


def test_half_precision_stays_packed_and_close(tiny):
    exact, half = (
        open_encoder(tiny(), Hardware.choose("cpu", Recipe(precision=precision)))
        for precision in ("fp32", "bf16")
    )
    sequences = random_sequences(LENGTHS)
    assert half.padded_because is None
    assert 0 < (half(sequences) - exact(sequences)).abs().max() < 0.1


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

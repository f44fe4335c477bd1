"""Prediction in 8-bit integers, against the same model in fp32."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
import torch
from seqeval.metrics import f1_score
from transformers import AutoModel

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.int8 import Int8Linear
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.outliers import roundable_layers
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.tags import spans_to_tags


@pytest.fixture(scope="module")
def saved(tiny, sample, quick, tmp_path_factory):
    ch.finetune(tiny(), sample, recipe=quick, device="cpu").save(folder := tmp_path_factory.mktemp("int8"))
    return folder


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("shift", [0, 9, -9])
def test_a_layer_is_close_for_every_token_whatever_its_range(bias, shift):
    torch.manual_seed(0)
    exact = torch.nn.Linear(96, 40, bias).requires_grad_(False)
    exact.weight[0], exact.weight[1] = 0, 0.1  # The latter has the largest products there can be.
    states = (torch.randn(1, 5, 96) + shift) * torch.tensor([1e-3, 1, 1e4, 0, 1])[:, None]
    gaps = (Int8Linear(exact)(states) - exact(states)).norm(dim=-1)
    assert (gaps <= 0.03 * (states @ exact.weight.T).norm(dim=-1) + 1e-7).all()


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "modernbert", "electra", "deberta"])
def test_vectors_are_close_and_the_user_is_told_how_close(tiny, sample, family, capsys):
    texts = list(dict.fromkeys(sample["train"]["text"]))[:70]
    exact, rounded = (
        ch.embed(tiny(family), texts, normalize=True, device="cpu", int8=own) for own in (False, True)
    )
    cosines = (exact * rounded).sum(1)
    assert cosines.min() > 0.995 and not np.allclose(exact, rounded, atol=1e-4)
    (told,) = re.findall(
        r"sample of 3 texts: the vectors' cosine is (\S+) on average", capsys.readouterr().err
    )
    assert float(told) == pytest.approx(cosines[::32].mean(), abs=1e-4)
    alone = ch.embed(tiny(family), texts[5], normalize=True, int8=True)
    assert abs(alone - rounded[5]).max() < abs(exact[5] - rounded[5]).max() / 2


def test_the_loss_equals_seqevals(saved, sample):
    rows, found = sample.documents("validation"), ch.int8_loss(saved, sample)
    gold = [spans_to_tags(row.spans, row.words) for row in rows]
    for name in ("fp32", "int8"):
        tags = ch.load_model(saved, "cpu", int8=name == "int8").tag([row.text.split(" ") for row in rows])
        assert found[name] == pytest.approx(f1_score(gold, tags))
    assert found["low"] <= found["loss"] == pytest.approx(found["fp32"] - found["int8"])
    assert found["fp32"] > 0.4 and abs(found["loss"]) < 0.1  # One entity is worth 0.03 here.
    for other in ("sample-chemprot", "sample-i2b2", "sample-notes"):
        with pytest.raises(SettingError, match="does not have the task and the labels"):
            ch.int8_loss(saved, other)


def test_the_sample_skips_blanks_and_says_when_it_shows_nothing(saved, capsys):
    assert ch.load_model(saved, int8=True).predict(["", " "]) == [[], []]
    assert "int8" not in capsys.readouterr().err
    ch.load_model(saved, int8=True).predict(["", "."])
    assert "1 text: neither found anything" in capsys.readouterr().err


def test_a_model_in_int8_saves_its_exact_weights(saved, tmp_path):
    ch.load_model(saved, int8=True).save(tmp_path / "again")
    assert (tmp_path / "again/model.safetensors").read_bytes() == (saved / "model.safetensors").read_bytes()


def test_the_command_says_what_changed_and_leaves_no_telemetry(saved, sample, tmp_path):
    texts = list(dict.fromkeys(sample["train"]["text"]))[:65]
    (notes := tmp_path / "notes.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    (home := tmp_path / "home").mkdir()
    # ONNX Runtime writes a device id under the home folder as soon as its telemetry starts.
    environment = {"PATH": os.environ["PATH"], "HOME": str(home)}
    command = [
        sys.executable,
        "-c",
        "from clinhelpers.cli import main; main()",
        "predict",
        saved,
        notes,
        "--int8",
    ]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert len(done.stdout.splitlines()) == 65
    assert re.search(
        r"int8 against fp32, on a sample of 3 texts: \d+ of \d+ answers are the same", done.stderr
    )
    assert not any(text in done.stderr for text in texts)
    assert not list(home.rglob("*onnxruntime*"))


def test_without_the_library_the_error_says_what_to_install(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(Unavailable, match=r"pip install .*\[int8\]"):
        ch.load_model(saved, int8=True)


def test_layers_up_to_a_massive_activation_stay_exact(tiny):
    encoder = Encoder(find_checkpoint(tiny("modernbert")), AutoModel, Hardware.choose("cpu"))
    first, second = (
        {own for own in layer.modules() if type(own) is torch.nn.Linear} for layer in encoder.model.layers
    )
    assert roundable_layers(encoder._forward, encoder.tokenizer) == first | second
    encoder.model.layers[0].mlp.Wi.weight.data *= 100
    assert roundable_layers(encoder._forward, encoder.tokenizer) == second


def test_modernberts_centred_vectors_stay_close(from_hub, sample):
    name, texts = (
        from_hub("answerdotai/ModernBERT-base").name,
        list(dict.fromkeys(sample["train"]["text"]))[:30],
    )
    exact, rounded = (ch.embed(name, texts, device="cpu", int8=own) for own in (False, True))
    cosines = torch.cosine_similarity(*(torch.from_numpy(own - exact.mean(0)) for own in (exact, rounded)))
    assert 0.98 < cosines.min() < 0.9999

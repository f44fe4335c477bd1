"""Choosing a device, a precision and kernels, on made-up hardware."""

import threading

import numpy as np
import pytest
import torch
import transformers as tf

import clinhelpers as ch
from clinhelpers.encoder import cpu, device, prepacked
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware, find_device
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.errors import SettingError
from clinhelpers.tasks.reading import read_rows

CUDA_13 = ["sm_75", "sm_80", "sm_86", "sm_90a", "sm_100", "sm_120", "compute_120"]
CUDA_12_6 = ["sm_50", "sm_60", "sm_70", "sm_75", "sm_80", "sm_86", "sm_90"]
needs_onednn = pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="torch lacks oneDNN")


@pytest.fixture
def gpus(monkeypatch):
    def install(*cards, kernels=CUDA_13, starts=True):
        device._say_once.cache_clear()
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
        monkeypatch.setattr(torch.cuda, "is_available", lambda: starts)
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: kernels)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "made-up card")
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda at: cards[getattr(at, "index", at)])

    return install


@pytest.mark.parametrize(
    ("card", "build", "advice"),
    [
        ((8, 0), {"starts": False}, "driver is too old"),
        ((7, 0), {}, r"compute capability 7\.0\)\. Install torch's CUDA 12\.6 build"),
        ((12, 0), {"kernels": CUDA_12_6}, "Install a torch build for a newer CUDA"),
    ],
)
def test_a_gpu_that_torch_cannot_use_is_named_and_passed_over(gpus, card, build, advice, capsys):
    gpus(card, **build)
    with pytest.raises(SettingError, match=advice) as refusal:
        find_device("cuda")
    assert find_device("auto").type == find_device("auto").type != "cuda"
    assert capsys.readouterr().err.count(str(refusal.value).partition("used. ")[2]) == 1


def test_a_study_runs_beside_a_gpu_with_an_old_driver(gpus, tiny, sample):
    gpus((8, 0), starts=False)
    results = ch.evaluate(sample, [tiny()], recipe=ch.Recipe(epochs=1), seeds=1)
    assert results.scores["model"].nunique() == 2


@pytest.mark.parametrize("card", [(8, 9), (13, 0)])
def test_the_first_gpu_that_works_is_taken(gpus, card):
    gpus((7, 0), card)
    assert find_device("auto") == torch.device("cuda", 1)


@pytest.mark.parametrize(("capability", "precision"), [(6, "fp32"), (7, "fp16"), (8, "bf16"), (9, "bf16")])
def test_half_precision_is_chosen_only_where_a_gpu_gains(gpus, capability, precision):
    gpus((capability, 0), kernels=CUDA_12_6)
    assert Hardware.choose() == Hardware(torch.device("cuda", 0), precision, precision, flash=capability >= 8)
    assert Hardware.choose("cpu").precision == "fp32"


@pytest.mark.parametrize("name", ["cuda:99", "mps:1", "tpu", "cuda:x"])
def test_a_device_that_is_not_there_is_an_error(name):
    with pytest.raises(SettingError, match=name):
        find_device(name)


def test_gradients_are_clipped_where_the_optimiser_ignores_its_scale(tiny, sample, monkeypatch):
    # A large epsilon keeps Adam from cancelling the gradient's size.
    recipe = ch.Recipe(epochs=1, learning_rate=0.1, adam_epsilon=1, max_grad_norm=0.01, precision="fp32")
    expected = ch.finetune(tiny(), sample, recipe=recipe).encoder.model.state_dict()
    fused = torch._fused_adamw_

    def as_on_mps(weights, *arguments, grad_scale=None, **options):
        is_embedding = len(weights) == 1  # Only a CPU updates those apart.
        return fused(weights, *arguments, grad_scale=grad_scale if is_embedding else None, **options)

    monkeypatch.setattr(torch, "_fused_adamw_", as_on_mps)
    unclipped = ch.finetune(tiny(), sample, recipe=recipe).encoder.model.state_dict()
    assert not torch.allclose(unclipped["classifier.bias"], expected["classifier.bias"], atol=1e-3)
    monkeypatch.setattr(Hardware, "optimizer_clips", False)
    torch.testing.assert_close(
        ch.finetune(tiny(), sample, recipe=recipe).encoder.model.state_dict(), expected
    )


@needs_onednn
@pytest.mark.parametrize(
    ("vectors", "features", "training", "onednn"),
    [
        pytest.param("AVX2", ["sse4a"], "fp32", False, id="Zen 3"),
        pytest.param("AVX512", ["sse4a", "avx512_bf16"], "bf16", True, id="Zen 4"),
        pytest.param("AVX2", ["sse4a", "avx512_bf16"], "fp32", False, id="Zen 4, held to AVX2"),
        pytest.param("AVX512", ["avx512_vnni"], "fp32", False, id="Ice Lake"),
        pytest.param("AVX512", ["avx512_bf16", "amx_bf16"], "bf16", False, id="Sapphire Rapids"),
    ],
)
def test_a_cpus_features_choose_precision_and_kernels(monkeypatch, vectors, features, training, onednn):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: vectors)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: dict.fromkeys(features, True))
    hardware = Hardware.choose("cpu")
    assert (hardware.precision, hardware.training_precision) == ("fp32", training)
    assert cpu.gains_from_onednn() == onednn
    assert Hardware.choose("cpu", ch.Recipe(precision="fp32")).training_precision == "fp32"


@pytest.mark.parametrize("precision", ["auto", "bf16"])
def test_a_model_trained_in_bf16_predicts_as_its_saved_copy_does(
    tiny, sample, quick, precision, tmp_path, monkeypatch
):
    monkeypatch.setattr(device, "has_bf16", lambda: True)
    model = ch.finetune(
        tiny(), sample, recipe=quick.model_copy(update={"precision": precision}), device="cpu"
    )
    facts, test = model.encoder.describe(), sample.documents("test")
    assert (facts["precision"], facts["prediction_precision"]) == ("bf16", "fp32")
    model.save(tmp_path / "model")
    assert any(found := model.annotate(test)) and found == ch.load_model(tmp_path / "model", "cpu").annotate(
        test
    )


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_training_side_by_side_repeats_exactly(tiny, sample, quick, precision, three_cores):
    recipe = quick.model_copy(update={"epochs": 1, "precision": precision})
    first, second = (ch.finetune(tiny(), sample, recipe=recipe, device="cpu").encoder.model for _ in range(2))
    torch.testing.assert_close(first.state_dict(), second.state_dict(), atol=0, rtol=0)


@pytest.fixture
def with_onednn(tiny, monkeypatch):
    """Opens an encoder as on a CPU that gains from oneDNN."""
    if torch.cpu.get_capabilities().get("amx_bf16"):
        pytest.skip("with AMX, oneDNN would round to bf16")
    monkeypatch.setattr("clinhelpers.encoder.model.gains_from_onednn", lambda: True)
    return lambda family="bert": Encoder(find_checkpoint(tiny(family)), tf.AutoModel, Hardware.choose("cpu"))


def assert_equal_to_stock(encoder):
    ids = np.random.default_rng(0).integers(5, 200, (30, 100))
    ours = read_rows(encoder, Part(list(ids), picked=[np.arange(100)] * 30), 32)
    theirs = encoder.model(torch.from_numpy(ids)).last_hidden_state.detach().flatten(0, 1)
    torch.testing.assert_close(torch.from_numpy(ours), theirs, atol=2e-5, rtol=1e-4)


@needs_onednn
@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_prepacked_weights_give_the_stock_output_and_follow_changes(with_onednn, family, monkeypatch):
    calls, honest = [], prepacked.PrepackedLinear.forward
    monkeypatch.setattr(prepacked.PrepackedLinear, "forward", lambda *both: calls.append(1) or honest(*both))
    encoder, before = with_onednn(family), torch.backends.mkldnn.matmul.fp32_precision
    assert_equal_to_stock(encoder)
    assert encoder.describe()["onednn_for_fp32"] and len(calls) > 40
    encoder.model.load_state_dict({name: 1.2 * own for name, own in encoder.model.state_dict().items()})
    calls.clear()
    assert_equal_to_stock(encoder)
    assert len(calls) > 40 and torch.backends.mkldnn.matmul.fp32_precision == before


@needs_onednn
def test_prepacked_weights_that_fail_the_check_are_not_used(with_onednn, monkeypatch):
    honest = prepacked.PrepackedLinear.forward
    monkeypatch.setattr(prepacked.PrepackedLinear, "forward", lambda *both: 1.01 * honest(*both))
    assert_equal_to_stock(with_onednn())


@needs_onednn
@pytest.mark.parametrize("family", ["bert", "deberta"])
def test_a_onednn_that_rounds_to_bf16_is_caught_at_load_time(with_onednn, family, monkeypatch):
    honest = torch.nn.functional.linear

    def rounding(states, *rest):
        may_round = torch.backends.mkldnn.matmul.fp32_precision == "bf16"
        return honest(states.bfloat16().float() if may_round else states, *rest)

    monkeypatch.setattr(torch.nn.functional, "linear", rounding)
    facts = with_onednn(family).describe()
    assert (facts["onednn_for_fp32"], facts["path"]) == (False, "packed" if family == "bert" else "padded")


def test_no_thread_outlives_the_work(tiny, three_cores):
    before = set(threading.enumerate())
    ch.embed(tiny(), [f"no fever on day {day}" for day in range(30)], device="cpu")
    for thread in set(threading.enumerate()) - before:
        if thread.__class__.__module__ == "threading":  # tqdm keeps one of its own.
            thread.join(10)
            assert not thread.is_alive()

"""Attention over a pack, against torch's own attention on one sequence at a time."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from clinhelpers.encoder import buckets
from clinhelpers.encoder import dropout as dropout_module
from clinhelpers.encoder.buckets import Buckets
from clinhelpers.encoder.dropout import dropout
from clinhelpers.encoder.pack import group_for_threads
from clinhelpers.encoder.segments import Segments

HEADS, DIM = 3, 4
WAYS = {
    "buckets": lambda lengths: Buckets(lengths, HEADS, onednn=False),
    "buckets with oneDNN": lambda lengths: Buckets(lengths, HEADS, onednn=True),
    "segments": lambda lengths: Segments(lengths, torch.tensor(np.cumsum([0, *lengths])), 48),
}


def one_at_a_time(states, lengths, reach):
    outputs = []
    for sequence in states.split(lengths, 1):
        positions = torch.arange(sequence.shape[1])
        mask = None if reach is None else (positions[:, None] - positions).abs() <= reach
        outputs.append(torch.nn.functional.scaled_dot_product_attention(*sequence.transpose(1, 2), mask))
    return torch.cat(outputs, 1).transpose(0, 1)


def assert_equal_to_torch(way, lengths, reach):
    torch.manual_seed(0)
    states = torch.randn(3, sum(lengths), HEADS, DIM, requires_grad=True)
    outputs = WAYS[way](lengths).attend(*states, reach, DIM**-0.5, 0.0), one_at_a_time(states, lengths, reach)
    ours, theirs = ((own, *torch.autograd.grad(own.sin().sum(), states)) for own in outputs)
    torch.testing.assert_close(ours, theirs, atol=2e-5, rtol=1e-4)


@pytest.mark.parametrize("way", ["buckets", "segments"])
@settings(max_examples=40)
@given(lengths=st.lists(st.integers(1, 70), min_size=1, max_size=6), reach=st.sampled_from([None, 3, 8, 40]))
def test_outputs_and_gradients_equal_torchs(way, lengths, reach):
    assert_equal_to_torch(way, lengths, reach)


@pytest.mark.parametrize("reach", [None, 64, 200])
@pytest.mark.parametrize("way", WAYS)
def test_long_sequences_equal_torchs_when_they_are_read_in_parts(way, reach, monkeypatch):
    monkeypatch.setattr(buckets, "_SCORES_AT_ONCE", 2**17)
    assert_equal_to_torch(way, [700, 5, 250, 256, 693], reach)


@pytest.mark.parametrize("reach", [None, 4])
@pytest.mark.parametrize("way", ["buckets", "segments"])
def test_attention_with_dropout_averages_to_attention_without(way, reach):
    torch.manual_seed(0)
    states, boundaries = torch.randn(3, 40, HEADS, DIM), WAYS[way]([4, 6, 30])
    exact = boundaries.attend(*states, reach, 0.5, 0.0)
    draws = torch.stack([boundaries.attend(*states, reach, 0.5, 0.2) for _ in range(600)])
    assert (draws[0] - exact).abs().max() > 0.2
    assert (draws.mean(0) - exact).abs().max() < 0.15


@pytest.mark.parametrize("reach", [None, 4])
def test_segments_make_their_masks_on_the_device(reach):
    """A copy from the host would make it wait for the GPU. The meta device stands in for one."""
    lengths, devices = [4, 6, 30, 3, 9, 60], set()

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            devices.update([result.device.type] if isinstance(result, torch.Tensor) else [])
            return result

    states = torch.empty(3, sum(lengths), HEADS, DIM, device="meta")
    offsets = torch.empty(len(lengths) + 1, dtype=torch.int32, device="meta")
    with Watch():
        assert Segments(lengths, offsets, 16).attend(*states, reach, 1.0, 0.0).shape == states[0].shape
    assert devices == {"meta"}


def test_dropout_has_its_rate_and_scale_and_independent_masks():
    torch.manual_seed(0)
    masks = torch.stack([dropout(torch.ones(2000), 0.1) for _ in range(2000)])
    assert masks.unique().tolist() == pytest.approx([0, 1 / 0.9])
    dropped = (masks == 0).float()
    assert dropped.mean() == pytest.approx(0.1, abs=0.002)
    for rates in (dropped.mean(0), dropped.mean(1)):  # Of each element, and of each mask.
        assert rates.std() == pytest.approx((0.1 * 0.9 / 2000) ** 0.5, rel=0.15)
    assert (dropped[1:] * dropped[:-1]).mean() == pytest.approx(0.01, abs=0.001)


def test_a_mask_depends_on_the_seed_and_not_on_earlier_calls(monkeypatch):
    monkeypatch.setattr(dropout_module, "_draws", {})
    masks = []
    for earlier in (1, 3_000_000):
        dropout(torch.ones(earlier), 0.3)
        torch.manual_seed(0)
        masks.append(dropout(torch.ones(500), 0.3))
    assert masks[0].equal(masks[1])


@given(st.lists(st.integers(1, 90), min_size=1, max_size=40), st.integers(1, 200), st.integers(2, 4))
def test_packs_for_threads_hold_every_sequence_once_within_the_limit(lengths, limit, threads):
    packs = group_for_threads(lengths, limit, threads)
    assert sorted(row for pack in packs for row in pack) == list(range(len(lengths)))
    assert all(len(pack) == 1 or sum(lengths[row] for row in pack) <= limit for pack in packs)
    assert len(packs) % threads == 0 or len(packs) == len(lengths)

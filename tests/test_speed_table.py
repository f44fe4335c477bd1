"""What `latency` and the length counts report. How fast anything is belongs in benchmarks/."""

import shutil

import numpy as np
import pytest
import torch
import transformers as tf
from conftest import SIZE

import clinhelpers as ch
from clinhelpers.encoder import meter
from clinhelpers.encoder.allowance import using_threads
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import Unavailable
from clinhelpers.probes.latency import Stock, Timing, draw
from clinhelpers.probes.lengths import Lengths
from clinhelpers.probes.text_latency import TextTiming, time_texts
from clinhelpers.report.speed import speed_table
from clinhelpers.study.batch import Batch

CPU = Hardware.choose("cpu")


@pytest.fixture
def clock(monkeypatch):
    """Passes that take 1, 2 and 4 seconds in turn."""
    passes = []

    def seconds(work, _):
        passes.append(work())
        return 2 ** ((len(passes) - 1) % 3)

    monkeypatch.setattr(meter, "seconds", seconds)
    return passes


def test_speed_counts_real_tokens_and_a_length_too_long_says_so(tiny, clock, capfd):
    rows = ch.latency(tiny(), (100, 200), documents=10, device="cpu").set_index(["length", "lengths", "path"])
    real = sum(map(len, draw(100, True, 1000, Timing(documents=10), CPU))) / 1000
    for path in ("stock", "clinhelpers"):
        speeds = rows.loc[(100, slice(None), path), ["low", "thousand_tokens_per_second", "high"]]
        np.testing.assert_allclose(speeds, np.outer([1, real], [1 / 4, 1 / 2, 1]))
        assert rows.loc[200, "fixed", path]["note"] == "too long: the model takes 128 tokens"
    assert set(rows["attention"]) == {"sdpa", "sdpa, packed"}
    assert set(rows["precision"]) == {"fp32"}
    assert "profiler" not in capfd.readouterr().err


def test_each_row_names_the_precision_that_it_ran_in(tiny, clock):
    rows = ch.latency(tiny(), 32, documents=2, device="cpu", precision="bf16")
    expected = {"stock": "bf16", "clinhelpers": "mixed bf16"}
    table = speed_table(rows)
    assert dict(zip(table.frame["Path"], table.frame["Precision"], strict=True)) == expected
    assert "in bf16 (stock) and mixed bf16 (clinhelpers)" in table.notes[0]
    timing, hardware = TextTiming(counts=[1], length=16), Hardware.choose("cpu", ch.Recipe(precision="bf16"))
    texts = time_texts(find_checkpoint(tiny()), [], timing, hardware)
    assert {row["path"]: row["precision"] for row in texts} == expected


def test_our_rows_time_the_path_that_predict_takes(tiny, clock, monkeypatch):
    read, infer = [], Encoder.infer

    def counted(encoder, part):
        for rows, states in infer(encoder, part):
            read.append(len(states))
            yield rows, states

    monkeypatch.setattr(Encoder, "infer", counted)
    ch.latency(tiny(), 16, documents=100, device="cpu")  # No variable length is below 16.
    assert sum(read) == 2 * ((1 + 3) * 100 * 16 + max(read))  # A warm-up, three passes, and one pack.


def test_our_peak_memory_counts_activations_when_packs_run_in_several_threads(tiny, clock):
    peaks = []
    for threads in (1, 2):
        with using_threads(threads):
            rows = ch.latency(tiny(), 128, documents=128, repeats=1, device="cpu")
        peaks.append(rows.set_index(["path", "lengths"])["peak_memory_gb"]["clinhelpers", "fixed"])
    assert peaks[1] >= 0.99 * peaks[0]


def test_a_stock_bigbird_is_sparse_again_after_short_documents(tiny, tmp_path):
    folder = shutil.copytree(tiny(), tmp_path / "bigbird")
    config = tf.BigBirdConfig(**SIZE, vocab_size=200, block_size=2, num_random_blocks=1)
    tf.AutoModel.from_config(config).save_pretrained(folder)
    stock = Stock(find_checkpoint(folder), CPU)
    for length, attention in ((8, "original_full"), (64, "block_sparse")):
        documents = [np.ones(length, np.int64)]
        stock.run(documents, **stock.plan(documents))
        assert stock.model.attention_type == attention


def test_variable_lengths_have_the_papers_distribution():
    lengths = [len(ids) for ids in draw(512, True, 30000, Timing(documents=4096), CPU)]
    assert (np.mean(lengths), np.std(lengths)) == pytest.approx((256, 64), abs=3)


def test_running_out_of_memory_is_a_cell(tiny, monkeypatch):
    monkeypatch.setattr(Encoder, "packs", lambda *_: torch.empty(2**60, dtype=torch.int8))
    table = speed_table(ch.latency(tiny(), 32, documents=2, device="cpu")).frame.set_index("Path")[
        "32, fixed"
    ]
    assert table["clinhelpers"] == "out of memory"
    assert " to " in table["stock"]


def test_peak_memory_is_the_most_that_is_held_at_once():
    def work():
        for _ in range(3):
            torch.zeros(10**6)

    assert meter.peak_bytes(work, CPU) == pytest.approx(4e6, rel=0.01)


def test_stored_timings_are_not_taken_again(tiny, clock):
    checkpoints = {"here": find_checkpoint(tiny()), "absent": Unavailable("not downloaded")}
    first, second = (
        ch.Study({}, checkpoints, {}, Batch(device="cpu")).timings(lengths=[32]) for _ in range(2)
    )
    assert len(clock) == 4 * 3
    assert first.equals(second)
    assert speed_table(first).frame["Note"].tolist() == ["", "", "not downloaded"]


def test_the_share_beyond_a_limit_counts_special_tokens_and_cut_entities(tiny, marked):
    lengths = Lengths(Tokenizer(find_checkpoint(tiny())), [marked("[a] b [c] [d e] f"), marked("a [b]")])
    assert lengths.lengths.tolist() == [8, 4]
    assert lengths.beyond(6) == (1 / 2, 2 / 8, 1 / 4)
    assert lengths.beyond(7) == (1 / 2, 1 / 8, 0)

"""Timings beside the user's other jobs: nothing hangs, and the figures say that the machine was busy."""

from contextlib import ExitStack
from itertools import count
from types import SimpleNamespace

import pytest

import clinhelpers as ch
from clinhelpers.encoder import sharing
from clinhelpers.encoder.sharing import using_device, watched
from clinhelpers.report import answer, standing
from clinhelpers.report.comparison import Comparison
from clinhelpers.report.speed import BUSY, machine, speed_table
from clinhelpers.report.text_speed import latency_table
from clinhelpers.study.store import Store


@pytest.fixture(autouse=True)
def waiting(monkeypatch):
    """A clock that counts each nap as a second. `during_nap` is what other jobs do meanwhile."""
    state = SimpleNamespace(naps=0, during_nap=lambda: None)

    def sleep(_):
        state.naps += 1
        state.during_nap()

    monkeypatch.setattr(sharing, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: state.naps))
    monkeypatch.setattr(sharing, "_waited_in_vain", set())
    return state


def timings(*models):
    study = ch.Study.from_settings(
        ch.Settings("biobert", corpora="sample-conll", models=models, device="cpu")
    )
    return study.timings(lengths=[16], documents=1, repeats=1)


def test_timings_wait_once_and_are_then_marked_as_busy(tiny, waiting, capsys):
    with using_device("cpu"):
        rows = ch.latency([tiny(), tiny("roberta")], 16, documents=1, repeats=1, device="cpu")
        stored = timings(tiny())
    assert waiting.naps == sharing._PATIENCE_SECONDS + 1
    assert capsys.readouterr().err.count("busy machine") == 1
    for table in map(speed_table, (rows, stored)):
        assert set(table.frame["Note"]) == {BUSY}
        assert "on a busy machine" in table.notes[0]


def test_a_job_that_ends_during_the_wait_does_not_mark_the_timing(waiting):
    with ExitStack() as job:
        job.enter_context(using_device("cpu"))
        waiting.during_nap = job.close
        assert watched("cpu", lambda: "timed") == ("timed", False)


def test_a_run_does_not_wait_for_a_timing_but_marks_it(tiny, sample):
    _, was_busy = watched("cpu", lambda: ch.finetune(tiny(), sample, recipe={"epochs": 1}, device="cpu"))
    assert was_busy


def test_a_busy_timing_is_reused_while_busy_and_replaced_when_quiet(tiny, monkeypatch):
    passes = count(1)
    monkeypatch.setattr("clinhelpers.encoder.meter.seconds", lambda *_: next(passes))
    with using_device("cpu"):
        busy = timings(tiny())
        assert timings(tiny()).equals(busy)
    quiet = timings(tiny())
    assert (busy["busy"].all(), quiet["busy"].any()) == (True, False)
    assert "Note" not in speed_table(quiet).frame
    with using_device("cpu"):
        both = timings(tiny(), tiny("roberta"))
    assert both[: len(quiet)].equals(quiet)
    assert f"on a busy machine for {tiny('roberta')}," in machine(both)
    assert len(list(Store().folder.glob("*/record.json"))) == 3


def test_the_latency_on_texts_is_marked_as_busy(tiny):
    settings = ch.Settings("clinical_modernbert", models=tiny(head=True), timed_counts=1, device="cpu")
    with using_device("cpu"):
        table = latency_table(ch.Probes(settings).latency())
    assert set(table.frame["Note"]) == {BUSY}


def test_a_comparison_finishes_on_a_busy_machine_and_says_so(tiny):
    comparison = Comparison(ch.Settings("your_notes", models=tiny(), seeds=1, epochs=1, device="cpu"))
    with using_device("cpu"):
        notes = standing.table(comparison).frame.set_index("Model")["Note"]
    assert [model for model, note in notes.items() if BUSY in note] == [tiny()]
    assert "while it was busy" in answer._speed_sentence(comparison)

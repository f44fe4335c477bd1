"""The default executor on a CPU: how it shares made-up cores and memory, and that workers change nothing."""

import os
import re
import signal
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest
import torch
import transformers as tf
from hypothesis import given
from hypothesis import strategies as st
from shell import assert_no_marker, marked_letters
from slurm import wait_until

import clinhelpers as ch
from clinhelpers.cli.planning import print_forecast
from clinhelpers.encoder import allowance
from clinhelpers.encoder.allowance import allowed_memory, usable_threads, using_threads
from clinhelpers.encoder.sharing import using_device
from clinhelpers.study import batch, forecast, layout, pool
from clinhelpers.study.layout import Layout, fastest_layout, finishing_time
from clinhelpers.study.run import Run
from clinhelpers.study.workload import Pace, Workload, workload

GB = 10**9


@pytest.fixture
def machine(monkeypatch, tmp_path):
    """machine(cores, gigabytes) makes one up, with no limits on this process."""

    def make(cores, gigabytes, free=None):
        memory = SimpleNamespace(total=gigabytes * GB, available=(free or gigabytes) * GB)
        monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
        monkeypatch.setattr(allowance.loky, "cpu_count", lambda: cores)
        threads = SimpleNamespace(get_num_threads=lambda: cores, set_num_threads=lambda _: None)
        monkeypatch.setattr(allowance, "torch", threads)
        monkeypatch.setattr(allowance, "_OWN_CGROUPS", tmp_path / "cgroup")
        monkeypatch.setattr(allowance, "_CGROUPS", tmp_path / "groups")
        for name in [name for name in os.environ if name.startswith("SLURM_")]:
            monkeypatch.delenv(name)

    return make


def study(model, size=None, **parameters):
    """`size` holds the configuration that the tiny checkpoint pretends to have."""
    settings = ch.Settings("biobert", corpora="sample-conll", models=model, device="cpu", **parameters)
    own = ch.Study.from_settings(settings)
    if size:
        own.checkpoints[model].config.update(size.to_dict())
    return own


def layout_of(own):
    return own.batch.layout(own.all_chains)


def seeds(count, seconds=600, gigabytes=2):
    return [Workload(seconds, [1], gigabytes * GB)] * count


@pytest.mark.parametrize(
    ("workloads", "cores", "gigabytes", "expected"),
    [
        (seeds(1), 64, 256, (0, 64)),
        (seeds(4), 2, 16, (2, 1)),
        (seeds(3), 2, 16, (0, 2)),  # The third run would leave a core idle.
        (seeds(3), 12, 64, (3, 4)),
        (seeds(96), 64, 256, (32, 2)),
        (seeds(96), 64, 16, (6, 10)),
        (seeds(4, gigabytes=7), 8, 16, (0, 8)),
        (seeds(6, seconds=3), 16, 64, (0, 16)),
        (seeds(1, seconds=9000) + seeds(4, seconds=60), 8, 64, (0, 8)),
        ([Workload(600, [1] * 20, GB)], 8, 64, (0, 8)),  # Each trial follows the last.
        ([Workload(600, [4] * 5, GB)], 16, 64, (4, 4)),
        ([], 8, 64, (0, 8)),
    ],
)
def test_cores_are_shared_only_where_that_finishes_sooner(workloads, cores, gigabytes, expected):
    assert fastest_layout(workloads, cores, gigabytes * GB) == expected


@given(st.lists(st.tuples(st.integers(0, 9999), st.integers(1, 9), st.integers(1, 9))), st.integers(1, 64))
def test_a_layout_stays_within_the_cores_and_the_memory(chains, cores):
    workloads = [Workload(seconds, [runs], gigabytes * GB) for seconds, runs, gigabytes in chains]
    workers, threads = fastest_layout(workloads, cores, 32 * GB)
    assert 1 <= max(workers, 1) * threads <= cores
    assert all(workers * own.memory <= 32 * GB for own in workloads)
    assert workers <= sum(runs for _, runs, _ in chains)


def test_work_goes_to_the_first_free_worker():
    assert [finishing_time([5, 1, 1, 4], workers) for workers in (1, 2, 4)] == [11, 6, 5]


def test_slurm_and_torchs_threads_limit_the_cores(machine, monkeypatch):
    machine(64, 256)
    assert usable_threads() == 64
    for name, cores in (("SLURM_CPUS_ON_NODE", 16), ("SLURM_CPUS_PER_TASK", 8)):
        monkeypatch.setenv(name, str(cores))
        assert usable_threads() == cores
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "1024")
    assert allowed_memory() == 8 * 2**30
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "4096")
    assert allowed_memory() == 4 * 2**30
    monkeypatch.setattr(allowance.torch, "get_num_threads", lambda: 3)  # As OMP_NUM_THREADS=3 makes it.
    assert usable_threads() == 3


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 6 * GB}),
        ("0::/", {"memory.max": 6 * GB}),
        ("5:cpu,cpuacct:/\n4:memory:/docker/unseen\n0::/", {"memory/memory.limit_in_bytes": 6 * GB}),
    ],
)
def test_a_cgroup_limits_the_memory(machine, tmp_path, membership, limits):
    machine(8, 64)
    assert allowed_memory() == 64 * GB
    (tmp_path / "cgroup").write_text(f"{membership}\n")
    for name, limit in limits.items():
        (file := tmp_path / "groups" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{limit}\n")
    assert allowed_memory() == 6 * GB


def test_tiny_studies_and_single_runs_stay_in_this_process(machine, tiny):
    machine(32, 128)
    assert layout_of(study(tiny(), seeds=20, epochs=20)) == (0, 32)
    assert layout_of(study(tiny(), tf.BertConfig(), seeds=1, epochs=20)) == (0, 32)
    assert layout_of(study(tiny(), tf.BertConfig(), seeds=4, epochs=20)) == (4, 8)
    assert layout_of(study(tiny(), tf.BertConfig(), seeds=4, epochs=20, executor="here")) is None


def test_memory_that_others_hold_costs_workers_but_changes_no_threads(machine, tiny):
    own = study(tiny(), tf.BertConfig(), seeds=4, epochs=20)
    machine(32, 128, free=2.5 * workload(own.all_chains[0]).memory / GB)
    assert layout_of(own) == (2, 8)


@pytest.mark.parametrize(
    ("parameters", "rounds"),
    [
        ({"learning_rate": [1e-3, 2e-3, 3e-3]}, [3, 2]),
        ({"trials": 10, "refit": True}, [4, 4, 2, 2, 2]),
        ({}, [1]),
    ],
)
def test_a_chains_rounds_follow_its_search(tiny, parameters, rounds):
    assert workload(study(tiny(), seeds=2, **parameters).all_chains[0]).rounds == rounds


def test_a_dry_run_counts_the_workers_and_says_that_the_machine_is_busy(machine, tiny, monkeypatch, capsys):
    machine(4, 64)
    monkeypatch.setattr(layout, "START_SECONDS", 0)
    monkeypatch.setattr(forecast, "_measure", lambda *_: Pace(600, 0, 0))
    monkeypatch.setattr("clinhelpers.encoder.sharing._PATIENCE_SECONDS", 0)
    with using_device("cpu"):
        print_forecast(ch.Settings("biobert", corpora="sample-conll", models=tiny(), seeds=8, device="cpu"))
    said = capsys.readouterr().out
    assert "about 20 minutes on this machine's cpu, 4 at a time" in said
    assert "on a busy machine" in said


def test_a_run_that_is_trained_again_for_its_weights_gets_its_old_threads(tiny, sample, monkeypatch):
    seen, train = [], Run.train
    monkeypatch.setattr(allowance.loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(Run, "train", lambda *given: seen.append(torch.get_num_threads()) or train(*given))
    for threads, keep in ((1, False), (2, True)):
        with using_threads(threads):
            ch.evaluate(sample, tiny(), recipe={"epochs": 1}, seeds=1, train_documents=8, keep_weights=keep)
    assert seen == [1, 1, 1]  # The model, the baseline, and the model again.


def test_workers_give_the_scores_of_one_process_from_notes_in_memory(tiny, tmp_path, monkeypatch, capsys):
    notes = pd.read_csv(marked_letters(tmp_path / "letters.csv"))
    options = {"recipe": {"epochs": 3, "batch_size": 8}, "seeds": 3, "device": "cpu"}
    with using_threads(1):
        here = ch.evaluate(notes, tiny(), **options, executor="here", runs_dir=tmp_path / "here")
    started, start = [], pool._Worker
    monkeypatch.setattr(pool, "_Worker", lambda *given: started.append(given) or start(*given))
    monkeypatch.setattr(batch, "plan_layout", lambda _: Layout(2, 1))
    for _ in range(2):  # The second finds everything stored.
        found = ch.evaluate(notes, tiny(), **options)
        pd.testing.assert_frame_equal(found.scores, here.scores, check_exact=True)
    assert started == [(None, 1)] * 2
    assert "Runs, 2 at a time" in capsys.readouterr().err
    assert_no_marker(tmp_path / "runs")


# A process that a shell started in the background ignores it, and so do its children.
HEEDING_CTRL_C = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
UNGUARDED_SCRIPT = """
import sys
import clinhelpers as ch
from clinhelpers.study import batch, layout

print("started", flush=True)
batch.plan_layout = lambda _: layout.Layout(1, 1)
try:
    ch.evaluate("sample-conll", sys.argv[1], recipe={"epochs": 300}, seeds=2, device="cpu")
except KeyboardInterrupt:
    print("interrupted")
"""


def test_a_script_without_a_guard_shows_progress_and_ends_its_workers_at_ctrl_c(tiny, tmp_path):
    (script := tmp_path / "script.py").write_text(HEEDING_CTRL_C + UNGUARDED_SCRIPT)
    with (log := tmp_path / "log").open("w") as file:
        streams = {"stdout": subprocess.PIPE, "stderr": file, "text": True}
        child = psutil.Popen([sys.executable, script, tiny()], **streams, start_new_session=True)
    try:
        shown = lambda: re.search(r"under way: [1-9]", log.read_text(errors="replace"))  # noqa: E731
        wait_until(lambda: shown() or child.poll() is not None)
        workers = [own for own in child.children() if "popen_loky" in " ".join(own.cmdline())]
    finally:
        os.killpg(child.pid, signal.SIGINT)  # A terminal sends it to the whole group.
    assert child.communicate()[0].split() == ["started", "interrupted"]
    assert [worker.is_running() for worker in workers] == [False]
    assert not re.search("Traceback|leaked", log.read_text(errors="replace"))

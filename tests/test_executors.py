"""Runs in other processes: Dask, a worker per GPU, and Slurm. Their scores are those of this process."""

import multiprocessing
import os
import pickle
import shutil
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pandas as pd
import psutil
import pytest
import torch
from distributed import Client, LocalCluster
from shell import MARKER, assert_no_marker, call, marked_letters, options
from slurm import ask, one_node, wait_until

import clinhelpers as ch
from clinhelpers.errors import RunsFailed, SettingError
from clinhelpers.paths import SAMPLE
from clinhelpers.study import executors
from clinhelpers.study.cluster import Cluster

GIVEN = {"recipe": {"epochs": 3, "batch_size": 8}, "learning_rates": [3e-3, 8e-3], "seeds": 2}


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    """The number of threads decides the last digit of a sum."""
    before = torch.get_num_threads()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("OMP_NUM_THREADS", "MKL_NUM_THREADS"):
            patch.setenv(name, "1")
        torch.set_num_threads(1)
        yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def letters(tmp_path_factory):
    return marked_letters(tmp_path_factory.mktemp("private") / "letters.csv")


@pytest.fixture(scope="module")
def here(tiny, letters, tmp_path_factory):
    return ch.evaluate(letters, tiny(), **GIVEN, runs_dir=tmp_path_factory.mktemp("here")).scores


def assert_equal(found, expected):
    pd.testing.assert_frame_equal(found.scores, expected, check_exact=True)


def kill_at_first_epoch(runs, find_workers):
    def kill():
        wait_until(lambda: any(runs.glob(".work/*.safetensors")))
        for worker in find_workers():
            os.kill(worker, signal.SIGKILL)

    (thread := threading.Thread(target=kill)).start()
    return thread


def test_dask_gives_the_same_scores_although_its_workers_are_killed(tiny, letters, here, tmp_path):
    places = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **places) as cluster, Client(cluster) as client:
        workers = list(client.run(os.getpid).values())
        killer = kill_at_first_epoch(tmp_path / "runs", lambda: workers)
        assert_equal(ch.evaluate(letters, tiny(), **GIVEN, executor=client.get_executor()), here)
        killer.join()
        assert not set(workers) & set(client.run(os.getpid).values())

        def probe(**given):
            small = {
                "masked_documents": 4,
                "adapt_documents": 4,
                "timed_counts": 1,
                "models": tiny(head=True),
            }
            probes = ch.Probes(ch.Settings("clinical_modernbert", texts=letters, **small, **given))
            return [
                one.run.table("test", "ranks").to_dict() for one in probes.adaptation()
            ], probes.latency()["tokens"].tolist()

        assert probe(executor=cluster.scheduler_address) == probe(runs_dir=tmp_path / "other")
    assert_no_marker(tmp_path)


def test_a_worker_per_gpu_sees_only_its_own_and_is_replaced_if_killed(
    tiny, letters, here, tmp_path, monkeypatch
):
    seen = []

    def workers():
        named = {own: own.environ().get("CUDA_VISIBLE_DEVICES") for own in psutil.Process().children()}
        seen.extend(sorted(filter(None, named.values())))
        return [own.pid for own, gpu in named.items() if gpu]

    monkeypatch.setattr(executors, "_visible_gpus", lambda: ["3", "5"])
    killer = kill_at_first_epoch(tmp_path / "runs", workers)
    assert_equal(ch.evaluate(letters, tiny(), **GIVEN, executor="gpus", device="cpu"), here)
    killer.join()
    assert (seen, workers()) == (["3", "5"], [])


def test_threads_do_not_disturb_each_other_and_are_sent_no_text(tiny, letters, here):
    class Watched(ThreadPoolExecutor):
        def submit(self, errand):
            assert MARKER.encode() not in pickle.dumps(errand)
            return super().submit(errand)

    with Watched(3) as executor:
        assert_equal(ch.evaluate(ch.load(letters), tiny(), **GIVEN, executor=executor), here)
        executor.shutdown()
        with pytest.raises(RunsFailed, match="takes no more work"):
            ch.evaluate(letters, tiny("roberta"), executor=executor)


def test_a_forked_pool_does_not_hang_after_this_process_has_used_its_threads(tiny, letters, here):
    torch.set_num_threads(2)
    ch.embed(tiny(), ["no fever " * 60] * 99)
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as executor:
            assert_equal(ch.evaluate(letters, tiny(), **GIVEN, executor=executor), here)
    finally:
        torch.set_num_threads(1)


def test_a_corpus_that_is_edited_in_place_is_never_scored_under_its_old_key(tiny, tmp_path):
    corpus = ch.load(shutil.copytree(SAMPLE / "sample-conll", tmp_path / "notes"))
    test = tmp_path / "notes" / "test.tsv"
    test.write_text(test.read_text().replace("\tB", "\tO", 1))
    with ThreadPoolExecutor(1) as executor, pytest.raises(RunsFailed, match="changed after the study began"):
        ch.evaluate(corpus, tiny(), executor=executor)
    assert not list(tmp_path.glob("runs/*/record.json"))


def test_notes_that_are_only_in_memory_are_not_written_for_slurm(tiny, letters, tmp_path):
    with pytest.raises(SettingError, match="only in memory"):
        ch.evaluate(pd.read_csv(letters), tiny(), executor="slurm")
    assert_no_marker(tmp_path)


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [(90, 90), ("90", 90), ("90:30", 91), ("4:00:00", 240), ("1-2", 1560), ("1-0:30:00", 1470)],
)
def test_a_time_is_read_as_sbatch_reads_it(typed, minutes):
    assert Cluster(time=typed).time == minutes


def test_slurm_takes_a_comparison_that_is_submitted_left_pre_empted_and_collected(
    tiny, letters, tmp_path, monkeypatch
):
    (work := tmp_path / "work").mkdir()
    runs, given = work / "runs", {"seeds": 2, "epochs": 6, "folds": 1, "learning_rate": "3e-3,8e-3"}
    cluster = "partition=short,account=lab,gpus=0,cpus=1,memory=2G,time=1:00:00,setup=echo set up >> ../said"
    command = ["compare", letters, "--model", tiny(), *options(given), "-p", "train_documents", 30]

    def on_slurm(*more):
        return call(
            "clinhelpers",
            *command,
            "--executor",
            "slurm",
            "-p",
            "slurm",
            cluster,
            "--runs-dir",
            runs,
            *more,
            cwd=work,
        )

    with one_node(tmp_path / "slurm", monkeypatch):
        ask("scontrol", "update", "PartitionName=short", "State=DOWN")  # Jobs are taken, and wait.
        assert all("3 jobs are in the queue" in on_slurm("--submit").stdout for _ in range(2))
        assert ask("squeue", "--noheader", "--format", "%P,%a,%l,%m,%c") == ["short,lab,1:00:00,2G,1"] * 3
        assert_no_marker(work)
        job = min(ask("squeue", "--noheader", "--format", "%i"))
        ask("scontrol", "update", "PartitionName=short", "State=UP")
        wait_until(lambda: any(runs.glob(".work/*.safetensors")))
        ask("scancel", "--signal", "USR2", job)
        wait_until(lambda: "Requeued job" in next(runs.glob(f".slurm/{job}_*.out")).read_text())
        wait_until(lambda: ask("squeue", "--noheader", "--jobs", job, "--format", "%t") == ["PD"])
        ask("scontrol", "update", f"JobId={job}", "StartTime=now")
        assert_no_marker(work, on_slurm("--out", "slurm"))
    assert "set up" in (tmp_path / "said").read_text()
    assert call("clinhelpers", *command, "--out", "here", cwd=work).returncode == 0
    for name in ("results.csv", "learning-curve.csv", "model/model.safetensors"):
        assert (work / "slurm" / name).read_bytes() == (work / "here" / name).read_bytes()


def test_a_paper_is_submitted_to_slurm_and_collected(tiny, tmp_path, monkeypatch):
    cluster = (
        "partition=short,account=lab,gpus=0,cpus=1,time=8:00:00,sbatch=--mem-per-cpu=2G --nice=5,setup=true"
    )
    given = {"slurm": cluster, "corpora": "sample-conll", "models": tiny(), "seeds": 1, "epochs": 1}
    command = ["run", "biobert", "--profile", "paper", "--executor", "slurm", "--out", "out", *options(given)]
    results = tmp_path / "out" / "paper" / "biobert" / "results.csv"
    with one_node(tmp_path / "slurm", monkeypatch):
        monkeypatch.setenv("SLURM_MEM_PER_NODE", "512")  # As in a job. srun refuses it beside --mem-per-cpu.
        assert "in the queue" in call("clinhelpers", *command, "--submit", cwd=tmp_path).stdout
        assert not results.exists()
        assert set(ask("squeue", "--noheader", "--format", "%m,%y")) == {"2G,5"}
        done = call("clinhelpers", *command, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "train+validation" in set(pd.read_csv(results)["trained_on"])


def test_a_cancelled_slurm_job_is_a_row_that_says_so(tiny, letters, tmp_path, monkeypatch):
    def cancel():
        wait_until(lambda: len(ask("squeue", "--noheader", "--format", "%i")) == 3)
        ask("scancel", "--partition", "short")

    with one_node(tmp_path / "slurm", monkeypatch):
        with pytest.raises(ch.ClinhelpersError, match=r"Slurm refused the job.*(?i:invalid partition)"):
            ch.evaluate(letters, tiny(), executor="slurm", slurm={"partition": "long", "gpus": 0})
        ask("scontrol", "update", "PartitionName=short", "State=DOWN")
        threading.Thread(target=cancel).start()
        with pytest.raises(RunsFailed, match=r"seed 0: Slurm's job \d+ was cancelled or killed"):
            ch.evaluate(
                letters, tiny(), seeds=1, executor="slurm", slurm={"partition": "short", "gpus": 0, "cpus": 1}
            )

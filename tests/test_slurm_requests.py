"""What sbatch is given: the script that submitit writes, and the environment. It needs no Slurm."""

import os
from pathlib import Path

import pytest

import clinhelpers as ch
from clinhelpers.errors import SettingError
from clinhelpers.study.cluster import Cluster
from clinhelpers.study.slurm import Slurm
from clinhelpers.study.workers import Errand


@pytest.fixture
def submit(tmp_path, monkeypatch):
    """Submits to an sbatch that only keeps what it gets. Returns the script's options, and the variables."""
    sbatch = f'cp "$1" {tmp_path}/script; env > {tmp_path}/variables; echo Submitted batch job 7'
    for name, body in {"sbatch": sbatch, "squeue": "", "srun": ""}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def call(typed):
        with Slurm(ch.Settings("biobert", slurm=typed).cluster, tmp_path / "jobs") as slurm:
            slurm.submit(Errand("name", b"", Path()))
        script, variables = ((tmp_path / name).read_text().splitlines() for name in ("script", "variables"))
        options = [line.removeprefix("#SBATCH ") for line in script if line.startswith("#SBATCH")]
        return options, dict(line.partition("=")[::2] for line in variables)

    return call


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (None, ["--gres=gpu:1"]),
        ("gpus=0,memory=16gb", ["--mem=16G"]),
        ("gpus=2,gpu_type=a100", ["--gres=gpu:a100:2"]),
        ("sbatch=--mem-per-cpu=4G --exclusive", ["--exclusive", "--gres=gpu:1", "--mem-per-cpu=4G"]),
        ("sbatch=--gres=lscratch:50", ["--gres=gpu:1,lscratch:50"]),
        ("sbatch=--gres=gpu:v100:1", ["--gres=gpu:v100:1"]),
        ("sbatch=--gpus-per-node=h100:1", ["--gpus-per-node=h100:1"]),
        (
            {"gpus": 0, "sbatch": {"mail_type": "END,FAIL", "nice": 0, "exclusive": False, "comment": "a b"}},
            ["--comment='a b'", "--mail-type=END,FAIL", "--nice=0"],
        ),
    ],
)
def test_a_job_asks_for_what_was_set_and_no_more(submit, typed, expected):
    options, _ = submit(typed)
    always = ("--job-name", "--nodes", "--open-mode", "--output", "--signal")
    assert [own for own in options if not own.startswith(always)] == sorted(
        ["--cpus-per-task=4", "--time=240", *expected]
    )


@pytest.mark.parametrize(
    ("sbatch", "message"),
    [
        ("--mem=4G", "as the setting memory"),
        ("--job-name=mine", "needs --job-name"),
        ("-w node1", "long form"),
        ("--exclude node1", "long form"),
        ({"comment": "two\nlines"}, "sbatch"),
    ],
)
def test_an_option_that_cannot_work_is_refused(sbatch, message):
    with pytest.raises(SettingError, match=message):
        Cluster(sbatch=sbatch)


def test_a_job_inherits_the_users_defaults_but_not_the_submitting_jobs_allocation(submit, monkeypatch):
    kept = {"SLURM_CONF": "slurm.conf", "SBATCH_ACCOUNT": "lab", "HF_HOME": "models"}
    hidden = {
        **{"SLURM_JOB_ID": "5", "SLURM_MEM_PER_CPU": "512", "SLURM_CPU_BIND": "mask_cpu:0x1"},
        **{"CUDA_VISIBLE_DEVICES": "3", "OMP_NUM_THREADS": "1", "SBATCH_PARTITION": "interactive"},
    }
    for name, value in (kept | hidden).items():
        monkeypatch.setenv(name, value)
    before = dict(os.environ)
    _, variables = submit("partition=gpu")
    assert {name: variables[name] for name in kept | hidden if name in variables} == kept
    assert dict(os.environ) == before
    monkeypatch.delenv("SLURM_JOB_ID")
    assert submit(None)[1]["OMP_NUM_THREADS"] == "1"

"""Slurm as an executor, through submitit. Jobs outlive this process, and a later one finds them by name."""

import getpass
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clinhelpers.errors import Unavailable
from clinhelpers.paths import private_folder
from clinhelpers.study.cluster import Cluster
from clinhelpers.study.pool import THREAD_VARIABLES
from clinhelpers.study.workers import Done, Errand

try:
    import submitit
except ImportError:
    raise Unavailable("Slurm needs submitit. Install clinhelpers with its extra: [slurm]") from None

_PREFIX = "clinhelpers-"
_REQUEUES = 50
_FINDING_THE_CLUSTER = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT")
_USER_DEFAULTS = ("partition", "account", "qos", "constraint", "reservation")  # As SBATCH_ACCOUNT and so on.
# Inside a job, these describe its own GPUs, cores and scratch folder.
_OF_THIS_JOB = (
    "CUDA_VISIBLE_DEVICES",
    "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "TMPDIR",
    *THREAD_VARIABLES,
)


@dataclass(frozen=True)
class _Resumable:
    """When time runs out or the job is pre-empted, it is queued again and goes on from the store."""

    errand: Errand

    def __call__(self) -> Done:
        return self.errand()

    def checkpoint(self) -> Any:
        return submitit.helpers.DelayedSubmission(self)


class Slurm(Executor):
    """It takes errands. `folder` gets each job's script and log, which are removed if it succeeds."""

    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self._cluster, self._environment = cluster, dict(os.environ)  # It changes while a job is submitted.
        self._folder, self._queued = private_folder(folder), _queue(self._environment)
        self._executor = submitit.SlurmExecutor(folder, max_num_timeout=_REQUEUES)
        self._executor.update_parameters(
            time=cluster.time,
            setup=cluster.setup,
            additional_parameters=cluster.options,
            srun_args=[f"--cpus-per-task={cluster.cpus}"],  # Some versions of Slurm do not hand it on.
            stderr_to_stdout=True,
            wckey=None,
        )
        for path in folder.glob("*_result.pkl"):  # Of jobs that ended while nobody waited.
            if (job := path.name.partition("_")[0]) not in self._queued.values() and _age(path) > 600:
                self._result(job)
        self._waiting: list[tuple[str, Future[Done]]] = []
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        assert isinstance(fn, Errand)
        if (name := _PREFIX + fn.name) not in self._queued:
            self._executor.update_parameters(job_name=name)
            self._queued[name] = self._send(_Resumable(fn))
        self._waiting.append((self._queued[name], future := Future[Done]()))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._closed.set()

    def _send(self, job: _Resumable) -> str:
        while True:
            try:
                with _clean_environment(self._cluster):
                    return self._executor.submit(job).job_id
            except submitit.core.utils.FailedJobError as error:
                if "MaxSubmit" not in str(error) or not _queue(self._environment):
                    raise Unavailable(f"Slurm refused the job. {str(error).strip()}") from None
            print("Slurm takes no more of your jobs until some have ended. Waiting.", file=sys.stderr)
            time.sleep(60)

    def _watch(self) -> None:
        """By squeue, since submitit's own way needs an accounting database, which not every cluster has."""
        pause = 1.0
        while not self._closed.wait(pause):
            waiting, pause = list(self._waiting), min(1.1 * pause, 60)
            with suppress(Unavailable):  # The controller may be away for a while.
                alive = set(_queue(self._environment).values()) if waiting else set()
                for job in dict.fromkeys(job for job, _ in waiting if job not in alive):
                    done = self._result(job)
                    for pair in (pair for pair in waiting if pair[0] == job):
                        self._waiting.remove(pair)
                        pair[1].set_result(done)

    def _result(self, job: str) -> Done:
        paths = submitit.core.utils.JobPaths(self._folder, job)
        with suppress(Exception):
            os.listdir(self._folder)  # noqa: PTH208  It makes a network file system look again.
            _, done = submitit.core.utils.pickle_load(paths.result_pickle)
            for path in () if done.failure else self._folder.glob(f"{job}_*"):
                path.unlink()
            return done
        return Done(failure=f"Slurm's job {job} was cancelled or killed. Its log is {paths.stdout}")


@contextmanager
def _clean_environment(cluster: Cluster) -> Iterator[None]:
    """A job that is submitted from another, such as a notebook's, must not inherit that one's allocation."""
    # sbatch prefers its variables to a script's options, so a default stays only where nothing is asked for.
    defaults = [f"SBATCH_{option.upper()}" for option in _USER_DEFAULTS if option not in cluster.options]
    kept = {name: os.environ[name] for name in (*_FINDING_THE_CLUSTER, *defaults) if name in os.environ}
    with submitit.helpers.clean_env(_OF_THIS_JOB if "SLURM_JOB_ID" in os.environ else ()):
        os.environ.update(kept)
        yield


def _age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


def _queue(environment: Mapping[str, str]) -> dict[str, str]:
    """The id of each of the user's jobs, by name."""
    command = ["squeue", "--noheader", "--all", "--user", getpass.getuser(), "--format", "%i %j"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, check=True, env=environment).stdout
    except (OSError, subprocess.CalledProcessError):
        raise Unavailable("Slurm's squeue does not answer here. Start from a login node.") from None
    return {name: job for job, _, name in (line.strip().partition(" ") for line in answer.splitlines())}

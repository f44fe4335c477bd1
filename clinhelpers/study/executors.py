"""Where runs are executed. Each choice is a concurrent.futures.Executor."""

import os
import pkgutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

import torch

from clinhelpers.encoder.allowance import allowed_cores, usable_threads, using_threads
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.study.layout import Layout
from clinhelpers.study.pool import UnderWay, WorkerPool

AUTO, HERE, GPUS, SLURM = "auto", "here", "gpus", "slurm"


class InProcess(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


def require_known(choice: Any) -> None:
    if isinstance(choice, str):
        if choice not in (AUTO, HERE, GPUS, SLURM) and ":" not in choice:
            raise SettingError(
                f"Unknown executor. Choose from: {AUTO}, {HERE}, {GPUS}, {SLURM}, "
                "the address of a Dask scheduler, or module:name for one of your own."
            )
    elif not hasattr(choice, "submit"):
        raise SettingError("An executor is a name, or an object like concurrent.futures.Executor.")


@contextmanager
def open_executor(choice: Any, under_way: UnderWay) -> Iterator[Executor]:
    """Any but Slurm's. A Layout stands for "auto" on a CPU. One that the user made stays open."""
    if isinstance(choice, Layout) and choice.workers:
        yield from _pool([None] * choice.workers, choice.threads, under_way)
    elif isinstance(choice, Layout):
        with using_threads(choice.threads):
            yield InProcess()
    elif choice in (AUTO, HERE):
        yield InProcess()
    elif choice == GPUS:
        gpus = _visible_gpus()
        threads = usable_threads() if "OMP_NUM_THREADS" in os.environ else allowed_cores() // len(gpus)
        yield from _pool(gpus, max(threads, 1), under_way)
    elif isinstance(choice, str) and "://" in choice:
        try:
            from distributed import Client
        except ImportError:
            raise Unavailable("Dask is not installed. Run: pip install distributed") from None
        with Client(choice, set_as_default=False) as client:
            yield client.get_executor(pure=False)
    elif isinstance(choice, str):
        try:
            found = pkgutil.resolve_name(choice)
        except (ImportError, AttributeError, ValueError):
            raise SettingError(f"The executor {choice} cannot be imported. Is it on PYTHONPATH?") from None
        with open_executor(found() if callable(found) else found, under_way) as own:
            yield own
    else:  # A Dask client's own futures are of another kind.
        yield choice.get_executor(pure=False) if hasattr(choice, "get_executor") else choice


def _pool(gpus: Sequence[str | None], threads: int, under_way: UnderWay) -> Iterator[Executor]:
    pool = WorkerPool(gpus, threads, under_way)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _visible_gpus() -> list[str]:
    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = named.split(",") if named else list(map(str, range(torch.cuda.device_count())))
    if not torch.cuda.device_count():
        raise SettingError(f"The executor {GPUS} needs CUDA, and torch finds no GPU here.")
    return gpus[: torch.cuda.device_count()]

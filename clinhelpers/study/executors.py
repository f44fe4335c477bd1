"""Where runs are executed. Each choice is a concurrent.futures.Executor."""

import os
import pkgutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any

from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.progress import PLAIN_BARS

HERE, GPUS, SLURM = "here", "gpus", "slurm"


class InProcess(Executor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(fn(*args, **kwargs))
        return future


class PerGpu(Executor):
    """A process for each GPU, which sees only that one. One that dies or fails is replaced."""

    def __init__(self, gpus: Sequence[str]) -> None:
        self._threads, self._free = ThreadPoolExecutor(len(gpus)), SimpleQueue[str]()
        self._cores = max((os.cpu_count() or 1) // len(gpus), 1)
        self._workers = {gpu: self._start(gpu) for gpu in gpus}
        for gpu in gpus:
            self._free.put(gpu)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._on_a_free_gpu, fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        for worker in self._workers.values():
            worker.shutdown(kill_workers=cancel_futures)

    def _on_a_free_gpu(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        gpu = self._free.get()
        try:
            is_sound = False
            result = self._workers[gpu].submit(fn, *args, **kwargs).result()
            # After an error in CUDA, all later work would fail.
            is_sound = not getattr(result, "failure", "")
            return result
        finally:
            if not is_sound:
                self._workers[gpu].shutdown(wait=False)
                self._workers[gpu] = self._start(gpu)
            self._free.put(gpu)

    def _start(self, gpu: str) -> Any:
        import loky  # Unlike the standard pool, it sets the environment and needs no __main__ guard.

        threads = os.environ.get("OMP_NUM_THREADS", str(self._cores))
        environment = {"CUDA_VISIBLE_DEVICES": gpu, "OMP_NUM_THREADS": threads, PLAIN_BARS: "off"}
        return loky.ProcessPoolExecutor(1, initializer=_end_with, initargs=(os.getpid(),), env=environment)


def require_known(choice: Any) -> None:
    if isinstance(choice, str):
        if choice not in (HERE, GPUS, SLURM) and ":" not in choice:
            raise SettingError(
                f"Unknown executor. Choose from: {HERE}, {GPUS}, {SLURM}, "
                "the address of a Dask scheduler, or module:name for one of your own."
            )
    elif not hasattr(choice, "submit"):
        raise SettingError("An executor is a name, or an object like concurrent.futures.Executor.")


@contextmanager
def open_executor(choice: Any) -> Iterator[Executor]:
    """Any but Slurm's. One that the user made stays open."""
    if choice == HERE:
        yield InProcess()
    elif choice == GPUS:
        executor = PerGpu(_visible_gpus())
        try:
            yield executor
        finally:
            executor.shutdown(cancel_futures=True)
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
        with open_executor(found() if callable(found) else found) as own:
            yield own
    else:  # A Dask client's own futures are of another kind.
        yield choice.get_executor(pure=False) if hasattr(choice, "get_executor") else choice


def _visible_gpus() -> list[str]:
    import torch

    named = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpus = named.split(",") if named else list(map(str, range(torch.cuda.device_count())))
    if not torch.cuda.device_count():
        raise SettingError(f"The executor {GPUS} needs CUDA, and torch finds no GPU here.")
    return gpus[: torch.cuda.device_count()]


def _end_with(parent: int) -> None:
    """A worker whose study was killed would hold its GPU for ever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.getppid() == parent:
        threading.Thread(target=watch, daemon=True).start()

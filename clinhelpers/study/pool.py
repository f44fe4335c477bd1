"""Worker processes on this machine, each with its own GPU or its share of the cores."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from multiprocessing.connection import Connection
from queue import LifoQueue
from typing import Any

import loky  # Unlike the standard pool, it sets the environment and needs no __main__ guard.

from clinhelpers.progress import report_to

THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "RAYON_NUM_THREADS"),
)
UnderWay = dict[int, float]  # For each worker that is at work, how much of its present run is done.


class WorkerPool(Executor):
    """A worker starts with its first piece of work, and one that dies is replaced.

    Args:
        gpus: For each worker the only GPU that it sees, or None.
        under_way: It is kept up to date.
    """

    def __init__(self, gpus: Sequence[str | None], threads: int, under_way: UnderWay) -> None:
        self._gpus, self._threads, self._under_way = gpus, threads, under_way
        self._dispatchers = ThreadPoolExecutor(len(gpus))
        self._workers: dict[int, _Worker] = {}
        self._lock, self._is_open = threading.Lock(), True
        self._free = LifoQueue[int]()  # A worker that has started is taken before one that has not.
        for number in reversed(range(len(gpus))):
            self._free.put(number)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._dispatchers.submit(self._on_a_free_worker, fn, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """`cancel_futures` also ends the work that is under way."""
        self._dispatchers.shutdown(wait and not cancel_futures, cancel_futures=cancel_futures)
        with self._lock:
            self._is_open = False
            while self._workers:
                self._workers.popitem()[1].process.shutdown(kill_workers=cancel_futures)

    def _on_a_free_worker(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        number, is_sound = self._free.get(), False
        try:
            with self._lock:
                if not self._is_open:
                    raise RuntimeError("The pool is shut down.")
                if number not in self._workers:
                    self._workers[number] = _Worker(self._gpus[number], self._threads)
                worker = self._workers[number]
                future = worker.process.submit(fn, *args, **kwargs)
            self._under_way[number] = 0
            while not future.done():
                wait([future], timeout=0.5)
                while worker.reports.poll():
                    self._under_way[number] = worker.reports.recv()
            result = future.result()
            # After an error in CUDA, all later work would fail.
            is_sound = self._gpus[number] is None or not getattr(result, "failure", "")
            return result
        finally:
            self._under_way.pop(number, None)
            with self._lock:
                if not is_sound and number in self._workers:
                    self._workers.pop(number).process.shutdown(kill_workers=True)
            self._free.put(number)


class _Worker:
    def __init__(self, gpu: str | None, threads: int) -> None:
        environment = dict.fromkeys(THREAD_VARIABLES, str(threads))
        environment["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"  # It would take a model's memory for a leak.
        environment |= {} if gpu is None else {"CUDA_VISIBLE_DEVICES": gpu}
        self.reports, self._sender = multiprocessing.Pipe(duplex=False)
        self.process = loky.ProcessPoolExecutor(
            1, initializer=_prepare_worker, initargs=(os.getpid(), self._sender), env=environment
        )


def _prepare_worker(parent: int, reports: Connection) -> None:
    """It runs before the slow imports, so this file imports nothing slow."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the workers too, but the parent ends them.
    report_to(reports.send)

    def end_with_parent() -> None:  # A worker whose study was killed would hold its GPU for ever.
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    if os.getppid() == parent:
        threading.Thread(target=end_with_parent, daemon=True).start()

"""Settings of the whole process that make a CPU faster while an encoder is at work."""

import ctypes
import platform
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

import torch

_MB, _IS_GLIBC = 2**20, platform.libc_ver()[0] == "glibc"
_TRIM_THRESHOLD, _TOP_PAD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -2, -3, -4  # From glibc's malloc.h.
_KEEP_EVERYTHING = {_MMAP_MAX: 0, _TRIM_THRESHOLD: -1, _TOP_PAD: 64 * _MB}
# glibc's defaults, with the two thresholds where it puts them itself after large blocks were freed.
_AS_USUAL = {_MMAP_MAX: 65536, _MMAP_THRESHOLD: 32 * _MB, _TRIM_THRESHOLD: 64 * _MB, _TOP_PAD: _MB // 8}


class SharedSetting:
    """A context manager that several threads may be in at once. The last one to leave undoes the setting."""

    def __init__(self, setting: Callable[[], Iterator[None]]) -> None:
        self._setting: Callable[[], AbstractContextManager[None]] = contextmanager(setting)
        self._lock, self._users, self._undo = threading.RLock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._undo.enter_context(self._setting())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


@SharedSetting
def onednn_for_fp32() -> Iterator[None]:
    """Sends fp32 matrix multiplication to oneDNN.

    torch does that once bf16 arithmetic is allowed. oneDNN takes up the permission only on CPUs with AMX, so
    elsewhere the results stay fp32, which the check at load time confirms.
    """
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    before, matmul.fp32_precision = matmul.fp32_precision, "bf16"
    yield
    matmul.fp32_precision = before


@SharedSetting
def reusing_memory() -> Iterator[None]:
    """Keeps freed memory for the next tensor. glibc would hand it back, and each page would fault again."""
    _set_malloc_options(_KEEP_EVERYTHING)
    yield
    _set_malloc_options(_AS_USUAL)


@SharedSetting
def sleeping_threads() -> Iterator[None]:
    """Makes torch's idle threads sleep. They would spin, on the core that a thread with work is waiting for.

    GNU OpenMP reads OMP_WAIT_POLICY only when torch is imported, which may be before clinhelpers is. But it
    also stops spinning while it has more threads than CPUs, so a second team of threads is kept asleep.
    """
    cores, is_started, is_over = torch.get_num_threads(), threading.Event(), threading.Event()

    def keep_team() -> None:
        try:
            torch.set_num_threads(cores)
            torch.ones(2**16)  # Large enough to start the team.
        finally:
            is_started.set()
        is_over.wait()

    threading.Thread(target=keep_team, daemon=True).start()
    is_started.wait()
    yield
    is_over.set()


def _set_malloc_options(options: dict[int, int]) -> None:
    if _IS_GLIBC:
        for option, value in options.items():
            ctypes.CDLL(None).mallopt(option, value)

"""Noticing that other work shares a device, so that a timing can say so. No work waits for a timing.

It sees one user's clinhelpers processes on one machine. A process that is killed stops counting at once.
"""

import getpass
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import torch
from filelock import ReadWriteLock, Timeout

from clinhelpers.encoder.device import find_device

T = TypeVar("T")
_PATIENCE_SECONDS = 5
_waited_in_vain: set[Path] = set()  # The locks of devices that have not been seen quiet since.


@contextmanager
def using_device(name: str) -> Iterator[Callable[[], bool]]:
    """Marks the device as in use. Yields a function that tells whether other work has started there since."""
    path, token = _lock_path(name), uuid.uuid4().bytes
    last_start = path.with_suffix(".started")
    with closing(ReadWriteLock(path, is_singleton=False)) as lock:
        with suppress(Timeout):  # `_is_in_use` holds the lock for an instant only.
            lock.acquire_read(timeout=2)
        with suppress(OSError):  # A full disk must not stop a run here.
            last_start.write_bytes(token)
        yield lambda: not last_start.exists() or last_start.read_bytes() != token


def wait_for_quiet(name: str) -> bool:
    """Whether the device is free, after a short wait. A device that stayed busy is not waited for again."""
    path, deadline = _lock_path(name), time.monotonic() + _PATIENCE_SECONDS
    while _is_in_use(path):
        if path in _waited_in_vain:
            return False
        if time.monotonic() >= deadline:
            _waited_in_vain.add(path)
            print(
                f"Other jobs use the {find_device(name)}, so timings are marked as taken on a busy machine.",
                file=sys.stderr,
            )
        time.sleep(0.1)
    _waited_in_vain.discard(path)
    return True


def watched(name: str, timing: Callable[[], T]) -> tuple[T, bool]:
    """What the timing returns, and whether other work used the device at any moment of it."""
    was_quiet = wait_for_quiet(name)
    with using_device(name) as others_started:
        return timing(), not was_quiet or others_started()


def _is_in_use(path: Path) -> bool:
    with closing(ReadWriteLock(path, is_singleton=False)) as lock:
        try:
            lock.acquire_write(blocking=False)
        except Timeout:
            return True
    return False


def _lock_path(name: str) -> Path:
    device = find_device(name)
    which = torch.cuda.get_device_properties(device).uuid if device.type == "cuda" else device.type
    folder = Path(tempfile.gettempdir()) / f"clinhelpers-{getpass.getuser()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder / f"{which}.lock"

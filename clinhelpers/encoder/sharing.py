"""Runs may share a device. A timing waits until it has it alone, and then they wait for the timing."""

import getpass
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from filelock import ReadWriteLock, Timeout

from clinhelpers.encoder.device import find_device


@contextmanager
def using_device(name: str, alone: bool = False) -> Iterator[None]:
    """It holds among one user's processes on one machine, and ends with a process that is killed."""
    device = find_device(name)
    which = torch.cuda.get_device_properties(device).uuid if device.type == "cuda" else device.type
    folder = Path(tempfile.gettempdir()) / f"clinhelpers-{getpass.getuser()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = ReadWriteLock(folder / f"{which}.lock", is_singleton=False)
    acquire = lock.acquire_write if alone else lock.acquire_read
    try:
        try:
            acquire(timeout=2)
        except Timeout:
            print(f"Waiting for other work on {device}: a timing needs it alone.", file=sys.stderr)
            acquire()
        yield
    finally:
        lock.close()

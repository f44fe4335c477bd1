"""Time and memory of work on a device."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import torch

from clinhelpers.encoder.device import Hardware
from clinhelpers.errors import is_out_of_memory

T = TypeVar("T")
Work = Callable[[], object]


def timed(work: Callable[[], T], hardware: Hardware) -> tuple[T, float]:
    """The result and its seconds. A GPU runs behind the host, so the clock is read when it has finished."""
    hardware.wait()
    started = time.perf_counter()
    result = work()
    hardware.wait()
    return result, time.perf_counter() - started


def seconds(work: Work, hardware: Hardware) -> float:
    return timed(work, hardware)[1]


def peak_bytes(work: Work, hardware: Hardware) -> float:
    """The most that the work's own tensors take at once. NaN where torch does not count it."""
    if hardware.on_cuda:
        before = torch.cuda.memory_allocated(hardware.device)
        torch.cuda.reset_peak_memory_stats(hardware.device)
        work()
        return torch.cuda.max_memory_allocated(hardware.device) - before
    if not hardware.on_cpu:
        work()
        return np.nan
    # The process's own peak would include whatever ran in it earlier.
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # Otherwise the profiler logs each start and stop.
    with torch.autograd.profiler.profile(profile_memory=True) as profile:
        work()
    assert profile.kineto_results is not None
    changes = [(e.start_ns(), e.nbytes()) for e in profile.kineto_results.events() if e.name() == "[memory]"]
    return float(np.cumsum([0, *(size for _, size in sorted(changes))]).max())


def fits(work: Work) -> bool:
    try:
        work()
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        return False
    return True


def largest_batch(run: Callable[[int], object], hardware: Hardware, cap: int) -> int:
    """On CUDA, how many documents `run` can take at once, to within 5%. Zero if not even one.

    Memory grows linearly with the batch, which gives an upper bound; from there it goes down until one fits.
    """
    if not fits(lambda: run(2)):
        return int(fits(lambda: run(1)))
    one, two = (peak_bytes(partial(run, size), hardware) for size in (1, 2))
    torch.cuda.empty_cache()
    free, total = torch.cuda.mem_get_info(hardware.device)
    allowed = total * torch.cuda.get_per_process_memory_fraction(hardware.device)
    room = min(free, allowed - torch.cuda.memory_allocated(hardware.device))
    size = min(max(int(1 + (room - one) / max(two - one, 1)), 2), cap)
    while size > 2 and not fits(partial(run, size)):
        torch.cuda.empty_cache()
        size = int(0.95 * size)
    return size

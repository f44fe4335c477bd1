"""How many workers share a CPU's cores, and with how many threads each.

The number of threads decides a run's dropout masks. So it follows from the whole study and the hardware,
and never from a timing, from what is stored already or from what else is running.
"""

import heapq
import multiprocessing
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import psutil

from clinhelpers.encoder.allowance import allowed_memory, usable_threads
from clinhelpers.study.chain import Chain
from clinhelpers.study.workload import Workload, workload

START_SECONDS = 10  # For a worker to import torch and transformers.
_SERIAL_SHARE = 0.2  # Of a run's time on one core, which more threads do not shorten.
_MEMORY_SHARE = 0.75  # The rest is for this process and the system.
_MANY_CORES = 8  # From here on a worker has at least two, since all workers share the memory's bandwidth.


class Layout(NamedTuple):
    """With no workers, runs are executed in this process."""

    workers: int
    threads: int


def plan_layout(chains: Sequence[Chain]) -> Layout:
    cores = usable_threads()
    if cores == 1 or not _can_use_workers(chains):
        return Layout(0, cores)
    workloads = list(map(workload, chains))
    layout = fastest_layout(workloads, cores, allowed_memory())
    if not layout.workers:
        return layout
    # Memory that others hold at the moment may cost workers, but it does not change their threads.
    room = int(psutil.virtual_memory().available // max(own.memory for own in workloads))
    return layout._replace(workers=max(min(layout.workers, room), 1))


def fastest_layout(workloads: Sequence[Workload], cores: int, memory: int) -> Layout:
    """Of those that fit, the one that should finish first. A tie goes to fewer workers."""
    most_workers = min(
        cores if cores < _MANY_CORES else cores // 2,
        int(_MEMORY_SHARE * memory // max((own.memory for own in workloads), default=memory)),
    )
    layouts = [Layout(0, cores), *(Layout(count, cores // count) for count in range(2, most_workers + 1))]
    return min(layouts, key=lambda layout: _expected_seconds(workloads, layout))


def finishing_time(durations: Iterable[float], workers: int) -> float:
    """If each piece of work in turn goes to the first worker that is free."""
    busy_until = [0.0] * workers
    for duration in durations:
        heapq.heapreplace(busy_until, busy_until[0] + duration)
    return max(busy_until)


def _expected_seconds(workloads: Sequence[Workload], layout: Layout) -> float:
    share = _SERIAL_SHARE + (1 - _SERIAL_SHARE) / layout.threads  # Amdahl's law.
    if not layout.workers:
        return share * sum(own.seconds * (sum(own.rounds) - own.reused) for own in workloads)
    all_runs = (own.seconds for own in workloads for _ in range(sum(own.rounds)))
    longest_chain = max(
        sum(finishing_time([own.seconds] * runs, layout.workers) for runs in own.rounds) for own in workloads
    )
    return START_SECONDS + share * max(finishing_time(all_runs, layout.workers), longest_chain)


def _can_use_workers(chains: Sequence[Chain]) -> bool:
    """Not inside the user's own pool, or for an architecture that was registered only in this process."""
    configs = (getattr(chain.run.learner, "config", None) for chain in chains)
    is_stock = all(type(config).__module__.startswith("transformers.") for config in configs if config)
    return is_stock and multiprocessing.parent_process() is None

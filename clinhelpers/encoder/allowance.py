"""The cores and memory that this process may use, which in a container or a Slurm job may be few."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import loky
import psutil
import torch

_OWN_CGROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_IMPORTED_IN = os.getpid()


def is_forked() -> bool:
    """Such a process gets one thread: with more, it would wait for ever for those of its parent."""
    return os.getpid() != _IMPORTED_IN


def allowed_cores() -> int:
    """Within the CPU affinity, a container's quota and a Slurm allocation."""
    cores = 1 if is_forked() else loky.cpu_count()
    return min(cores, _slurm_cpus() or cores)


def usable_threads() -> int:
    """torch's own count, which follows OMP_NUM_THREADS or the physical cores, as far as it is allowed."""
    return min(torch.get_num_threads(), allowed_cores())


def allowed_memory() -> int:
    """Bytes, within the limits of cgroups and of a Slurm allocation, whatever is in use at the moment."""
    megabytes = _number("SLURM_MEM_PER_NODE") or _number("SLURM_MEM_PER_CPU") * (_slurm_cpus() or 1)
    return min(filter(None, [psutil.virtual_memory().total, megabytes * 2**20, *_cgroup_memory_limits()]))


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    if (before := torch.get_num_threads()) == count:
        yield
        return
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _slurm_cpus() -> int:
    """Zero outside a job. Slurm enforces an allocation only where the cluster is set up to."""
    return _number("SLURM_CPUS_PER_TASK") or _number("SLURM_CPUS_ON_NODE")


def _number(variable: str) -> int:
    value = os.environ.get(variable, "")
    return int(value) if value.isdecimal() else 0


def _cgroup_memory_limits() -> Iterator[int]:
    """Of this process's group and those above it, in either version of cgroups. psutil reads neither."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, path = line.split(":", 2)
        file_name = {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controllers)
        group = PurePosixPath(path.lstrip("/"))
        for folder in (group, *group.parents) if file_name else ():
            file = _CGROUPS / controllers / folder / str(file_name)
            if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdecimal():
                yield int(limit)

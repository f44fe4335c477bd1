"""A pack for each core. Cores that share one pack wait for each other at every step."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

import torch

from clinhelpers.encoder.allowance import using_threads
from clinhelpers.encoder.pack import share_out

_MOST_SHARES, _SMALLEST_SHARED_WORK = 4, 2**20
Tool = TypeVar("Tool")
Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(
    work: Callable[[Tool, Item], Result], tools: Sequence[Tool], items: Iterable[Item]
) -> Iterator[Result]:
    """In order, with a thread for each tool and the cores divided among them.

    No tool is used by two at once, and few results wait.
    """
    if len(tools) == 1:
        yield from (work(tools[0], item) for item in items)
        return
    free, waiting = SimpleQueue[Tool](), deque[Future[Result]]()
    for tool in tools:
        free.put(tool)

    def alone(item: Item) -> Result:
        tool = free.get()
        try:
            return work(tool, item)
        finally:
            free.put(tool)

    each = max(torch.get_num_threads() // len(tools), 1)
    with using_threads(each):
        pool = ThreadPoolExecutor(len(tools), initializer=torch.set_num_threads, initargs=(each,))
        try:
            for item in items:
                waiting.append(pool.submit(alone, item))
                if len(waiting) > 2 * len(tools):
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)


def share_among_cores(work: Callable[[list[int]], Result], sizes: Sequence[int]) -> list[Result]:
    """Divides tensors of these sizes among threads, and calls `work` with each thread's indices."""
    shares = share_out(sizes, thread_count(_MOST_SHARES) if sum(sizes) > _SMALLEST_SHARED_WORK else 1)
    return list(side_by_side(lambda _, share: work(share), shares, shares))


def thread_count(most: int) -> int:
    """The largest number of threads, up to `most`, that divides the cores with few left over."""
    cores = torch.get_num_threads()
    return max(count for count in range(1, max(min(most, cores), 1) + 1) if cores % count <= cores // 4)


def rounds(lengths: Sequence[list[int]], threads: int, fit: Callable[[list[int]], bool]) -> Iterator[range]:
    """Which packs to run at the same time, given the lengths of each one's sequences.

    Packs of unequal size, and those that do not `fit` into memory together, get all cores in turn.
    """
    for first in range(0, len(lengths), threads):
        rows = range(first, min(first + threads, len(lengths)))
        sizes = [sum(lengths[row]) for row in rows]
        if sum(sizes) >= 0.75 * len(sizes) * max(sizes) and fit([n for row in rows for n in lengths[row]]):
            yield rows
        else:
            yield from (range(row, row + 1) for row in rows)

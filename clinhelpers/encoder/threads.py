"""A pack for each core. Cores that share one pack wait for each other at every step."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import TypeVar

import torch

Tool = TypeVar("Tool")
Item = TypeVar("Item")
Result = TypeVar("Result")


def side_by_side(
    work: Callable[[Tool, Item], Result], tools: Sequence[Tool], items: Iterable[Item]
) -> Iterator[Result]:
    """In order, with a thread for each tool. No tool is used by two at once, and few results wait."""
    free, waiting, threads = SimpleQueue[Tool](), deque[Future[Result]](), torch.get_num_threads()
    for tool in tools:
        free.put(tool)

    def alone(item: Item) -> Result:
        tool = free.get()
        try:
            return work(tool, item)
        finally:
            free.put(tool)

    torch.set_num_threads(1)
    pool = ThreadPoolExecutor(len(tools), initializer=torch.set_num_threads, initargs=(1,))
    try:
        for item in items:
            waiting.append(pool.submit(alone, item))
            if len(waiting) > 2 * len(tools):
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)

"""Getting chains of runs and measurements done, by an executor, whatever fails on the way."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from clinhelpers.encoder.device import find_device
from clinhelpers.errors import ClinhelpersError, RunsFailed, SettingError, TrainingError
from clinhelpers.progress import progress_bar
from clinhelpers.study.chain import Chain, Finished
from clinhelpers.study.cluster import Cluster
from clinhelpers.study.executors import AUTO, HERE, SLURM, open_executor, require_known
from clinhelpers.study.jobs import Job
from clinhelpers.study.layout import Layout, plan_layout
from clinhelpers.study.memory import Memory
from clinhelpers.study.pool import UnderWay
from clinhelpers.study.store import Store, make_key
from clinhelpers.study.workers import Done, Errand, packed

_ATTEMPTS = 3  # For work whose worker died.
_SHOWS_UP_WITHIN = 60  # Seconds, for what a worker wrote to a network file system.
_LOST = "Its worker was killed or lost, or lacks clinhelpers ({})."
_KILLED_HERE = "Its worker was killed ({}). If memory ran out, --executor here makes one run at a time."


@dataclass(repr=False)
class Batch:
    """Attributes:
    executor: A name that `open_executor` knows, "slurm", or an Executor.
    memory: Where a notebook's steps are noted, for redrawing them.
    quote: Whether an unforeseen error's own message may be shown.
    failures: Why each run failed, of all that it has been given.
    """

    store: Store = field(default_factory=Store)
    device: str = "auto"
    executor: Any = AUTO
    cluster: Cluster = field(default_factory=Cluster)
    memory: Memory | None = None
    quote: bool = False
    failures: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        require_known(self.executor)
        if self.is_local and not self.redraws:
            find_device(self.device)

    def __reduce__(self) -> Any:
        return Batch, (self.store, self.device, HERE, self.cluster, None, self.quote)  # As a worker has it.

    @property
    def is_local(self) -> bool:
        """Whether it runs on the device that this process sees."""
        return self.executor in (AUTO, HERE)

    @property
    def redraws(self) -> bool:
        return self.memory is not None and self.memory.redraws

    def layout(self, chains: Sequence[Chain]) -> Layout | None:
        """How "auto" shares a CPU among these. None for any other executor or device."""
        is_chosen_here = self.executor == AUTO and find_device(self.device).type == "cpu"
        return plan_layout(chains) if is_chosen_here else None

    def run(self, chains: Sequence[Chain]) -> list[Finished | str]:
        """For each chain what it stored, or why it failed."""
        self.store.sweep()
        layout, under_way = self.layout(chains), UnderWay()
        workers = layout.workers if layout else 0
        title = f"Runs, {workers} at a time" if workers else "Runs"
        with (
            self._sender(layout, under_way) as send,
            progress_bar(title, len(chains), "row", bool(workers) or not self.is_local) as bar,
        ):
            outcomes = _Progress(self, chains, send, bar).finish(under_way)
        self.failures += [cause for cause in outcomes if isinstance(cause, str)]
        return outcomes

    def submit(self, chains: Sequence[Chain]) -> int:
        """Queues the unfinished chains without waiting, and counts them."""
        if self.executor != SLURM:
            raise SettingError("Only Slurm keeps jobs after this command ends. Add: --executor slurm")
        with self._sender(None, {}) as send:
            progress = _Progress(self, chains, send, None)
            for number in range(len(chains)):
                progress.advance(number)
        return sum(outcome is None for outcome in progress.outcomes)

    def alone(self, name: str, work: Callable[[], Any]) -> Done:
        """Executes one thing, while this batch has nothing else under way."""
        replies = SimpleQueue[Done]()
        with self._sender(None, {}) as send:
            send(name, work, replies.put)
            return replies.get()

    def require_success(self) -> None:
        if causes := list(dict.fromkeys(self.failures)):
            raise RunsFailed(
                f"Not every run finished. All that did are stored, and a new start tries only the others. "
                f"{' '.join(causes[:5])}{f' And {len(causes) - 5} more.' * (len(causes) > 5)}"
            )

    @contextmanager
    def _sender(self, layout: Layout | None, under_way: UnderWay) -> Iterator[Callable[..., None]]:
        """The executor is opened by the first errand, so a study that is all stored starts no worker."""
        opened: list[Executor] = []
        futures: list[Future[Done]] = []

        def post(errand: Errand, reply: Callable[[Done], None]) -> None:
            try:
                futures.append(future := opened[0].submit(errand))
            except Exception as error:  # It is broken or shut down, and each kind says so in its own way.
                if isinstance(error, ClinhelpersError):
                    raise
                reply(Done(failure=f"The executor takes no more work ({type(error).__name__})."))
            else:
                future.add_done_callback(partial(receive, errand, reply))

        def receive(errand: Errand, reply: Callable[[Done], None], future: Future[Done]) -> None:
            if not future.cancelled() and future.exception() is None:
                reply(future.result())
            elif not future.cancelled() and errand.attempt < _ATTEMPTS:
                again = replace(errand, attempt=errand.attempt + 1)
                threading.Thread(target=post, args=(again, reply), daemon=True).start()
            else:
                kind = "cancelled" if future.cancelled() else type(future.exception()).__name__
                reply(Done(failure=(_KILLED_HERE if self.is_local else _LOST).format(kind)))

        def send(name: str, work: Callable[[], Any], reply: Callable[[Done], None]) -> None:
            # A local worker gets the corpus itself through a pipe, so its files may have changed or gone.
            own = work if self.is_local else packed(work, goes_to_disk=self.executor == SLURM)
            if not opened:
                opened.append(stack.enter_context(self._open(layout, under_way)))
            post(Errand(make_key([str(self.store.folder), name]), own, Path.cwd(), self.quote), reply)

        with ExitStack() as stack:
            try:
                yield send
            finally:
                for future in futures if self.executor != SLURM else ():
                    future.cancel()

    def _open(self, layout: Layout | None, under_way: UnderWay) -> Any:
        self.store.prepare()
        if self.executor != SLURM:
            return open_executor(layout or self.executor, under_way)
        from clinhelpers.study.slurm import Slurm

        return Slurm(self.cluster, self.store.folder / ".slurm")


class _Progress:
    """Each chain goes on as soon as its own jobs are back."""

    def __init__(self, batch: Batch, chains: Sequence[Chain], send: Callable[..., None], bar: Any) -> None:
        self._batch, self._chains, self._send, self._bar = batch, chains, send, bar
        self._steps = [chain.steps(batch.store) for chain in chains]
        self._replies = SimpleQueue[tuple[int, list[Job], Done]]()
        self._away, self._causes = Counter[int](), dict[int, str]()
        self._patience = _SHOWS_UP_WITHIN
        self.outcomes: list[Any] = [None] * len(chains)

    def finish(self, under_way: UnderWay) -> list[Finished | str]:
        for number in range(len(self._chains)):
            self.advance(number)
            while not self._replies.empty():  # In this process, a chain ends before the next begins.
                self._take(*self._replies.get())
        while self._away.total():
            try:
                reply = self._replies.get(timeout=1)
            except Empty:
                shares = " ".join(f"{share:.0%}" for _, share in sorted(under_way.copy().items()))
                self._bar.set_postfix_str(shares and f"under way: {shares}", refresh=False)
                self._bar.update(0)
            else:
                self._take(*reply)
        return self.outcomes

    def advance(self, number: int) -> None:
        batch, chain, jobs = self._batch, self._chains[number], list[Job]()
        try:
            while not jobs:
                jobs = [job for job in next(self._steps[number]) if not job.is_done(batch.store)]
        except StopIteration as stop:
            return self._end(number, stop.value)
        except TrainingError as error:
            return self._end(number, _about(chain.title, str(error)))
        if batch.executor == SLURM:  # It takes the whole chain, so that nobody has to stay logged in.
            errands = [(chain.key, partial(_run_whole, batch, chain), jobs)]
        else:
            errands = [(job.run.key, partial(job, batch.store, batch.device), [job]) for job in jobs]
        self._away[number] = len(errands)
        for name, work, own in errands:
            self._send(name, work, partial(self._reply, number, own))
        return None

    def _reply(self, number: int, jobs: list[Job], done: Done) -> None:
        self._replies.put((number, jobs, done))

    def _take(self, number: int, jobs: list[Job], done: Done) -> None:
        is_stored = len(jobs) == 1 and self._batch.executor != SLURM and jobs[0].is_done(self._batch.store)
        if not is_stored and (cause := done.failure or self._missing(jobs)):
            cause = cause if cause.startswith(self._chains[number].title) else _about(jobs[0].title, cause)
            print(f"Failed: {cause}", file=sys.stderr)
            self._causes.setdefault(number, cause)
        self._away[number] -= 1
        if self._away[number]:
            return
        if number in self._causes:
            self._end(number, self._causes[number])
        else:
            self.advance(number)

    def _missing(self, jobs: list[Job]) -> str:
        while not all(job.is_done(self._batch.store) for job in jobs):
            if not self._patience:
                return "Its result is not in the run store. Every worker must see that folder."
            self._patience -= 1
            time.sleep(1)
        self._patience = _SHOWS_UP_WITHIN
        return ""

    def _end(self, number: int, outcome: Finished | str) -> None:
        self.outcomes[number] = outcome
        self._steps[number].close()
        if self._bar is not None:
            self._bar.update()


def _about(title: str, cause: str) -> str:
    return f"{title}: {cause}{'.' * (cause[-1] != '.')}"


def _run_whole(batch: Batch, chain: Chain) -> None:
    if isinstance(outcome := batch.run([chain])[0], str):
        raise RunsFailed(outcome)

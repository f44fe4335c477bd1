"""What a study would run, and how long that would take, without running it."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from clinhelpers.document import Document
from clinhelpers.encoder.allowance import using_threads
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.meter import timed
from clinhelpers.encoder.sharing import watched
from clinhelpers.errors import ClinhelpersError
from clinhelpers.study.chain import Chain
from clinhelpers.study.layout import START_SECONDS, Layout, finishing_time
from clinhelpers.study.run import Run
from clinhelpers.study.store import Store
from clinhelpers.study.study import Study
from clinhelpers.study.workload import Pace, run_seconds, text_bytes
from clinhelpers.tasks.embedding import Embedder
from clinhelpers.tasks.kinds import choose_model
from clinhelpers.training.loop import train_epochs
from clinhelpers.training.splits import sample


class Row(NamedTuple):
    """`seconds` is for the runs that are not stored. It is None where nothing could be measured."""

    corpus: str
    model: str
    runs: int
    stored: int
    seconds: float | None
    note: str = ""


class Forecast(NamedTuple):
    """`layout` is how the runs would share a CPU, and `busy` whether other jobs disturbed the timings."""

    rows: list[Row]
    layout: Layout | None
    busy: bool

    @property
    def durations(self) -> list[float]:
        """Of each run that is not stored and could be timed."""
        left = ((row.seconds, row.runs - row.stored) for row in self.rows if row.seconds is not None)
        return [seconds / count for seconds, count in left for _ in range(count)]

    @property
    def seconds(self) -> float:
        if self.layout and self.layout.workers and self.durations:
            return START_SECONDS + finishing_time(self.durations, self.layout.workers)
        return sum(self.durations)


def forecast(study: Study, device: str) -> Forecast:
    """Baselines take little time, and count as none. No run is taken to stop early."""
    rows, paces = [], dict[tuple[object, ...], tuple[Pace, bool]]()
    layout = study.batch.layout(study.all_chains)
    for (name, model), plan in study.plans.items():
        if (name, model) not in study.chains:
            rows.append(Row(name, model, plan.runs, 0, None))
    for (name, model), chains in study.chains.items():
        run, total = chains[0].run, sum(own.plan.runs if own.run.is_seeded else 1 for own in chains)
        stored = sum(_stored(chain, study.batch.store) for chain in chains)
        row = Row(name, model, total, stored, 0)
        if isinstance(run.learner, Checkpoint) and stored < total:
            config = run.learner.config  # Checkpoints of one shape are equally fast.
            shape = (name, config.model_type, config.hidden_size, config.num_hidden_layers)
            try:
                if shape not in paces:
                    with using_threads(layout.threads) if layout else nullcontext():
                        paces[shape] = watched(device, partial(_measure, run, run.learner, device))
                row = row._replace(seconds=(total - stored) * run_seconds(chains[0], paces[shape][0]))
            except ClinhelpersError as error:
                row = row._replace(seconds=None, note=str(error))
        rows.append(row)
    rows.sort(key=lambda row: list(study.corpora).index(row.corpus))
    return Forecast(rows, layout, any(was_busy for _, was_busy in paces.values()))


def _stored(chain: Chain, store: Store) -> int:
    count = 0
    try:
        for jobs in chain.steps(store):
            count += (done := sum(job.is_done(store) for job in jobs))
            if done < len(jobs):
                break
    except ClinhelpersError:
        pass
    return count


def _measure(run: Run, checkpoint: Checkpoint, device: str) -> Pace:
    hardware = Hardware.choose(device, run.recipe)
    documents = _few(
        run.splits.train or run.splits.test, run.recipe.batch_size, 200_000 if hardware.on_cuda else 3000
    )
    size, started = text_bytes(documents), time.perf_counter()
    if not run.is_seeded:
        embedder = Embedder(checkpoint, run.recipe, device, bare=run.problem.task == "tagging")
        texts = [row.text for row in documents]
        return Pace(time.perf_counter() - started, 0, timed(lambda: embedder(texts), hardware)[1] / size)
    kind, recipe = choose_model(run.problem.task, checkpoint, run.changed(epochs=2).recipe, run.splits.train)
    model = kind.untrained(checkpoint, run.problem, recipe, 0, device)
    loading = time.perf_counter() - started
    *_, warm = train_epochs(model, model.lessons(documents), 0, f"Timing {checkpoint.name}")
    return Pace(loading, warm.seconds / size, timed(lambda: model.annotate(documents), hardware)[1] / size)


def _few(documents: Sequence[Document], batch: int, size: int) -> Sequence[Document]:
    """About so many bytes, in whole batches if they are small enough."""
    count = max(int(size * len(documents) / text_bytes(documents)), 1)
    return sample(documents, count // batch * batch or count)

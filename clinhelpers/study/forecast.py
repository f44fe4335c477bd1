"""What a study would run, and how long that would take, without running it."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.meter import timed
from clinhelpers.encoder.sharing import using_device
from clinhelpers.errors import ClinhelpersError
from clinhelpers.study.chain import Chain
from clinhelpers.study.plan import Plan
from clinhelpers.study.run import Run
from clinhelpers.study.store import Store
from clinhelpers.study.study import Study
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


class _Pace(NamedTuple):
    """Seconds to load a model, and per character to learn from it and to read it."""

    loading: float
    learning: float
    reading: float


def forecast(study: Study, device: str) -> list[Row]:
    """Baselines take little time, and count as none. No run is taken to stop early."""
    rows, paces = [], dict[tuple[object, ...], _Pace]()
    for (name, model), plan in study.plans.items():
        if (name, model) not in study.chains:
            rows.append(Row(name, model, _count(plan), 0, None))
    for (name, model), chains in study.chains.items():
        run, total = chains[0].run, sum(_count(own.plan) if own.run.is_seeded else 1 for own in chains)
        stored = sum(_stored(chain, study.batch.store) for chain in chains)
        row = Row(name, model, total, stored, 0)
        if isinstance(run.learner, Checkpoint) and stored < total:
            config = run.learner.config  # Checkpoints of one shape are equally fast.
            shape = (name, config.model_type, config.hidden_size, config.num_hidden_layers)
            try:
                paces[shape] = paces.get(shape) or _measure(run, run.learner, device)
                row = row._replace(seconds=(total - stored) * _seconds(chains[0], paces[shape]))
            except ClinhelpersError as error:
                row = row._replace(seconds=None, note=str(error))
        rows.append(row)
    return sorted(rows, key=lambda row: list(study.corpora).index(row.corpus))


def _count(plan: Plan) -> int:
    return plan.trials + len(plan.seeds) * (1 + plan.refit)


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


def _seconds(chain: Chain, pace: _Pace) -> float:
    """Of one run, on average."""
    run, plan = chain.run, chain.plan
    train, validation, test = map(_characters, (run.splits.train, run.splits.validation, run.splits.test))
    if not run.is_seeded:
        searched = (
            sum(len(text) for texts in run.splits.collection.blocks() for text in texts)
            if run.splits.collection
            else 0
        )
        return pace.loading + pace.reading * (train + validation + test + searched)
    epoch = pace.learning * train + pace.reading * validation
    return pace.loading + run.recipe.epochs * epoch + pace.reading * test * len(plan.seeds) / _count(plan)


def _measure(run: Run, checkpoint: Checkpoint, device: str) -> _Pace:
    hardware = Hardware.choose(device, run.recipe)
    documents = _few(
        run.splits.train or run.splits.test, run.recipe.batch_size, 200_000 if hardware.on_cuda else 3000
    )
    size, started = _characters(documents), time.perf_counter()
    with using_device(device):
        if not run.is_seeded:
            embedder, texts = Embedder(checkpoint, run.recipe, device), [row.text for row in documents]
            return _Pace(time.perf_counter() - started, 0, timed(lambda: embedder(texts), hardware)[1] / size)
        kind, recipe = choose_model(
            run.problem.task, checkpoint, run.changed(epochs=2).recipe, run.splits.train
        )
        model = kind.untrained(checkpoint, run.problem, recipe, 0, device)
        loading = time.perf_counter() - started
        *_, warm = train_epochs(model, model.lessons(documents), 0, f"Timing {checkpoint.name}")
        return _Pace(
            loading, warm.seconds / size, timed(lambda: model.annotate(documents), hardware)[1] / size
        )


def _few(documents: Sequence[Document], batch: int, characters: int) -> Sequence[Document]:
    """About so many characters, in whole batches if they are small enough."""
    count = max(int(characters * len(documents) / _characters(documents)), 1)
    return sample(documents, count // batch * batch or count)


def _characters(documents: Sequence[Document]) -> int:
    return sum(len(row.text) + len(row.text_pair or "") for row in documents) or int(bool(documents))

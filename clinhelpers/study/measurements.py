"""Probes and timings in the run store, so that a second execution measures nothing again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from typing import Any

import pandas as pd

from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.sharing import using_device, wait_for_quiet, watched
from clinhelpers.encoder.version import ENGINE_VERSION
from clinhelpers.errors import RunsFailed, Unavailable
from clinhelpers.recipe import Recipe
from clinhelpers.study.batch import Batch
from clinhelpers.study.executors import SLURM
from clinhelpers.study.memory import Memory
from clinhelpers.study.run import provenance
from clinhelpers.study.store import StoredRun, make_key

Measured = tuple[dict[str, Any], dict[str, pd.DataFrame]]  # Facts for the record, and tables by name.
Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Measurement:
    """One probe of one model on one corpus, or why there is none."""

    corpus: str
    model: str
    run: StoredRun | None = None
    unavailable: str = ""
    invented: bool = False
    settings: Mapping[str, Any] = field(default_factory=dict)

    @property
    def busy(self) -> bool:
        """Whether it is a timing that shared its device with other jobs."""
        return self.run is not None and self.run.record["settings"].get("busy", False)


def stored(
    batch: Batch, title: str, settings: Mapping[str, Any], measure: Callable[[], Measured]
) -> StoredRun:
    store = batch.store
    if (key := make_key(settings)) not in store:
        with store.claim(key), using_device(batch.device):
            if key not in store:
                facts, tables = measure()
                store.add_run(key, {"title": title, "settings": settings, **facts, **provenance()}, tables)
    return store[key]


def measured(
    batch: Batch, step: str, inputs: Any, work: Callable[[], list[Measurement]]
) -> list[Measurement]:
    """A notebook's step, executed where its runs are. `inputs` is all that it depends on."""
    if batch.memory and batch.redraws:
        return _restored(batch, batch.memory.recall(step) or [])
    # Only a job could tell whether its hardware has been timed, and it might wait for hours to say so.
    queued = Memory(
        batch.store, {"inputs": inputs, "cluster": batch.cluster.model_dump(), "on": batch.device}
    )
    earlier = _restored(batch, queued.recall(step) or []) if batch.executor == SLURM else []
    if earlier and not any(one.busy for one in earlier):
        found = earlier
    elif batch.is_local:
        found = work()
    else:
        found, failure = batch.alone(make_key([step, inputs]), work)
        if failure:
            raise RunsFailed(f"{step}: {failure}")
    rows = [vars(one) | {"run": one.run and one.run.folder.name} for one in found]
    for memory in filter(None, [batch.memory, batch.executor == SLURM and queued]):
        memory.note(step, rows, [row["run"] for row in rows if row["run"]])
    return found


def timings(
    batch: Batch,
    checkpoints: Mapping[str, Checkpoint | Unavailable],
    settings: Mapping[str, Any],
    time: Callable[..., Rows],
    recipe: Recipe | None = None,
) -> Rows:
    """`time` takes a checkpoint and `hardware`. One that is not at hand gets a row that says why."""
    inputs = [settings, {name: getattr(own, "identity", None) for name, own in checkpoints.items()}]
    work = partial(_time_each, batch, checkpoints, settings, time, recipe)
    return [
        {"model": one.model, **row, "busy": one.busy}
        for one in measured(batch, settings["probe"], inputs, work)
        for row in (one.run.record["timings"] if one.run else [{"note": one.unavailable}])
    ]


def _time_each(
    batch: Batch,
    checkpoints: Mapping[str, Checkpoint | Unavailable],
    settings: Mapping[str, Any],
    time: Callable[..., Rows],
    recipe: Recipe | None,
) -> list[Measurement]:
    hardware, found = Hardware.choose(batch.device, recipe), []
    # Unlike a score, a speed belongs to the machine and the libraries.
    machine = {
        "engine": {**hardware.describe(), "flash": hardware.flash},
        "engine_version": ENGINE_VERSION,
        "libraries": [version("torch"), version("transformers")],
    }
    for name, checkpoint in checkpoints.items():
        try:
            own = {**settings, "checkpoint": at_hand(checkpoint).identity, **machine}
            measure = partial(time, checkpoint, hardware=hardware)
            run = _stored_timing(batch, f"{name}, {settings['probe']}", own, measure)
            found.append(Measurement("", name, run))
        except Unavailable as error:
            found.append(Measurement("", name, unavailable=str(error)))
    return found


def _stored_timing(
    batch: Batch, title: str, settings: Mapping[str, Any], measure: Callable[[], Rows]
) -> StoredRun:
    """One from a busy machine is stored under a key of its own, and serves only while the machine is busy."""
    store, busy_settings = batch.store, {**settings, "busy": True}
    quiet_key, busy_key = make_key(settings), make_key(busy_settings)
    if quiet_key not in store:
        with store.claim(quiet_key):
            if quiet_key not in store and (busy_key not in store or wait_for_quiet(batch.device)):
                rows, was_busy = watched(batch.device, measure)
                own = busy_settings if was_busy else settings
                record = {"title": title, "settings": own, "timings": rows, **provenance()}
                store.add_run(make_key(own), record, {})
    return store[quiet_key if quiet_key in store else busy_key]


def at_hand(found: Any) -> Any:
    if isinstance(found, Unavailable):
        raise found
    return found


def _restored(batch: Batch, rows: Sequence[dict[str, Any]]) -> list[Measurement]:
    return [_found(Measurement(**row), row["run"] and batch.store[row["run"]]) for row in rows]


def _found(one: Measurement, run: StoredRun | None) -> Measurement:
    if run is None or run.is_whole:
        return replace(one, run=run)
    return replace(one, run=None, unavailable="It is missing or damaged. Run the notebook again.")

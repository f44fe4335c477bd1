"""Executing one run into the store, once, whoever else is at work there."""

from dataclasses import dataclass
from typing import Any, Literal

import torch

from clinhelpers.encoder.allowance import allowed_cores, using_threads
from clinhelpers.encoder.sharing import using_device
from clinhelpers.errors import TrainingError
from clinhelpers.study.run import Run, Trained
from clinhelpers.study.store import Store
from clinhelpers.tasks.model import Model
from clinhelpers.training.snapshot import Snapshot

Keep = bool | Literal["if trained"]  # The latter never trains a stored run again for its weights.


class Leader:
    """The best trial that this process has trained. If it wins, it is the first seed's model too."""

    def __init__(self) -> None:
        self._best: tuple[float, Run, Trained] | None = None

    def __reduce__(self) -> Any:
        return Leader, ()  # A model never travels to a worker.

    def offer(self, score: float, run: Run, trained: Trained) -> None:
        if not trained.facts["pruned"] and (self._best is None or score > self._best[0]):
            self._best = score, run, trained

    def take(self, run: Run) -> Trained | None:
        best, self._best = self._best, None
        fits = best and (best[1].recipe, best[1].seed) == (run.recipe, run.seed) and run.share.use != "refit"
        return best[2] if best and fits else None


@dataclass(frozen=True)
class Job:
    run: Run
    title: str
    leader: Leader
    keep_weights: Keep = False

    def is_done(self, store: Store) -> bool:
        return self.run.key in store and (self.keep_weights is not True or store[self.run.key].has_weights)

    def __call__(self, store: Store, device: str) -> None:
        run, key = self.run, self.run.key
        with store.claim(key) as last_epoch:
            if self.is_done(store):
                return
            with using_device(device), using_threads(self._threads(store)):
                trained = None if run.is_trial else self.leader.take(run)
                try:
                    trained = trained or run.train(device, self.title, Snapshot(last_epoch))
                except TrainingError as error:
                    if not run.is_trial:
                        raise
                    store.add_run(key, run.record(self.title, diverged=str(error), splits={}), {})
                    return
                if key not in store:
                    run.add_to(store, self.title, trained)
            if run.is_trial:
                self.leader.offer(store[key].validation_score or 0, run, trained)
            if self.keep_weights and isinstance(trained.model, Model):
                store.add_weights(key, trained.model.save)

    def _threads(self, store: Store) -> int:
        """A stored run that is trained again for its weights gets its old threads, and so its old scores."""
        engine = store[self.run.key].record.get("engine", {}) if self.run.key in store else {}
        return min(engine["threads"], allowed_cores()) if "threads" in engine else torch.get_num_threads()

"""Runs that depend on each other: a search, then the seeds, then their refits."""

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import NamedTuple

from clinhelpers.errors import TrainingError
from clinhelpers.recipe import Recipe
from clinhelpers.study.jobs import Job, Keep, Leader
from clinhelpers.study.plan import Plan
from clinhelpers.study.run import Run
from clinhelpers.study.search import search
from clinhelpers.study.store import Store, make_key


class Finished(NamedTuple):
    """The recipe that was chosen, and the keys of a run per seed and of the trials."""

    recipe: Recipe
    runs: list[str]
    trials: list[str]


@dataclass(frozen=True)
class Chain:
    """`run` has the plan's recipe and first seed. `keep_weights` applies to that seed."""

    run: Run
    plan: Plan
    title: str
    keep_weights: Keep = False

    @property
    def key(self) -> str:
        return make_key([self.run.key, self.plan.model_dump(), self.keep_weights])

    def steps(self, store: Store) -> Generator[list[Job], None, Finished]:
        """Yields jobs that can run side by side. They must all be done before it goes on."""
        chosen, trials, leader = self.run, list[str](), Leader()
        if not chosen.is_seeded:
            yield [Job(chosen, self.title, leader)]
            return Finished(chosen.recipe, [chosen.key], [])
        if proposer := self.plan.proposer():
            chosen, trials = yield from search(chosen, proposer, store, self.title, leader)
        jobs = [
            Job(replace(chosen, seed=seed), f"{self.title}, seed {seed}", leader) for seed in self.plan.seeds
        ]
        if self.plan.refit:
            first = [
                replace(job, run=job.run.used_to("choose"), title=f"{job.title}, epochs") for job in jobs
            ]
            yield first
            records = [_record(store, job) for job in first]
            jobs = [replace(job, run=job.run.refitted(own)) for job, own in zip(jobs, records, strict=True)]
        yield [replace(jobs[0], keep_weights=self.keep_weights), *jobs[1:]]
        for job in jobs:
            _record(store, job)
        return Finished(chosen.recipe, [job.run.key for job in jobs], trials)


def _record(store: Store, job: Job) -> dict:
    """It may have been stored as a trial, which is kept even if it diverged."""
    if cause := (record := store[job.run.key].record).get("diverged"):
        raise TrainingError(cause)
    return record

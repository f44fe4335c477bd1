"""Choosing a recipe on validation data. A trial is a stored run that never sees the test split.

Trials come in rounds. What is proposed and what is pruned depends only on earlier rounds, so a search that
is run again meets the same trials, finds them in the store and goes on.
"""

from collections.abc import Generator
from dataclasses import replace

from clinhelpers.errors import TrainingError
from clinhelpers.study.jobs import Job, Leader
from clinhelpers.study.proposals import Proposer
from clinhelpers.study.run import Run
from clinhelpers.study.store import Store, StoredRun


def search(
    run: Run, proposer: Proposer, store: Store, title: str, leader: Leader
) -> Generator[list[Job], None, tuple[Run, list[str]]]:
    """Yields each round, and returns the run that scores best, with the trials' keys.

    A tie goes to the earlier trial, and one that diverges loses.
    """
    unread, trials, done = replace(run.used_to("choose"), is_trial=True), list[Run](), list[StoredRun]()
    while proposals := proposer.next_round(done):
        bars = proposer.bars(done, run.recipe.epochs)
        own = [replace(unread.changed(**proposal), bars=bars) for proposal in proposals]
        yield [Job(trial, f"{title}, trial {n}", leader) for n, trial in enumerate(own, len(trials) + 1)]
        trials, done = trials + own, done + [store[trial.key] for trial in own]
    scores = [-1 if trial.validation_score is None else trial.validation_score for trial in done]
    if max(scores) < 0:
        raise TrainingError("Training diverged at every learning rate. Try lower ones, or precision='fp32'.")
    return replace(run, recipe=trials[scores.index(max(scores))].recipe), [trial.key for trial in trials]

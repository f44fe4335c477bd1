"""Choosing a recipe on validation data. A trial is a stored run that never sees the test split.

Trials come in rounds. What is proposed and what is pruned depends only on earlier rounds, so a search that
is run again meets the same trials, finds them in the store and goes on.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from clinhelpers.errors import TrainingError
from clinhelpers.study.proposals import Proposer
from clinhelpers.study.run import Run, Trained
from clinhelpers.study.store import Store, StoredRun


class Choice(NamedTuple):
    run: Run
    trials: list[str]
    trained: Trained | None  # The winner's model, if it was trained just now. It is the first seed's too.


def search(run: Run, proposer: Proposer | None, store: Store, device: str, name: str) -> Choice:
    """The run that scores best. A tie goes to the earlier trial, and one that diverges loses."""
    if proposer is None:
        return Choice(run, [], None)
    unread = replace(
        run, splits=replace(run.splits, test=[]), problem=replace(run.problem, word_scores=False)
    )
    keys: list[str] = []
    best, best_score = None, -1.0
    while proposals := proposer.next_round([store[key] for key in keys]):
        bars = _bars([store[key] for key in keys], run.recipe.epochs, proposer.prune_from)
        for proposal in proposals:
            trial, title = replace(unread.changed(**proposal), bars=bars), f"{name}, trial {len(keys) + 1}"
            trained = None if trial.key in store else _attempt(trial, store, device, title)
            keys.append(trial.key)
            if (score := store[trial.key].validation_score) is not None and score > best_score:
                best, best_score = Choice(run.changed(**proposal), keys, trained), score
            del trained  # Otherwise a third model would be in memory during the next trial.
    if best is None:
        raise TrainingError(
            f"{name}: training diverged at every learning rate. Try lower ones, or precision='fp32'."
        )
    return best


def _bars(earlier: Sequence[StoredRun], epochs: int, prune_from: int | None) -> tuple[float, ...]:
    """For each epoch but the last, the median of the best scores that finished trials had by then."""
    finished = [trial for trial in earlier if trial.state == "finished"]
    if not finished or prune_from is None or prune_from >= epochs:
        return ()
    bests = [list(accumulate(trial.curve, max)) for trial in finished]
    return tuple(
        median(own[:epoch][-1] for own in bests) if epoch >= prune_from else 0.0 for epoch in range(1, epochs)
    )


def _attempt(trial: Run, store: Store, device: str, name: str) -> Trained | None:
    store.prepare()
    try:
        trained = trial.train(device, name)
    except TrainingError as error:
        store.add_run(trial.key, trial.record(diverged=str(error), splits={}), {})
        return None
    trial.add_to(store, trained)
    return trained

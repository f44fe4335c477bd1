"""A study's list of runs, from which every table is computed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from clinhelpers.problem import Task
from clinhelpers.study.store import Store, make_key, read_json

if TYPE_CHECKING:
    from clinhelpers.study.study import Study
    from clinhelpers.training.splits import Splits


@dataclass(frozen=True)
class Entry:
    """One model on one corpus: a run per seed, or the reason why there is none.

    Attributes:
        registered: False for a user's own files, to which no published score applies.
        trained_on: "train", or "train+validation".
        trials: The runs that chose the recipe.
        development: Whether what its runs call test is the corpus's official development set.
        sampled: Whether Optuna proposed them. Otherwise they are a grid of learning rates.
        seen_source: The collection that the corpus is drawn from, if the model was pre-trained on it.
        folds: With several, each run pools that many, and the trials are those of the first.
        failed: Whether it is unavailable because a run did not finish.
    """

    corpus: str
    model: str
    task: Task = "tagging"
    protocol: str = ""
    runs: Sequence[str] = ()
    trained_on: str = "train"
    unavailable: str = ""
    invented: bool = False
    registered: bool = False
    private: bool = True
    trials: Sequence[str] = ()
    phase: str = ""
    seen_source: str = ""
    sampled: bool = False
    development: bool = False
    folds: int = 1
    failed: bool = False


@dataclass(frozen=True, repr=False)
class Manifest:
    """`study` and `documents` (by run key) are not stored: they join a live study's runs to their text."""

    path: Path
    entries: Sequence[Entry]
    documents: Mapping[str, "Splits"] = field(default_factory=dict)
    study: "Study | None" = None

    @property
    def store(self) -> Store:
        return Store(self.path.parent)

    def without_lost_runs(self) -> "Manifest":
        """A row with a run that was removed or damaged says so, and is never scored on the rest."""
        store, cause = self.store, "One of its runs is missing or damaged. Run the study again to replace it."
        entries = [
            own
            if all(key in store for key in (*own.runs, *own.trials))
            else replace(own, runs=(), trials=(), sampled=False, unavailable=cause)
            for own in self.entries
        ]
        return replace(self, entries=entries)

    @staticmethod
    def write(store: Store, entries: Sequence[Entry]) -> Path:
        content = {"entries": [asdict(entry) for entry in entries]}
        return store.add_json(f"study-{make_key(content)}", content)

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        return cls(path, [Entry(**entry) for entry in read_json(path)["entries"]])

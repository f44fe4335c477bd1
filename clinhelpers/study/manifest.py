"""A study's list of runs, from which every table is computed."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from clinhelpers.problem import Task
from clinhelpers.study.store import Store, read_json

if TYPE_CHECKING:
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


@dataclass(frozen=True, repr=False)
class Manifest:
    """`documents`, by run key, is not stored: it lets a live study join its runs to their text again."""

    path: Path
    entries: Sequence[Entry]
    documents: Mapping[str, "Splits"] = field(default_factory=dict)

    @property
    def store(self) -> Store:
        return Store(self.path.parent)

    @staticmethod
    def write(store: Store, entries: Sequence[Entry]) -> Path:
        return store.add_manifest({"entries": [asdict(entry) for entry in entries]})

    @classmethod
    def read(cls, path: Path) -> "Manifest":
        return cls(path, [Entry(**entry) for entry in read_json(path)["entries"]])

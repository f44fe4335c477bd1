"""What each step of a notebook last gave, so that it can be redrawn without corpora or checkpoints."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from clinhelpers.errors import Unavailable
from clinhelpers.paths import SHIPPED_RUNS
from clinhelpers.study.store import Damaged, Store, make_key, read_json


@dataclass(frozen=True)
class Memory:
    """`request` is the notebook and the parameters that decide its results."""

    store: Store
    request: Mapping[str, Any]
    redraws: bool = False

    @classmethod
    def for_redrawing(cls, store: Store, request: Mapping[str, Any]) -> Self:
        """From the user's store or, if that has nothing, from the runs that come with the package."""
        for memory in (cls(own, request, True) for own in (store, Store(SHIPPED_RUNS))):
            if memory.recall("study") is not None:
                return memory
        raise Unavailable(
            f"{store.folder} holds no study of this notebook with this profile and these parameters. "
            "Give the same ones as when it ran, or see: clinhelpers runs list"
        )

    def note(self, step: str, value: Any, runs: Sequence[str], failed: bool = False) -> None:
        """An execution that only lacks corpora or checkpoints does not displace a fuller one."""
        if failed or (earlier := self._read(step)) is None or not set(runs) < set(earlier["runs"]):
            content = {"request": self.request, "step": step, "runs": list(runs), "value": value}
            self.store.add_json(self._name(step), content)

    def recall(self, step: str) -> Any:
        return (found := self._read(step, whole=not self.redraws)) and found["value"]

    def _read(self, step: str, whole: bool = True) -> dict[str, Any] | None:
        with suppress(Damaged):
            found = read_json(self.store.folder / f"{self._name(step)}.json")
            return found if not whole or all(key in self.store for key in found["runs"]) else None
        return None

    def _name(self, step: str) -> str:
        return f"step-{make_key([self.request, step])}"

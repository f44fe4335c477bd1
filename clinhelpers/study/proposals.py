"""Which recipes a search tries: a grid of learning rates, or Optuna's choices."""

from collections.abc import Sequence
from itertools import accumulate, chain
from statistics import median
from typing import Annotated, Any, Protocol

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from clinhelpers.study.store import StoredRun
from clinhelpers.validation import Checked

_RANDOM_ROUNDS = 2
_OUT_OF_REACH = 2.0


def _listed(value: Any) -> Any:
    """One value, a list, or values with spaces between them."""
    if isinstance(value, str):
        return value.split()
    return [value] if isinstance(value, int | float) else value


_Values = (BeforeValidator(_listed), AfterValidator(lambda values: sorted(set(values))))
_Range = Field(min_length=1, max_length=2)


class Search(Checked):
    """A search by Optuna. One value in the place of a range or a list fixes that setting.

    Attributes:
        learning_rate, warmup: The lowest and the highest. The rate is drawn on a log scale.
        batch_size: The sizes to choose from.
        per_round: Trials that are proposed together, knowing only the earlier rounds.
        prune_from: From this epoch on, a trial stops if it is behind the median of the earlier rounds'
            finished ones. None prunes nothing.
    """

    trials: int = Field(default=20, ge=1, le=10_000)
    learning_rate: Annotated[list[PositiveFloat], _Range, *_Values] = [1e-5, 1e-4]  # noqa: RUF012
    batch_size: Annotated[list[PositiveInt], Field(min_length=1), *_Values] = [8, 16, 32]  # noqa: RUF012
    warmup: Annotated[list[Annotated[float, Field(ge=0, lt=1)]], _Range, *_Values] = [0.0, 0.3]  # noqa: RUF012
    per_round: PositiveInt = 4
    prune_from: PositiveInt | None = 2
    seed: NonNegativeInt = 0


class Proposer(Protocol):
    def next_round(self, done: Sequence[StoredRun]) -> list[dict[str, Any]]:
        """Changes to the recipe, given all trials so far. None are left when the search is over."""

    def bars(self, done: Sequence[StoredRun], epochs: int) -> tuple[float, ...]:
        """The scores that the next round's trials must reach to go on, epoch by epoch."""


class Grid:
    """One round, from the lowest rate up. If that is pruned, its best rates then train in full."""

    def __init__(self, rates: Sequence[float], prune_after: int | None, epochs: int) -> None:
        self._rates, self._finalists = sorted(rates), max(len(rates) // 5, 2)
        self._prune_after = prune_after or epochs
        if self._prune_after * len(rates) + epochs * self._finalists >= epochs * len(rates):
            self._prune_after = 0  # It would save nothing.

    @property
    def trials(self) -> int:
        return len(self._rates) + self._finalists * bool(self._prune_after)

    def next_round(self, done: Sequence[StoredRun]) -> list[dict[str, Any]]:
        if not done:
            return [{"learning_rate": rate} for rate in self._rates]
        if not self._prune_after or len(done) > len(self._rates):
            return []
        alive = {rate: own for rate, own in zip(self._rates, done, strict=True) if own.state != "diverged"}
        # Early scores mislead: an untrained tagger finds entities by chance, and one that learns finds none.
        by_loss = sorted(alive, key=lambda rate: alive[rate].record["epochs"][-1]["loss"])
        by_score = sorted(by_loss, key=lambda rate: -(alive[rate].validation_score or 0))
        in_turns = list(dict.fromkeys(chain.from_iterable(zip(by_score, by_loss, strict=True))))
        return [{"learning_rate": rate} for rate in sorted(in_turns[: self._finalists])]

    def bars(self, done: Sequence[StoredRun], epochs: int) -> tuple[float, ...]:
        return (*[0.0] * (self._prune_after - 1), _OUT_OF_REACH) if self._prune_after and not done else ()


class Sampler:
    """Optuna's tree-structured Parzen estimator, after two rounds at random. It keeps no files."""

    def __init__(self, search: Search) -> None:
        import optuna  # It takes a second to import.

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=_RANDOM_ROUNDS * search.per_round, seed=search.seed % 2**32
        )
        self._study = optuna.create_study(direction="maximize", sampler=sampler)
        self._search, self._told = search, 0

    def next_round(self, done: Sequence[StoredRun]) -> list[dict[str, Any]]:
        for number in range(self._told, len(done)):  # A pruned trial counts with the score that it reached.
            self._study.tell(number, done[number].validation_score or 0.0)
        self._told = len(done)
        return [self._propose() for _ in range(min(self._search.per_round, self._search.trials - len(done)))]

    def bars(self, done: Sequence[StoredRun], epochs: int) -> tuple[float, ...]:
        """For each epoch but the last, the median of the best scores that finished trials had by then."""
        first, finished = self._search.prune_from, [trial for trial in done if trial.state == "finished"]
        if not finished or first is None or first >= epochs:
            return ()
        bests = [list(accumulate(trial.curve, max)) for trial in finished]
        return tuple(
            median(own[:epoch][-1] for own in bests) if epoch >= first else 0.0 for epoch in range(1, epochs)
        )

    def _propose(self) -> dict[str, Any]:
        trial, rates, warmups = self._study.ask(), self._search.learning_rate, self._search.warmup
        # Rounding keeps a trial's key the same on machines whose last digits differ.
        return {
            "learning_rate": float(f"{trial.suggest_float('rate', rates[0], rates[-1], log=True):.3g}"),
            "batch_size": trial.suggest_categorical("batch", self._search.batch_size),
            "warmup": min(round(trial.suggest_float("warmup", warmups[0], warmups[-1]), 3), warmups[-1]),
        }

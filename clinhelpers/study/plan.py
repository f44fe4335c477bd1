"""How one model is run on one corpus."""

from typing import Any

from pydantic import PositiveInt

from clinhelpers.errors import SettingError
from clinhelpers.recipe import Recipe
from clinhelpers.study.proposals import Grid, Proposer, Sampler, Search
from clinhelpers.study.typed import Rates, Seeds
from clinhelpers.training.splits import Cap
from clinhelpers.validation import Checked


class Plan(Checked):
    """How one model is run.

    Attributes:
        learning_rates: A grid to search on validation data with the first seed, in place of the recipe's.
        prune_after: Stop that grid's trials after this many epochs, and train only the best in full.
        search: The same by Optuna, over the learning rate, the batch size and the warm-up.
        refit: Choose the number of epochs on validation data, then train again on both splits.
        also_flat: Whether a span head is compared with flat tags, in a notebook that does so.
    """

    recipe: Recipe = Recipe()
    learning_rates: Rates = []  # noqa: RUF012
    prune_after: PositiveInt | None = None
    seeds: Seeds = [0, 1, 2]  # noqa: RUF012
    train_documents: Cap = "all"
    validation_documents: Cap = "all"
    refit: bool = False
    search: Search | None = None
    also_flat: bool = True

    def __init__(self, **values: Any) -> None:
        super().__init__(**values)
        if self.search and self.learning_rates:
            raise SettingError("Give several learning rates for a grid, or trials for a search, not both.")

    def settled(self, recipe: Recipe, **changes: object) -> "Plan":
        """Without a search."""
        recipe = recipe.model_copy(update=changes)
        return self.model_copy(update={"recipe": recipe, "learning_rates": [], "search": None})

    def proposer(self) -> Proposer | None:
        if self.search:
            return Sampler(self.search)
        return self._grid if self.learning_rates else None

    @property
    def trials(self) -> int:
        return self.search.trials if self.search else self._grid.trials

    @property
    def runs(self) -> int:
        return self.trials + len(self.seeds) * (1 + self.refit)

    @property
    def _grid(self) -> Grid:
        return Grid(self.learning_rates, self.prune_after, self.recipe.epochs)

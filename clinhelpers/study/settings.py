"""A notebook's parameters: a profile's values, overridden by whatever the user set."""

import os
import re
import tomllib
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from clinhelpers.corpora.record import Record
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.errors import SettingError, suggestion
from clinhelpers.formats.labelled import Empty
from clinhelpers.paths import NOTEBOOKS, workspace
from clinhelpers.recipe import Pooling, Recipe
from clinhelpers.study.proposals import Grid, Proposer, Sampler, Search
from clinhelpers.training.splits import Cap
from clinhelpers.validation import Checked

_RECIPE_SHORTCUTS = ("epochs", "batch_size", "pooling")


def _typed_list(value: Any) -> Any:
    """A list from what a person types on a command line: a,b or [a, b] or ["a", "b"]."""
    if isinstance(value, os.PathLike) or (isinstance(value, str) and Path(value).exists()):
        value = [value]
    elif isinstance(value, str):
        value = [item for part in value.strip("[]() ").split(",") if (item := part.strip(" '\""))]
    return [_typed_path(item) for item in value] if isinstance(value, list | tuple | range) else value


def _typed_path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def seed_list(value: Any) -> Any:
    """A number n stands for the seeds 0 to n - 1."""
    if isinstance(value, int) or (isinstance(value, str) and value.strip().isdecimal()):
        if not 0 < int(value) <= 1000:
            raise SettingError("Give a number of seeds from 1 to 1000, or a list of seeds")
        return list(range(int(value)))
    return _typed_list(value)


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, int | float) else _typed_list(value)


def _typed_mapping(value: Any) -> Any:
    """A dict from a=1,b=2 or {a: 1, b: 2}."""
    if not isinstance(value, str):
        return value
    pairs = [re.sub("[:=]", "=", item, count=1).partition("=") for item in _typed_list(value.strip("{} "))]
    return {name.strip(" '\""): setting.strip(" '\"") for name, _, setting in pairs}


def _distinct(items: list[Any]) -> list[Any]:
    if len(set(items)) < len(items):
        raise ValueError("an item is repeated")
    return items


Names = Annotated[list[str], BeforeValidator(_typed_list), AfterValidator(_distinct), Field(min_length=1)]
Seeds = Annotated[
    list[NonNegativeInt], BeforeValidator(seed_list), AfterValidator(_distinct), Field(min_length=1)
]
Rates = Annotated[list[PositiveFloat], BeforeValidator(_one_or_more), AfterValidator(_distinct)]
Lengths = Annotated[list[Annotated[int, Field(ge=16)]], BeforeValidator(_one_or_more), Field(min_length=1)]
Counts = Annotated[
    list[PositiveInt], BeforeValidator(_one_or_more), AfterValidator(_distinct), Field(min_length=1)
]
Shares = Annotated[
    list[Annotated[float, Field(gt=0, le=1)]], BeforeValidator(_one_or_more), Field(min_length=1)
]
Folder = Annotated[str, BeforeValidator(_typed_path)]


class Plan(Checked):
    """How one model is run.

    Attributes:
        learning_rates: A grid to search on validation data with the first seed, in place of the recipe's.
        search: The same by Optuna, over the learning rate, the batch size and the warm-up.
        refit: Choose the number of epochs on validation data, then train again on both splits.
        also_flat: Whether a span head is compared with flat tags, in a notebook that does so.
    """

    recipe: Recipe = Recipe()
    learning_rates: Rates = []  # noqa: RUF012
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

    def settled(self, recipe: Recipe) -> "Plan":
        return self.model_copy(update={"recipe": recipe, "learning_rates": [], "search": None})

    def proposer(self) -> Proposer | None:
        if self.search:
            return Sampler(self.search)
        return Grid(self.learning_rates) if self.learning_rates else None


class ProbePlan(Checked):
    """What is measured without fine-tuning. The notebook's first cell and docs/notebooks.md explain each."""

    models: Names
    texts: str
    terms: str
    codes: str
    timed_counts: Counts
    term_labels: list[str] | None = None
    masked_documents: Cap = "all"
    mask_rates: Shares = [0.15, 0.3, 0.5, 0.7]  # noqa: RUF012
    adapt_documents: Cap = "all"
    adapt_rate: Shares = [0.3, 0.15]  # noqa: RUF012
    adapt_recipe: dict[str, Any] = {}  # noqa: RUF012
    timed_length: PositiveInt = 512
    mapped_codes: Cap = "all"
    pooling: Pooling = "mean"


class Parameters(Checked):
    """What the user set. None leaves a value to the profile."""

    profile: str = "demo"
    corpora: Names | None = None
    models: Names | None = None
    folders: Annotated[dict[str, Folder], BeforeValidator(_typed_mapping)] | None = None
    phase_1: Names | None = None
    seeds: Seeds | None = None
    epochs: PositiveInt | None = None
    learning_rate: Annotated[Rates, Field(min_length=1)] | None = None
    batch_size: PositiveInt | None = None
    recipe: Annotated[dict[str, Any], BeforeValidator(_typed_mapping)] | None = None
    trials: NonNegativeInt | None = None
    search: Annotated[dict[str, Any], BeforeValidator(_typed_mapping)] | None = None
    code_depth: Cap | None = None
    top_codes: Cap | None = None
    empty: Empty | None = None
    train_documents: Cap | None = None
    validation_documents: Cap | None = None
    refit: bool | None = None
    timed_lengths: Lengths | None = None
    timed_documents: PositiveInt | None = None
    timed_counts: Counts | None = None
    texts: Folder | None = None
    terms: Folder | None = None
    masked_documents: Cap | None = None
    mask_rates: Shares | None = None
    adapt_documents: Cap | None = None
    adapt_rate: Annotated[Shares, Field(max_length=2)] | None = None
    adapt_recipe: Annotated[dict[str, Any], BeforeValidator(_typed_mapping)] | None = None
    pooling: Pooling | None = None
    device: str = "auto"
    download: bool = True
    show_text: bool = False
    data_dir: Folder | None = None
    runs_dir: Folder | None = None
    out_dir: Folder | None = None


class Settings:
    """Checks a notebook's parameters and fills in the rest from notebooks/<notebook>.toml."""

    def __init__(self, notebook: str, **parameters: Any) -> None:
        self.notebook = notebook
        self.given = given = Parameters(**parameters)
        profiles = tomllib.loads((NOTEBOOKS / f"{notebook}.toml").read_text(encoding="utf-8"))
        if given.profile not in profiles:
            raise SettingError(f"Unknown profile {given.profile}. {suggestion(given.profile, profiles)}")
        profile = profiles[given.profile]
        self.corpora: list[str] = given.corpora or profile["corpora"]
        self.labels: dict[str, list[str]] = profile.get("labels", {})
        self.models: list[str] = list(
            dict.fromkeys(
                [*(given.models or profile["models"]), *(given.phase_1 or ()), *(given.folders or ())]
            )
        )
        timing = {"lengths": given.timed_lengths, "documents": given.timed_documents}
        self.timing: dict[str, Any] = profile.get("timing", {}) | {name: v for name, v in timing.items() if v}
        codes = given.model_dump(include={"code_depth", "top_codes"}, exclude_none=True)
        self.codes = {name: v for name, v in (profile.get("codes", {}) | codes).items() if v != "all"}
        self.word_scores: bool = profile.get("word_scores", False)
        self.half_for_training: bool = profile.get("half_for_training", False)
        self._probes: dict[str, Any] = profile.get("probes", {})
        self.plans: dict[tuple[str, str], Plan] = {}
        for corpus, model in product(self.corpora, self.models):
            own = profile.get("for_model", {}).get(model, {})
            usual = own.get("corpora", self.corpora)
            # A model without corpora lends only its tokenizer, unless the user names it.
            if corpus in usual or (given.corpora if usual else given.models):
                closer = (layer.get("for_corpus", {}).get(corpus, {}) for layer in (profile, own))
                self.plans[corpus, model] = self._plan(profile, own, *closer)

    @classmethod
    def from_notebook(cls, notebook: str, variables: Mapping[str, Any]) -> "Settings":
        """Takes the parameters from a running notebook's globals()."""
        return cls(
            notebook, **{name: variables[name] for name in Parameters.model_fields if name in variables}
        )

    @property
    def probes(self) -> ProbePlan:
        given = self.given.model_dump(include=set(ProbePlan.model_fields), exclude_none=True)
        recipe = self._probes.get("adapt_recipe", {}) | given.get("adapt_recipe", {})
        return ProbePlan(**{"models": self.models, **self._probes, **given, "adapt_recipe": recipe})

    @property
    def uses_own_files(self) -> bool:
        names = [*self.corpora, *filter(None, [self.given.texts, self.given.terms])]
        return any(name not in REGISTRY or self._is_supplied(REGISTRY[name]) for name in names)

    @property
    def out_folder(self) -> Path:
        if self.given.out_dir:
            root = Path(self.given.out_dir).expanduser()
        else:
            # figures/laptop is under version control, so nothing about a user's own files may land there.
            models = [*self.models, *(self.given.folders or {}).values()]
            own = self.uses_own_files or any(Path(model).expanduser().exists() for model in models)
            root = workspace() / "figures" / ("own" if own else "")
        return root / self.given.profile / self.notebook

    def _is_supplied(self, record: Record) -> bool:
        return record.format == "any" and not record.invented and record.is_present(self.given.data_dir)

    def _plan(self, *layers: dict[str, Any]) -> Plan:
        given = self.given.model_dump(exclude_none=True)
        values: dict[str, Any] = {}
        recipe: dict[str, Any] = {}
        search: dict[str, Any] = {}
        for layer in (*layers, given):
            if "learning_rate" in layer.get("recipe", {}):  # One rate replaces an earlier layer's grid.
                values["learning_rates"] = []
            values |= {name: value for name, value in layer.items() if name in Plan.model_fields}
            recipe |= layer.get("recipe", {})
            search |= layer.get("search", {})
        recipe |= {name: given[name] for name in _RECIPE_SHORTCUTS if name in given}
        values["search"] = self._search(search)
        rates = given.get("learning_rate") or ([] if values["search"] else values.get("learning_rates", []))
        if len(rates) == 1:  # A grid of one needs no search.
            recipe["learning_rate"], rates = rates[0], []
        return Plan(**{**values, "recipe": Recipe(**recipe), "learning_rates": rates})

    def _search(self, ranges: dict[str, Any]) -> Search | None:
        """What the user fixed is not searched, and their grid replaces a profile's search."""
        given = self.given
        is_asked = bool(given.trials or given.search)
        is_grid = len(given.learning_rate or ()) > 1
        if given.trials == 0 or not (is_asked or (ranges.get("trials") and not is_grid)):
            return None
        own = (given.recipe or {}) | given.model_dump(exclude_none=True)
        names = ("trials", "batch_size", "warmup", *["learning_rate"] * (not is_grid))
        return Search(**ranges | {name: own[name] for name in names if name in own})

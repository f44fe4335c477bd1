"""A notebook's parameters: a profile's values, overridden by whatever the user set."""

import copy
import re
import sys
import tomllib
from collections.abc import MutableMapping
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpora.shortlist import Language
from clinhelpers.errors import SettingError, suggestion
from clinhelpers.formats.columns import Empty
from clinhelpers.paths import NOTEBOOKS, data_folder, workspace
from clinhelpers.recipe import Pooling, Recipe
from clinhelpers.study.cells import forget_results, parameter_names
from clinhelpers.study.cluster import Cluster
from clinhelpers.study.executors import AUTO, require_known
from clinhelpers.study.plan import Plan
from clinhelpers.study.proposals import Search
from clinhelpers.study.typed import (
    Column,
    Columns,
    Counts,
    Folder,
    Folders,
    Lengths,
    Names,
    Rates,
    Seeds,
    Shares,
    Values,
)
from clinhelpers.tracebacks import guard_notebook
from clinhelpers.training.splits import Cap
from clinhelpers.validation import Checked

OWN_NOTES = "your_notes"
_RECIPE_SHORTCUTS = ("epochs", "batch_size", "pooling")
# These say where and how it runs, and change no result.
_PLACEMENT = {
    *("device", "executor", "slurm", "download", "show_text", "keep_weights", "redraw"),
    *("data_dir", "runs_dir", "out_dir"),
}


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
    pooling: Pooling | None = None


class Parameters(Checked):
    """What the user set. None leaves a value to the profile."""

    profile: str = "demo"
    path: Folder | None = None
    text: Columns | None = None
    label: Columns | None = None
    group: Column | None = None
    split: Column | None = None
    sheet: str | None = None
    encoding: str | None = None
    label_separator: Column | None = None
    inclusive_ends: bool | None = None
    metric: str | None = None
    language: Language | None = None
    finalists: PositiveInt | None = None
    choose: Folder | None = None
    folds: Annotated[int, Field(ge=1, le=20)] | Literal["auto"] | None = None
    corpora: Names | None = None
    models: Names | None = None
    folders: Folders | None = None
    phase_1: Names | None = None
    seeds: Seeds | None = None
    epochs: PositiveInt | None = None
    learning_rate: Annotated[Rates, Field(min_length=1)] | None = None
    prune_after: PositiveInt | None = None
    batch_size: PositiveInt | None = None
    recipe: Values | None = None
    trials: NonNegativeInt | None = None
    search: Values | None = None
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
    adapt_recipe: Values | None = None
    pooling: Pooling | None = None
    device: str = "auto"
    executor: Any = AUTO
    slurm: Values | None = None
    keep_weights: bool | None = None
    redraw: bool = False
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
        self.output: dict[str, list[str]] = profiles.pop("output")
        self.profile_names = list(profiles)
        if given.profile not in profiles:
            raise SettingError(f"Unknown profile {given.profile}. {suggestion(given.profile, profiles)}")
        if given.path and given.corpora:
            raise SettingError("Give a path or corpora, not both.")
        require_known(given.executor)
        self.profile = profile = profiles[given.profile]
        self.cluster = Cluster(**given.slurm or {})
        self.corpora: list[str] = [given.path] if given.path else given.corpora or profile["corpora"]
        own = profile.get("for_corpus", {}).get(next(iter(self.corpora), ""), {})
        self.folds: Any = given.folds or (profile | own).get("folds", 1)
        self.keep_weights: bool = (
            profile.get("keep_weights", False) if given.keep_weights is None else given.keep_weights
        )
        self.insists = not given.redraw  # On having what the user named.
        self.files: dict[str, Any] = {
            "data_dir": data_folder(given.data_dir).absolute(),
            "download": given.download and not given.redraw,
            "encoding": given.encoding,
        }
        self.models: list[str] = list(
            dict.fromkeys(
                [*(given.models or profile["models"]), *(given.phase_1 or ()), *(given.folders or ())]
            )
        )
        timing = {"lengths": given.timed_lengths, "documents": given.timed_documents}
        self.timing: dict[str, Any] = profile.get("timing", {}) | {name: v for name, v in timing.items() if v}
        codes = given.model_dump(include={"code_depth", "top_codes"}, exclude_none=True)
        self.codes = {name: v for name, v in (profile.get("codes", {}) | codes).items() if v != "all"}
        self._probes: dict[str, Any] = profile.get("probes", {})
        self.plan("", "")  # A wrong recipe is refused now, even if no model is known yet.
        self.plans: dict[tuple[str, str], Plan] = {}
        for corpus, model in product(self.corpora, self.models):
            usual = profile.get("for_model", {}).get(model, {}).get("corpora", self.corpora)
            # A model without corpora lends only its tokenizer, unless the user names it.
            if corpus in usual or ((given.corpora or given.path) if usual else given.models):
                self.plans[corpus, model] = self.plan(corpus, model)

    @classmethod
    def from_notebook(cls, notebook: str, variables: MutableMapping[str, Any]) -> "Settings":
        """Takes the parameters from a running notebook's globals(), and keeps text out of its errors.

        If they have changed, what the later cells computed from the earlier ones is forgotten.
        """
        guard_notebook(quote=variables.get("show_text") is True)
        settings = cls(notebook, **{name: variables[name] for name in parameter_names(notebook, variables)})
        earlier = variables.get("settings")
        has_changed = isinstance(earlier, Settings) and (
            earlier.request != settings.request or earlier.files["data_dir"] != settings.files["data_dir"]
        )
        if has_changed and forget_results(notebook, variables):
            print("The parameters have changed. Run all the cells below again.", file=sys.stderr)
        return settings

    def plan(self, corpus: str, model: str, suited: dict[str, Any] | None = None) -> Plan:
        """What the profile or the user sets wins over what is `suited`."""
        own = self.profile.get("for_model", {}).get(model, {})
        closer = (layer.get("for_corpus", {}).get(corpus, {}) for layer in (self.profile, own))
        return self._plan(suited or {}, self.profile, own, *closer)

    def as_it_stands(self) -> "Settings":
        """A copy that downloads nothing, and for which anything may be missing."""
        own = copy.copy(self)
        own.files, own.insists = self.files | {"download": False}, False
        return own

    @property
    def request(self) -> dict[str, Any]:
        """The notebook, and those of the user's parameters that decide its results."""
        return {"notebook": self.notebook, **self.given.model_dump(exclude=_PLACEMENT, exclude_none=True)}

    @property
    def probes(self) -> ProbePlan:
        given = self.given.model_dump(include=set(ProbePlan.model_fields), exclude_none=True)
        recipe = self._probes.get("adapt_recipe", {}) | given.get("adapt_recipe", {})
        return ProbePlan(**{"models": self.models, **self._probes, **given, "adapt_recipe": recipe})

    @property
    def uses_own_files(self) -> bool:
        names = [*self.corpora, *filter(None, [self.given.texts, self.given.terms])]
        return any(map(self.is_own, names))

    @property
    def out_folder(self) -> Path:
        if self.notebook == OWN_NOTES and self.given.path:
            usual = (
                workspace() / "figures" / "own" / re.sub(r"\W+", "-", Path(self.given.path).resolve().name)
            )
            return Path(self.given.out_dir or usual).expanduser()
        if self.given.out_dir:
            root = Path(self.given.out_dir).expanduser()
        else:
            # figures/laptop is under version control, so nothing about a user's own files may land there.
            models = [*self.models, *(self.given.folders or {}).values()]
            own = self.uses_own_files or any(Path(model).expanduser().exists() for model in models)
            root = workspace() / "figures" / ("own" if own else "") / ("redrawn" * self.given.redraw)
        return root / self.given.profile / self.notebook

    def is_own(self, corpus: str) -> bool:
        """Whether it is the user's own data, even if under a registered name."""
        if (record := REGISTRY.get(corpus)) is None:
            return True
        return record.format == "any" and not record.invented and record.is_present(self.given.data_dir)

    def _plan(self, *layers: dict[str, Any]) -> Plan:
        given = self.given.model_dump(exclude={"executor"}, exclude_none=True)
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
        own = (given.recipe or {}) | given.model_dump(exclude={"executor"}, exclude_none=True)
        names = ("trials", "batch_size", "warmup", *["learning_rate"] * (not is_grid))
        return Search(**ranges | {name: own[name] for name in names if name in own})

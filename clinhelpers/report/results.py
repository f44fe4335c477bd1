"""Everything that can be said about a study, computed from its stored runs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import pandas as pd

from clinhelpers.corpus import DEVELOPMENT
from clinhelpers.errors import SettingError, Unavailable, suggestion
from clinhelpers.paths import PathLike
from clinhelpers.problem import Task
from clinhelpers.report import labels, mistakes, tables, training, trials
from clinhelpers.report.highlight import Html, hidden, message
from clinhelpers.report.outcome import Outcome, by_model
from clinhelpers.report.output import RESULTS, file_names, report_draft
from clinhelpers.report.scores import TEST_NOISE_ONLY, differences, score_rows, tidy, unavailable_row
from clinhelpers.report.table import INVENTED, Table, extremes, write_csv
from clinhelpers.scoring.metrics import ALL_METRICS
from clinhelpers.study.manifest import Manifest
from clinhelpers.training.splits import Splits

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clinhelpers.study.settings import Settings


class Results:
    """Made from a study's manifest, or from the path of a stored one.

    Tables show the test split, or the validation split of a study that left test unread. `averages`
    ends the table with each tagger's averages over the corpora.
    """

    def __init__(self, manifest: Manifest | PathLike, averages: bool = True) -> None:
        self._averages, self._differences = averages, dict[str | None, pd.DataFrame]()
        manifest = manifest if isinstance(manifest, Manifest) else Manifest.read(Path(manifest))
        self.manifest, store = manifest.without_lost_runs(), manifest.store
        self._all = [
            Outcome(entry, store, split)
            for entry in self.manifest.entries
            if entry.runs
            for split in store[entry.runs[0]].record["splits"]
        ]
        self.split = "validation" if {outcome.split for outcome in self._all} == {"validation"} else "test"
        self.outcomes = [outcome for outcome in self._all if outcome.split == self.split]

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    @property
    def settings(self) -> "Settings | None":
        """Those of the notebook that computed these results, if one did."""
        return self.manifest.study.settings if self.manifest.study else None

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per corpus, model and metric: the columns of results.csv."""
        rows = [row for outcome in self.outcomes for row in score_rows(outcome)]
        missing = [unavailable_row(entry, self.split) for entry in self.manifest.entries if not entry.runs]
        return tidy([*rows, *missing])

    @cached_property
    def validation_scores(self) -> pd.DataFrame:
        return tidy(
            [row for outcome in self._all if outcome.split == "validation" for row in score_rows(outcome)]
        )

    def table(self, task: Task | None = None) -> Table:
        """The scores per corpus and model, of all corpora or of those with one kind of task."""
        entries = [entry for entry in self.manifest.entries if task in (None, entry.task)]
        name = f"scores-{task}" if task and len(self._tasks) > 1 else "scores"
        return tables.score_table(name, entries, self._of(task), self._averages, self.data)

    def types(self, corpus: str | None = None) -> Table:
        """Precision, recall and F1 per entity type or label."""
        return tables.type_table(self._on(corpus), self.data)

    def runs(self) -> Table:
        return training.run_table(self.outcomes, self.data)

    def search(self) -> Table:
        """The validation score at each learning rate that was tried."""
        return training.search_table(self.outcomes, self.manifest.store)

    def trials(self) -> Table:
        """Every trial of Optuna's searches."""
        return trials.trial_table(self.outcomes, self.manifest.store)

    def plot_trials(self) -> "Figure":
        return trials.trial_figure(self.outcomes, self.manifest.store)

    def thresholds(self) -> Table:
        """The classifiers' areas and averages, as they answer and at thresholds tuned on validation data."""
        return labels.threshold_table(self._of("classification"), self.data)

    def tokens(self) -> Table:
        """Token-level scores beside entity-level F1, of the taggers that stored their words' scores."""
        return labels.token_table(self.outcomes, self.data)

    def classes(self, corpus: str | None = None) -> Table:
        """AUROC, precision, recall and F1 per label, or per type of word."""
        return labels.class_table(self._on(corpus), self.data)

    def plot_curves(self, kind: Literal["roc", "precision-recall"] = "roc") -> "Figure":
        from clinhelpers.report.curves import curve_figure

        return curve_figure(list(filter(labels.has_probabilities, self.outcomes)), kind, self.data)

    def compare(self, metric: str | None = None) -> pd.DataFrame:
        """A paired test for every two models on every corpus, by default in that corpus's main metric."""
        if metric not in (None, *ALL_METRICS):
            raise SettingError(f"Unknown metric {metric}. {suggestion(str(metric), ALL_METRICS)}")
        if metric not in self._differences:
            self._differences[metric] = differences(self.outcomes, metric)
        return self._differences[metric].copy()

    def gains(self, metric: str | None = None) -> Table:
        """`compare`, as a table to read."""
        return tables.gain_table(f"gains-{metric}" if metric else "gains", self.compare(metric), self.data)

    @property
    def main_scores(self) -> pd.DataFrame:
        """The rows of `scores` that are in their corpus's main metric."""
        metrics = {outcome.entry.corpus: outcome.problem.metric for outcome in self.outcomes}
        return self.scores[self.scores["metric"] == self.scores["corpus"].map(metrics)].dropna(subset="value")

    def plot(self) -> "Figure":
        from clinhelpers.report.figures import score_figure  # seaborn takes a second to import.

        return score_figure(self.main_scores, self.caption(self.main_scores))

    def caption(self, keep: pd.DataFrame) -> str:
        """For these rows of `scores`: the split, and each model's training size and seeds."""
        pairs = set(zip(keep["corpus"], keep["model"], strict=True))
        outcomes = [o for o in self.outcomes if (o.entry.corpus, o.entry.model) in pairs]
        return " ".join([self.data, *map(_describe_training, by_model(outcomes))])

    def errors(self, show_text: bool = False) -> pd.DataFrame:
        """A row per mistake and seed. A private corpus's ids and text are added only with `show_text`."""
        return mistakes.mistake_frame(
            (outcome, self._documents(outcome, show_text)) for outcome in self.outcomes
        )

    def error_counts(self) -> Table:
        """The taggers' entities by outcome."""
        return mistakes.error_table(self._of("tagging"), self.data)

    def confusions(self) -> Table:
        """The classifiers' commonest mistakes."""
        return mistakes.confusion_table(self._of("classification"), self.data)

    def show_errors(
        self,
        corpus: str | None = None,
        model: str | None = None,
        per_kind: int = 2,
        show_text: bool = False,
        task: Task | None = None,
    ) -> Html:
        """Examples of each kind of mistake, from the first seed of the first match that has any."""
        matching = [
            o for o in self._of(task) if corpus in (None, o.entry.corpus) and model in (None, o.entry.model)
        ]
        if not matching:
            return message("There is no run of that model on that corpus.")
        outcome = next((o for o in matching if o.seeded and o.scores().values[0, 0] < 1), matching[0])
        if (splits := self._documents(outcome, show_text)) is None:
            is_live = bool(self.manifest.documents)
            return hidden(outcome.entry.corpus) if is_live else message("Stored runs hold no text to show.")
        return mistakes.mistake_examples(outcome, splits, per_kind)

    def with_documents(self) -> list[tuple[Outcome, Splits]]:
        """Those whose corpus is at hand."""
        known = self.manifest.documents
        return [(own, known[own.entry.runs[0]]) for own in self.outcomes if own.entry.runs[0] in known]

    @property
    def has_model(self) -> bool:
        return any(outcome.runs[0].has_weights for outcome in [o for o in self.outcomes if o.seeded][:1])

    def model(self, device: str = "auto") -> Any:
        """The run whose weights the study kept: the first model, corpus and seed."""
        from clinhelpers.tasks.kinds import load_model  # Tables alone never need torch.

        if not self.has_model:
            raise Unavailable(
                "This study kept no weights. Fine-tune with keep_weights=True; a frozen encoder has none."
            )
        return load_model(next(own for own in self.outcomes if own.seeded).runs[0].weights, device)

    def save(
        self,
        folder: PathLike,
        extra: Iterable[Table] = (),
        figures: Mapping[str, "Figure | None"] | None = None,
        scores: Iterable[pd.DataFrame] = (),
    ) -> list[str]:
        """Writes results.csv, the figures and every table, none with corpus text. Returns the file names.

        It replaces only unedited files from an earlier save, and never a report on other data of the user's.
        `scores` are further rows for results.csv.
        """
        rows = [row for frame in (self.scores, *scores) for row in frame.to_dict("records")]
        own = [self.types(), self.gains(), self.error_counts(), self.confusions(), self.runs(), self.search()]
        every = [*map(self.table, self._tasks), *own, self.trials(), *extra]
        shown = [table for table in every if len(table.frame)]
        images = {"scores": self.plot(), **(figures or {})}
        if any(entry.sampled for entry in self.manifest.entries):
            images["trials"] = self.plot_trials()
        drawn = {f"{name}.png": figure for name, figure in images.items() if figure}
        names = file_names((table.name for table in every), images)
        with report_draft(self.manifest, Path(folder).expanduser(), names) as draft:
            write_csv(tidy(rows).drop_duplicates(), draft.path / RESULTS)
            for name, figure in drawn.items():
                figure.savefig(draft.path / name, dpi=150)
            for table in shown:
                table.write(draft.path)
        return [RESULTS, *drawn, *(f"{table.name}.{{csv,md,tex}}" for table in shown)]

    @property
    def data(self) -> str:
        invented = any(outcome.entry.invented for outcome in self.outcomes)
        official = {outcome.entry.development for outcome in self.outcomes}
        splits = [f"{self.split} split"] * (official != {True})
        splits += [DEVELOPMENT if self.split == "test" else "part held out of train"] * (True in official)
        if (folds := max((outcome.entry.folds for outcome in self.outcomes), default=1)) > 1:
            splits = [f"every document was tested once, in {folds}-fold cross-validation"]
        return f"{', or '.join(splits).capitalize()}." + f" {INVENTED}" * invented

    @property
    def _tasks(self) -> list[Task]:
        return list(dict.fromkeys(entry.task for entry in self.manifest.entries))

    def _on(self, corpus: str | None) -> list[Outcome]:
        names = [entry.corpus for entry in self.manifest.entries]
        if corpus not in (None, *names):
            raise SettingError(f"This study has no corpus {corpus}. {suggestion(str(corpus), set(names))}")
        return [outcome for outcome in self.outcomes if corpus in (None, outcome.entry.corpus)]

    def _of(self, task: Task | None) -> list[Outcome]:
        if task not in (None, *get_args(Task)):
            raise SettingError(f"Unknown task {task}. {suggestion(str(task), get_args(Task))}")
        return [outcome for outcome in self.outcomes if task in (None, outcome.problem.task)]

    def _documents(self, outcome: Outcome, show_text: bool) -> Splits | None:
        is_hidden = outcome.entry.private and not show_text
        return None if is_hidden else self.manifest.documents.get(outcome.entry.runs[0])


def _describe_training(outcomes: Sequence[Outcome]) -> str:
    outcomes = [outcome for outcome in outcomes if outcome.record["train_documents"]] or outcomes
    sizes = extremes([outcome.record["train_documents"] for outcome in outcomes])
    counts, first = extremes([len(outcome.runs) for outcome in outcomes]), outcomes[0]
    seeds = f", one seed ({TEST_NOISE_ONLY})" if counts == "1" else f", {counts} seeds"
    seeded = any(outcome.seeded for outcome in outcomes)
    training = "no training" if sizes == "0" else f"{sizes} training documents"
    return f"{Path(first.entry.model).name}: {training}{seeds * seeded}."

"""Everything that can be said about a study, computed from its stored runs."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from clinhelpers.document import Document
from clinhelpers.errors import SettingError, Unavailable, suggestion
from clinhelpers.paths import PathLike
from clinhelpers.report import tables
from clinhelpers.report.highlight import Html, hidden, message
from clinhelpers.report.mistakes import mistake_examples, mistake_frame
from clinhelpers.report.outcome import Outcome, by_model
from clinhelpers.report.output import prepare_folder
from clinhelpers.report.scores import TEST_NOISE_ONLY, differences, score_rows, tidy, unavailable_row
from clinhelpers.report.table import Table, write_csv
from clinhelpers.scoring.entities import METRICS
from clinhelpers.study.manifest import Manifest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from clinhelpers.tasks.tagging import Tagger


class Results:
    """Made from a study's manifest, or from the path of a stored one.

    Tables show the test split, or the validation split of a study that left test unread.
    """

    def __init__(self, manifest: Manifest | PathLike) -> None:
        self.manifest = manifest if isinstance(manifest, Manifest) else Manifest.read(Path(manifest))
        store = self.manifest.store
        self._all = [
            Outcome(entry, store, split)
            for entry in self.manifest.entries
            if entry.runs
            for split in store[entry.runs[0]].record["splits"]
        ]
        self.split = "validation" if {outcome.split for outcome in self._all} == {"validation"} else "test"
        self._shown = [outcome for outcome in self._all if outcome.split == self.split]

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row per corpus, model and metric: the columns of results.csv."""
        rows = [row for outcome in self._shown for row in score_rows(outcome)]
        missing = [unavailable_row(entry, self.split) for entry in self.manifest.entries if not entry.runs]
        return tidy([*rows, *missing])

    @cached_property
    def validation_scores(self) -> pd.DataFrame:
        return tidy(
            [row for outcome in self._all if outcome.split == "validation" for row in score_rows(outcome)]
        )

    def table(self) -> Table:
        """Precision, recall and F1 per corpus and model, and their averages over corpora."""
        return tables.score_table(self.manifest.entries, self._shown, self.scores, self._data)

    def types(self) -> Table:
        return tables.type_table(self._shown, self._data)

    def runs(self) -> Table:
        return tables.run_table(self._shown, self._data)

    def compare(self, metric: str = "f1") -> pd.DataFrame:
        """A paired test for every two models on every corpus."""
        if metric not in METRICS:
            raise SettingError(f"Unknown metric {metric}. {suggestion(metric, METRICS)}")
        return differences(self._shown, metric)

    def gains(self, metric: str = "f1") -> Table:
        """`compare`, as a table to read."""
        return tables.gain_table(self.compare(metric), metric, self._data)

    def plot(self) -> "Figure":
        from clinhelpers.report.figures import score_figure  # seaborn takes a second to import.

        caption = " ".join([self._data, *map(_describe_training, by_model(self._shown))])
        return score_figure(self.scores[self.scores["metric"] == "f1"], caption)

    def errors(self, show_text: bool = False) -> pd.DataFrame:
        """A row per mistake and seed. A private corpus's ids and text are added only with `show_text`."""
        return mistake_frame((outcome, self._documents(outcome, show_text)) for outcome in self._shown)

    def error_counts(self) -> Table:
        return tables.error_table(self._shown, self._data)

    def show_errors(
        self, corpus: str | None = None, model: str | None = None, per_kind: int = 2, show_text: bool = False
    ) -> Html:
        """Highlighted examples of each kind of mistake, from the first seed of the first match."""
        matching = [
            o for o in self._shown if corpus in (None, o.entry.corpus) and model in (None, o.entry.model)
        ]
        if not matching:
            return message("There is no run of that model on that corpus.")
        outcome = matching[0]
        documents = self._documents(outcome, show_text)
        if not documents:
            is_live = bool(self.manifest.documents)
            return hidden(outcome.entry.corpus) if is_live else message("Stored runs hold no text to show.")
        return mistake_examples(outcome, documents, per_kind)

    def model(self, device: str = "auto") -> "Tagger":
        """The run whose weights the study kept: the first model, corpus and seed."""
        from clinhelpers.tasks.tagging import load_model  # Tables alone never need torch.

        first = next((outcome.runs[0] for outcome in self._shown if outcome.seeded), None)
        if first is None or not first.weights.is_dir():
            raise Unavailable("This study kept no weights. Run it with keep_weights=True.")
        return load_model(first.weights, device)

    def save(self, folder: PathLike, extra: Iterable[Table] = ()) -> list[str]:
        """Writes results.csv, the figure and every table, none with corpus text. Returns the file names."""
        own_files = any(entry.runs and not entry.registered for entry in self.manifest.entries)
        target = prepare_folder(Path(folder).expanduser(), own_files)
        write_csv(self.scores, target / "results.csv")
        self.plot().savefig(target / "scores.png", dpi=150)
        shown = [self.table(), self.types(), self.gains(), self.error_counts(), self.runs(), *extra]
        for table in shown:
            table.save(target)
        return ["results.csv", "scores.png", *(f"{table.name}.{{csv,md,tex}}" for table in shown)]

    @property
    def _data(self) -> str:
        invented = any(outcome.entry.invented for outcome in self._shown)
        warning = " The sample data is invented (model-written), so its scores say nothing about real text."
        return f"{self.split.capitalize()} split.{warning if invented else ''}"

    def _documents(self, outcome: Outcome, show_text: bool) -> Sequence[Document]:
        splits = self.manifest.documents.get(outcome.entry.runs[0])
        if splits is None or (outcome.entry.private and not show_text):
            return []
        return splits.scored[self.split]


def _describe_training(outcomes: Sequence[Outcome]) -> str:
    sizes = [outcome.record["train_documents"] for outcome in outcomes]
    extremes = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    first = outcomes[0]
    seeds = f", {len(first.runs)} seeds" if len(first.runs) > 1 else f", one seed ({TEST_NOISE_ONLY})"
    return f"{Path(first.entry.model).name}: {extremes} training documents{seeds if first.seeded else ''}."

"""Fertility as a table, and set against a study's scores."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from clinhelpers.probes.fertility import Fertility, measure_fertility
from clinhelpers.report.cells import with_interval
from clinhelpers.report.results import Results
from clinhelpers.report.table import Table, filled, metric_title, percent
from clinhelpers.scoring.intervals import estimate
from clinhelpers.study.study import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = ["Corpus", "Model", "Words", "Fertility", "Words split (%)", "Unknown (%)", "Metric", "Score"]


def fertility(study: Study, results: Results) -> pd.DataFrame:
    """Every tokenizer on every corpus's test documents, with the model's main score where it ran."""
    rows = [
        (name, model, *measure_fertility(tokenizer, [row.text for row in splits.test or splits.validation]))
        for name, splits in study.splits.items()
        for model, tokenizer in study.tokenizers.items()
    ]
    frame = pd.DataFrame(rows, columns=["corpus", "model", *Fertility._fields])
    return frame.merge(results.main_scores, "left", on=["corpus", "model"])


def fertility_table(found: pd.DataFrame, results: Results) -> Table:
    scores = {(o.entry.corpus, o.entry.model): with_interval(estimate(o.scores())) for o in results.outcomes}
    rows = [
        {"Corpus": row["corpus"], "Model": row["model"], "Words": f"{row['words']:,}"}
        | {"Fertility": f"{row['fertility']:.2f}", "Words split (%)": percent(row["divided"])}
        | {
            "Unknown (%)": percent(row["unknown"]),
            "Score": scores.get((row["corpus"], row["model"]), ""),
        }
        | {"Metric": "" if pd.isna(row["metric"]) else metric_title(row["metric"])}
        for row in found.to_dict("records")
    ]
    notes = [
        "Fertility is pieces per word, and a word is a run of letters. Unknown is a share of all pieces."
    ]
    caption = f"How each tokenizer cuts each corpus, beside the model's score (%). {results.caption(found)}"
    return Table("fertility", filled(rows, _COLUMNS), caption, notes)


def fertility_figure(found: pd.DataFrame, results: Results) -> "Figure":
    from clinhelpers.report.probe_figures import fertility_panels  # seaborn takes a second to import.

    caption = f"A dashed line is a tokenizer whose model was not trained there. {results.caption(found)}"
    return fertility_panels(found, caption)


def compound_table(study: Study, words: Sequence[str]) -> Table:
    rows = [{"Word": word} for word in words]
    for model, tokenizer in study.tokenizers.items():
        for row, word, pieces in zip(rows, words, tokenizer.split(words), strict=True):
            spelled = (
                "[unknown]" if piece == tokenizer.stock.unk_token_id else word[start:end]
                for piece, (start, end) in zip(pieces.ids, pieces.offsets, strict=True)
            )
            row[model] = f"{'·'.join(spelled)} ({len(pieces.ids)})"
    return Table("compounds", pd.DataFrame(rows), "Where each tokenizer cuts, and into how many pieces.")

"""A benchmark's tasks side by side, claims about pairs of models, and the leaderboard's zip."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.formats.cblue import find_releases
from clinhelpers.formats.submission import Answered, write_submission
from clinhelpers.report.answers import predicted_answers
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.output import prepare_folder
from clinhelpers.report.results import Results
from clinhelpers.report.scores import holm, verdict
from clinhelpers.report.table import INTERVAL, Table, extremes, filled, interval, p_value, percent
from clinhelpers.scoring.intervals import difference
from clinhelpers.study.settings import Settings
from clinhelpers.tasks.kinds import BASELINES

_CHEAP = "cheap baseline"


def wide_table(results: Results) -> Table:
    """A row per model and a column per corpus, in its main metric."""
    entries, cheap = results.manifest.entries, {name for own in BASELINES.values() for name in own}
    corpora, by_model = list(dict.fromkeys(entry.corpus for entry in entries)), defaultdict[str, dict](dict)
    reasons = {entry.model: entry.unavailable for entry in reversed(entries) if entry.model not in cheap}
    for outcome in results.outcomes:
        model = _CHEAP if outcome.entry.model in cheap else outcome.entry.model
        by_model[model].setdefault(outcome.entry.corpus, outcome)
    rows = []
    for model in [*dict.fromkeys(entry.model for entry in entries if entry.model in reasons), _CHEAP]:
        own: dict[str, Outcome] = by_model[model]
        values = {corpus: outcome.scores().values[0].mean() for corpus, outcome in own.items()}
        row = {"Model": model, **{corpus: percent(value) for corpus, value in values.items()}}
        if len(own) == len(corpora):
            row["Average"] = percent(np.mean(list(values.values())))
        if own:
            row["Training documents"] = extremes([o.record["train_documents"] for o in own.values()])
            row["Seeds"] = extremes([len(o.runs) for o in own.values()]) * (model != _CHEAP)
        partial = f"{len(own)} of {len(corpora)} tasks, so no average" * (len(own) < len(corpora))
        rows.append(row | {"Note": partial if own else reasons.get(model, "")})
    notes = [
        "The heads for entities, triples and linking differ from the official baselines'.",
        "The cheap baseline is a dictionary, a lookup of triples, spelling, or TF-IDF. "
        "Its intervals and the models' are in the tables per task.",
    ]
    columns = ["Model", *corpora, "Average", "Seeds", "Training documents", "Note"]
    return Table("leaderboard", filled(rows, columns), f"Each task's own metric (%). {results.data}", notes)


def claim_table(
    results: Results, claims: Mapping[str, Sequence[Sequence[str]]], name: str = "claims"
) -> Table:
    """For each claim, pairs of models of which the first should be better. They are tested where both ran."""
    rows = []
    found = {(outcome.entry.corpus, outcome.entry.model): outcome for outcome in results.outcomes}
    for claim, models in claims.items():
        pairs = [
            (outcome, found[corpus, second])
            for first, second in models
            for (corpus, model), outcome in found.items()
            if model == first and (corpus, second) in found
        ]
        gains = [difference(first.scores(), second.scores()) for first, second in pairs]
        for pair, gain, p in zip(pairs, gains, holm([gain.p for gain in gains]), strict=True):
            sizes = " and ".join(f"{outcome.record['train_documents']:,}" for outcome in pair)
            rows.append(
                pair[0].cells
                | {"Claim": claim, "Against": pair[1].entry.model, "Metric": pair[0].problem.metric}
                | {"Gain": percent(gain.value), INTERVAL: interval(gain.low, gain.high), "p": p_value(p)}
                | {"Verdict": verdict(pair, p).replace("better", "better" if gain.value > 0 else "worse")}
                | {"Training documents": sizes}
            )
        if not pairs:
            rows.append({"Claim": claim, "Verdict": f"not checked: it needs {' and '.join(models[0])}"})
    columns = ["Claim", "Corpus", "Metric", "Model", "Against", "Gain", INTERVAL, "p", "Verdict", "Seeds"]
    caption = f"Paired differences in points, with Holm's p over the rows of a claim. {results.data}"
    return Table(name, filled(rows, [*columns, "Training documents"]), caption)


def submit(results: Results, settings: Settings) -> Table:
    """Writes submission.zip, from the first seed of each task's best model on the part held out of train."""
    rivals, tasks, rows = defaultdict(list), [], []
    for outcome in results.outcomes:
        if outcome.seeded and outcome.entry.registered and outcome.entry.development:
            rivals[outcome.entry.corpus].append(outcome)
    for corpus, own in rivals.items():
        best = max(own, key=lambda outcome: outcome.runs[0].validation_score or 0)
        splits, record = results.manifest.documents[best.entry.runs[0]], REGISTRY[corpus]
        if not splits.hidden:
            rows.append({"Corpus": corpus, "File": "left out: its test file is not in the data folder"})
            continue
        release = find_releases(record.folder(settings.given.data_dir), record.part)[0]
        tasks.append(
            Answered(release, best.labels, predicted_answers(best.runs[0], best.problem, splits, "hidden"))
        )
        rows.append(
            best.cells | {"File": release.files["test"].path.name, "Records": f"{len(splits.hidden):,}"}
        )
    path = Path(prepare_folder(settings.out_folder, settings.uses_own_files)) / "submission.zip"
    path.unlink(missing_ok=True)
    if tasks:
        write_submission(path, tasks)
    caption = "submission.zip was written, and passes the official rules." if tasks else "No zip was written."
    return Table("submission", filled(rows, ["Corpus", "Model", "File", "Records"]), caption)


def head_table(results: Results, flat: Results) -> Table:
    """Takes the results of a study, and of its `with_flat_tags`."""
    rows = []
    found = {(outcome.entry.corpus, outcome.entry.model): outcome for outcome in results.outcomes}
    for other in (outcome for outcome in flat.outcomes if outcome.seeded):
        pair = found[other.entry.corpus, other.entry.model], other
        gain = difference(pair[0].scores(), pair[1].scores())
        row = {"Corpus": other.entry.corpus, "Model": other.entry.model}
        for title, outcome in zip(("Spans", "Flat tags"), pair, strict=True):
            row[title] = percent(outcome.scores().values[0].mean())
            row[f"{title}, ceiling"] = percent(outcome.facts["ceiling_f1"])
        said = verdict(pair, gain.p).replace("better", "spans win" if gain.value > 0 else "flat tags win")
        rows.append(
            row
            | {"Gain": percent(gain.value), INTERVAL: interval(gain.low, gain.high), "Verdict": said}
            | other.cells
        )
    caption = (
        f"Entity F1 (%) with each head, by the same recipe. A ceiling is a perfect model's. {results.data}"
    )
    return Table("heads", pd.DataFrame(rows), caption)

"""A benchmark's tasks side by side, and the leaderboard's zip."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpora.releases import V2
from clinhelpers.formats.cblue import Release, find_releases
from clinhelpers.formats.submission import Answered, file_name, write_submission
from clinhelpers.report.answers import predicted_answers
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.output import report_draft
from clinhelpers.report.results import Results
from clinhelpers.report.table import Table, extremes, filled, percent
from clinhelpers.study.manifest import Entry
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
        *dict.fromkeys(f"{o.entry.corpus} is {V2}." for o in results.outcomes if V2 in o.entry.protocol),
        "The cheap baseline is a dictionary, a lookup of triples, spelling, or TF-IDF. "
        "Its intervals and the models' are in the tables per task.",
    ]
    columns = ["Model", *corpora, "Average", "Seeds", "Training documents", "Note"]
    return Table("leaderboard", filled(rows, columns), f"Each task's own metric (%). {results.data}", notes)


def submit(results: Results, settings: Settings) -> Table:
    """Writes submission.zip, from the first seed of each task's best model on the part held out of train."""
    rivals, tasks, rows = defaultdict(list), [], []
    for outcome, _ in results.with_documents():
        if outcome.seeded and outcome.entry.development:
            rivals[outcome.entry.corpus].append(outcome)
    for corpus, own in rivals.items():
        best = max(own, key=lambda outcome: outcome.runs[0].validation_score or 0)
        splits = results.manifest.documents[best.entry.runs[0]]
        if not splits.hidden:
            rows.append({"Corpus": corpus, "File": "left out: its test file is not in the data folder"})
            continue
        release = _release_of(best.entry, settings)
        tasks.append(
            Answered(release, best.labels, predicted_answers(best.runs[0], best.problem, splits, "hidden"))
        )
        rows.append(best.cells | {"File": file_name(release), "Records": f"{len(splits.hidden):,}"})
    with report_draft(results.manifest, settings.out_folder, ["submission.zip"]) as draft:
        if tasks:
            write_submission(draft.path / "submission.zip", tasks)
    caption = "submission.zip was written, and passes the official rules." if tasks else "No zip was written."
    v2 = ["V2's files have their own names, although the public checker knows only V1's."]
    notes = v2 * any(task.release.is_v2 for task in tasks)
    return Table("submission", filled(rows, ["Corpus", "Model", "File", "Records"]), caption, notes)


def _release_of(entry: Entry, settings: Settings) -> Release:
    if entry.registered:
        record = REGISTRY[entry.corpus]
        return find_releases(record.folder(settings.given.data_dir), record.part)[0]
    paths = (Path(source).expanduser() for source in settings.corpora)
    return find_releases(next(path for path in paths if path.resolve().name == entry.corpus))[0]

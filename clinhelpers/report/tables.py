"""The tables of a study as they are shown, in percent."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from clinhelpers.report.outcome import Outcome, by_model
from clinhelpers.report.scores import FOUND_NOTHING, TEST_NOISE_ONLY, averages
from clinhelpers.report.table import Table, interval, percent
from clinhelpers.scoring.intervals import Scores, estimate
from clinhelpers.scoring.mistakes import KINDS
from clinhelpers.study.manifest import OFFICIAL, Entry

_INTERVAL = "95% interval"


def score_table(
    entries: Sequence[Entry], outcomes: Sequence[Outcome], scores: pd.DataFrame, data: str
) -> Table:
    f1 = scores[scores["metric"] == "f1"].set_index(["corpus", "model"]).to_dict("index")
    found = {(outcome.entry.corpus, outcome.entry.model): outcome for outcome in outcomes}
    rows: list[dict[str, Any]] = []
    for entry in entries:
        outcome = found.get((entry.corpus, entry.model))
        if outcome is not None:
            published = percent(f1[entry.corpus, entry.model]["published"])
            remark = "" if entry.protocol == OFFICIAL else entry.protocol
            rows.append(_row(outcome, outcome.scores, remark) | {"Published F1": published})
        elif any(other.runs for other in entries if other.corpus == entry.corpus):
            rows.append({"Corpus": entry.corpus, "Model": entry.model, "Note": entry.unavailable})
    missing = {
        entry.corpus: entry.unavailable for entry in entries if entry.corpus not in {c for c, _ in found}
    }
    rows += [{"Corpus": corpus, "Model": "not run", "Note": reason} for corpus, reason in missing.items()]
    rows += _average_rows(outcomes, len({entry.corpus for entry in entries}))
    columns = [
        "Corpus",
        "Model",
        "P",
        "R",
        "F1",
        _INTERVAL,
        "Best seed",
        "Published F1",
        "Seeds",
        "Training documents",
    ]
    frame = pd.DataFrame(rows, columns=[*columns, "Note"]).fillna("")
    published_notes = {
        note.rpartition("published is ")[2] for note in scores["note"][scores["published"].notna()]
    }
    several_seeds = any(len(outcome.runs) > 1 for outcome in outcomes)
    notes = [
        *["Scores are means over seeds. The best seed is picked on this split, so it flatters."]
        * several_seeds,
        *(f"Published F1 is {note}." for note in sorted(published_notes)),
    ]
    caption = f"Entity-level precision, recall and F1 (%), by conlleval's rule. {data}"
    return Table("scores", frame.loc[:, (frame != "").any()], caption, notes)


def _row(outcome: Outcome, scores: Callable[[str], Scores], remark: str = "") -> dict[str, Any]:
    f1 = scores("f1")
    found = estimate(f1)
    remarks = [remark, FOUND_NOTHING * outcome.found_nothing, TEST_NOISE_ONLY * f1.test_noise_only]
    return {
        "Corpus": outcome.entry.corpus,
        "Model": outcome.entry.model,
        "P": percent(scores("precision").values[0].mean()),
        "R": percent(scores("recall").values[0].mean()),
        "F1": percent(found.value),
        _INTERVAL: interval(found.low, found.high),
        "Best seed": percent(f1.values[0].max()) if len(outcome.runs) > 1 else "",
        "Seeds": _seeds(outcome),
        "Training documents": outcome.training,
        "Note": "; ".join(filter(None, remarks)),
    }


def _seeds(outcome: Outcome) -> str:
    return str(len(outcome.runs)) if outcome.seeded else ""


def _average_rows(outcomes: Sequence[Outcome], corpora: int) -> list[dict[str, Any]]:
    rows = []
    for kind in ("plain mean", "micro average"):
        for own in (own for own in by_model(outcomes) if len(own) > 1):
            scores = {metric: averages(own, metric)[kind] for metric in ("precision", "recall", "f1")}
            row = _row(own[0], scores.__getitem__, f"over {len(own)} of {corpora} corpora")
            rows.append(row | {"Corpus": kind, "Training documents": "", "Best seed": ""})
    return rows


def type_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = [
        _row(
            outcome,
            {metric: outcome.scores(metric, label) for metric in ("precision", "recall", "f1")}.__getitem__,
        )
        | {"Type": label, "Gold": f"{outcome.totals[0, 0, index, 2]:,.0f}"}
        for outcome in outcomes
        for index, label in enumerate(outcome.labels)
    ]
    columns = [
        "Corpus",
        "Type",
        "Gold",
        "Model",
        "P",
        "R",
        "F1",
        _INTERVAL,
        "Seeds",
        "Training documents",
        "Note",
    ]
    return Table("types", pd.DataFrame(rows, columns=columns), f"Scores (%) per entity type. {data}")


def gain_table(differences: pd.DataFrame, metric: str, data: str) -> Table:
    rows = [
        {
            "Corpus": row["corpus"],
            "Model": row["model"],
            "Against": row["against"],
            "Gain": percent(row["gain"]),
            _INTERVAL: interval(row["low"], row["high"]),
            "p": "" if pd.isna(row["p"]) else "<0.001" if row["p"] < 0.001 else f"{row['p']:.3f}",
            "Verdict": row["verdict"],
            "Runs": f"{row['seeds']} and {row['against_seeds']}",
            "Training documents": f"{row['train_documents']:,} and {row['against_train_documents']:,}",
        }
        for row in differences.to_dict("records")
    ]
    notes = ["p has Holm's correction over the pairs of one corpus; the intervals have none."]
    return Table("gains", pd.DataFrame(rows), f"Paired differences in {metric}, in points. {data}", notes)


def error_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = []
    for outcome in outcomes:
        counts = Counter((row["kind"], row["seen"]) for row in outcome.mistakes())
        row = {"Corpus": outcome.entry.corpus, "Model": outcome.entry.model}
        for kind in KINDS:
            row[kind.capitalize()] = f"{(counts[kind, True] + counts[kind, False]) / len(outcome.runs):,.0f}"
        gold = {
            seen: sum(counts[kind, seen] for kind in KINDS if kind != "spurious") for seen in (True, False)
        }
        row["Unseen (%)"] = percent(gold[False] / max(sum(gold.values()), 1))
        for seen, title in ((True, "Recall, seen"), (False, "Recall, unseen")):
            row[title] = percent(counts["correct", seen] / gold[seen]) if gold[seen] else ""
        rows.append(row | {"Seeds": _seeds(outcome), "Training documents": outcome.training})
    notes = ["An entity is seen if its text, ignoring case, is an entity in the model's training documents."]
    return Table("errors", pd.DataFrame(rows), f"Entities by outcome, as means over seeds. {data}", notes)


def run_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = []
    for outcome in (outcome for outcome in outcomes if outcome.seeded):
        engine, recipe = outcome.record["engine"], outcome.record["settings"]["recipe"]
        records = [run.record for run in outcome.runs]
        rows.append(
            {
                "Corpus": outcome.entry.corpus,
                "Model": outcome.entry.model,
                "Training documents": outcome.training,
                "Learning rate": f"{recipe['learning_rate']:g}",
                "Batch": recipe["batch_size"],
                "Epoch kept, per seed": ", ".join(
                    f"{r['chosen_epoch']} of {len(r['epochs'])}" for r in records
                ),
                "Window": f"{recipe['window']}{', truncated' if recipe['truncate'] else ''}",
                "Ceiling F1": percent(outcome.facts["ceiling_f1"]),
                "Ran as": f"{engine['path']}, {engine['device']}, {engine['precision']}",
            }
        )
    notes = [
        "The ceiling is what a perfect model would score with this tokenizer, this window and flat tags."
    ]
    return Table("runs", pd.DataFrame(rows), f"How each model was trained. {data}", notes)

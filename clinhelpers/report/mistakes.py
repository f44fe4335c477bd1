"""A study's mistakes: counted, as rows, and as highlighted text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd

from clinhelpers.collection import Collection
from clinhelpers.document import Document
from clinhelpers.report.answers import spelt_rows
from clinhelpers.report.highlight import Html, gold_and_predicted, labelled, message
from clinhelpers.report.mistake_rows import mistake_rows
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.table import Table, percent
from clinhelpers.scoring.mistakes import KINDS
from clinhelpers.training.splits import Splits

_SIDES = ("gold", "predicted")
_COLUMNS = [
    *("corpus", "model", "seed", "document", "id", "kind", "seen"),
    *(f"{side}_{part}" for side in _SIDES for part in ("start", "end", "label", "text")),
    *("confidence", "text"),
]
_CONFUSIONS_SHOWN = 5


def error_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = []
    for outcome in outcomes:
        counts = Counter((row["kind"], row["seen"]) for row in mistake_rows(outcome))
        row = {"Corpus": outcome.entry.corpus, "Model": outcome.entry.model}
        for kind in KINDS:
            row[kind.capitalize()] = f"{(counts[kind, True] + counts[kind, False]) / len(outcome.runs):,.0f}"
        gold = {
            seen: sum(counts[kind, seen] for kind in KINDS if kind != "spurious") for seen in (True, False)
        }
        row["Unseen (%)"] = percent(gold[False] / max(sum(gold.values()), 1))
        for seen, title in ((True, "Recall, seen"), (False, "Recall, unseen")):
            row[title] = percent(counts["correct", seen] / gold[seen]) if gold[seen] else ""
        rows.append(row | outcome.cells)
    notes = ["An entity is seen if its text, ignoring case, is an entity in the model's training documents."]
    return Table("errors", pd.DataFrame(rows), f"Entities by outcome, as means over seeds. {data}", notes)


def confusion_table(outcomes: Sequence[Outcome], data: str) -> Table:
    rows = []
    for outcome in outcomes:
        counts = Counter((row["gold_label"], row["predicted_label"]) for row in mistake_rows(outcome))
        rows += [
            outcome.cells
            | {"Gold": gold or "(absent)", "Predicted": predicted or "(absent)"}
            | {
                "Documents": f"{count / len(outcome.runs):,.0f}",
                "Of all mistakes (%)": percent(count / counts.total()),
            }
            for (gold, predicted), count in counts.most_common(_CONFUSIONS_SHOWN)
        ]
    columns = [
        "Corpus",
        "Model",
        "Gold",
        "Predicted",
        "Documents",
        "Of all mistakes (%)",
        "Seeds",
        "Training documents",
    ]
    caption = f"Each classifier's commonest mistakes, as means over seeds. {data}"
    return Table("confusions", pd.DataFrame(rows, columns=columns), caption)


def mistake_frame(outcomes: Iterable[tuple[Outcome, Splits | None]]) -> pd.DataFrame:
    """An outcome that comes without documents gets no ids and no text."""
    frame = pd.DataFrame([row for pair in outcomes for row in _rows(*pair)], columns=_COLUMNS)
    return frame.astype({name: "Int64" for name in _COLUMNS if name.endswith(("seed", "start", "end"))})


def mistake_examples(outcome: Outcome, splits: Splits, per_kind: int) -> Html:
    """From the first seed: mistakes spread evenly over the split, or a classifier's surest."""
    seed, task = outcome.record["settings"].get("seed"), outcome.problem.task
    mistakes = [row for row in _rows(outcome, splits) if row["seed"] == seed]
    title = f"Mistakes of {outcome.entry.model} on {outcome.entry.corpus}, {outcome.split_name} split."
    show = {"tagging": _span_examples, "classification": _label_examples}.get(task, _string_examples)
    if task == "retrieval" and splits.collection is not None:
        show = partial(_query_examples, splits.collection)
    documents = splits.scored[outcome.split]
    return Html(message(title).markup + "".join(show(mistakes, documents, per_kind)), title)


def _spread(mistakes: list[dict[str, Any]], count: int) -> Iterator[tuple[str, dict[str, Any]]]:
    for kind in KINDS[1:]:
        own = [row for row in mistakes if row["kind"] == kind]
        for row in own[:: max(len(own) // max(count, 1), 1)][:count]:
            yield f"{kind} ({'seen' if row['seen'] else 'unseen'} in training)", row


def _string_examples(
    mistakes: list[dict[str, Any]], documents: Sequence[Document], count: int
) -> Iterator[str]:
    for heading, row in _spread(mistakes, count):
        answer = row.get("gold_text", row.get("predicted_text"))
        yield labelled(f"{heading}: {answer}", documents[row["document"]])


def _span_examples(
    mistakes: list[dict[str, Any]], documents: Sequence[Document], count: int
) -> Iterator[str]:
    for heading, row in _spread(mistakes, count):
        yield gold_and_predicted(heading, documents[row["document"]].text, row["gold"], row["predicted"])


def _query_examples(
    collection: Collection, mistakes: list[dict[str, Any]], documents: Sequence[Document], count: int
) -> Iterator[str]:
    for mistake in mistakes[:count]:
        yield labelled("query", documents[mistake["document"]])
        for title, row in (
            ("relevant, but not among the first ten", mistake["relevant"]),
            ("ranked first", mistake["first"]),
        ):
            if row is not None and row < len(collection):
                yield labelled(title, Document("", collection.table["text"][row].as_py()))


def _label_examples(
    mistakes: list[dict[str, Any]], documents: Sequence[Document], count: int
) -> Iterator[str]:
    frame = pd.DataFrame(
        mistakes, columns=["document", "gold_label", "predicted_label", "confidence"]
    ).fillna("(absent)")
    pairs = frame.sort_values("confidence", ascending=False, kind="stable").groupby(
        ["gold_label", "predicted_label"]
    )
    for gold, predicted in pairs.size().nlargest(_CONFUSIONS_SHOWN).index:
        for row in pairs.get_group((gold, predicted)).head(count).to_dict("records"):
            heading = f"gold {gold}, predicted {predicted} ({row['confidence']:.0%} sure)"
            yield labelled(heading, documents[row["document"]])


def _rows(outcome: Outcome, splits: Splits | None) -> Iterator[dict[str, Any]]:
    documents = splits.scored[outcome.split] if splits else []
    spelt = {
        run.record["settings"].get("seed"): spelt_rows(run, outcome.problem, splits, outcome.split)
        for run in outcome.runs
        if splits and outcome.problem.task in ("triples", "linking")
    }
    for row in (row for row in mistake_rows(outcome) if row["kind"] != "correct"):
        document = documents[row["document"]] if documents else None
        for side in (side for side in _SIDES if row.get(side)):
            start, end, label, _ = row[side]
            row |= {f"{side}_start": start, f"{side}_end": end, f"{side}_label": label}
            row[f"{side}_text"] = document and document.text[start:end]
        if spelt:
            answer = spelt[row["seed"]][row["row"]]
            side = "gold" if row["kind"] == "missed" else "predicted"
            row[f"{side}_text"] = answer if isinstance(answer, str) else " / ".join(answer[:3])
        if outcome.problem.task != "tagging":
            row["text"] = document and document.text
        yield row | {"id": document and document.id}

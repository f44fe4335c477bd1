"""Prodigy's export: a row per decision, whose `answer` says whether its spans or labels are gold."""

from collections import Counter
from typing import Any

import pandas as pd

from clinhelpers.errors import RowError, SettingError
from clinhelpers.formats.columns import Cell, plain_cell
from clinhelpers.formats.standoff import RELATIONS

GOLD = "accepted answers"
Task = dict[Any, Any]
_ANSWERS = {"accept", "reject", "ignore"}
_KEYS = {"_input_hash", "_task_hash", "_view_id", "spans", "label", "accept"}
_BINARY_SPAN_VIEWS = {"ner", "spans"}
# The key that each interface fills.
_QUESTIONS = {
    "classification": "label",
    "choice": "accept",
    **dict.fromkeys(["ner_manual", "spans_manual", "relations"], "spans"),
}


def is_export(frame: pd.DataFrame) -> bool:
    if "answer" not in frame or "text" not in frame or _KEYS.isdisjoint(frame):
        return False
    return not _ANSWERS.isdisjoint(map(_answer, frame["answer"]))


def one_row_per_text(frame: pd.DataFrame, notes: Counter[str]) -> pd.DataFrame:
    """The first row of each text. Its column GOLD has the gold by question, or None if there is none."""
    tasks, questions = frame.to_dict("records"), _questions(frame)
    rows_by_text: dict[str, list[int]] = {}
    for row, task in enumerate(tasks):
        task["answer"] = _answer(task["answer"])
        if task["answer"] not in (*_ANSWERS, None):
            raise RowError(row, "Prodigy's answer must be accept, reject or ignore")
        rows_by_text.setdefault(str(task["text"]), []).append(row)
    by_text = [[tasks[row] for row in rows] for rows in rows_by_text.values()]
    if questions == ["label"]:
        labels = {str(task["label"]) for task in tasks if plain_cell(task.get("label"))}
        gold = [_accepted_labels(own, labels, notes) for own in by_text]
    else:
        gold = [_last_accepted(own, questions, notes) for own in by_text]
    first = frame.iloc[[rows[0] for rows in rows_by_text.values()]]
    return first.assign(**{GOLD: pd.Series(gold, first.index, object)})


def _answer(cell: object) -> str | None:
    word = plain_cell(cell)
    return None if word is None else str(word).casefold()


def _questions(frame: pd.DataFrame) -> list[str]:
    """The keys that hold what was annotated. Beside labels, spans only highlight a pattern's match."""
    views = {str(view) for _, cells in frame.filter(["_view_id", "view_id"]).items() for view in cells}
    if views & _BINARY_SPAN_VIEWS:
        raise SettingError(
            "Prodigy asked about single suggested spans here, so the other entities of each text are "
            "unmarked. Complete them with its recipe ner.silver-to-gold or ner.correct, and export that."
        )
    asked = sorted({_QUESTIONS[view] for view in views if view in _QUESTIONS})
    if len(asked) > 1:
        raise SettingError("This export of Prodigy mixes kinds of task. Export each dataset by itself.")
    if asked:
        return asked
    # A custom interface may ask for both choices and spans, and old exports name none.
    if "accept" in frame:
        return [key for key in ("accept", "spans") if key in frame]
    return ["label"] if "label" in frame else ["spans"]


def _accepted_labels(tasks: list[Task], labels: set[str], notes: Counter[str]) -> dict[str, Cell] | None:
    """Each task asks whether one label applies. The last decision about a label counts."""
    decided = [
        task for task in tasks if task["answer"] in ("accept", "reject") and plain_cell(task.get("label"))
    ]
    decisions = {str(task["label"]): task["answer"] for task in decided}
    notes.update(["ignored tasks skipped"] * (len(tasks) - len(decided)))
    notes.update(["further annotations of a task skipped"] * (len(decided) - len(decisions)))
    if not decisions:
        return None
    notes.update("labels never asked about a text, taken as absent" for _ in labels - decisions.keys())
    return {"label": [label for label, answer in decisions.items() if answer == "accept"]}


def _last_accepted(tasks: list[Task], questions: list[str], notes: Counter[str]) -> dict[str, Cell] | None:
    """Prodigy leaves out the key of an accepted task in which nothing was marked."""
    accepted = [task for task in tasks if task["answer"] == "accept"]
    notes.update(["rejected or ignored tasks skipped"] * (len(tasks) - len(accepted)))
    notes.update("further annotations of a task skipped" for _ in accepted[1:])
    if not accepted:
        return None
    if isinstance(relations := plain_cell(accepted[-1].get("relations")), list):
        notes.update(RELATIONS for _ in relations)
    gold: dict[str, Cell] = {question: plain_cell(accepted[-1].get(question)) or [] for question in questions}
    if isinstance(spans := gold.get("spans"), list):  # Merged datasets have an answer for each span.
        kept = [own for own in spans if not isinstance(own, dict) or own.get("answer", "accept") == "accept"]
        notes.update(["rejected annotations skipped"] * (len(spans) - len(kept)))
        gold["spans"] = kept
    return gold

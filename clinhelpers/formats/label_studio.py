"""Label Studio's JSON export. A task is a row, and each control of the labelling form a column."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from clinhelpers.errors import SettingError
from clinhelpers.formats.columns import Cell, Columns, argument
from clinhelpers.formats.records import Entry

ANSWERS = "answers by control"


def is_task(content: dict[str, Any]) -> bool:
    return isinstance(content.get("data"), dict) and "annotations" in content


def task_row(task: Entry, notes: Counter[str]) -> dict[str, Any]:
    """Of several annotations, the ground truth or else the latest counts. Predictions never do."""
    row = dict(task.get("data", dict))
    done = [own for own in task.each("annotations") if not own.content.get("was_cancelled")]
    notes.update(["further annotations of a task skipped"] * (len(done) - 1))
    row[ANSWERS] = None
    if done:
        best = max(
            reversed(done), key=lambda own: (own.content.get("ground_truth") is True, _updated(own.content))
        )
        answers: dict[str, list[Any]] = {}
        row[ANSWERS] = answers
        for result in best.each("result"):
            kind, value = result.content.get("type"), result.content.get("value", {})
            if kind == "labels":
                answers.setdefault(result.get("from_name", str), []).append(result.get("value", dict))
            elif kind == "choices" and "start" not in result.get("value", dict):
                answers.setdefault(result.get("from_name", str), []).extend(value.get("choices") or ())
            else:
                notes["results other than labels and choices skipped"] += 1
    texts = [name for name, cell in row.items() if isinstance(cell, str)]
    return row | ({"text": row[texts[0]]} if len(texts) == 1 and texts[0].lower() != "text" else {})


def labels_of(answers: Iterable[Any], columns: Columns) -> list[Cell]:
    """The cells of the one control, or of the one that was named."""
    tasks = [own if isinstance(own, dict) else None for own in answers]
    controls = sorted({control for own in tasks for control in own or ()})
    if not controls:
        raise SettingError("No task has been annotated with labels or choices.")
    if len(controls) > 1 and not columns.given("label"):
        raise SettingError(
            f"The tasks answer several questions: {', '.join(controls)}. Name one with {argument('label')}."
        )
    control = columns.find("label", controls)[0] if columns.given("label") else controls[0]
    return [None if own is None else own.get(control, []) for own in tasks]


def _updated(annotation: dict[str, Any]) -> str:
    return str(annotation.get("updated_at") or "")

"""Label Studio's JSON export. A task is a row, and each control of the labelling form a column."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from clinhelpers.errors import SettingError
from clinhelpers.formats.records import Entry
from clinhelpers.formats.standoff import ATTRIBUTES, RELATIONS

ANSWERS = "answers by control"
_LOCATION = re.compile(r"(/data/|[a-z][a-z0-9-]*://)[^\n]*")


def is_task(content: dict[str, Any]) -> bool:
    return isinstance(content.get("data"), dict) and ("annotations" in content or "completions" in content)


def task_row(task: Entry, notes: Counter[str]) -> dict[str, Any]:
    """Of several annotations, the ground truth or else the latest counts. Predictions never do."""
    row = dict(task.get("data", dict))
    submitted = task.each("annotations" if "annotations" in task.content else "completions")  # Before 1.0.
    done = [own for own in submitted if not (own.content.get("was_cancelled") or own.content.get("skipped"))]
    notes.update(["further annotations of a task skipped"] * (len(done) - 1))
    row[ANSWERS] = None
    if done:
        best = max(
            reversed(done), key=lambda own: (own.content.get("ground_truth") is True, _updated(own.content))
        )
        row[ANSWERS] = _answers(best, notes)
    texts = [name for name, cell in row.items() if isinstance(cell, str)]
    if len(texts) == 1 and texts[0].lower() != "text":
        row["text"] = row[texts[0]]
    return {"id": task.content.get("id")} | row


def require_texts(cells: Iterable[Any]) -> None:
    """A project that loads each note from a file or a bucket exports only where it lies."""
    texts = [cell for cell in cells if isinstance(cell, str)]
    if texts and all(map(_LOCATION.fullmatch, texts)):
        raise SettingError(
            "This export of Label Studio holds the paths or URLs of files in place of their texts. "
            "Replace each task's path by the text of its file."
        )


def _answers(annotation: Entry, notes: Counter[str]) -> dict[str, list[Any]]:
    answers: dict[str, list[Any]] = {}
    for result in annotation.each("result"):
        kind, value = result.content.get("type"), result.content.get("value")
        value = value if isinstance(value, dict) else {}
        if kind == "hypertextlabels" or (kind == "labels" and "startOffset" in value):
            raise result.error(
                "its offsets point into HTML, and not into plain text; "
                "annotate with a Text tag in place of HyperText, or convert the spans and load a DataFrame"
            )
        if kind == "labels":
            answers.setdefault(result.get("from_name", str), []).append(value)
        elif "start" in value and kind != "paragraphlabels":  # A question about one span.
            notes[ATTRIBUTES] += 1
        elif kind == "choices":
            answers.setdefault(result.get("from_name", str), []).extend(value.get("choices") or ())
        else:
            notes[RELATIONS if kind == "relation" else "results other than labels and choices skipped"] += 1
    return answers


def _updated(annotation: dict[str, Any]) -> str:
    return str(annotation.get("updated_at") or "")

"""A DataFrame with a row per document, for classification."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from clinhelpers.document import Document
from clinhelpers.errors import RowError, SettingError

# The columns that each argument looks for when it is not given, whatever their case and punctuation.
ROLES = {
    "text": ("text",),
    "label": ("label", "labels"),
    "group": (
        *("patientid", "subjectid", "patient", "mrn", "patid", "pid"),
        *(
            "patientenid",
            "patientennummer",
            "patientennr",
            "patnr",
            "patientnr",
            "patientnumber",
            "pseudonym",
        ),
    ),
    "text_pair": ("textpair",),
    "split": ("split",),
}
SPLITS = {
    "train": "train",
    "test": "test",
    **dict.fromkeys(["validation", "valid", "val", "dev"], "validation"),
}
_SEVERAL = (list, tuple, set, np.ndarray)
_LONGEST_NAME = 120


def read_frame(
    frame: pd.DataFrame, given: Mapping[str, Any], notes: Counter[str]
) -> tuple[dict[str, list[Document]], bool]:
    """The splits, and whether a column gave the groups. Without one, only equal texts form a group."""
    columns = {role: find_column(frame, role, given.get(role)) for role in ROLES}
    if columns["group"] is None and _named(frame, ("group",)):
        raise SettingError(
            "The column group could be a patient or a study arm. If rows that share it must stay in one "
            "split, name it with group=. Otherwise drop it."
        )
    cells = {
        role: [None] * len(frame) if name is None else frame[name].tolist() for role, name in columns.items()
    }
    answers = list(map(_labels, cells["label"]))
    if columns["label"] is not None:
        _require_labels(answers)
    splits: dict[str, list[Document]] = {}
    first_rows: dict[str, str] = {}
    for row, (text, _, group, pair, split) in enumerate(zip(*cells.values(), strict=True)):
        group, part = _name(group), SPLITS.get((_name(split) or "").lower())
        for role, is_fine, wanted in (
            ("text", isinstance(text, str), "text"),
            ("text_pair", isinstance(pair, str), "text"),
            ("group", group, "filled"),
            ("split", part, "train, validation or test"),
        ):
            if columns[role] is not None and not is_fine:
                raise RowError(row, f"{columns[role]} must be {wanted}")
        group = group or first_rows.setdefault(text, str(row))
        splits.setdefault(part or "all", []).append(
            Document(str(row), text, None, group, None, answers[row], pair)
        )
    if None in answers and columns["label"] is not None:
        notes["unlabelled rows"] += answers.count(None)
    return splits, columns["group"] is not None


def has_labels(frame: pd.DataFrame) -> bool:
    return bool(_named(frame, ROLES["label"]))


def find_column(frame: pd.DataFrame, role: str, given: Any) -> Hashable | None:
    if role == "label" and given is False:
        return None
    # No message here lists the columns or quotes a long argument: either may be a note's text.
    if given is not None and not (isinstance(given, str | int) and len(str(given)) <= _LONGEST_NAME):
        raise SettingError(f"{role}= takes the name of one column.")
    found = _named(frame, ROLES[role] if given is None else (plain_name(given),))
    found = [given] if list(frame.columns).count(given) == 1 else found
    if len(found) > 1:
        raise SettingError(
            f"Several columns could be the {role}: {', '.join(map(str, found))}. "
            f"Rename the others, or name one with {role}=."
        )
    if not found and (given is not None or role in ("text", "label")):
        raise SettingError(
            f"There is no filled column {given or role}. Name the right one with {role}=."
            + " For texts alone, give label=False." * (role == "label")
        )
    return found[0] if found else None


def _named(frame: pd.DataFrame, wanted: tuple[str, ...]) -> list[Hashable]:
    return [name for name, cells in frame.items() if plain_name(name) in wanted and cells.notna().any()]


def plain_name(name: Hashable) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _labels(cell: Any) -> list[str] | None:
    """None for an empty cell, which an empty list is not."""
    if isinstance(cell, _SEVERAL):
        return [name for name in map(_name, cell) if name]
    return None if (name := _name(cell)) is None else [name]


def _require_labels(answers: list[list[str] | None]) -> None:
    """Refuses what only looks like labels. Label names are shown and stored, so no note may become one."""
    rows = [labels for labels in answers if labels is not None]
    names, sizes = {name for labels in rows for name in labels}, set(map(len, rows))
    if not names:
        raise SettingError("No row has a label.")
    if len(sizes) == 1 and max(sizes) > 1 and names <= {"0", "1", "False", "True"}:
        raise SettingError("The labels are lists of 0 and 1. Give each row the names of its labels instead.")
    if all(re.fullmatch(r"\[.*\]", name, re.DOTALL) for name in names):
        raise SettingError(
            "The labels are lists that were saved as text. Restore them with ast.literal_eval."
        )
    mostly_distinct = sizes == {1} and len(names) > max(len(rows) / 2, 10)
    if mostly_distinct or any(len(name) > _LONGEST_NAME or "\n" in name for name in names):
        raise SettingError(
            f"The label column holds free text or measurements: most of its cells differ, or one has several "
            f"lines or over {_LONGEST_NAME} characters. Name the right column with label=."
        )


def _name(cell: Any) -> str | None:
    if isinstance(cell, (*_SEVERAL, dict)):
        raise SettingError("A label, group or split must be a word or a number. Spans are read from files.")
    if pd.isna(cell):
        return None
    # One empty cell makes pandas turn a column's 1 into 1.0.
    return (
        str(int(cell) if isinstance(cell, float | np.floating) and cell.is_integer() else cell).strip()
        or None
    )

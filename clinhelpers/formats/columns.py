"""Which column of a table is the text, the label and the patient, and its cells as plain values."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from clinhelpers.errors import SettingError, is_quotable

Empty = Literal["negative", "unlabelled"]
Cell = str | list[Any] | None
LONGEST_NAME = 120
_HALF_AN_EMOJI = re.compile("[\ud800-\udfff]")
# What each argument looks for when it is not given, whatever the case and punctuation.
USUAL = {
    "text": ("text",),
    "label": ("label", "labels"),
    "group": (
        *("patientid", "subjectid", "patient", "mrn", "patid", "pid", "patientenid", "patientennummer"),
        *("patientennr", "patnr", "patientnr", "patientnumber", "pseudonym", "personid"),
        *("patientmrn", "patmrnid", "nhsnumber", "patientno", "patno", "patnum", "患者id", "患者编号"),
    ),
    "text_pair": ("textpair",),
    "split": ("split",),
}


@dataclass(frozen=True)
class Columns:
    """What the user said about a table. False stands for no such column."""

    text: Any = None
    label: Any = None
    group: Any = None
    text_pair: Any = None
    split: Any = None
    sheet: str | None = None
    empty: Empty | None = None
    label_separator: str | Literal[False] | None = None
    inclusive_ends: bool = False

    def __post_init__(self) -> None:
        if self.empty not in (None, *get_args(Empty)):
            raise SettingError("empty must be negative or unlabelled.")
        for role in USUAL:
            # No message lists the columns or quotes a long argument: either may be a note's text.
            names = self.given(role)
            if not all(isinstance(name, str | int) and len(str(name)) <= LONGEST_NAME for name in names):
                raise SettingError(f"{role}= takes the name of a column.")
            if len(names) > 1 and role not in ("text", "label"):
                raise SettingError(f"{role}= takes the name of one column.")

    @property
    def are_named(self) -> bool:
        return any(map(self.given, USUAL)) or self.sheet is not None

    def given(self, role: str) -> list[Any]:
        names = getattr(self, role)
        if names is None or names is False:
            return []
        return list(names) if isinstance(names, list | tuple) else [names]

    def find(self, role: str, names: Sequence[Hashable]) -> list[Hashable]:
        """Those of these columns that have the role."""
        if getattr(self, role) is False:
            return []
        found: list[Hashable] = []
        for position, given in enumerate(wanted := self.given(role) or [None]):
            own = named(names, USUAL[role] if given is None else [plain_name(given)])
            own = [given] if given is not None and list(names).count(given) == 1 else own
            if len(own) > 1:
                raise SettingError(
                    f"Several columns could be the {role}: {', '.join(map(str, own))}. "
                    f"Name one with {argument(role)}."
                )
            if not own and (given is not None or role == "text"):
                which = given or role if is_quotable(given) else f"for name {position + 1} of {len(wanted)}"
                raise SettingError(f"There is no column {which}. Name the right one with {argument(role)}.")
            found += own
        return found


def argument(name: str) -> str:
    return f"{name}= (--{name.replace('_', '-')} in a command)"


def named(names: Iterable[Hashable], wanted: Sequence[str]) -> list[Hashable]:
    return [name for name in names if plain_name(name) in wanted]


def filled_columns(frame: pd.DataFrame) -> list[Hashable]:
    return [name for name, cells in frame.items() if cells.notna().any()]


def plain_name(name: Hashable) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def plain_cell(cell: Any) -> Cell:
    """A word, a list, or None for an empty cell."""
    if isinstance(cell, str):
        return cell.strip() or None
    if isinstance(cell, bytes):  # Parquet files from some databases have text so.
        return plain_cell(cell.decode(errors="replace"))
    if isinstance(cell, dict):  # Label Studio writes several choices so.
        return plain_cell(cell["choices"]) if "choices" in cell else [cell]
    if isinstance(cell, list | tuple | set | np.ndarray):
        return cell.tolist() if isinstance(cell, np.ndarray) else list(cell)
    if pd.isna(cell):
        return None
    # One empty cell makes pandas turn a column's 1 into 1.0.
    return str(int(cell) if isinstance(cell, float | np.floating) and cell.is_integer() else cell)


def joined_text(cells: Iterable[Any]) -> str:
    """Of one column, its text as it is. Of several, those that are filled, with empty lines between."""
    texts = [cell if isinstance(cell, str) else plain_cell(cell) or "" for cell in cells]
    if not all(isinstance(text, str) for text in texts):
        raise SettingError(f"The text column holds lists or objects. Name another with {argument('text')}.")
    text = str(texts[0]) if len(texts) == 1 else "\n\n".join(filter(None, (str(t).strip() for t in texts)))
    return _HALF_AN_EMOJI.sub("\ufffd", text)

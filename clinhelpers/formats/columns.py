"""Which column of a table is the text, the label and the patient, and its cells as plain values."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from clinhelpers.errors import SettingError, is_quotable

Empty = Literal["negative", "unlabelled"]
Cell = str | list[Any] | None
LONGEST_NAME = 120
_HALF_AN_EMOJI = re.compile("[\ud800-\udfff]")
_MAY_BE_PRIVATE = re.compile(r"\d{3}|[\n。]|[.!](\s|$)|(\S+ ){5}")
# What each argument looks for when it is not given, whatever the case and punctuation.
USUAL = {
    "text": ("text", "notetext", "report", "reporttext"),
    "label": ("label", "labels"),
    "group": (
        *("patientid", "subjectid", "patient", "mrn", "patid", "pid", "patientenid", "patientennummer"),
        *("patientennr", "patnr", "patientnr", "patientnumber", "pseudonym", "personid"),
        *("patientmrn", "patmrnid", "nhsnumber", "patientno", "patno", "patnum", "患者id", "患者编号"),
        *("patientnum", "patientdurablekey", "participantid", "usubjid"),
    ),
    "text_pair": ("textpair",),
    "split": ("split",),
}
WORD_NAMES = ("word", "words", "token", "tokens")
SPAN_NAMES = ("entities", "spans", "cats")


@dataclass(frozen=True)
class Columns:
    """What the user said about a table. False stands for no such column.

    Attributes:
        trained_on: The text columns that a model learnt from. They are read if the table has them.
        has_findings: Whether the corpus is registered as one whose columns of 0 and 1 are its labels.
    """

    text: Any = None
    label: Any = None
    group: Any = None
    text_pair: Any = None
    split: Any = None
    sheet: str | None = None
    empty: Empty | None = None
    label_separator: str | Literal[False] | None = None
    inclusive_ends: bool = False
    trained_on: Sequence[str] = ()
    has_findings: bool = False

    def __post_init__(self) -> None:
        if self.empty not in (None, *get_args(Empty)):
            raise SettingError("empty must be negative or unlabelled.")
        if self.label_separator == "" or not isinstance(self.label_separator or "", str):
            raise SettingError('label_separator must be a text such as ";", or False.')
        for role in USUAL:
            # No message quotes a long argument, as it may be a note's text.
            if not all(isinstance(n, str | int) and len(str(n)) <= LONGEST_NAME for n in self.given(role)):
                raise SettingError(f"{role}= takes the name of a column.")

    @property
    def are_named(self) -> bool:
        return any(map(self.given, USUAL)) or self.sheet is not None

    def given(self, role: str) -> list[Any]:
        names = getattr(self, role)
        if names is None or names is False:
            return []
        return list(names) if isinstance(names, list | tuple) else [names]

    @cached_property
    def text_headings(self) -> list[str]:
        """The names by which the header is told from a title above it."""
        names = self.given("text")[:1] or [*self.trained_on[:1], *USUAL["text"], *WORD_NAMES]
        return [plain_name(part) for name in names for part in (name, str(name).split(",")[0])]

    def find(self, role: str, names: Sequence[Hashable]) -> list[Hashable]:
        """Those of these columns that have the role: the ones that the user named, or else the usual one."""
        if getattr(self, role) is False:
            return []
        wanted = self.given(role)
        if role == "text" and not wanted:
            choices = (list(self.trained_on), ["text"])
            wanted = next((one for one in choices if one and all(_matching(names, n) for n in one)), [])
        found: list[Hashable] = []
        for name, matches in look_up(wanted, names) or [(role, named(names, USUAL[role]))]:
            if len(matches) > 1:
                cause = f"Several columns could be the {role}: {', '.join(map(str, matches))}"
                raise SettingError(f"{cause}. Name one with {argument(role)}.")
            if not matches and (wanted or role == "text"):
                which = name if is_quotable(name) else f"with the name given for the {role}"
                cure = f"Name the right one with {argument(role)}"
                if self.label is None and role == "text" and not named(names, USUAL["label"]):
                    cure += f", and the labels with {argument('label')}"
                raise SettingError(f"There is no column {which}. {cure}. {column_list(names)}")
            found += matches
        if len(found) > 1 and role not in ("text", "label"):
            raise SettingError(f"{role}= takes the name of one column.")
        return found

    def find_in(self, frame: pd.DataFrame, role: str) -> list[Hashable]:
        """As `find`. An optional column without any filled cell counts only if the user named it."""
        return self.find(role, list(frame) if role == "text" or self.given(role) else filled_columns(frame))

    def find_text(self, frame: pd.DataFrame) -> list[Hashable]:
        """A column called report may hold a report's number, so it counts only if no other is longer."""
        found = self.find_in(frame, "text")
        if plain_name(found[0]) == "report" and not (self.text or named(self.trained_on, ["report"])):
            labels = named(frame, [*USUAL["label"], *SPAN_NAMES, *map(plain_name, self.given("label"))])
            lengths = frame.drop(columns=labels).map(lambda cell: len(cell) if isinstance(cell, str) else 0)
            if lengths.sum().max() > lengths[found[0]].sum():
                raise SettingError(f"Name the notes' column with {argument('text')}. {column_list(frame)}")
        return found


def column_list(names: Iterable[Hashable]) -> str:
    """A sentence for a message. A name that could be a note or a patient's number is only counted."""
    every = list(map(str, names))
    shown = [name for name in every if len(name.encode()) <= 48 and not _MAY_BE_PRIVATE.search(name)][:50]
    others = [f"{len(every) - len(shown)} not shown here"] if len(shown) < len(every) else []
    return f"The columns are: {', '.join(shown + others)}."


def look_up(wanted: Iterable[Any], names: Sequence[Hashable]) -> list[tuple[Any, list[Hashable]]]:
    """Each wanted name with the columns that match it. "a,b" is two names, unless one column has it."""
    parts = (part for name in wanted for part in ([name] if _matching(names, name) else str(name).split(",")))
    return [(part, _matching(names, part)) for part in parts]


def _matching(names: Sequence[Hashable], given: Hashable) -> list[Hashable]:
    """The column with exactly this name, or else those that differ from it in case or punctuation."""
    return [given] if list(names).count(given) == 1 else named(names, [plain_name(given)])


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
        try:
            return plain_cell(cell.decode())
        except UnicodeDecodeError:
            raise SettingError("A column holds bytes that are not UTF-8. Decode it in a DataFrame.") from None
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

"""Labels in a column each, marked with 0 and 1, yes and no, or the like."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable

import pandas as pd

from clinhelpers.errors import SettingError
from clinhelpers.formats.columns import (
    LONGEST_NAME,
    USUAL,
    Columns,
    argument,
    column_list,
    plain_cell,
    plain_name,
)

FLAGS = {
    **dict.fromkeys(["1", "true", "yes", "y", "wahr", "ja", "j", "x", "是", "checked"], True),
    **dict.fromkeys(["0", "false", "no", "n", "falsch", "nein", "否", "unchecked"], False),
}
MISSING = {"na", "n/a", "#n/a", "#nv", "null", "nan", "none", "\\n", "."}  # In place of a 0 or 1.
ZEROS = re.compile(r"(?i)([.,]0+)?(e\+0+)?$")
_ROW_ID = re.compile(r"(?i)unnamed: \d+|index|(.*[\W_]|note|doc|report)?id")
_NO_FINDING = re.compile(r"sex|gender|geschlecht|(fe)?male|annotator|(is)?(reviewed|checked|done)|.*complete")


def flag(cell: object) -> str | None:
    """A cell as a key of FLAGS would spell it, or None if it is empty."""
    word = plain_cell(cell)
    word = None if word is None else unicodedata.normalize("NFKC", str(word)[:LONGEST_NAME]).casefold()
    return None if word is None or word in MISSING else ZEROS.sub("", word)


def unnamed_flags(frame: pd.DataFrame, columns: Columns, notes: Counter[str]) -> list[Hashable]:
    """The labels of a table with nothing else beside its texts, patients, splits and row ids.

    Of several columns a person may mean only one, so they are read only in a corpus of findings.
    """
    taken = [name for role in USUAL for name in columns.find_in(frame, role)]
    others = frame.drop(columns=taken).dropna(axis="columns", how="all")
    rest = [name for name in others if not _ROW_ID.fullmatch(str(name))]
    is_settled = len(rest) == 1 or (rest and columns.has_findings)
    if not is_settled or not all(_may_be_finding(name, frame[name]) for name in rest):
        raise SettingError(
            f"No column is called label. Name the labels with {argument('label')}: one column, or a column "
            f"of 0 and 1 for each label. For texts alone, give label=False in Python. {column_list(frame)}"
        )
    notes[f"columns of 0 and 1 read as labels ({', '.join(map(str, rest))})"] += len(rest)
    return rest


def _may_be_finding(name: Hashable, cells: pd.Series) -> bool:
    """A column that says yes in every row is rather a remark, such as "checked"."""
    words = set(map(flag, cells.tolist()))
    is_constant = all(FLAGS.get(str(word)) for word in words)
    return words <= {*FLAGS, None} and not is_constant and not _NO_FINDING.fullmatch(plain_name(name))


def without_unfilled_forms(frame: pd.DataFrame, labels: list[Hashable]) -> pd.DataFrame:
    """REDCap exports a form that nobody filled in as unchecked boxes. These become empty cells."""
    later = list(frame)[list(frame).index(labels[-1]) :]  # A form's status follows its fields.
    status = next((name for name in later if re.search(r"complete\d*$", plain_name(name))), None)
    if status is None or not all(re.search(r"\(choice=|___", str(name)) for name in labels):
        return frame
    is_checked = frame[labels].map(lambda cell: FLAGS.get(str(flag(cell)), False)).any(axis=1).to_numpy()
    is_unfilled = frame[status].map(flag).isin(["0", "incomplete"]).to_numpy() & ~is_checked
    frame = frame.astype(object)
    frame.loc[is_unfilled, labels] = None
    return frame

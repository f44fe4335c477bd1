"""A DataFrame with a row per document. Every kind of table passes through here."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from clinhelpers.document import Document
from clinhelpers.errors import RowError, SettingError
from clinhelpers.formats.columns import Columns, argument, filled_columns, joined_text, named, plain_cell
from clinhelpers.formats.labelled import read_answers
from clinhelpers.formats.tokens import has_tokens, read_token_rows, read_word_rows, word_columns

SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["test", "testing"], "test"),
    **dict.fromkeys(["validation", "valid", "val", "dev"], "validation"),
}
_STARTS = ("start", "begin", "off0", "startspan", "spanstart", "startoffset", "startchar")
_ENDS = ("end", "off1", "endspan", "spanend", "endoffset", "endchar")
_NO_PATIENT = ("NA", "NULL", "nan", "#N/A")
_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+[12]\d")


def read_frame(
    frame: pd.DataFrame, columns: Columns, notes: Counter[str]
) -> tuple[dict[str, list[Document]], bool, bool]:
    """The documents by split, whether their groups are patients, and whether a row may have several labels.

    A document's id is its row's position. Without a column of patients, only equal texts form a group.
    """
    names, multi_label = filled_columns(frame), False
    if columns.group is None and not columns.find("group", names) and named(names, ["group"]):
        raise SettingError(
            "The column group could be a patient or a study arm. If rows that share it must stay in one "
            f"split, name it with {argument('group')}. Otherwise give group=False (--no-group)."
        )
    if word_and_tag := word_columns(frame, columns):
        documents = read_word_rows(frame, *word_and_tag, columns)
    elif has_tokens(names) and not columns.given("text"):
        documents = read_token_rows(frame)
    else:
        documents, multi_label = _read_texts(frame, columns, notes)
    if not word_and_tag and len(documents) < len(frame):
        notes["rows without text skipped"] += len(frame) - len(documents)
    patients, split_of = (_filled_cells(frame, columns, role, documents) for role in ("group", "split"))
    if odd := [row for row, name in split_of.items() if name.lower() not in SPLITS]:
        raise RowError(
            odd[0], "split must be train, validation or test; to ignore it, give split=False (--no-split)"
        )
    split_of = {row: SPLITS[name.lower()] for row, name in split_of.items()}
    # Benchmarks write -1 for a test label that they withhold. It is a class only if training has it too.
    withheld = [row for row in split_of if documents[row].labels == ["-1"] and not multi_label]
    if all(split_of[row] != "train" for row in withheld):
        documents |= {row: replace(documents[row], labels=None) for row in withheld}
    splits: dict[str, list[Document]] = {}
    groups: dict[str, str] = {}
    for row, document in documents.items():
        group = document.group
        if patients:
            group = groups.setdefault(patients[row].casefold(), patients[row])
        elif document.words is None:
            group = groups.setdefault(document.text, str(row))
        splits.setdefault(split_of.get(row, "all"), []).append(replace(document, id=str(row), group=group))
        if document.answers is None and columns.label is not False:
            notes["unlabelled rows"] += 1
    return splits, bool(patients), multi_label


def _read_texts(
    frame: pd.DataFrame, columns: Columns, notes: Counter[str]
) -> tuple[dict[int, Document], bool]:
    """As `read_answers`, by row. A table with labels loses its rows without text."""
    _refuse_mentions(frame, columns)
    texts = list(map(joined_text, frame[columns.find_text(frame)].to_numpy(object)))
    rows = [row for row, text in enumerate(texts) if text.strip() or columns.label is False]
    if not rows:
        raise SettingError("No row has a text.")
    try:
        documents, multi_label = read_answers(frame.iloc[rows], [texts[row] for row in rows], columns, notes)
    except RowError as error:
        raise RowError(rows[error.row], error.cause) from None
    by_row = dict(zip(rows, documents, strict=True))
    pairs = _filled_cells(frame, columns, "text_pair", rows)
    return by_row | {row: replace(by_row[row], text_pair=pair) for row, pair in pairs.items()}, multi_label


def _refuse_mentions(frame: pd.DataFrame, columns: Columns) -> None:
    """A list of entities with their offsets would otherwise be read as texts to classify."""
    starts, ends = (named(frame, names)[:1] for names in (_STARTS, _ENDS))
    if not (starts and ends) or columns.label is False or (columns.given("text") and columns.given("label")):
        return
    if all(str(plain_cell(cell)).isdecimal() for cell in frame[starts + ends].head(1).to_numpy().flat):
        raise SettingError(
            "Each row is a mention with its offsets, and mentions cannot be learnt without their texts. "
            "Give a row per text, with a column spans that lists [start, end, type]. To classify these "
            f"rows as they are, name both {argument('text')} and {argument('label')}."
        )


def _filled_cells(frame: pd.DataFrame, columns: Columns, role: str, rows: Iterable[int]) -> dict[int, str]:
    """By row, the cells of a column that must be filled if it is there."""
    if not (names := columns.find_in(frame, role)):
        return {}
    name, cells = names[0], list(map(plain_cell, frame[names[0]].tolist()))
    for row in rows:
        if not isinstance(cells[row], str) or (role == "group" and cells[row] in _NO_PATIENT):
            otherwise = ", or else give group=False (--no-group)" if role == "group" else ""
            raise RowError(row, f"{name} must be filled in every row{otherwise}")
        if role == "group" and _ROUNDED.fullmatch(str(cells[row])):
            raise RowError(row, f"a spreadsheet has rounded {name}, as in 1.2E+11; export it again as text")
    return {row: str(cells[row]) for row in rows}

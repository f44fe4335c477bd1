"""A DataFrame with a row per document. Every kind of table passes through here."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from clinhelpers.document import Document
from clinhelpers.errors import RowError, SettingError
from clinhelpers.formats.columns import Columns, argument, filled_columns, joined_text, named, plain_cell
from clinhelpers.formats.labelled import read_answers
from clinhelpers.formats.text import LINE_END
from clinhelpers.formats.tokens import has_tokens, token_document
from clinhelpers.formats.word_rows import read_sentences, word_columns

SPLITS = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["test", "testing"], "test"),
    **dict.fromkeys(["validation", "valid", "val", "dev"], "validation"),
}
_STARTS = ("start", "begin", "off0", "startspan", "spanstart", "startoffset", "startchar")
_ENDS = ("end", "off1", "endspan", "spanend", "endoffset", "endchar")
_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+[12]\d")


class Rows(NamedTuple):
    splits: dict[str, list[Document]]
    by_patient: bool
    multi_label: bool


def read_frame(frame: pd.DataFrame, columns: Columns, notes: Counter[str]) -> Rows:
    """A document's id is its row's position. Without a column of patients, only equal texts form a group."""
    names = filled_columns(frame)
    if columns.group is None and not columns.find("group", names) and named(names, ["group"]):
        raise SettingError(
            "The column group could be a patient or a study arm. If rows that share it must stay in one "
            f"split, name it with {argument('group')}. Otherwise give group=False (--no-group)."
        )
    if tagged := word_columns(frame, columns):
        answers, multi_label = read_sentences(frame, *tagged, columns), False
    elif has_tokens(names) and not columns.given("text"):
        documents = [token_document(row, n) for n, row in enumerate(frame.to_dict("records"))]
        answers, multi_label = {row: own for row, own in enumerate(documents) if own.text}, False
    else:
        answers, multi_label = _read_texts(frame, columns, notes)
    rows = list(answers)
    notes.update(["rows without text skipped"] * (0 if tagged else len(frame) - len(rows)))
    groups, parts = (_words(frame, columns, role, rows) for role in ("group", "split"))
    if parts and not multi_label:
        answers |= _withheld(answers, parts)
    splits: dict[str, list[Document]] = {}
    spellings: dict[str, str] = {}
    for row in rows:
        own = answers[row]
        if parts and parts[row].lower() not in SPLITS:
            raise RowError(row, "split must be train, validation or test; to ignore it, give split=False")
        if groups:
            group: str | None = spellings.setdefault(groups[row].casefold(), groups[row])
        else:
            group = own.group if own.words is not None else spellings.setdefault(own.text, str(row))
        splits.setdefault(SPLITS[parts[row].lower()] if parts else "all", []).append(
            Document(str(row), own.text, own.spans, group, own.words, own.labels, own.text_pair)
        )
    if columns.label is not False:
        notes.update(["unlabelled rows"] * sum(answers[row].answers is None for row in rows))
    return Rows(splits, bool(groups), multi_label)


def _read_texts(
    frame: pd.DataFrame, columns: Columns, notes: Counter[str]
) -> tuple[dict[int, Document], bool]:
    """By row. Line breaks become LF."""
    _refuse_mentions(frame, columns)
    cells = (frame[name].tolist() for name in columns.find_text(frame))
    texts = list(map(joined_text, zip(*cells, strict=True)))
    rows = [row for row, text in enumerate(texts) if text.strip() or columns.label is False]
    if not rows:
        raise SettingError("No row has a text.")
    texts = [texts[row] for row in rows]
    try:
        answers = read_answers(frame.iloc[rows], texts, columns, notes)
    except RowError as error:
        raise RowError(rows[error.row], error.cause) from None
    pairs = _words(frame, columns, "text_pair", rows)
    nothing: list[Any] = [None] * len(rows)
    texts = answers.texts or [LINE_END.sub("\n", text).strip() for text in texts]
    documents = {
        row: Document("", text, spans, labels=labels, text_pair=pairs.get(row))
        for row, text, spans, labels in zip(
            rows, texts, answers.spans or nothing, answers.labels or nothing, strict=True
        )
    }
    return documents, answers.multi_label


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


def _withheld(answers: dict[int, Document], parts: dict[int, str]) -> dict[int, Document]:
    """Benchmarks write -1 for a test label that they withhold. It is a class only if training has it too."""
    rows = [row for row, document in answers.items() if document.labels == ["-1"]]
    in_training = any(SPLITS.get(parts[row].lower()) == "train" for row in rows)
    return {} if in_training else {row: replace(answers[row], labels=None) for row in rows}


def _words(frame: pd.DataFrame, columns: Columns, role: str, rows: list[int]) -> dict[int, str]:
    """By row, the cells of a column that must be filled if it is there."""
    words = {}
    for name in columns.find(role, filled_columns(frame)):
        cells = frame[name].tolist()
        for row in rows:
            word = plain_cell(cells[row])
            if not isinstance(word, str) or (role == "group" and word in ("NA", "NULL", "nan", "#N/A")):
                otherwise = ", or else give group=False (--no-group)" * (role == "group")
                raise RowError(row, f"{name} must be filled in every row{otherwise}")
            if role == "group" and _ROUNDED.fullmatch(word):
                raise RowError(
                    row, f"a spreadsheet has rounded {name}, as in 1.2E+11; export it again as text"
                )
            words[row] = word
    return words

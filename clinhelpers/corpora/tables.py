"""From CSV files or a DataFrame to a Corpus."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from clinhelpers.corpora.tidy import assemble
from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.errors import FormatError, RowError, SettingError
from clinhelpers.formats.labelled import Empty, read_labelled
from clinhelpers.formats.table import read_tables

_NEGATIVES = {("0", "1"), ("false", "true"), ("no", "yes"), ("negative", "positive")}


class TableOptions(NamedTuple):
    columns: Mapping[str, Any]
    empty: Empty | None


AS_IT_COMES = TableOptions({}, None)


def table_corpus(
    name: str, splits: Mapping[str, list[Document]], grouped: bool, notes: Counter[str], **facts: Any
) -> Corpus:
    corpus = assemble(name, splits, notes, variant="" if grouped else "no patient column", **facts)
    if not corpus.problem.multi_label and tuple(sorted(map(str.lower, corpus.labels))) in _NEGATIVES:
        return replace(corpus, problem=replace(corpus.problem, negative=min(corpus.labels, key=str.lower)))
    return corpus


def load_tables(
    name: str, parts: Mapping[str, list[Path]], table: TableOptions, notes: Counter[str], **facts: Any
) -> Corpus:
    text = table.columns.get("text", "text")
    frame = read_tables(parts, str(text))
    try:
        splits, grouped, multi_label = read_labelled(frame, table.columns, table.empty, notes)
    except RowError as error:
        path, line = frame.index[error.row]
        raise FormatError(path, line, error.cause) from None
    except SettingError as error:
        raise FormatError(frame.index[0][0], None, str(error)) from None
    facts["multi_label"] = multi_label or facts.get("multi_label", False)
    return table_corpus(name, splits, grouped, notes, **facts)


def load_table_of_notes(name: str, path: Path, **facts: Any) -> Corpus:
    """With its labels if it has any, so that it is split as a study splits it."""
    with suppress(FormatError):
        return load_tables(name, {"all": [path]}, AS_IT_COMES, Counter(), **facts)
    return load_tables(name, {"all": [path]}, TableOptions({"label": False}, None), Counter(), **facts)

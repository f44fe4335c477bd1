"""From a name, a path or a DataFrame to a Corpus."""

import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, get_args

import pandas as pd

from clinhelpers.corpora.codes import simplify
from clinhelpers.corpora.conversions import CONVERSIONS
from clinhelpers.corpora.download import fetch
from clinhelpers.corpora.record import Record
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpora.releases import load_release, may_be_cblue
from clinhelpers.corpora.tables import (
    AS_IT_COMES,
    TableOptions,
    load_table_of_notes,
    load_tables,
    table_corpus,
)
from clinhelpers.corpora.tidy import assemble
from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.errors import FormatError, SettingError, Unavailable, is_quotable, suggestion
from clinhelpers.formats.beir import find_collection, read_beir
from clinhelpers.formats.cblue import find_releases
from clinhelpers.formats.chemprot import NO_RELATION
from clinhelpers.formats.detect import READERS, detect_format, find_splits
from clinhelpers.formats.frame import has_labels, read_frame
from clinhelpers.formats.germeval import INOFFENSIVE
from clinhelpers.formats.labelled import Empty
from clinhelpers.formats.notes import is_plain, read_notes
from clinhelpers.formats.phenotype import MISSING_NOTES
from clinhelpers.formats.table import TABLES
from clinhelpers.paths import PathLike

_IN_PARTS = ("i2b2-2006", "i2b2-2012", "i2b2-2014")
_ONLY_BY_NAME = ("chemprot", "phenotype", "deid", "mimic-ed")


def load(
    source: PathLike | pd.DataFrame,
    *,
    labels: Iterable[str] | None = None,
    text: str | None = None,
    label: str | Literal[False] | None = None,
    group: str | None = None,
    text_pair: str | None = None,
    split: str | None = None,
    empty: Empty | None = None,
    code_depth: int | None = None,
    top_codes: int | None = None,
    data_dir: PathLike | None = None,
    download: bool = True,
) -> Corpus:
    """Loads a registered corpus, a file, a folder, or a DataFrame of texts and labels.

    Args:
        labels: Keep only these entity types, or these labels of a multi-label corpus.
        text, label, group, text_pair, split: A table's columns, where they have other names.
            label=False loads the texts alone.
        empty: In a file, whether an empty cell of labels is a "negative" or is "unlabelled".
        code_depth, top_codes: Cut codes to so many letters and digits; keep only the most frequent.
        data_dir: The data folder. The default is $CLINHELPERS_DATA, or else data/.
        download: Whether to fetch an openly licensed corpus that is not in the data folder.
    """
    columns = {"text": text, "label": label, "group": group, "text_pair": text_pair, "split": split}
    if empty not in (None, *get_args(Empty)):
        raise SettingError("empty must be negative or unlabelled.")
    table = TableOptions({role: name for role, name in columns.items() if name is not None}, empty)
    if isinstance(source, pd.DataFrame):
        notes: Counter[str] = Counter()
        corpus = table_corpus("dataframe", *read_frame(source, columns, notes), notes)
    elif isinstance(source, str) and source in REGISTRY:
        corpus = _load_registered(REGISTRY[source], data_dir, download, table)
    elif isinstance(source, str | Path) and _exists(source):
        corpus = _load_files(Path(source).expanduser(), table)
    elif isinstance(source, str | Path) and source and is_quotable(source):
        hint = suggestion(source, REGISTRY) if isinstance(source, str) else ""
        raise Unavailable(f"{source} is no file, folder or registered corpus. {hint}".strip())
    else:  # It may be the text of a note, so it is not quoted.
        raise SettingError(
            "A corpus is a registered name, the path of a file or folder that exists, or a DataFrame. "
            "Texts go in a list."
        )
    corpus = corpus if labels is None else corpus.keep_labels([labels] if isinstance(labels, str) else labels)
    return simplify(corpus, code_depth, top_codes)


def as_corpus(source: Corpus | PathLike | pd.DataFrame) -> Corpus:
    return source if isinstance(source, Corpus) else load(source)


def load_notes(source: PathLike | pd.DataFrame, **options: Any) -> Corpus:
    """Like `load`, but also takes notes without annotations: a table, or plain text files."""
    if isinstance(source, pd.DataFrame):
        return load(source, label=None if has_labels(source) else False)
    if (
        source in REGISTRY
        or not _exists(os.fspath(source))
        or not is_plain(path := Path(source).expanduser())
    ):
        return load(source, **options)
    if path.suffix.lower() in TABLES:
        return load_table_of_notes(path.name, path)
    notes: Counter[str] = Counter()
    return assemble(path.resolve().name, read_notes(path, notes), notes, variant="no patient column")


def _exists(source: str | Path) -> bool:
    try:
        return bool(source) and Path(source).expanduser().exists()
    except OSError:  # Too long for a path.
        return False


def _load_registered(
    record: Record, data_dir: PathLike | None, download: bool, table: TableOptions = AS_IT_COMES
) -> Corpus:
    if not record.is_present(data_dir) and download and record.downloads:
        fetch(record, data_dir)
    paths = record.parts(data_dir)
    if not (record.is_present(data_dir) or (record.reads_in_part and paths)):
        raise Unavailable(f"{record.name} is not in the data folder. {record.instructions}")
    notes: Counter[str] = Counter()
    if record.format == "any":
        table = table._replace(empty=table.empty or "negative")
        facts = record.facts | {"registered": record.invented}
        corpus = replace(_load_files(record.folder(data_dir), table, **facts), name=record.name)
        if corpus.task != record.task:
            raise FormatError(
                record.folder(data_dir), None, f"{record.name} is for {record.task}, and these files are not"
            )
        return corpus
    _require_no_columns(table)
    if record.format == "cblue":
        releases = find_releases(record.folder(data_dir), record.part)
        if not releases:
            raise Unavailable(f"{record.name} is not in the data folder. {record.instructions}")
        return load_release(record.name, releases[0], registered=True, **record.facts)
    if record.task == "retrieval":
        return _load_queries(record.name, paths["all"][0], registered=True, **record.facts)
    if record.task == "text":
        return load_table_of_notes(record.name, paths["all"][0], registered=True, **record.facts)
    read = READERS[record.format]
    splits = {split: [row for path in parts for row in read(path, notes)] for split, parts in paths.items()}
    if record.conversion:
        splits = CONVERSIONS[record.conversion](splits["all"], notes)
    if missing := [split for split in record.splits if split not in paths]:
        notes[f"splits missing from the data folder ({', '.join(missing)})"] += len(missing)
    corpus = assemble(record.name, splits, notes, record.label, registered=True, **record.facts)
    test = corpus.documents("test") if record.test_size and "test" in corpus else []
    size = (len(test), sum(len(row.answers or ()) for row in test))
    if test and record.test_size != size[: len(record.test_size)]:
        return corpus.varied("test set of another size")
    return corpus.varied("some notes missing") if notes[MISSING_NOTES] else corpus


def _load_files(path: Path, table: TableOptions, **facts: Any) -> Corpus:
    if len(releases := find_releases(path) if may_be_cblue(path) else []) > 1:
        cause = "it holds several of CBLUE's tasks; give one, or put it as cblue/ into the data folder"
        raise FormatError(path, None, cause)
    if releases:
        facts = REGISTRY[releases[0].task.lower()].facts
        # Files in that layout may hold a user's own notes.
        return load_release(path.resolve().name, releases[0], **facts | {"access": "restricted"})
    _refuse_other_layouts(path)
    for name in _IN_PARTS:  # Their files' names do not all say which split they are.
        record = replace(REGISTRY[name], stored_in=path.resolve().name)
        if record.is_present(parent := path.resolve().parent):
            return replace(_load_registered(record, parent, False), name=record.stored_in, registered=False)
    if collection := find_collection(path):
        return _load_queries((path if path.is_dir() else path.parent).resolve().name, collection)
    notes: Counter[str] = Counter()
    splits: dict[str, list[Document]] = {}
    formats: dict[str, Path] = {}
    found = find_splits(path, notes)
    kinds = {part: detect_format(part) for parts in found.values() for part in parts}
    if "table" in kinds.values() or (table.columns and all(own.suffix.lower() in TABLES for own in kinds)):
        return load_tables(path.resolve().name, found, table, notes, **facts)
    _require_no_columns(table)
    for split, parts in found.items():
        splits[split] = []
        for part in parts:
            rows, formats[kinds[part]] = READERS[kinds[part]](part, notes), part
            # Where a split is many files, each is taken for a note, and so is never divided by a split.
            splits[split] += [
                replace(row, group=part.name) if row.group is None and len(parts) > 1 else row for row in rows
            ]
    if (classes := formats.keys() & {"blue", "rct", "germeval"}) and len(formats) > len(classes):
        raise FormatError(
            formats[min(classes)], None, "it has a label per sentence, and other files here have entities"
        )
    has_negative = any(row.labels == [NO_RELATION] for rows in splits.values() for row in rows)
    negative = NO_RELATION if has_negative else INOFFENSIVE if "germeval" in formats else None
    return assemble(path.resolve().name, splits, notes, **facts | {"negative": negative})


def _require_no_columns(table: TableOptions) -> None:
    if table.columns:
        raise SettingError("Columns can be named only for a CSV or TSV file, or a DataFrame.")


def _load_queries(name: str, path: Path, **facts: Any) -> Corpus:
    notes: Counter[str] = Counter()
    splits, collection = read_beir(path, notes)
    return Corpus.from_documents(name, splits, collection=collection, notes=dict(notes), **facts)


def _refuse_other_layouts(path: Path) -> None:
    entries = [path, *path.glob("*")]
    for record in (record for record in REGISTRY.values() if record.format in _ONLY_BY_NAME):
        if any(
            any(own.match(files) for own in entries) or any(path.glob(files)) for files in record.file_names
        ):
            raise FormatError(
                path, None, f"these are the files of {record.name}, so load that name. {record.instructions}"
            )

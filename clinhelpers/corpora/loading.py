"""From a name, a path or a DataFrame to a Corpus."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

import pandas as pd
from datasets import Dataset, DatasetDict

from clinhelpers.corpora import hub
from clinhelpers.corpora.codes import simplify
from clinhelpers.corpora.conversions import CONVERSIONS
from clinhelpers.corpora.download import fetch
from clinhelpers.corpora.record import Record
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpora.releases import load_release, may_be_cblue
from clinhelpers.corpora.tables import dataset_frame, load_frame, load_table_of_notes, load_tables
from clinhelpers.corpora.tidy import assemble
from clinhelpers.corpus import NO_PATIENTS, Corpus
from clinhelpers.document import Document
from clinhelpers.errors import FormatError, SettingError, Unavailable, is_quotable, suggestion
from clinhelpers.formats.archive import unpacked
from clinhelpers.formats.beir import find_collection, read_beir
from clinhelpers.formats.cblue import find_releases
from clinhelpers.formats.chemprot import NO_RELATION
from clinhelpers.formats.columns import Columns, Empty, filled_columns
from clinhelpers.formats.decoding import decoding
from clinhelpers.formats.detect import READERS, detect_format
from clinhelpers.formats.exports import one_row_per_note
from clinhelpers.formats.germeval import INOFFENSIVE
from clinhelpers.formats.layout import ALL_SUFFIXES, find_splits
from clinhelpers.formats.notes import is_plain, read_notes
from clinhelpers.formats.phenotype import MISSING_NOTES
from clinhelpers.formats.table import TABLES
from clinhelpers.formats.text import suffix_of
from clinhelpers.paths import PathLike, data_folder

InMemory: TypeAlias = pd.DataFrame | Dataset | DatasetDict
_IN_PARTS = ("i2b2-2006", "i2b2-2012", "i2b2-2014")
_ONLY_BY_NAME = ("chemprot", "phenotype", "deid", "mimic-ed")


def load(
    source: PathLike | InMemory,
    *,
    labels: Iterable[str] | None = None,
    text: str | Sequence[str] | None = None,
    label: str | Sequence[str] | Literal[False] | None = None,
    group: str | Literal[False] | None = None,
    text_pair: str | None = None,
    split: str | Literal[False] | None = None,
    sheet: str | None = None,
    empty: Empty | None = None,
    label_separator: str | Literal[False] | None = None,
    inclusive_ends: bool = False,
    encoding: str | None = None,
    code_depth: int | None = None,
    top_codes: int | None = None,
    data_dir: PathLike | None = None,
    download: bool = True,
) -> Corpus:
    """Loads a registered corpus, a file, a folder, "hf:owner/name", a DataFrame or a Dataset.

    Args:
        labels: Keep only these entity types, or these labels of a multi-label corpus.
        text, label, group, text_pair, split: A table's columns, where they have other names. Several texts
            are joined, and several labels are a column each. False stands for none.
        sheet: Of a workbook in which several hold notes.
        empty: Whether an empty cell of labels is a "negative" or is "unlabelled".
        label_separator: What stands between several labels in a cell, such as ";", or False for nothing.
        inclusive_ends: Whether the end of a span in a table is its last character, and not the one after it.
        encoding: That of the files that are not UTF-8 or UTF-16, such as "cp1250".
        code_depth, top_codes: Cut codes to so many letters and digits; keep only the most frequent.
        data_dir: The data folder. The default is $CLINHELPERS_DATA, or else data/.
        download: Whether to fetch an open corpus or a Hub dataset that is not in the data folder.
    """
    columns = Columns(text, label, group, text_pair, split, sheet, empty, label_separator, inclusive_ends)
    kept = None if labels is None else [labels] if isinstance(labels, str) else list(labels)
    folder = data_folder(data_dir).absolute()
    return _load(source, columns, encoding, kept, (code_depth, top_codes), folder, download)


def _load(
    source: PathLike | InMemory,
    columns: Columns,
    encoding: str | None,
    labels: list[str] | None,
    codes: tuple[int | None, int | None],
    data_dir: Path,
    download: bool,
) -> Corpus:
    with decoding(encoding) as decoded:
        corpus = _read(source, columns, data_dir, download)
    corpus = replace(corpus, notes={**corpus.notes, **decoded.notes})
    corpus = simplify(corpus if labels is None else corpus.keep_labels(labels), *codes)
    if isinstance(source, str | Path):
        is_name = isinstance(source, str) and (source in REGISTRY or source.startswith(hub.PREFIX))
        source = source if is_name else Path(source).expanduser().absolute()
        corpus.loaded_by(partial(_load, source, columns, encoding, labels, codes, data_dir, False))
    return corpus


def _read(source: PathLike | InMemory, columns: Columns, data_dir: Path, download: bool) -> Corpus:
    if isinstance(source, pd.DataFrame | Dataset | DatasetDict):
        frame = source if isinstance(source, pd.DataFrame) else dataset_frame(source)
        frame = (
            frame.reset_index() if all(name and name not in frame for name in frame.index.names) else frame
        )
        notes: Counter[str] = Counter()
        return load_frame("dataframe", one_row_per_note(frame, columns, notes), columns, notes)
    if isinstance(source, str) and source in REGISTRY:
        return _load_registered(REGISTRY[source], data_dir, download, columns)
    if isinstance(source, str) and source.startswith(hub.PREFIX):
        return _load_files(hub.hub_folder(source, data_dir, download), columns)
    if isinstance(source, str | Path) and _exists(source):
        path = Path(source).expanduser()
        if columns.label is False and not columns.are_named and is_plain(path):
            notes = Counter()
            return assemble(path.resolve().name, read_notes(path, notes), notes, variant=NO_PATIENTS)
        return _load_files(path, columns)
    if isinstance(source, str | Path) and source and is_quotable(source):
        hint = suggestion(source, REGISTRY) if isinstance(source, str) and not Path(source).suffix else ""
        raise Unavailable(f"{source} is no file, folder or registered corpus. {hint}".strip())
    # It may be the text of a note, so it is not quoted.
    raise SettingError(
        "A corpus is a registered name, the path of a file or folder that exists, or a DataFrame. "
        "Texts go in a list."
    )


def as_corpus(source: Corpus | PathLike | InMemory) -> Corpus:
    return source if isinstance(source, Corpus) else load(source)


def load_notes(source: PathLike | pd.DataFrame, **options: Any) -> Corpus:
    """Like `load`, but also takes notes without annotations: a table, or plain text files."""
    if isinstance(source, pd.DataFrame):
        with suppress(SettingError):
            if Columns().find("label", filled_columns(source)):
                return load(source)
        return load(source, label=False)
    if source in REGISTRY or not _exists(os.fspath(source)):
        return load(source, **options)
    with decoding(options.get("encoding")):
        path = Path(source).expanduser()
        may_lack_labels = is_plain(path) or (path.is_file() and detect_format(path) == "table")
    if not may_lack_labels:
        return load(source, **options)
    with suppress(FormatError):  # A table keeps its labels, so that it is split as a study splits it.
        if suffix_of(path) in TABLES:
            return load(source, **options)
    return load(source, label=False, **options)


def _exists(source: str | Path) -> bool:
    try:
        return bool(source) and Path(source).expanduser().exists()
    except OSError:  # Too long for a path.
        return False


def _load_registered(record: Record, data_dir: PathLike | None, download: bool, columns: Columns) -> Corpus:
    if not record.is_present(data_dir) and download and record.downloads:
        fetch(record, data_dir)
    paths = record.parts(data_dir)
    if not (record.is_present(data_dir) or (record.reads_in_part and paths)):
        raise Unavailable(f"{record.name} is not in the data folder. {record.instructions}")
    notes: Counter[str] = Counter()
    if record.format == "any":
        columns = replace(columns, empty=columns.empty or record.empty, has_findings=record.multi_label)
        facts = record.facts | {"registered": record.invented}
        corpus = replace(_load_files(record.folder(data_dir), columns, **facts), name=record.name)
        if corpus.task != record.task:
            raise FormatError(
                record.folder(data_dir), None, f"{record.name} is for {record.task}, and these files are not"
            )
        return corpus
    _require_no_columns(columns)
    if record.format == "tokens" and paths["test"][0].suffix != ".conll":
        return load_tables(record.name, paths, columns, notes, registered=True, **record.facts)
    if record.format == "cblue":
        releases = find_releases(record.folder(data_dir), record.part)
        if not releases:
            raise Unavailable(f"{record.name} is not in the data folder. {record.instructions}")
        return load_release(record.name, releases[0], registered=True, **record.facts)
    if record.task == "retrieval":
        return _load_queries(record.name, paths["all"][0], registered=True, **record.facts)
    if record.task == "text":
        return load_table_of_notes(record.name, paths["all"][0], registered=True, **record.facts)
    read = READERS["conll" if record.format == "tokens" else record.format]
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


def _load_files(path: Path, columns: Columns, **facts: Any) -> Corpus:
    if len(releases := find_releases(path) if may_be_cblue(path) else []) > 1:
        cause = "it holds several of CBLUE's tasks; give one, or put it as cblue/ into the data folder"
        raise FormatError(path, None, cause)
    if releases:
        facts = REGISTRY[releases[0].task.lower()].facts
        # Files in that layout may hold a user's own notes.
        return load_release(path.resolve().name, releases[0], **facts | {"access": "restricted"})
    if not columns.are_named:
        _refuse_other_layouts(path)
    for name in _IN_PARTS:  # Their files' names do not all say which split they are.
        record = replace(REGISTRY[name], stored_in=path.resolve().name)
        if record.is_present(parent := path.resolve().parent):
            corpus = _load_registered(record, parent, False, columns)
            return replace(corpus, name=record.stored_in, registered=False)
    if collection := find_collection(path):
        return _load_queries((path if path.is_dir() else path.parent).resolve().name, collection)
    notes: Counter[str] = Counter()
    splits: dict[str, list[Document]] = {}
    formats: dict[str, Path] = {}
    found = find_splits(path, notes)
    kinds = {part: detect_format(part) for parts in found.values() for part in parts}
    if kinds.get(path) == "archive":
        with unpacked(path, *ALL_SUFFIXES) as folder:
            return replace(_load_files(folder, columns, **facts), name=path.name)
    is_named = columns.are_named and set(kinds.values()) <= {"conll", "blue", "germeval"}
    if "table" in kinds.values() or is_named:
        return load_tables(path.resolve().name, found, columns, notes, **facts)
    _require_no_columns(columns)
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
    facts["negative"] = negative
    return assemble(path.resolve().name, splits, notes, **facts)


def _require_no_columns(columns: Columns) -> None:
    if columns.are_named:
        raise SettingError("Columns can be named only for a table: CSV, Excel, JSON, Parquet or a DataFrame.")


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

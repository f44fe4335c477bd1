"""Which split each file of a folder holds."""

import re
from collections import Counter
from pathlib import Path

from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import is_archive, is_readme, without_suffix, written_files
from clinhelpers.formats.cas import holds_cas
from clinhelpers.formats.detect import find_annotations, is_read_whole
from clinhelpers.formats.headers import header_line
from clinhelpers.formats.known import unknown_format
from clinhelpers.formats.table import EXCEL, JSON, PARQUET, TABLES
from clinhelpers.formats.text import opening_lines, suffix_of
from clinhelpers.output.record import STATE

_SUFFIXES = {".tsv", ".txt", ".conll", ".iob", ".iob2", ".iobes", ".bio", ".pubtator"}
ALL_SUFFIXES = sorted({*_SUFFIXES, *TABLES, ".ann", ".con", ".xml", ".xmi"})
_SHARD = re.compile(r"-\d+-of-\d+")
_SPLIT_NAMES = {
    split: re.compile(rf"(?<![a-z])({names})(?![a-z])|({names})set")
    for split, names in {
        "train": "train|training",
        "validation": "dev|devel|develop|development|val|valid|validation|testa",
        "test": "test|testing|testb",
    }.items()
}


def find_splits(source: Path, notes: Counter[str]) -> dict[str, list[Path]]:
    """Files or folders by split, going by their names. A source without such names is the split "all"."""
    if not source.is_dir():
        return {"all": [source]}
    entries = _entries(source)
    if concepts := find_annotations(source)[1]:
        if archives := sum(map(is_archive, entries)):
            notes["archives in the folder not searched for annotations"] += archives
        by_file = all(
            suffix_of(path) == ".xml" and path.parent == source and named_splits(path) for path in concepts
        )
        parts = concepts if by_file else _note_folders(source, entries, concepts)
        if not parts:
            return {"all": [source]}
    else:
        parts = _corpus_files(entries)
        if not parts and holds_cas(source):
            return {"all": [source]}
        if not any(map(named_splits, parts)) and (folders := _split_folders(entries)):
            return folders
        _require_no_lost_split(entries, parts)
        if ignored := len(entries) - len(parts):
            notes["other files and folders skipped"] += ignored
    if not parts and any(map(is_archive, entries)):
        raise FormatError(source, None, "give the path of one archive, or load a registered corpus by name")
    if not parts:
        raise unknown_format(source, "the folder holds no corpus")
    if not any(map(named_splits, parts)):
        return {"all": [source] if len(parts) > 1 and is_read_whole(source, parts) else parts}
    splits = {split: [path for path in parts if named_splits(path) == [split]] for split in _SPLIT_NAMES}
    for path in parts:
        named = named_splits(path)
        if len(named) > 1 and all(splits[split] for split in named):  # Such as train_dev.tsv.
            notes["files that join two splits skipped"] += 1
        elif len(named) != 1:
            raise FormatError(
                path, None, "its name does not say whether it is train, dev or test; rename or move it"
            )
    for split, paths in splits.items():
        if len({_SHARD.sub("", path.name) for path in paths}) > 1:
            raise FormatError(
                paths[1], None, f"{paths[0].name} is the {split} split too; join them or move one"
            )
    return {split: paths for split, paths in splits.items() if paths}


def _entries(folder: Path) -> list[Path]:
    """What a folder holds, without hidden files, Excel's lock files and earlier reports."""
    reports = written_files(folder)
    visible = (path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
    own = (path for path in visible if path not in reports)
    return sorted(path for path in own if named_splits(path) or not (path / STATE).is_dir())


def _split_folders(entries: list[Path]) -> dict[str, list[Path]]:
    """As in train/data.csv and test/data.csv."""
    splits: dict[str, list[Path]] = {}
    for folder in (path for path in entries if path.is_dir() and len(named_splits(path)) == 1):
        if files := _corpus_files([own for own in _entries(folder) if suffix_of(own) in TABLES]):
            splits.setdefault(named_splits(folder)[0], []).extend(files)
    return splits


def _require_no_lost_split(entries: list[Path], parts: list[Path]) -> None:
    read = {split for path in parts for split in named_splits(path)}
    for path in entries if read else ():
        if suffix_of(path) in TABLES and set(named_splits(path)) - read:
            cause = (
                f"it is of another kind than {parts[0].name}; save every split in the same way, or move it"
            )
            raise FormatError(path, None, cause)


def _corpus_files(entries: list[Path]) -> list[Path]:
    """One kind of file: the first that names its splits, or else the first that is there."""
    files = [path for path in entries if path.is_file()]
    tables = [path for path in files if suffix_of(path) == ".csv" and header_line(opening_lines(path))]
    kinds = [
        tables,
        list(filter(_is_corpus_file, files)),
        *([path for path in files if suffix_of(path) in own] for own in ([".csv"], PARQUET, EXCEL, JSON)),
    ]
    return max(kinds, key=lambda paths: (any(map(named_splits, paths)), bool(paths)))


def _is_corpus_file(path: Path) -> bool:
    if not path.is_file() or is_readme(path):
        return False
    ending = path.name.rpartition(".")[2]
    return suffix_of(path) in _SUFFIXES or bool(named_splits(ending))  # As in eng.train.


def _note_folders(source: Path, entries: list[Path], concepts: list[Path]) -> list[Path]:
    """The folders that hold one split's annotation files each; none if the notes are not split."""
    names = {without_suffix(path).name for path in concepts}
    for path in filter(_is_corpus_file, entries):
        if without_suffix(path).name not in names and (suffix_of(path) != ".txt" or named_splits(path)):
            raise FormatError(
                path,
                None,
                f"it lies in a folder with {concepts[0].suffix} files; keep one format in a folder",
            )
    inner = [path.parts[len(source.parts) :] for path in concepts]
    parts = sorted(source / name for name in {own[0] for own in inner})
    if all(len(own) > 1 for own in inner) and any(map(named_splits, parts)):
        return parts
    if len({split for own in inner for split in named_splits("/".join(own))}) > 1:
        raise FormatError(
            source, None, "put each split's notes into a folder of its own here: train, dev, test"
        )
    return []


def named_splits(path: Path | str) -> list[str]:
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", path if isinstance(path, str) else path.name).lower()
    return [split for split, pattern in _SPLIT_NAMES.items() if pattern.search(name)]

"""Which reader a file needs, and which split each file of a folder holds."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats import blue, germeval, rct
from clinhelpers.formats.archive import File, files_in, is_archive
from clinhelpers.formats.bioc import is_bioc_json, read_bioc
from clinhelpers.formats.brat import read_brat
from clinhelpers.formats.cas import holds_cas, is_cas, read_cas
from clinhelpers.formats.chemprot import read_chemprot
from clinhelpers.formats.conll import read_conll
from clinhelpers.formats.deid import read_deid, read_deid_expert
from clinhelpers.formats.i2b2 import read_i2b2, read_i2b2_notes
from clinhelpers.formats.i2b2_inline import read_i2b2_2006
from clinhelpers.formats.i2b2_tags import ROOT_2012, read_i2b2_2012, read_i2b2_2014
from clinhelpers.formats.icd import read_icd
from clinhelpers.formats.mimic_ed import read_mimic_ed, read_mimic_ed_authors
from clinhelpers.formats.phenotype import read_phenotype
from clinhelpers.formats.pubtator import PASSAGE, read_pubtator
from clinhelpers.formats.standoff import find_files
from clinhelpers.formats.table import EXCEL, JSON, PARQUET, TABLES, is_table, names_text, opening_lines
from clinhelpers.formats.text import decode, open_text, require_size

# Each takes a path and a Counter for its notes.
READERS: dict[str, Callable[..., list[Document]]] = {
    "conll": read_conll,
    "bioc": read_bioc,
    "cas": read_cas,
    "germeval": germeval.read_germeval,
    "rct": rct.read_rct,
    "icd": read_icd,
    "mimic-ed": read_mimic_ed,
    "mimic-ed-authors": read_mimic_ed_authors,
    "pubtator": read_pubtator,
    "i2b2": read_i2b2,
    "i2b2-notes": read_i2b2_notes,
    "i2b2-2006": read_i2b2_2006,
    "i2b2-2012": read_i2b2_2012,
    "i2b2-2014": read_i2b2_2014,
    "brat": read_brat,
    "blue": blue.read_blue,
    "chemprot": read_chemprot,
    "phenotype": read_phenotype,
    "deid": read_deid,
    "deid-expert": read_deid_expert,
}
_STANDOFF = {".con": "i2b2", ".ann": "brat"}
_XML_MARKS = {
    "i2b2-2012": f"<{ROOT_2012}",
    "i2b2-2014": "<deIdi2b2|<TAGS",
    "i2b2-2006": "<RECORD",
    "bioc": "<collection",
}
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


def detect_format(path: Path) -> str:
    """A key of READERS, "table", or "archive" for one that must be unpacked to tell."""
    if not is_archive(path):
        require_size(path)
    if path.is_dir() and (annotations := _annotation_files(path)):
        return detect_format(annotations[0])
    if (path.is_dir() or path.suffix.lower() in (".json", ".xmi", ".zip")) and holds_cas(path):
        return "cas"
    if path.is_dir():
        return "brat"
    if path.suffix.lower() in JSON:
        with open_text(path) as file:
            return "bioc" if is_bioc_json(file.read(2**16)) else "table"
    if path.suffix.lower() in (*EXCEL, *PARQUET):
        return "table"
    if is_archive(path) or path.suffix.lower() == ".xml":
        return _packed_format(path)
    if path.suffix.lower() in _STANDOFF:
        return _STANDOFF[path.suffix.lower()]
    if path.suffix.lower() == ".txt" and path.with_suffix(".ann").is_file():
        return "brat"
    first = next(iter(opening := opening_lines(path)), "")
    if 2 * sum(bool(germeval.ROW.fullmatch(line)) for line in opening) > len(opening):
        return "germeval"
    if rct.OPENING.fullmatch(first):
        return "rct"
    if PASSAGE.match(first) or blue.is_blue(first):
        return "pubtator" if PASSAGE.match(first) else "blue"
    return "table" if is_table(path, opening) else "conll"


def find_splits(source: Path, notes: Counter[str]) -> dict[str, list[Path]]:
    """Files or folders by split, going by their names. A source without such names is the split "all"."""
    if not source.is_dir():
        return {"all": [source]}
    entries = sorted(path for path in source.iterdir() if not path.name.startswith((".", "~$")))
    if concepts := _annotation_files(source):
        if archives := sum(map(is_archive, entries)):
            notes["archives in the folder not searched for annotations"] += archives
        by_file = all(path.suffix == ".xml" and path in entries and named_splits(path) for path in concepts)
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
        raise FormatError(source, None, f"the folder holds no corpus in {', '.join(ALL_SUFFIXES)} files")
    if not any(map(named_splits, parts)):
        return {"all": parts}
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


def _split_folders(entries: list[Path]) -> dict[str, list[Path]]:
    """As in train/data.csv and test/data.csv."""
    splits: dict[str, list[Path]] = {}
    for folder in (path for path in entries if path.is_dir() and len(named_splits(path)) == 1):
        if files := _corpus_files(sorted(own for own in folder.iterdir() if own.suffix.lower() in TABLES)):
            splits.setdefault(named_splits(folder)[0], []).extend(files)
    return splits


def _require_no_lost_split(entries: list[Path], parts: list[Path]) -> None:
    read = {split for path in parts for split in named_splits(path)}
    for path in entries if read else ():
        if path.suffix.lower() in TABLES and set(named_splits(path)) - read:
            cause = (
                f"it is of another kind than {parts[0].name}; save every split in the same way, or move it"
            )
            raise FormatError(path, None, cause)


def _annotation_files(folder: Path) -> list[Path]:
    if standoff := find_files(folder, ".con") or find_files(folder, ".ann"):
        return standoff
    if cas := [file.path for file in files_in(folder, ".json", ".xmi") if is_cas(file)]:
        return cas
    return find_files(folder, ".xml") if _xml_format(files_in(folder, ".xml")) else []


def _packed_format(path: Path) -> str:
    files = files_in(path, ".con", ".xml")
    if any(file.path.suffix.lower() == ".con" for file in files):
        return "i2b2"
    kind = _xml_format(files)
    if is_archive(path) and kind in (None, "bioc"):
        return "archive"
    if kind is None:
        raise FormatError(
            path, None, "it holds neither BioC nor i2b2 notes; expected collection, TAGS or RECORD"
        )
    return kind


def _xml_format(files: list[File]) -> str | None:
    """That of the first file which has a known layout."""
    texts = (decode(file.read(), file.path) for file in files)
    kinds = (kind for text in texts for kind, mark in _XML_MARKS.items() if re.search(rf"({mark})\b", text))
    return next(kinds, None)


def _corpus_files(entries: list[Path]) -> list[Path]:
    """One kind of file: the first that names its splits, or else the first that is there."""
    files = [path for path in entries if path.is_file()]
    tables = [path for path in files if path.suffix.lower() == ".csv" and names_text(opening_lines(path))]
    kinds = [
        tables,
        list(filter(_is_corpus_file, files)),
        *([path for path in files if path.suffix.lower() in own] for own in ([".csv"], PARQUET, EXCEL, JSON)),
    ]
    return max(kinds, key=lambda paths: (any(map(named_splits, paths)), bool(paths)))


def _is_corpus_file(path: Path) -> bool:
    if not path.is_file() or re.match("(?i)readme|licen[sc]e", path.name):
        return False
    ending = path.name.rpartition(".")[2]
    return path.suffix.lower() in _SUFFIXES or bool(named_splits(ending))  # As in eng.train.


def _note_folders(source: Path, entries: list[Path], concepts: list[Path]) -> list[Path]:
    """The folders that hold one split's annotation files each; none if the notes are not split."""
    names = {path.stem for path in concepts}
    for path in filter(_is_corpus_file, entries):
        if path.stem not in names and (path.suffix.lower() != ".txt" or named_splits(path)):
            raise FormatError(
                path,
                None,
                f"it lies in a folder with {concepts[0].suffix} files; keep one format in a folder",
            )
    parts = [entry for entry in entries if any(entry in path.parents for path in concepts)]
    if any(map(named_splits, parts)) and all(path.parent != source for path in concepts):
        return parts
    if len({split for path in concepts for split in named_splits(str(path.relative_to(source)))}) > 1:
        raise FormatError(
            source, None, "put each split's notes into a folder of its own here: train, dev, test"
        )
    return []


def named_splits(path: Path | str) -> list[str]:
    name = re.sub("(?<=[a-z])(?=[A-Z])", "_", path if isinstance(path, str) else path.name).lower()
    return [split for split, pattern in _SPLIT_NAMES.items() if pattern.search(name)]

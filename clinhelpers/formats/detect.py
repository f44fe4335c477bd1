"""Which reader a file needs."""

import re
from collections.abc import Callable
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats import blue, germeval, rct
from clinhelpers.formats.archive import File, files_in, find_files, is_archive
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
from clinhelpers.formats.table import EXCEL, JSON, PARQUET, is_table, opening_lines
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


def detect_format(path: Path) -> str:
    """A key of READERS, "table", or "archive" for one that must be unpacked to tell."""
    if not is_archive(path):
        require_size(path)
    if path.is_dir() and (annotations := annotation_files(path)):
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


def annotation_files(folder: Path) -> list[Path]:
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

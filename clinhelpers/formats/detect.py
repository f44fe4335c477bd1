"""Which reader a file needs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats import blue, ehost, germeval, pubtator, rct
from clinhelpers.formats.archive import File, files_in, find_files, is_archive, note_files, without_suffix
from clinhelpers.formats.bioc import read_bioc_json, read_bioc_xml
from clinhelpers.formats.brat import read_brat
from clinhelpers.formats.cas import holds_cas, is_cas, read_cas
from clinhelpers.formats.chemprot import read_chemprot
from clinhelpers.formats.conll import read_conll
from clinhelpers.formats.deid import read_deid, read_deid_expert
from clinhelpers.formats.i2b2 import read_i2b2, read_i2b2_notes
from clinhelpers.formats.i2b2_inline import read_i2b2_2006
from clinhelpers.formats.i2b2_tags import ROOT_2012, read_i2b2_2012, read_i2b2_2014
from clinhelpers.formats.icd import read_icd
from clinhelpers.formats.known import unknown_format
from clinhelpers.formats.medcat import read_medcat
from clinhelpers.formats.medtator import read_medtator
from clinhelpers.formats.mimic_ed import read_mimic_ed, read_mimic_ed_authors
from clinhelpers.formats.phenotype import read_phenotype
from clinhelpers.formats.table import EXCEL, JSON, PARQUET, is_table
from clinhelpers.formats.text import decode, open_text, opening_lines, require_size, suffix_of

# Each takes a path and a Counter for its notes.
READERS: dict[str, Callable[..., list[Document]]] = {
    "conll": read_conll,
    "bioc-xml": read_bioc_xml,
    "bioc-json": read_bioc_json,
    "medcat": read_medcat,
    "medtator": read_medtator,
    "ehost": ehost.read_ehost,
    "cas": read_cas,
    "germeval": germeval.read_germeval,
    "rct": rct.read_rct,
    "icd": read_icd,
    "mimic-ed": read_mimic_ed,
    "mimic-ed-authors": read_mimic_ed_authors,
    "pubtator": pubtator.read_pubtator,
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
    "cas": r"<xmi:XMI\b",
    "ehost": r"<annotations\s+textSource=",
    "i2b2-2012": rf"<{ROOT_2012}\b",
    "medtator": r"\sspans=\"-?\d+~",
    "i2b2-2014": r"<deIdi2b2\b|<TAGS>\s*<[^<>]*\sstart=",
    "i2b2-2006": r"<RECORD\b",
    "bioc-xml": r"<collection\b",
}
_JSON_MARKS = {"medcat": r'\A\s*\{\s*"projects"\s*:\s*\[', "bioc-json": '"passages"'}
# A folder of these is read in one go, so that wrong annotations are a share of all and not of one file's.
_FOLDER_SUFFIXES = {"pubtator": pubtator.SUFFIXES, "bioc-json": (".json", ".jsonl"), "medcat": (".json",)}
_OFFICE_AND_BINARY = (".doc", ".docx", ".odt", ".rtf", ".pdf", ".spacy", ".pkl", ".pickle", ".feather", ".db")
_STATISTICS = (".rds", ".rdata", ".sav", ".dta", ".sas7bdat")


def detect_format(path: Path) -> str:
    """A key of READERS, "table", or "archive" for one that must be unpacked to tell."""
    if path.is_dir():
        return _folder_format(path)
    if is_archive(path):
        return _archive_format(path)
    require_size(path)
    suffix = suffix_of(path)
    if suffix in (".json", ".xmi") and is_cas(File(path)):
        return "cas"
    if suffix in JSON:
        with open_text(path) as file:
            opening = file.read(2**16).removeprefix("\ufeff")
        return next((kind for kind, mark in _JSON_MARKS.items() if re.search(mark, opening)), "table")
    if suffix in (*EXCEL, *PARQUET):
        return "table"
    if suffix in (*_OFFICE_AND_BINARY, *_STATISTICS):
        raise unknown_format(path, f"there is no reader for {suffix} files")
    if suffix in _STANDOFF:
        return _STANDOFF[suffix]
    if suffix == ".txt" and Path(f"{without_suffix(path)}.ann").is_file():
        return "brat"
    return _text_format(path)


def find_annotations(folder: Path) -> tuple[str | None, list[Path]]:
    """The format and files of the notes below a folder, for formats that have a file per note."""
    found = defaultdict(list)
    for path in find_files(folder, *_STANDOFF, ".json", ".xmi", ".xml"):
        found[suffix_of(path)].append(path)
    for suffix, kind in _STANDOFF.items():
        if found[suffix]:
            return kind, found[suffix]
    if knowtator := [path for path in found[".xml"] if ehost.ENDING.search(path.name)]:
        return "ehost", knowtator
    if cas := sorted(path for path in (*found[".json"], *found[".xmi"]) if is_cas(File(path))):
        return "cas", cas
    xml = _xml_format(map(File, found[".xml"]))
    return xml, found[".xml"] if xml else []


def is_read_whole(folder: Path, files: list[Path]) -> bool:
    """Whether a reader that is given the folder reads just these files."""
    suffixes = _FOLDER_SUFFIXES.get(detect_format(files[0]))
    return bool(suffixes and files == note_files(folder, *suffixes))


def _folder_format(folder: Path) -> str:
    if kind := find_annotations(folder)[0]:
        return kind
    if holds_cas(folder):
        return "cas"
    for kind, suffixes in _FOLDER_SUFFIXES.items():
        if any(detect_format(path) == kind for path in note_files(folder, *suffixes)[:1]):
            return kind
    raise unknown_format(folder, "the folder holds no annotated notes")


def _archive_format(archive: Path) -> str:
    if archive.suffix.lower() == ".zip" and holds_cas(archive):
        return "cas"
    files = files_in(archive, ".con", ".xml")
    if any(suffix_of(file.path) == ".con" for file in files):
        return "i2b2"
    kind = _xml_format(files)
    return kind if kind and kind.startswith("i2b2") else "archive"


def _text_format(path: Path) -> str:
    first = next(iter(opening := opening_lines(path)), "")
    if suffix_of(path) == ".xml" or first.lstrip().startswith("<?xml"):
        if kind := _xml_format([File(path)]):
            return kind
        raise unknown_format(path, "this XML is in no known layout")
    if first.startswith("#FORMAT=WebAnno"):
        cause = (
            "WebAnno TSV is not read; in INCEpTION or WebAnno, export the documents as UIMA CAS (XMI or JSON)"
        )
        raise FormatError(path, None, cause)
    if 2 * sum(bool(germeval.ROW.fullmatch(line)) for line in opening) > len(opening):
        return "germeval"
    if rct.OPENING.fullmatch(first):
        return "rct"
    if pubtator.PASSAGE.match(first):
        return "pubtator"
    if blue.is_blue(first):
        return "blue"
    return "table" if is_table(path, opening) else "conll"


def _xml_format(files: Iterable[File]) -> str | None:
    """That of the first file which shows it. A note of MedTator's shows it only if it has a tag."""
    fallback = None
    for file in files:
        text = decode(file.read(), file.path)
        for kind, mark in _XML_MARKS.items():
            if re.search(mark, text):
                return kind
        if "<TAGS" in text:
            fallback = "medtator"
    return fallback

"""Notes without annotations: plain text files."""

from collections import Counter, defaultdict
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import find_files
from clinhelpers.formats.detect import detect_format
from clinhelpers.formats.frame import SPLITS
from clinhelpers.formats.layout import named_splits
from clinhelpers.formats.table import is_tagged
from clinhelpers.formats.text import opening_lines, read_lines, suffix_of


def is_plain(path: Path) -> bool:
    """Whether this is a .txt file with a note, or a folder of those, and no table or annotated format."""
    if path.is_dir():
        texts = find_files(path, ".txt")
        annotated = find_files(path, ".ann", ".con", ".xml", ".jsonl", ".xmi")
        return bool(texts) and not annotated and all(map(is_plain, texts[:3]))
    if suffix_of(path) != ".txt" or path.with_suffix(".ann").exists():
        return False
    opening = opening_lines(path)
    return not is_tagged(opening) and (not opening or detect_format(path) == "conll")


def read_notes(path: Path, notes: Counter[str]) -> dict[str, list[Document]]:
    """A note per .txt file, by the split that its folder names. Only equal texts form a group."""
    splits, first_rows = defaultdict[str, list[Document]](list), dict[str, str]()
    for row, file in enumerate(find_files(path, ".txt") if path.is_dir() else [path]):
        folders = file.relative_to(path).parts[:-1]
        in_path = {split for folder in folders for split in named_splits(folder)}
        in_path |= {SPLITS[file.stem.lower()]} if file != path and file.stem.lower() in SPLITS else set()
        if len(in_path) > 1 or (splits and bool(in_path) == ("all" in splits)):
            raise FormatError(
                file, None, "put every note into one of the folders train, dev and test, or none"
            )
        if text := "\n".join(read_lines(file)).strip():
            splits[min(in_path, default="all")].append(
                Document(str(row), text, group=first_rows.setdefault(text, str(row)))
            )
        else:
            notes["empty notes skipped"] += 1
    if not splits:
        raise FormatError(path, None, "no note was found here")
    return dict(splits)

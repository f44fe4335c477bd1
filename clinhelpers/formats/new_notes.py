"""Notes to be answered, one at a time, from a table or from text files."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clinhelpers.errors import FormatError, SettingError
from clinhelpers.formats.archive import find_files
from clinhelpers.formats.columns import Columns, joined_text, named, plain_cell, plain_name
from clinhelpers.formats.table import TABLES, is_table, opening_lines, read_table
from clinhelpers.formats.text import read_text
from clinhelpers.limits import MAX_CHARACTERS

_ANSWERS = ("row", "label", "labels", "score", "scores", "entities", "start", "end", "text")
_IDS = ("id", "noteid", "documentid", "docid", "reportid")


class Note(NamedTuple):
    """`known_by` holds its row, counted from 1, and the cells that are passed on."""

    known_by: dict[str, Any]
    text: str
    text_pair: str | None = None


def new_notes(path: Path, columns: Columns, keep: Sequence[str] = ()) -> Iterator[Note]:
    if keep and (path.is_dir() or not _is_table(path, columns)):
        raise SettingError("Only a table has columns to keep.")
    if path.is_dir():
        notes = _from_files(find_files(path, ".txt"), path)
    elif _is_table(path, columns):
        notes = _from_table(path, columns, keep)
    else:
        notes = _from_files([path] * (path.suffix.lower() == ".txt"), path.parent)
    row = 0
    for row, note in enumerate(notes, 1):
        if len(note.text) > MAX_CHARACTERS:
            raise FormatError(path, None, f"note {row} is over the limit of {MAX_CHARACTERS:,} characters")
        yield note._replace(known_by={"row": row, **note.known_by})
    if not row:
        raise FormatError(
            path, None, "no note was found here; give a table, a .txt file or a folder of those"
        )


def _is_table(path: Path, columns: Columns) -> bool:
    return path.suffix.lower() in TABLES or columns.are_named or is_table(path, opening_lines(path))


def _from_files(paths: Sequence[Path], folder: Path) -> Iterator[Note]:
    for path in paths:
        yield Note(
            {"id": path.relative_to(folder).as_posix()}, read_text(path) if path.stat().st_size else ""
        )


def _from_table(path: Path, columns: Columns, keep: Sequence[str]) -> Iterator[Note]:
    names: list[str] = []
    for line, cells in read_table(path, columns, Counter()):
        try:
            if names != list(cells):
                names = list(cells)
                texts, pairs = (columns.find(role, names) for role in ("text", "text_pair"))
                kept = dict(zip(["id"], named(names, _IDS), strict=False))
                kept |= {_title(own): _kept(own, names) for own in keep}
            text = joined_text(cells[str(name)] for name in texts)
        except SettingError as error:
            raise FormatError(path, line, str(error)) from None
        pair = joined_text([cells[str(pairs[0])]]) if pairs else None
        yield Note({title: plain_cell(cells[str(name)]) for title, name in kept.items()}, text, pair)


def _kept(column: str, names: Sequence[str]) -> Hashable:
    if not (found := named(names, [plain_name(column)])):
        raise SettingError(f"There is no column {column} to keep.")
    return found[0]


def _title(column: str) -> str:
    """A user's own label must never be overwritten by the model's."""
    return f"input_{column}" if column.lower() in _ANSWERS or column.startswith("score_") else column

"""The notes that a model is applied to, one at a time, from tables and text files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from clinhelpers.errors import FormatError, SettingError
from clinhelpers.formats.archive import is_hidden, is_readme
from clinhelpers.formats.columns import Columns, column_list, joined_text, look_up, named, plain_cell
from clinhelpers.formats.headers import header_line
from clinhelpers.formats.table import TABLES, is_tabbed, read_table
from clinhelpers.formats.text import opening_lines, read_text, suffix_of
from clinhelpers.limits import MAX_CHARACTERS

_OUTPUTS = ("row", "file", "label", "labels", "score", "scores", "entities", "start", "end", "text")
_IDS = ("id", "noteid", "documentid", "docid", "reportid")


class Note(NamedTuple):
    """`known_by` holds its row, counted from 1, and the cells that are passed on."""

    known_by: dict[str, Any]
    text: str
    text_pair: str | None = None


def new_notes(path: Path, columns: Columns, keep: Sequence[str], notes: Counter[str]) -> Iterator[Note]:
    """A note for each row of a table, and for each text file. `notes` names the files that are skipped."""
    in_folder, columns = path.is_dir(), replace(columns, label=False)
    files = _files_in(path, columns, notes) if in_folder else {path: _is_table(path, columns, alone=True)}
    if keep and not all(files.values()):
        raise SettingError("Only a table has columns to keep.")
    shows_files, text_numbers, note = in_folder and any(files.values()), count(1), None
    for file, is_table in files.items():
        name = file.relative_to(path).as_posix() if in_folder else file.name
        if is_table:
            in_file = _from_table(file, columns, keep, notes)
        elif suffix_of(file) == ".txt":
            in_file = iter([Note({"row": next(text_numbers), "id": name}, read_text(file))])
        else:
            continue
        place = {"file": name, "row": None, "id": None} if shows_files else {}
        for note in in_file:
            if len(note.text) > MAX_CHARACTERS:
                cause = f"note {note.known_by['row']} is over the limit of {MAX_CHARACTERS:,} characters"
                raise FormatError(file, None, cause)
            yield note._replace(known_by=place | note.known_by)
    if note is None:
        raise FormatError(path, None, "no note was found here; give a table, a .txt file or a folder of them")


def _files_in(folder: Path, columns: Columns, notes: Counter[str]) -> dict[Path, bool]:
    """The files to read, and whether each is a table."""
    files = {}
    for path in sorted(folder.rglob("*")):
        if (path.is_dir() and not path.is_symlink()) or is_hidden(path.relative_to(folder)):
            continue
        if suffix_of(path) in (".txt", *TABLES) and not is_readme(path) and not path.name.startswith("~$"):
            files[path] = _is_table(path, columns, alone=False)
        else:
            notes[f"skipped, as it is no note or table ({path.relative_to(folder)})"] += 1
    # Beside text files, a table may be only a list of them.
    for path in [path for path, is_table in files.items() if is_table] if not all(files.values()) else ():
        try:
            next(_from_table(path, columns, (), Counter()), None)
        except FormatError as error:
            notes[f"skipped ({path.relative_to(folder)}: {error.cause})"] += 1
            del files[path]
    return files


def _is_table(path: Path, columns: Columns, alone: bool) -> bool:
    """A .txt file is a note, even with a heading such as FINDINGS:, unless it has columns between tabs."""
    if suffix_of(path) in TABLES or (alone and columns.are_named):
        return True
    opening = opening_lines(path)
    header = header_line(opening, columns)
    return ("\t" in header and ":" not in header) or (alone and is_tabbed(opening) and ":" not in opening[0])


def _from_table(path: Path, columns: Columns, keep: Sequence[str], notes: Counter[str]) -> Iterator[Note]:
    rows = (cells for _, cells in read_table(path, columns, notes))
    if not (opening := list(islice(rows, 1000))):
        notes[f"skipped, as it has no rows ({path.name})"] += 1
        return
    try:
        frame = pd.DataFrame(opening, dtype=object)
        texts, pairs = columns.find_text(frame), columns.find("text_pair", list(frame))
        kept = dict(zip(["id"], named(frame, _IDS), strict=False))
        for name, matches in look_up(keep, list(frame)):
            if not matches:
                raise SettingError(f"There is no column {name} to keep. {column_list(frame)}")
            kept[_output_name(name.strip())] = matches[0]
        for row, cells in enumerate(chain(opening, rows), 1):
            text, pair = (joined_text(cells.get(str(name)) for name in names) for names in (texts, pairs))
            if not text.strip():
                notes["rows without text"] += 1
            known_by = {title: plain_cell(cells.get(str(name))) for title, name in kept.items()}
            yield Note({"row": row} | known_by, text, pair if pairs else None)
    except SettingError as error:
        raise FormatError(path, None, str(error)) from None


def _output_name(column: str) -> str:
    """A user's own label must never be overwritten by the model's."""
    return f"input_{column}" if column.lower() in _OUTPUTS or column.startswith("score_") else column

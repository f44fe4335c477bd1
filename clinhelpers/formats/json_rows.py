"""JSON files as rows: a list of objects, JSON Lines, or what pandas and others wrap around them."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from clinhelpers.formats import label_studio
from clinhelpers.formats.archive import File
from clinhelpers.formats.frame import SPLITS
from clinhelpers.formats.records import Entry, read_entries

_NESTED = ("meta", "metadata")


def json_rows(path: Path, notes: Counter[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for entry in read_entries(File(path)):
        is_task = label_studio.is_task(entry.content)
        for row in [label_studio.task_row(entry, notes)] if is_task else _unwrapped(entry):
            for inner in (row.pop(key) for key in _NESTED if isinstance(row.get(key), dict)):
                row |= {name: cell for name, cell in inner.items() if name not in row}
            if isinstance(row.get("data"), str) and "text" not in row:  # As doccano once called it.
                row["text"] = row.pop("data")
            yield entry.line, row


def _unwrapped(entry: Entry) -> list[dict[str, Any]]:
    """The rows that one object holds. Usually it is a row itself."""
    content = entry.content
    lists = {key: rows for key, rows in content.items() if rows and isinstance(rows, list)}
    tables = {key: rows for key, rows in lists.items() if all(isinstance(row, dict) for row in rows)}
    if "tokens" in content or any(isinstance(content[key], str) for key in content if key.lower() == "text"):
        return [content]
    if tables and all(key.lower() in SPLITS for key in tables):  # A list for each split.
        return [row | {"split": split} for split, rows in tables.items() for row in rows]
    if len(tables) == 1 and tables.keys() <= {"data", "records", "rows", "notes", "items", "examples"}:
        return next(iter(tables.values()))
    if lists.keys() >= {"columns", "data"} and all(isinstance(row, list) for row in lists["data"]):
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    if content and all(key.isdecimal() and isinstance(row, dict) for key, row in content.items()):
        return list(content.values())
    if content and all(isinstance(cells, dict) for cells in content.values()):  # pandas' default.
        index = dict.fromkeys(key for cells in content.values() for key in cells)
        return [{name: cells.get(key) for name, cells in content.items()} for key in index]
    if content and len(lists) == len(content) and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return [content]

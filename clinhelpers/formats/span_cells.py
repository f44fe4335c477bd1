"""Cells that list a text's entities, as doccano, Label Studio, Prodigy, spaCy and people write them."""

import ast
import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from clinhelpers.document import Document, Span
from clinhelpers.errors import FormatError, RowError
from clinhelpers.formats.columns import Cell, argument
from clinhelpers.formats.offsets import Annotation
from clinhelpers.formats.standoff import Draft, place, read_offsets
from clinhelpers.formats.text import LINE_END

_OPENING = re.compile(r"\[\s*[\[({]")
_FORM = "spans must be a list of [start, end, type], or of objects with start, end and label"


def holds_spans(cell: Cell) -> bool:
    if isinstance(cell, str):
        return bool(_OPENING.match(cell))
    return bool(cell) and not isinstance(cell[0], str | int | float | None)  # type: ignore[index]


def read_spans(
    cells: Sequence[Cell], saved: Sequence[str], notes: Counter[str], inclusive_ends: bool = False
) -> tuple[list[str], list[list[Span] | None]]:
    """The texts with LF for each line end, and their spans.

    Args:
        cells: A cell for each text, or None where the text is unlabelled.
        saved: The texts as the table has them.
        inclusive_ends: Whether an end is a span's last character, and not the position after it.
    """
    drafts = [
        Draft(Document("", LINE_END.sub("\n", text)), _parse(cell, row, inclusive_ends), Path(), text)
        for row, (cell, text) in enumerate(zip(cells, saved, strict=True))
    ]
    if inclusive_ends:
        advice = f"if an end is the position after a span, leave out {argument('inclusive_ends')}"
    else:
        advice = f"if an end is a span's last character, say so with {argument('inclusive_ends')}"
    try:
        documents = place(drafts, notes)
    except FormatError as error:
        raise RowError(error.line or 0, f"{error.cause.rstrip('?')}; {advice}") from None
    return [row.text for row in documents], [
        None if row.spans is None else list(row.spans) for row in documents
    ]


def _parse(cell: Cell, row: int, inclusive_ends: bool) -> list[Annotation] | None:
    if cell is None:
        return None
    try:
        items = [_fields(item) for item in _items(cell)]
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise RowError(row, _FORM) from None
    annotations = []
    for start, end, labels, mention in items:
        fragments = tuple((a, b + 1 if inclusive_ends else b) for a, b in read_offsets([(start, end)]))
        for label in labels or [None]:
            annotations.append(
                Annotation(label.strip() if isinstance(label, str) else "", fragments, mention, row)
            )
    return annotations


def _items(cell: Cell) -> Any:
    if not isinstance(cell, str):
        return cell
    with suppress(ValueError):
        return json.loads(cell)
    return ast.literal_eval(cell)


def _fields(item: Any) -> tuple[Any, Any, list[Any], str | None]:
    """Start, end, labels and mention."""
    if not isinstance(item, dict):
        start, end, label = item
        return start, end, [label], None
    start, end = (item.get(edge, item.get(f"{edge}_offset")) for edge in ("start", "end"))
    labels = item.get("labels", item.get("label", item.get("type")))
    mention = item["text"] if isinstance(item.get("text"), str) else None
    return start, end, [labels] if isinstance(labels, str | int | None) else list(labels), mention

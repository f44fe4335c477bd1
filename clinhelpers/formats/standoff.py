"""What formats share whose annotations lie in files apart from the text."""

from collections import Counter
from pathlib import Path

from clinhelpers.errors import FormatError


def trim(text: str, start: int, end: int, notes: Counter[str]) -> tuple[int, int]:
    mention = text[start:end]
    if mention != mention.strip():
        notes["mentions trimmed of spaces"] += 1
    return end - len(mention.lstrip()), start + len(mention.rstrip())


def refuse_if_most_differ(path: Path, differing_lines: list[int], annotations: int) -> None:
    """A few quoted texts have typing errors. If most differ, the positions or the note are the wrong ones."""
    if 2 * len(differing_lines) > annotations:
        cause = "like most here, this annotation is not the note's text at its position"
        raise FormatError(path, min(differing_lines), cause)


def same_mention(quoted: str, found: str) -> bool:
    """Annotation tools change case, spacing and quotation marks, so those are not compared."""
    return _essence(quoted) == _essence(found)


def _essence(text: str) -> str:
    return "".join(text.casefold().replace('"', "").split())

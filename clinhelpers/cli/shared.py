"""Options and printing that several commands have in common."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

# A rich traceback would print local variables, and with them the text of notes.
PLAIN: dict[str, Any] = {"no_args_is_help": True, "pretty_exceptions_enable": False, "rich_markup_mode": None}

DataDir = Annotated[Path | None, typer.Option(help="The data folder. [default: $CLINHELPERS_DATA or data/]")]
RunsDir = Annotated[Path | None, typer.Option(help="The run store. [default: $CLINHELPERS_RUNS or runs/]")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with scores as fractions.")]
Text = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="The text. Repeat it to join several.")
]
Label = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="The labels. Repeat it for a column per label.")
]
Group = Annotated[str | None, typer.Option(metavar="COLUMN", help="The patient.")]
NoGroup = Annotated[bool, typer.Option("--no-group", help="No column names the patient.")]
Split = Annotated[str | None, typer.Option(metavar="COLUMN", help="Train, validation or test.")]
NoSplit = Annotated[bool, typer.Option("--no-split", help="Ignore a column called split.")]
Sheet = Annotated[str | None, typer.Option(help="Of a workbook in which several hold notes.")]
Empty = Annotated[
    Literal["negative", "unlabelled"] | None, typer.Option(help="What an empty cell of labels means.")
]
LabelSeparator = Annotated[
    str | None, typer.Option(help="What stands between several labels in a cell, such as ';'.")
]
NoLabelSeparator = Annotated[
    bool, typer.Option("--no-label-separator", help="A cell is one label, commas and all.")
]
InclusiveEnds = Annotated[
    bool, typer.Option("--inclusive-ends", help="In a table, a span's end is its last character.")
]
Encoding = Annotated[str | None, typer.Option(help="Of the files that are not UTF-8, such as cp1250.")]


def names(repeated: Sequence[str] | None) -> list[str] | None:
    """An option may be repeated, or list its values between commas."""
    return [part.strip() for own in repeated or () for part in own.split(",") if part.strip()] or None


def print_table(rows: Sequence[Sequence[object]], notes: Mapping[str, int] | None = None) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    for what, count in (notes or {}).items():
        print(f"Note: {what}: {count}")

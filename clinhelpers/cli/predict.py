"""clinhelpers predict."""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from clinhelpers.cli.shared import Sheet, Text, names
from clinhelpers.errors import FormatError, SettingError


def predict(
    model_dir: Annotated[Path, typer.Argument(help="A saved model, or the folder that compare wrote.")],
    path: Annotated[Path, typer.Argument(help="A table, a .txt file or a folder of those.")],
    out: Annotated[Path | None, typer.Option(help="A new .csv or .jsonl file. [default: print]")] = None,
    form: Annotated[
        Literal["csv", "jsonl"] | None, typer.Option("--format", help="[default: by --out, or else jsonl]")
    ] = None,
    text: Text = None,
    sheet: Sheet = None,
    keep: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Pass this column on too.")] = None,
    show_text: Annotated[bool, typer.Option("--show-text", help="Add each entity's own text.")] = False,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
    int8: Annotated[bool, typer.Option("--int8", help="Faster on a CPU. Prints what it changes.")] = False,
) -> None:
    """Answer any number of new notes with a saved model, with offsets and confidences."""
    if out and out.exists():
        raise SettingError(f"{out} already exists. Choose a new file, or remove it first.")
    if out and not form and out.suffix.lower() not in (".csv", ".jsonl", ".ndjson", ".json"):
        raise SettingError("--out must end in .csv or .jsonl.")
    from clinhelpers import prediction
    from clinhelpers.formats.columns import Columns, argument
    from clinhelpers.formats.new_notes import new_notes
    from clinhelpers.progress import progress_bar
    from clinhelpers.tasks.kinds import load_model

    model = load_model(
        model_dir / "model" if (model_dir / "model").is_dir() else model_dir, device, int8=int8
    )
    trained_on = None if text else model.facts.get("text_columns")
    try:  # The columns that it was trained on, if the file has them.
        notes = new_notes(path, Columns(names(text) or trained_on or None, sheet=sheet), names(keep) or ())
        first = next(notes)
    except FormatError as error:
        if not trained_on or argument("text") not in error.cause:
            raise
        first = next(notes := new_notes(path, Columns(sheet=sheet), names(keep) or ()))
    is_csv = form == "csv" or (not form and out is not None and out.suffix.lower() == ".csv")
    write = prediction.write_csv if is_csv else prediction.write_json_lines
    with prediction.destination(out) as file, progress_bar("Answered", None, "note") as bar:
        answers = prediction.answer_notes(model, chain([first], notes), show_text)
        write((answer for answer in answers if bar.update() or True), file, show_text)
    if out:
        print(f"{bar.n:,} notes are answered in {out}.", file=sys.stderr)

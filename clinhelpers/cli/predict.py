"""clinhelpers predict."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import typer

from clinhelpers.cli.shared import Encoding, Sheet, Text
from clinhelpers.errors import SettingError
from clinhelpers.output.new import require_new


def predict(
    model: Annotated[str, typer.Argument(help="A saved model, the folder that compare wrote, or a Hub id.")],
    path: Annotated[Path, typer.Argument(help="A table, a .txt file or a folder of those.")],
    out: Annotated[Path | None, typer.Option(help="A new .csv or .jsonl file. [default: print]")] = None,
    form: Annotated[
        Literal["csv", "jsonl"] | None, typer.Option("--format", help="[default: by --out, or else jsonl]")
    ] = None,
    text: Text = None,
    sheet: Sheet = None,
    encoding: Encoding = None,
    keep: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Pass this column on too.")] = None,
    show_text: Annotated[bool, typer.Option("--show-text", help="Add each entity's own text.")] = False,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
    int8: Annotated[bool, typer.Option("--int8", help="Faster on a CPU. Prints what it changes.")] = False,
) -> None:
    """Apply a model to any number of new notes, and write its predictions with their probabilities."""
    if out:
        require_new(out)
    if out and not form and out.suffix.lower() not in (".csv", ".jsonl", ".ndjson", ".json"):
        raise SettingError("--out must end in .csv or .jsonl.")
    from clinhelpers import prediction
    from clinhelpers.formats.columns import Columns
    from clinhelpers.formats.decoding import decoding
    from clinhelpers.formats.new_notes import new_notes
    from clinhelpers.progress import progress_bar
    from clinhelpers.tasks.kinds import load_model

    predictor = load_model(model, device, int8=int8)
    columns = Columns(text or None, sheet=sheet, trained_on=predictor.facts.get("text_columns") or ())
    is_csv = form == "csv" or (not form and out is not None and out.suffix.lower() == ".csv")
    write = prediction.write_csv if is_csv else prediction.write_json_lines
    remarks: Counter[str] = Counter()
    with (
        decoding(encoding) as decoded,
        prediction.destination(out) as file,
        progress_bar("Predicted", None, "note") as bar,
    ):
        answers = prediction.answer_notes(predictor, new_notes(path, columns, keep or (), remarks), show_text)
        write((answer for answer in answers if bar.update() or True), file, show_text)
    for what, count in (remarks + decoded.notes).items():
        print(f"Note: {what}: {count:,}", file=sys.stderr)
    if out:
        print(f"The predictions for {bar.n:,} notes are in {out}.", file=sys.stderr)

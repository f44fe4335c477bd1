"""The clinhelpers command. Each command imports what it needs, so that the others start fast."""

import io
import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from clinhelpers.errors import ClinhelpersError, SettingError

# A rich traceback would print local variables, and with them the text of notes.
_PLAIN: dict[str, Any] = {
    "no_args_is_help": True,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
}
app = typer.Typer(help="Which text encoder should you use for clinical text?", add_completion=False, **_PLAIN)
data = typer.Typer(help="List, download and check corpora.", **_PLAIN)
app.add_typer(data, name="data")

DataDir = Annotated[Path | None, typer.Option(help="The data folder. [default: $CLINHELPERS_DATA or data/]")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with scores as fractions.")]


@app.command(context_settings={"ignore_unknown_options": True})
def run(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[NOTEBOOK]... [-p NAME VALUE]...", show_default=False)
    ] = None,
    profile: Annotated[str | None, typer.Option(help="demo, laptop or paper. [default: demo]")] = None,
    data_dir: DataDir = None,
    out: Annotated[
        Path | None, typer.Option(help="Write to OUT/PROFILE/NOTEBOOK. [default: figures/]")
    ] = None,
) -> None:
    """Execute notebooks (all, if none is named) and write their tables.

    -p sets a parameter of the notebook, as in: -p learning_rate 3e-5 -p corpora ncbi-disease,s800
    """
    from clinhelpers.notebook import check_parameters, execute, notebook_names

    names, parameters = _split_arguments(arguments or [])
    options = {"profile": profile, "data_dir": data_dir, "out_dir": out}
    parameters |= {name: value for name, value in options.items() if value is not None}
    for settings in [check_parameters(Path(name).stem, parameters) for name in names or notebook_names()]:
        print(f"Running {settings.notebook} with the {settings.given.profile} profile.", file=sys.stderr)
        folder = execute(settings)
        print(f"The tables are in {folder}. Open {settings.notebook}.html there to read them.")


@app.command()
def score(
    gold: Annotated[Path, typer.Argument(help="CoNLL columns. Alone: word, gold tag and predicted tag.")],
    predicted: Annotated[Path | None, typer.Argument(help="The same words with predicted tags.")] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Count only well-formed IOB2 or IOBES entities.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Entity-level precision, recall and F1, by conlleval's rule."""
    from clinhelpers.formats.predictions import read_predictions
    from clinhelpers.scoring.tagged import score_tags

    notes: Counter[str] = Counter()
    sentences = read_predictions(gold, predicted, notes)
    sides = ([sentence.tags[side] for sentence in sentences] for side in (0, 1))
    found = score_tags(*sides, strict=strict, groups=[sentence.group for sentence in sentences])
    if as_json:
        print(json.dumps({**found, "notes": notes}, indent=2))
        return
    rows = [("type", "precision", "recall", "F1", "95% interval", "correct", "predicted", "gold")]
    for label, own in [*found["types"].items(), (f"all ({found['rule']})", found)]:
        scores = (f"{100 * own[metric]:.2f}" for metric in ("precision", "recall", "f1"))
        bounds = " to ".join(f"{100 * bound:.1f}" for bound in own["f1_interval"] or ())
        rows.append((label, *scores, bounds, own["correct"], own["predicted"], own["gold"]))  # type: ignore[arg-type]
    _print_table(rows, notes)


@data.command("list")
def list_corpora(data_dir: DataDir = None) -> None:
    """The registered corpora, and how to get those that are not here."""
    from clinhelpers.corpora.registry import REGISTRY

    rows = [("name", "corpus", "access", "status")]
    for record in REGISTRY.values():
        status = "present" if record.is_present(data_dir) else f"missing. {record.instructions}"
        rows.append((record.name, record.title, record.access, status))
    _print_table(rows, {})


@data.command()
def fetch(names: list[str], data_dir: DataDir = None) -> None:
    """Download openly licensed corpora into the data folder."""
    from clinhelpers.corpora import download
    from clinhelpers.corpora.registry import find_record

    for record in [find_record(name) for name in names]:
        folder = download.fetch(record, data_dir)
        print(f"{record.name} is in {folder}. {record.licence}. Credit: {record.credit}.")


@data.command()
def check(
    name_or_path: str,
    data_dir: DataDir = None,
    empty: Annotated[
        Literal["negative", "unlabelled"] | None, typer.Option(help="What an empty cell of labels means.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read a corpus, and count what is in it and its duplicates. Prints none of its text."""
    from clinhelpers.corpora.duplicates import count_duplicates
    from clinhelpers.corpora.loading import load

    corpus = load(name_or_path, empty=empty, data_dir=data_dir, download=False)
    summary, notes = corpus.summary(), dict(corpus.notes)
    for split, found in count_duplicates({name: corpus.documents(name) for name in corpus}).items():
        summary["splits"][split]["duplicates"] = found
        for kind, what in (("exact", "an exact copy"), ("near", "only a near-duplicate")):
            notes |= {
                f"documents of {split} with {what} in {other}": n for other, n in found[kind].items() if n
            }
    if as_json:
        print(json.dumps(summary, indent=2))
        return
    rows = [("split", "documents", "groups", "spans", "labels")]
    for split, own in summary["splits"].items():
        labels = ", ".join(f"{label} {count}" for label, count in own["labels"].items())
        rows.append((split, own["documents"], own["groups"] or "none", own["spans"], labels))
    _print_table(rows, notes)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may have letters that the terminal lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (ClinhelpersError, OSError) as error:
        sys.exit(f"Error: {error}")


def _split_arguments(arguments: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Notebook names and -p pairs. typer has no option that both repeats and takes two values."""
    names, parameters = [], {}
    remaining = iter(arguments)
    for argument in remaining:
        if argument in ("-p", "--parameter"):
            name, value = next(remaining, ""), next(remaining, None)
            if value is None or value == "-p":
                raise SettingError("-p takes a name and a value, as in: -p epochs 5")
            parameters[name.replace("-", "_")] = None if value == "None" else value
        elif argument.startswith("-"):
            raise SettingError(
                f"Unknown option {argument}. A notebook's parameter is set with -p NAME VALUE."
            )
        else:
            names.append(argument)
    return names, parameters


def _print_table(rows: Sequence[Sequence[object]], notes: Mapping[str, int]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    for what, count in notes.items():
        print(f"Note: {what}: {count}")

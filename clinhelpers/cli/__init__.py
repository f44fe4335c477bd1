"""The clinhelpers command. Each command imports what it needs, so that the others start fast."""

import io
import sys

import typer

from clinhelpers.cli import data, notebooks, offline, runs
from clinhelpers.cli.predict import predict
from clinhelpers.cli.score import score
from clinhelpers.cli.shared import PLAIN
from clinhelpers.errors import explain

_INTERRUPTED = 130  # The status with which typer exits after Ctrl-C.

app = typer.Typer(help="Which text encoder should you use for clinical text?", add_completion=False, **PLAIN)
for command in (notebooks.compare, notebooks.run):
    app.command(context_settings={"ignore_unknown_options": True})(command)
for other in (predict, score, offline.bundle):
    app.command()(other)
app.add_typer(data.app, name="data")
app.add_typer(offline.models, name="models")
app.add_typer(runs.app, name="runs")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A label may have letters that the terminal lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            print("\nInterrupted. Any finished runs are stored.", file=sys.stderr)
        raise
    except Exception as error:
        sys.exit(f"Error: {explain(error, quote='--show-text' in sys.argv)}")

"""clinhelpers models fetch and clinhelpers bundle."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from clinhelpers.cli import data
from clinhelpers.cli.shared import PLAIN, names
from clinhelpers.errors import Unavailable
from clinhelpers.paths import models_folder

models = typer.Typer(help="Download checkpoints.", **PLAIN)
_WHICH = "Hub ids, or en, de or zh for that shortlist."


@models.command()
def fetch(
    wanted: Annotated[list[str], typer.Argument(metavar="NAME...", help=_WHICH)],
    to: Annotated[Path | None, typer.Option(help="[default: $CLINHELPERS_MODELS or models/]")] = None,
) -> None:
    """Download checkpoints into a folder, where they are found by name without the network."""
    _fetch(names(wanted) or (), models_folder(to))


def bundle(
    folder: Path,
    model: Annotated[list[str] | None, typer.Option(help=_WHICH)] = None,
    corpus: Annotated[list[str] | None, typer.Option(help="Open corpora, or hf:owner/name.")] = None,
) -> None:
    """Gather wheels, checkpoints and open corpora in one folder, for a machine that is never online."""
    from clinhelpers.bundle import gather_wheels

    gather_wheels(folder)
    data.fetch(names(corpus) or [], folder / "data")
    _fetch(names(model) or (), folder / "models")
    print(
        f"Copy {folder} to a machine with the same system and version of Python. In that folder, run:\n"
        "  python3 -m venv env && env/bin/pip install --no-index --find-links wheels clinhelpers\n"
        "Commands that you run there find its models and corpora by name."
    )


def _fetch(wanted: Sequence[str], folder: Path) -> None:
    """One that cannot be had does not stop the others."""
    from clinhelpers.bundle import fetch_model, model_names

    missing = []
    for name in model_names(wanted):
        try:
            print(f"{name} is in {fetch_model(name, folder)}.")
        except Unavailable as error:
            missing.append(str(error))
    if missing:
        raise Unavailable("\n".join(missing))

"""clinhelpers run and clinhelpers compare, which execute notebooks."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from clinhelpers.cli.shared import (
    DataDir,
    Empty,
    Encoding,
    Group,
    InclusiveEnds,
    Label,
    LabelSeparator,
    NoGroup,
    NoLabelSeparator,
    NoSplit,
    RunsDir,
    Sheet,
    Split,
    Text,
    names,
)
from clinhelpers.errors import ClinhelpersError, RunsFailed, SettingError

if TYPE_CHECKING:
    from clinhelpers.study.settings import Settings

Executor = Annotated[
    str | None,
    typer.Option(help="auto, here, gpus, slurm, a Dask scheduler's address or module:name. [default: auto]"),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="List the runs, what is missing and the time. Run none.")
]
Submit = Annotated[
    bool, typer.Option("--submit", help="Queue the runs on Slurm and end. Collect without it.")
]
ShowText = Annotated[bool, typer.Option("--show-text", help="Show private text in the report and in errors.")]


def run(
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[NOTEBOOK]... [-p NAME VALUE]...", show_default=False)
    ] = None,
    profile: Annotated[str | None, typer.Option(help="demo, laptop or paper. [default: demo]")] = None,
    data_dir: DataDir = None,
    runs_dir: RunsDir = None,
    out: Annotated[
        Path | None, typer.Option(help="Write to OUT/PROFILE/NOTEBOOK. [default: figures/]")
    ] = None,
    executor: Executor = None,
    dry_run: DryRun = False,
    submit: Submit = False,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Draw everything from stored runs. Train nothing.")
    ] = False,
    show_text: ShowText = False,
) -> None:
    """Execute notebooks (all, if none is named) and write their tables.

    -p sets a parameter of the notebook, as in: -p learning_rate 3e-5 -p corpora ncbi-disease,s800
    """
    from clinhelpers.notebook import check_parameters, notebook_names
    from clinhelpers.study.settings import OWN_NOTES

    named, parameters = _split_arguments(arguments or [])
    options = {"profile": profile, "data_dir": data_dir, "runs_dir": runs_dir, "out_dir": out}
    parameters |= _given(options | {"executor": executor, "redraw": redraw, "show_text": show_text})
    every = [check_parameters(Path(name).stem, parameters) for name in named or notebook_names()]
    # Unless it is named, the notebook for one's own notes runs only where it has notes to run on.
    wanted = [
        own for own in every if named or own.notebook != OWN_NOTES or (len(own.corpora) == 1 and not redraw)
    ]
    _carry_out(wanted, dry_run, submit)


def compare(
    arguments: Annotated[
        list[str],
        typer.Argument(metavar="PATH [-p NAME VALUE]...", help="A file, a folder or hf:owner/name."),
    ],
    model: Annotated[
        list[str] | None, typer.Option(help="A Hub id or folder. Repeat it. [default: a shortlist]")
    ] = None,
    text: Text = None,
    label: Label = None,
    group: Group = None,
    no_group: NoGroup = False,
    split: Split = None,
    no_split: NoSplit = False,
    sheet: Sheet = None,
    empty: Empty = None,
    label_separator: LabelSeparator = None,
    no_label_separator: NoLabelSeparator = False,
    inclusive_ends: InclusiveEnds = False,
    encoding: Encoding = None,
    metric: Annotated[
        str | None, typer.Option(help="Such as auroc or macro_recall. [default: macro_f1, or f1]")
    ] = None,
    language: Annotated[
        Literal["en", "de", "zh", "other"] | None, typer.Option(help="For the shortlist. [default: guessed]")
    ] = None,
    choose: Annotated[
        str | None, typer.Option(help="The model to save. [default: the best on validation]")
    ] = None,
    show_text: ShowText = False,
    out: Annotated[
        Path | None, typer.Option(help="For the report and the model. [default: figures/own/NAME]")
    ] = None,
    profile: Annotated[
        Literal["laptop", "paper"], typer.Option(help="paper searches the learning rate, with five seeds.")
    ] = "laptop",
    data_dir: DataDir = None,
    runs_dir: RunsDir = None,
    executor: Executor = None,
    dry_run: DryRun = False,
    submit: Submit = False,
) -> None:
    """Find the best encoder for your own notes, write a report, and save the model.

    -p sets any other parameter of the notebook your_notes, as in: -p seeds 5 -p epochs 4
    """
    from clinhelpers.notebook import check_parameters
    from clinhelpers.study.settings import OWN_NOTES

    paths, parameters = _split_arguments(arguments)
    if len(paths) != 1:
        raise SettingError("Give one file or folder. For several models or columns, repeat their option.")
    columns = {"text": text, "label": label, "group": group, "split": split, "sheet": sheet, "empty": empty}
    reading = {"label_separator": label_separator, "inclusive_ends": inclusive_ends, "encoding": encoding}
    choices = {
        "models": names(model),
        "metric": metric,
        "language": language,
        "choose": choose,
        "profile": profile,
    }
    places = {"out_dir": out, "data_dir": data_dir, "runs_dir": runs_dir, "executor": executor}
    given = _given({"path": paths[0], "show_text": show_text, **columns, **reading, **choices, **places})
    absent = {"group": no_group, "split": no_split, "label_separator": no_label_separator}
    given |= dict.fromkeys(_given(absent), False)
    _carry_out([check_parameters(OWN_NOTES, given | parameters)], dry_run, submit)


def _carry_out(notebooks: Sequence["Settings"], dry_run: bool, submit: bool) -> None:
    """A notebook that fails does not stop the others."""
    from clinhelpers.notebook import execute
    from clinhelpers.report.output import require_free_names

    failures = []
    for settings in notebooks:
        try:
            if submit:  # Executing a notebook checks this too.
                require_free_names(settings, pages=True)
            if dry_run or submit:
                from clinhelpers.cli import planning

                (planning.print_forecast if dry_run else planning.submit)(settings)
                continue
            print(f"Running {settings.notebook} with the {settings.given.profile} profile.", file=sys.stderr)
            page, answer = execute(settings)
            print(
                f"{answer}\n\n" * bool(answer) + f"The tables are in {page.parent}. Open {page.name} there."
            )
        except ClinhelpersError as error:
            failures.append(str(error))
    if failures:
        raise RunsFailed("\n".join(failures))


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value}


def _split_arguments(arguments: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """Plain arguments and -p pairs. typer has no option that both repeats and takes two values."""
    words, parameters = [], {}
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
            words.append(argument)
    return words, parameters

"""clinhelpers runs list, show and remove."""

import json
from pathlib import Path
from typing import Annotated

import typer

from clinhelpers.cli.shared import PLAIN, AsJson, RunsDir, print_table
from clinhelpers.errors import SettingError

app = typer.Typer(help="List, show and remove stored runs.", **PLAIN)


@app.command("list")
def list_stored(runs_dir: RunsDir = None, as_json: AsJson = False) -> None:
    """The stored runs, and the studies that make tables of them."""
    from clinhelpers.study import inventory
    from clinhelpers.study.store import Store

    store = Store(runs_dir)
    runs, studies = inventory.list_runs(store), inventory.list_studies(store)
    if as_json:
        print(json.dumps({"runs": runs, "studies": studies}, indent=2))
        return
    rows = [
        (
            r["key"],
            r["finished"][:16].replace("T", " "),
            r["state"] + ", with weights" * r["weights"],
            r["title"],
        )
        for r in runs
    ]
    lines = [
        (
            s["key"],
            s["runs"],
            ", ".join(s["corpora"]),
            " ".join(f"{k}={v}" for k, v in (s["notebook"] or {}).items()),
        )
        for s in studies
    ]
    for head, body in (
        (("run", "finished (UTC)", "state", "what"), rows),
        (("study", "runs", "corpora", "from"), lines),
    ):
        if body:
            print_table([head, *body, [""] * 4])
    size = sum(run["bytes"] for run in runs) / 1e6
    print(f"{len(runs):,} runs and {len(studies):,} studies take {size:,.1f} MB in {store.folder}.")


@app.command()
def show(
    key: Annotated[str, typer.Argument(help="A run's or a study's key, or its start.")],
    out: Annotated[Path | None, typer.Option(help="Write a study's tables and figures here.")] = None,
    runs_dir: RunsDir = None,
) -> None:
    """A run's record, or a study's table. It needs no corpus, checkpoint or GPU."""
    from clinhelpers.report.results import Results
    from clinhelpers.study import inventory
    from clinhelpers.study.store import Store

    store = Store(runs_dir)
    if (path := inventory.find(store, key)).is_dir():
        print(json.dumps(store[path.name].record, indent=2, ensure_ascii=False))
        return
    print(results := Results(path))
    if out:
        print(f"Wrote {', '.join(results.save(out))} to {out}.")


@app.command()
def remove(
    keys: Annotated[list[str] | None, typer.Argument(help="Runs, or studies.")] = None,
    with_runs: Annotated[
        bool,
        typer.Option("--with-runs", help="Also a study's runs, unless another finished study lists them."),
    ] = False,
    weights: Annotated[
        bool, typer.Option("--weights", help="Only the weights: of these, or of all.")
    ] = False,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="The last epochs of interrupted runs.")
    ] = False,
    runs_dir: RunsDir = None,
) -> None:
    """Remove runs for good. A study that needs one trains it again."""
    from clinhelpers.study import inventory
    from clinhelpers.study.store import Store

    if not (keys or weights or unfinished):
        raise SettingError("Name the runs or studies to remove, or give --weights or --unfinished.")
    store = Store(runs_dir)
    paths = [inventory.find(store, key) for key in keys or ()]
    if with_runs or weights:
        paths = inventory.with_their_runs(store, paths)
    if weights:
        paths = [
            own for path in paths or inventory.all_runs(store) if (own := store[path.name].weights).is_dir()
        ]
    for path in paths:
        store.discard(path)
        print(f"Removed {path.relative_to(store.folder)}.")
    if unfinished:
        store.sweep(older_than=0)
        print("Removed what interrupted runs left behind.")

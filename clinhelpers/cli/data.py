"""clinhelpers data list, fetch and check."""

import json

import typer

from clinhelpers.cli.shared import (
    PLAIN,
    AsJson,
    DataDir,
    Empty,
    Group,
    Label,
    NoGroup,
    Sheet,
    Text,
    names,
    print_table,
)

app = typer.Typer(help="List, download and check corpora.", **PLAIN)


@app.command("list")
def list_corpora(data_dir: DataDir = None) -> None:
    """The registered corpora, and how to get those that are not here."""
    from clinhelpers.corpora.registry import REGISTRY

    rows = [("name", "corpus", "access", "status")]
    for record in REGISTRY.values():
        status = "present" if record.is_present(data_dir) else f"missing. {record.instructions}"
        rows.append((record.name, record.title, record.access, status))
    print_table(rows)


@app.command()
def fetch(corpora: list[str], data_dir: DataDir = None) -> None:
    """Download openly licensed corpora, or datasets given as hf:owner/name, into the data folder."""
    from clinhelpers.corpora import download, hub
    from clinhelpers.corpora.registry import find_record

    for record in [find_record(name) for name in corpora if not name.startswith(hub.PREFIX)]:
        folder = download.fetch(record, data_dir)
        print(f"{record.name} is in {folder}. {record.licence}. Credit: {record.credit}.")
    for name in (name for name in corpora if name.startswith(hub.PREFIX)):
        print(f"{name} is in {hub.hub_folder(name, data_dir, download=True)}.")


@app.command()
def check(
    name_or_path: str,
    text: Text = None,
    label: Label = None,
    group: Group = None,
    no_group: NoGroup = False,
    sheet: Sheet = None,
    empty: Empty = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Read a corpus, and count what is in it and its duplicates. Prints none of its text."""
    from clinhelpers.corpora.duplicates import count_duplicates
    from clinhelpers.corpora.loading import load

    corpus = load(
        name_or_path,
        text=names(text),
        label=names(label),
        group=False if no_group else group,
        sheet=sheet,
        empty=empty,
        data_dir=data_dir,
        download=False,
    )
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
    kind = f"{corpus.task}{', with any number of labels' * corpus.problem.multi_label}"
    print(f"The task is {kind}. {'Groups are patients' if corpus.by_patient else 'No patients are named'}.")
    print_table(rows, notes)

"""clinhelpers data list, fetch and check."""

import json
from typing import Annotated

import typer

from clinhelpers.cli.shared import (
    PLAIN,
    AsJson,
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
    Sheet,
    Split,
    Text,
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
    split: Split = None,
    no_split: NoSplit = False,
    sheet: Sheet = None,
    empty: Empty = None,
    label_separator: LabelSeparator = None,
    no_label_separator: NoLabelSeparator = False,
    inclusive_ends: InclusiveEnds = False,
    encoding: Encoding = None,
    show_text: Annotated[
        bool, typer.Option("--show-text", help="Show each entity type's most frequent mentions.")
    ] = False,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Read a corpus, and count what is in it and its duplicates. Prints no text unless asked."""
    from clinhelpers.corpora.duplicates import count_duplicates
    from clinhelpers.corpora.loading import load

    corpus = load(
        name_or_path,
        text=text or None,
        label=label or None,
        group=False if no_group else group,
        split=False if no_split else split,
        sheet=sheet,
        empty=empty,
        label_separator=False if no_label_separator else label_separator,
        inclusive_ends=inclusive_ends,
        encoding=encoding,
        data_dir=data_dir,
        download=False,
    )
    summary, notes = corpus.summary(), dict(corpus.notes)
    for part, found in count_duplicates({name: corpus.documents(name) for name in corpus}).items():
        summary["splits"][part]["duplicates"] = found
        for kind, what in (("exact", "an exact copy"), ("near", "only a near-duplicate")):
            notes |= {
                f"documents of {part} with {what} in {other}": n for other, n in found[kind].items() if n
            }
    if show_text:
        summary["mentions"] = corpus.frequent_mentions()
    if as_json:
        print(json.dumps(summary, indent=2))
        return
    rows = [("split", "documents", "groups", "spans", "labels")]
    for part, own in summary["splits"].items():
        labels = ", ".join(f"{label} {count}" for label, count in own["labels"].items())
        rows.append((part, own["documents"], own["groups"] or "none", own["spans"], labels))
    kind = f"{corpus.task}{', with any number of labels' * corpus.problem.multi_label}"
    print(f"The task is {kind}. {'Groups are patients' if corpus.by_patient else 'No patients are named'}.")
    print_table(rows, notes)
    for kind, mentions in summary.get("mentions", {}).items():
        quoted = (f"{json.dumps(text, ensure_ascii=False)} {count}" for text, count in mentions.items())
        print(f"Mentions of {kind}: {', '.join(quoted)}")

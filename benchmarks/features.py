"""Each feature on a small and a large input, through Python and through the command. No peer is timed.

A notebook makes the same Python calls. Python's times include loading the model, and the command's its
imports too.
"""

import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import commands
import pandas as pd
from contenders import describe
from rows import SMALL, duration, in_turns, some

import clinhelpers as ch
from clinhelpers.corpus import Corpus
from clinhelpers.encoder.device import Hardware
from clinhelpers.progress import PLAIN_BARS
from clinhelpers.scoring.tagged import score_tags
from clinhelpers.tags import spans_to_tags
from clinhelpers.training.splits import sample

KINDS = {"tags": "jnlpba", "spans": "cmeee", "classes": "kuake-qic", "triples": "cmeie", "terms": "chip-cdn"}


def report(work: str, python: Callable[[], object], *command: object) -> None:
    seconds = duration(in_turns({"": python})[""])
    print(f"| {work} | {seconds} | {duration(commands.seconds(*command)) if command else ''} |", flush=True)


def fewer(name: str, count: int) -> Corpus:
    corpus = ch.load(name)
    rows = {"train": sample(corpus.documents("train"), count)}
    return replace(corpus, splits=Corpus.from_documents(name, rows).splits)


def main(folder: Path) -> None:
    os.environ[PLAIN_BARS] = "off"
    tune = partial(ch.finetune, SMALL, recipe={"epochs": 1}, device="cpu")
    tune("sample-conll").save(tagger := folder / "tagger")
    print(describe(Hardware.choose("cpu")), "| Work | Python | Command |\n|---|---|---|", sep="\n")
    for name in ("ncbi-disease", "jnlpba"):
        report(
            f"Load {name}; the command also counts duplicates", partial(ch.load, name), "data", "check", name
        )
    documents = some("jnlpba", train=14_000).documents("train")
    for count in (100, 14_000):
        report(
            f"Tokenise and align {count:,} sentences",
            partial(ch.load_model(tagger, "cpu").encode, documents[:count]),
        )
    for kind, name in KINDS.items():
        for count in (16, 192):
            corpus, recipe = fewer(name, count), {"epochs": 1, "head": "spans" if kind == "spans" else "auto"}
            report(
                f"Fine-tune for {kind}, one epoch on {count} texts of {name}",
                partial(tune, corpus, recipe=recipe),
            )
    for count in (1, 2000):
        texts, notes = [row.text for row in documents[:count]], folder / f"{count}.csv"
        pd.DataFrame({"text": texts}).to_csv(notes, index=False)
        work = partial(lambda texts: ch.load_model(tagger, "cpu").predict(texts), texts)
        report(
            f"Predict {count:,} sentence{'s' * (count > 1)}",
            work,
            "predict",
            tagger,
            notes,
            "--device",
            "cpu",
        )
    for count in (100, 14_000):
        tags, path = (
            [spans_to_tags(row.spans, row.words) for row in documents[:count]],
            folder / f"{count}.txt",
        )
        path.write_text("\n".join("".join(f"w {tag} {tag}\n" for tag in own) for own in tags))
        report(f"Score {count:,} sentences, with intervals", partial(score_tags, tags, tags), "score", path)
    report("Redraw BioBERT's table from stored runs", lambda: ch.redraw("biobert").table())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

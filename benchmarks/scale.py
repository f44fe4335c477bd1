"""How loading grows with the number of notes, and how fast a large store gives its table.

Each row is timed once, in a fresh process, on generated data.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from process import apart, peak_resident_bytes

import clinhelpers as ch
from clinhelpers.corpora.loading import load
from clinhelpers.document import Decision, Document, Found, Span, join_words
from clinhelpers.report.results import Results
from clinhelpers.study.evidence import evidence
from clinhelpers.study.manifest import Entry, Manifest
from clinhelpers.study.store import Store, make_key
from clinhelpers.training.splits import make_splits

WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": pd.DataFrame.to_parquet,
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}
CORPORA, MODELS, SEEDS, DOCUMENTS, GROUPS = 50, 20, 5, 1000, 200


def notes(count: int) -> pd.DataFrame:
    """150 words each, and three to a patient."""
    random, words = np.random.default_rng(0), np.array([f"wört{n}" for n in range(20_000)], object)
    texts = [" ".join(words[(20_000 ** random.random(150)).astype(int)]) for _ in range(count)]
    return pd.DataFrame(
        {"patient_id": np.arange(count) // 3, "text": texts, "label": random.choice(list("abc"), count)}
    )


def timed(work, *arguments) -> tuple[float, float]:
    """Seconds, and the gigabytes by which the process grew."""
    started, before = time.perf_counter(), peak_resident_bytes()
    work(*arguments)
    return time.perf_counter() - started, (peak_resident_bytes() - before) / 1e9


def load_and_split(path: Path) -> None:
    make_splits(load(path))


def write_notes(count: int, folder: Path) -> None:
    frame = notes(count)
    for suffix, write in WRITERS.items():
        write(frame, folder / f"{count}.{suffix}")


def time_loading(folder: Path) -> None:
    sizes = (10_000, 30_000, 100_000)
    print(f"| Work | {' | '.join(f'{count:,} notes' for count in sizes)} |\n|---|---|---|---|")
    for count in sizes:
        apart(write_notes, count, folder)
    for title, work, suffix in [
        *((f"Load .{s}", load, s) for s in WRITERS),
        ("Load .csv and split", load_and_split, "csv"),
    ]:
        cells = (
            "{:.1f} s, {:.2f} GB".format(*apart(timed, work, folder / f"{count}.{suffix}")) for count in sizes
        )
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


def write_store(folder: Path, task: str) -> Path:
    """Each seed's answers are drawn once, and stored under the keys of every corpus and model."""
    random, store, labels = np.random.default_rng(0), Store(folder), "abcd"
    text, words = join_words(["word"] * 20)
    gold = random.integers(len(labels), size=DOCUMENTS)
    documents = [Document("", text, group=str(row % GROUPS), words=words) for row in range(DOCUMENTS)]
    documents = [
        replace(row, spans=[Span(0, 4, labels[own])])
        if task == "tagging"
        else replace(row, labels=[labels[own]])
        for row, own in zip(documents, gold, strict=True)
    ]
    problem, entries, by_seed = ch.Corpus.from_documents("", {"test": documents}).problem, [], []
    for _ in range(SEEDS):
        scores = np.exp(random.normal(2 * np.eye(len(labels))[gold])).astype(np.float32)
        answers = [
            [Found(Span(0, 4, labels[own.argmax()]), 1)]
            if task == "tagging"
            else Decision((labels[own.argmax()],), own / own.sum())
            for own in scores
        ]
        by_seed.append(evidence(problem, [], documents, answers))
    for corpus, model in np.ndindex(CORPORA, MODELS):
        keys = [make_key([corpus, model, seed]) for seed in range(SEEDS)]
        for seed, (facts, tables) in enumerate(by_seed):
            record = {
                "settings": problem.settings() | {"seed": seed},
                "train_documents": 1,
                "splits": {"test": facts},
            }
            store.add_run(keys[seed], record, {f"test.{kind}": own for kind, own in tables.items()})
        entries.append(Entry(f"corpus {corpus}", f"model {model}", task, runs=keys))
    return Manifest.write(store, entries)


def table(path: Path) -> None:
    assert len(repr(Results(path).table()).splitlines()) > CORPORA * MODELS


def time_stores(folder: Path) -> None:
    print(f"| A store of {CORPORA * MODELS * SEEDS:,} runs, to its table | Seconds | GB |\n|---|---|---|")
    for task in ("tagging", "classification"):
        print(
            "| {} | {:.1f} | {:.2f} |".format(
                task, *apart(timed, table, apart(write_store, folder / task, task))
            ),
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["notes", "store"])
    for case in parser.parse_args().cases:
        with tempfile.TemporaryDirectory() as folder:
            {"notes": time_loading, "store": time_stores}[case](Path(folder))


if __name__ == "__main__":
    main()

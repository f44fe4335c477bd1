"""Several seeds one after another on all cores, against side by side. It needs a quiet machine.

Usage: python benchmarks/side_by_side.py [SEEDS] [TRAINING SENTENCES]
"""

import sys
import tempfile
from functools import partial

from rows import SMALL, duration, in_turns, some

import clinhelpers as ch
from clinhelpers.encoder.device import Hardware

RECIPE = ch.Recipe(epochs=2, learning_rate=3e-4, batch_size=16)


def main(seeds: int = 4, sentences: int = 1200) -> None:
    corpus, outcomes = some("ncbi-disease", train=sentences, validation=200, test=300), {}

    def study(executor: str, **options: object) -> None:
        with tempfile.TemporaryDirectory() as runs:
            given = {"recipe": RECIPE, "seeds": seeds, "device": "cpu", "runs_dir": runs} | options
            results = ch.evaluate(corpus, SMALL, executor=executor, **given)
            threads = results.outcomes[0].record["engine"]["threads"]
            outcomes[executor] = threads, results.main_scores["value"].iloc[0]

    study("here", seeds=1, train_documents=32)  # Imports are then over here. Those of workers are timed.
    seconds = in_turns({executor: partial(study, executor) for executor in ("here", "auto")})
    print(
        f"MiniLM, {seeds} seeds of {RECIPE.epochs} epochs on {sentences:,} sentences of NCBI disease, "
        f"on {Hardware.choose('cpu').describe()['device_name']}\n\n"
        "| Executor | Threads per run | Time | Speed | F1 |\n|---|---|---|---|---|"
    )
    for executor, (threads, score) in outcomes.items():
        speed = seconds["here"] / seconds[executor]
        print(
            f"| {executor} | {threads} | {duration(seconds[executor])} | {speed:.2f}x | {100 * score:.1f} |"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Whether training in bf16 costs F1: NCBI disease's validation split, by seed. The test split is not read."""

import statistics
import sys

from rows import NAMES, SMALL

import clinhelpers as ch
from clinhelpers.scoring.entities import entity_f1

SEEDS = range(3)


def main(*precisions: str) -> None:
    corpus = ch.load("ncbi-disease")
    validation = corpus.documents("validation")
    print(f"| {NAMES[SMALL]}, trained in | F1 by seed | Mean |\n|---|---|---|")
    for precision in precisions or ("fp32", "bf16"):
        recipe = ch.Recipe(epochs=1, learning_rate=3e-4, precision=precision)
        models = (ch.finetune(SMALL, corpus, recipe=recipe, seed=seed, device="cpu") for seed in SEEDS)
        scores = [100 * entity_f1(validation, model.annotate(validation)) for model in models]
        by_seed = ", ".join(f"{score:.1f}" for score in scores)
        print(f"| {precision} | {by_seed} | {statistics.mean(scores):.1f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

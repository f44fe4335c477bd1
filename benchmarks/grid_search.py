"""A whole search: 14 learning rates and then 5 seeds, from the checkpoint's name to the test score.

Both keep each run's best epoch by validation F1, and reuse the winning trial as their first seed.
"""

import copy
import statistics
import tempfile
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import transformers as tf
from contenders import PADDED, Job, make_trainer, tagged_rows
from datasets import Dataset
from rows import OURS, SMALL, Row, in_turns, races, some
from seqeval.metrics import f1_score

import clinhelpers as ch
from clinhelpers.encoder.device import Hardware
from clinhelpers.tags import tag_names

RATES, SEEDS = [float(f"{rate:.2g}") for rate in np.geomspace(3e-5, 2e-3, 14)], 5
RECIPE = ch.Recipe(epochs=5, batch_size=16, pieces="first")


class Best(tf.TrainerCallback):
    """A Trainer's best epoch. It is kept in memory, which is quicker than Trainer's own checkpoints."""

    def __init__(self, job: Job, rate: float, seed: int) -> None:
        self.rate, self.validation, self._names = rate, -1.0, np.array(tag_names(job.corpus.labels))
        job = replace(job, recipe=job.recipe.model_copy(update={"learning_rate": rate}))
        with make_trainer(job, "random", self, seed) as self._trainer:
            self._corpus = job.corpus
            self._trainer.train()

    def on_epoch_end(self, *_, **__) -> None:
        if (score := self._score("validation")) >= self.validation:
            self.validation, self._weights = score, copy.deepcopy(self._trainer.model.state_dict())

    def test(self) -> float:
        self._trainer.model.load_state_dict(self._weights)
        return self._score("test")

    def _score(self, split: str) -> float:
        rows = Dataset.from_dict(tagged_rows(self._corpus, self._trainer.processing_class, split))
        logits, gold, _ = self._trainer.predict(rows)
        sides = (
            [self._names[own[read]].tolist() for own, read in zip(side, gold >= 0, strict=True)]
            for side in (gold, logits.argmax(-1))
        )
        return f1_score(*sides, zero_division=0)


def rows() -> Iterator[Row]:
    corpus, found = some("bc5cdr-chem", train=128, validation=48, test=200), {}

    def ours() -> None:
        with tempfile.TemporaryDirectory() as runs:
            options = {"learning_rates": RATES, "prune_after": 1, "seeds": SEEDS, "runs_dir": runs}
            results = ch.evaluate(corpus, SMALL, recipe=RECIPE, device="cpu", **options)
            found[OURS] = results.main_scores.iloc[0], results.search().frame["Chosen"].iloc[0]

    def theirs() -> None:
        job = Job(
            SMALL, corpus, RECIPE.model_copy(update={"precision": Hardware.choose("cpu").training_precision})
        )
        best = max((Best(job, rate, 0) for rate in RATES), key=lambda trial: trial.validation)
        scores = [best.test(), *(Best(job, best.rate, seed).test() for seed in range(1, SEEDS))]
        found[PADDED] = statistics.mean(scores), best.rate

    work = "Search 14 rates and run 5 seeds, MiniLM, 5 epochs on 128 sentences of bc5cdr-chem, pruned after 1"
    yield from races(work, in_turns({OURS: ours, PADDED: theirs}))
    (row, our_rate), (score, rate) = found[OURS], found[PADDED]
    ours_is = f"{100 * row['value']:.1f} F1 ({100 * row['low']:.1f} to {100 * row['high']:.1f}) at {our_rate}"
    against, gap = f"The full grid: {100 * score:.1f} F1 at {rate:g}", f"{100 * (row['value'] - score):+.1f}"
    yield Row("", ours_is, against, gap)

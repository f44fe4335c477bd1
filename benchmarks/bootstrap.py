"""Entity F1 with a bootstrap of 1,000 samples, from lists of tags, beside seqeval in a loop."""

from collections.abc import Iterator

import numpy as np
from rows import OURS, Row, in_turns, races, some
from seqeval.metrics import f1_score

from clinhelpers.scoring.intervals import RESAMPLES
from clinhelpers.scoring.tagged import score_tags
from clinhelpers.tags import spans_to_tags

SENTENCES, PEER = 5000, "seqeval in a loop"


def rows() -> Iterator[Row]:
    random, documents = np.random.default_rng(0), some("bc2gm", train=SENTENCES).documents("train")
    gold = [spans_to_tags(row.spans, row.words) for row in documents]
    predicted = [[tag if random.random() < 0.9 else "O" for tag in tags] for tags in gold]
    assert np.isclose(score_tags(gold, predicted)["f1"], f1_score(gold, predicted))

    def theirs() -> None:
        for drawn in random.integers(SENTENCES, size=(RESAMPLES, SENTENCES)).tolist():
            f1_score([gold[row] for row in drawn], [predicted[row] for row in drawn])

    each_alone = list(map(str, range(SENTENCES)))
    seconds = in_turns({OURS: lambda: score_tags(gold, predicted, groups=each_alone), PEER: theirs})
    yield from races(f"Score {SENTENCES:,} sentences of bc2gm, with 1,000 resamples", seconds)

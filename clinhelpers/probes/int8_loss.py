"""What int8 costs a saved model on labelled text."""

from functools import partial
from typing import Any

import pandas as pd

from clinhelpers.corpora.loading import as_corpus
from clinhelpers.corpus import Corpus
from clinhelpers.encoder.meter import timed
from clinhelpers.errors import SettingError
from clinhelpers.paths import PathLike
from clinhelpers.scoring import metrics
from clinhelpers.scoring.intervals import count_ungrouped, difference, group_ordinals, sum_by_group
from clinhelpers.scoring.ratios import Counts
from clinhelpers.tasks.entities import EntityFinder
from clinhelpers.tasks.int8_check import exactly
from clinhelpers.tasks.kinds import MODELS, load_model


def int8_loss(folder: PathLike, corpus: Corpus | PathLike, split: str | None = None) -> pd.Series:
    """F1 in fp32 and in int8, the `loss` with its paired 95% interval, and how much `faster` one pass was.

    The split is "validation", or else the corpus's last. Classes are scored by macro F1.
    """
    corpus, model = as_corpus(corpus), load_model(folder, int8=True)
    mismatch = SettingError(f"{corpus.name} does not have the task and the labels of {folder}.")
    kind: Any = EntityFinder if corpus.task == "tagging" else MODELS.get(corpus.task, ())
    if not isinstance(model, kind):
        raise mismatch
    documents = corpus.labelled(split or ("validation" if "validation" in corpus else list(corpus)[-1]))
    if not documents:
        raise SettingError(f"That split of {corpus.name} has no labelled documents.")
    problem, work = corpus.problem, partial(model.annotate, documents)
    metric = "macro_f1" if problem.task == "classification" else "f1"
    rounded, seconds = timed(work, model.encoder.hardware)
    with exactly(model.encoder):
        exact, exact_seconds = timed(work, model.encoder.hardware)
    groups, sides = [row.group for row in documents], []
    for predictions in (exact, rounded):
        try:
            counts = sum_by_group(metrics.count(problem, documents, predictions), group_ordinals(groups))
        except KeyError:  # It answered with a label that the corpus lacks.
            raise mismatch from None
        one_run = Counts(counts[:, None], seeded=False, ungrouped_documents=count_ungrouped(groups))
        sides.append(one_run.scores(partial(metrics.ratio, problem, metric=metric)))
    loss, (fp32, int8) = difference(*sides), (float(side.values[0, 0]) for side in sides)
    found = {"fp32": fp32, "int8": int8, "loss": loss.value, "low": loss.low, "high": loss.high}
    return pd.Series(found | {"faster": exact_seconds / seconds}, name=metric)

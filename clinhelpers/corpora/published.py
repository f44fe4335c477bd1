"""The papers' numbers, each with its source."""

from functools import cache

import pandas as pd

from clinhelpers.corpora.biobert import PUBLISHED_MODELS, PUBLISHED_RECIPE
from clinhelpers.paths import PUBLISHED


@cache
def paper_table(paper: str) -> pd.DataFrame:
    """A paper's own rows, with values as fractions. Other rows of its file are others' reruns."""
    rows = pd.read_csv(PUBLISHED / f"{paper}.csv")
    rows = rows[rows["paper"] == paper].rename(columns={"dataset": "corpus"})
    return rows.assign(value=(rows["value"] / 100).round(6))


def published_score(corpus: str, model: str, metric: str) -> tuple[float, str] | None:
    """The paper's test score for this very checkpoint and corpus, and how it was obtained."""
    rows = paper_table("biobert")
    same = (rows["corpus"] == corpus) & (rows["metric"] == metric)
    values = rows["value"][same & (rows["model"] == PUBLISHED_MODELS.get(model, ""))]
    return (float(values.iloc[0]), PUBLISHED_RECIPE) if len(values) else None

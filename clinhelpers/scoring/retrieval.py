"""trec_eval's scores for rankings. Each is a mean over queries, so its sum and their number add up."""

from collections.abc import Sequence

import numpy as np
import pytrec_eval
from numpy.typing import NDArray

from clinhelpers.document import Document, Ranking
from clinhelpers.scoring.ratios import Ratio

DEPTH = 1000
_MEASURES = {
    "ndcg@10": "ndcg_cut_10",
    "p@10": "P_10",
    "recall@10": "recall_10",
    "recall@100": "recall_100",
    "recall@1000": "recall_1000",
    "mrr": "recip_rank",
    "map": "map",
}
METRICS = tuple(_MEASURES)
COUNTS = (*METRICS, "queries")


def count(queries: Sequence[Document], rankings: Sequence[Ranking]) -> NDArray[np.float64]:
    """Queries x 1 x COUNTS. A query for which nothing was retrieved scores 0."""
    counts = np.zeros((len(queries), 1, len(COUNTS)))
    for own, query, ranking in zip(counts, queries, rankings, strict=True):
        judged = {str(row): grade for row, grade in query.judgements or ()}
        # trec_eval sorts by score and breaks ties by name, so it is given scores that keep our order.
        run = {str(row): float(-rank) for rank, row in enumerate(ranking.rows.tolist())}
        found = pytrec_eval.RelevanceEvaluator({"q": judged}, set(_MEASURES.values())).evaluate({"q": run})
        own[0] = [*(found["q"][name] if run else 0 for name in _MEASURES.values()), 1]
    return counts


def ratio(totals: NDArray, metric: str) -> Ratio:
    """A metric from 1 x COUNTS on the last two axes."""
    return Ratio.pooled("graded", totals[..., 0, COUNTS.index(metric)], totals[..., 0, -1])

"""Finding duplicates among generated reports: growth with their number, and recall against brute force.

Each timing has a fresh process. Seconds are CPU time, and peak memory includes the imports and the reports.
"""

import argparse
import time
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
from process import apart, peak_resident_bytes
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import CountVectorizer

from clinhelpers.corpora.duplicates import SIMILARITY, clusters, count_duplicates
from clinhelpers.document import Document
from clinhelpers.words import WORD

WORDS, VOCABULARY, FIELD_VALUES, RECALL_REPORTS = 120, 20_000, 30, 2000
# Templates (0: one per report) and their fields. With 10 fields most pairs are a little below the threshold,
# which is the hardest case: all share buckets, and few comparisons succeed.
KINDS = {
    "distinct": (0, 0),
    "40 templates": (40, 8),
    "one template, 4 fields": (1, 4),
    "one template, 10 fields": (1, 10),
}


def reports(count: int, templates: int, fields: int, seed: int = 0) -> list[str]:
    """Fields take common values more often. A tenth are an earlier report with up to six words changed."""
    random = np.random.default_rng(seed)
    forms = random.integers(VOCABULARY, size=(templates or count, WORDS))
    rows = forms[np.arange(count) % len(forms)]
    places = np.linspace(3, WORDS - 4, fields).astype(int)
    rows[:, places] = random.zipf(1.3, (count, fields)) % FIELD_VALUES
    for row in np.flatnonzero(random.random(count) < 0.1):
        changed = random.integers(WORDS, size=random.integers(7))
        rows[row] = rows[random.integers(row + 1)]
        rows[row, changed] = random.integers(VOCABULARY, size=len(changed))
    return [" ".join(f"w{number}" for number in row.tolist()) for row in rows]


def split(texts: Sequence[str]) -> dict[str, list[Document]]:
    rows, tenth = [Document("", text) for text in texts], len(texts) // 10
    return {"train": rows[2 * tenth :], "validation": rows[:tenth], "test": rows[tenth : 2 * tenth]}


def all_pairs(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Which two texts are exact copies, and which are similar, by brute force and without hashing."""

    def shingles(text: str) -> list[tuple[str, ...]]:
        words = WORD.findall(text)
        return [tuple(words[start : start + 3]) for start in range(max(len(words) - 2, 1))]

    folded = [" ".join(unicodedata.normalize("NFC", text.casefold()).split()) for text in texts]
    sets = CountVectorizer(analyzer=shingles, binary=True).fit_transform(folded)
    shared, others = (sets @ sets.T).toarray(), ~np.eye(len(texts), dtype=bool)
    sizes, numbers = shared.diagonal(), np.array([folded.index(text) for text in folded])
    similar = shared / (sizes[:, None] + sizes - shared) >= SIMILARITY
    return (numbers[:, None] == numbers) & others, similar & others


def true_counts(splits: Mapping[str, Sequence[Document]]) -> dict[str, dict]:
    exact, similar = all_pairs([row.text for rows in splits.values() for row in rows])
    names = np.array([name for name, rows in splits.items() for _ in rows])
    counts = {name: {"exact": {}, "near": {}} for name in splits}
    for name, other in product(splits, splits):
        block = np.ix_(names == name, names == other)
        copied = exact[block].any(1)
        counts[name]["exact"][other] = int(copied.sum())
        counts[name]["near"][other] = int((similar[block].any(1) & ~copied).sum())
    return counts


def true_clusters(texts: Sequence[str]) -> np.ndarray:
    return connected_components(all_pairs(texts)[1])[1]


def near_total(counts: Mapping[str, dict]) -> int:
    return sum(sum(own["near"].values()) for own in counts.values())


def clustered(numbers: np.ndarray) -> int:
    return int((np.bincount(numbers)[numbers] > 1).sum())


def measure(kind: str, count: int) -> list[str]:
    texts, cells = reports(count, *KINDS[kind]), []
    splits = split(texts)
    for work, given in ((count_duplicates, splits), (clusters, texts)):
        started = time.process_time()
        work(given)
        cells.append(f"{time.process_time() - started:.1f}")
    return [*cells, f"{peak_resident_bytes() / 1e9:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 30_000, 100_000])
    sizes = parser.parse_args().sizes
    print("| Reports | Number | Seconds to count | Seconds to cluster | Peak GB |")
    print("|---|---|---|---|---|")
    for kind, count in product(KINDS, sizes):
        print(f"| {kind} | {count:,} | {' | '.join(apart(measure, kind, count))} |", flush=True)
    print(f"\n| {RECALL_REPORTS:,} reports | Near-duplicates counted | Documents in a cluster |")
    print("|---|---|---|")
    for kind, shape in KINDS.items():
        texts = reports(RECALL_REPORTS, *shape)
        results = [
            (near_total(count_duplicates(split(texts))), near_total(true_counts(split(texts)))),
            (clustered(clusters(texts)), clustered(true_clusters(texts))),
        ]
        cells = [f"{found:,} of {true:,} ({found / true:.1%})" for found, true in results]
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()

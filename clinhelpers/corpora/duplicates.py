"""Exact and near-duplicate documents, found in about linear time and memory.

Exact copies are equal but for case and white space. For near-duplicates, MinHash proposes pairs and their
true Jaccard similarity decides, so the search can miss a few and never reports a false one.
"""

import hashlib
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from clinhelpers.document import Document
from clinhelpers.words import WORD

SIMILARITY = 0.8  # The least Jaccard similarity of two near-duplicates' sets of word 3-grams.
_BANDS, _BAND_HASHES = 64, 4  # A byte is kept of each hash, so a band is one uint32.
_HASHES = _BANDS * _BAND_HASHES
_AGREEING = (SIMILARITY - 0.09) * _HASHES  # Over three standard errors below the threshold.
_NEIGHBOURS = range(-3, 4)  # With fewer, or 32 bands, recall within one template falls towards 95%.
_SHINGLES_AT_ONCE = 1 << 20

Rows = NDArray[np.intp]


def clusters(texts: Sequence[str]) -> Rows:
    """A number per text, shared by all that a chain of copies and near-duplicates joins."""
    distinct, rows = _collapse(texts)
    index, numbers = _Index(distinct), np.arange(len(distinct))
    for left, right in index.candidates(np.arange(len(distinct))):
        apart = numbers[left] != numbers[right]
        left, right = index.verified(left[apart], right[apart])
        if len(left):
            links = csr_array((np.ones(len(left)), (numbers[left], numbers[right])), (len(distinct),) * 2)
            numbers = connected_components(links, directed=False)[1][numbers]
    return numbers[rows].astype(np.intp)


def count_duplicates(splits: Mapping[str, Sequence[Document]]) -> dict[str, dict[str, Any]]:
    """How many documents of each split have a copy among the other documents of each split.

    `counts["test"]["exact"]["train"]` test documents have an exact copy in train. Under "near" are those with
    no exact copy there but a near-duplicate: one of their own, as chains do not count.
    """
    distinct, rows = _collapse(f"{row.text} {row.text_pair or ''}" for own in splits.values() for row in own)
    parts = np.split(rows, np.cumsum([len(own) for own in splits.values()], dtype=np.intp))[:-1]
    copies = {
        name: np.bincount(own, minlength=len(distinct)) for name, own in zip(splits, parts, strict=True)
    }
    index, near = _Index(distinct), {name: np.zeros(len(distinct), bool) for name in splits}
    for name, found in near.items():
        for left, right in index.candidates(np.flatnonzero(copies[name])):
            left, right = index.verified(left[~found[left]], right[~found[left]])
            found[left] = True
            for other in splits:
                near[other][right[copies[other][left] > 0]] = True
    counts: dict[str, dict[str, Any]] = {name: {"exact": {}, "near": {}} for name in splits}
    for name, own in copies.items():
        for other in splits:
            exact = copies[other] > (other == name)  # A document is no copy of itself.
            counts[name]["exact"][other] = int(own[exact].sum())
            counts[name]["near"][other] = int(own[near[other] & ~exact].sum())
    return counts


class _Index:
    """The shingles and MinHash signatures of distinct texts."""

    def __init__(self, texts: Sequence[str]) -> None:
        hash_word = cache(_hash)
        sets = [_shingles(text, hash_word) for text in texts]
        self.sizes = np.fromiter(map(len, sets), np.intp, len(sets))
        bounds, hashes = np.append(0, self.sizes.cumsum()), np.concatenate([np.empty(0, np.int64), *sets])
        del sets
        # A shingle's hash is its column, which saves building a vocabulary of shingles.
        self.shingles = csr_array((np.ones(len(hashes), bool), hashes, bounds), (len(texts), 1 << 62))
        self.signatures, self.typicality = np.empty((len(texts), _HASHES), np.uint8), np.zeros(len(texts))
        short = hashes.astype(np.uint32)
        for number, column in enumerate(self.signatures.T):
            permuted = short * np.uint32(_hash(str(number)) >> 32 | 1)
            column[:] = np.minimum.reduceat(permuted, bounds[:-1]).astype(np.uint8)
            self.typicality += np.bincount(column)[column]

    def candidates(self, pool: Rows) -> Iterator[tuple[Rows, Rows]]:
        """Each text beside a few of the pool that share a band: never all, as a template fills one bucket."""
        if not len(pool):
            return
        typical_first = pool[np.argsort(-self.typicality[pool], kind="stable")]
        for band, buckets in enumerate(self.signatures.view(np.uint32).T.copy()):
            # Sorting on past the band's end puts the most alike of a crowded bucket side by side.
            keys = np.roll(self.signatures, -band * _BAND_HASHES, axis=1).view(f"S{_HASHES}").ravel()
            order = np.argsort(keys, kind="stable")
            pooled = np.isin(order, pool)
            members, places = order[pooled], pooled.cumsum() - pooled
            # Reports that differ from each other may all be near the one that is closest to their template.
            known, first = np.unique(buckets[typical_first], return_index=True)
            typical = typical_first[first].take(np.searchsorted(known, buckets[order]), mode="clip")
            for partners in (typical, *(members.take(places + step, mode="clip") for step in _NEIGHBOURS)):
                proposed = (buckets[order] == buckets[partners]) & (order != partners)
                yield order[proposed], partners[proposed]

    def verified(self, left: Rows, right: Rows) -> tuple[Rows, Rows]:
        likely = (self.signatures[left] == self.signatures[right]).sum(1) >= _AGREEING
        left, right = left[likely], right[likely]
        if not len(left):
            return left, right
        sizes, shared = self.sizes[left] + self.sizes[right], np.zeros(len(left))
        cuts = np.flatnonzero(np.diff(sizes.cumsum() // _SHINGLES_AT_ONCE)) + 1
        for batch in np.split(np.arange(len(left)), cuts):
            shared[batch] = np.diff(self.shingles[left[batch]].multiply(self.shingles[right[batch]]).indptr)
        similar = shared / (sizes - shared) >= SIMILARITY
        return left[similar], right[similar]


def _collapse(texts: Iterable[str]) -> tuple[list[str], Rows]:
    """The distinct texts, and each text's row in them. They are sorted so that no result depends on order."""
    folded = [" ".join(unicodedata.normalize("NFC", text.casefold()).split()) for text in texts]
    rows = {text: row for row, text in enumerate(sorted(set(folded)))}
    return list(rows), np.array([rows[text] for text in folded], np.intp)


def _hash(word: str) -> int:
    return int.from_bytes(hashlib.blake2b(word.encode(errors="surrogatepass"), digest_size=8).digest())


def _shingles(text: str, hash_word: Callable[[str], int]) -> NDArray[np.int64]:
    """Sorted hashes of the word 3-grams. Their 62 bits make a collision negligible."""
    words = WORD.findall(text)
    hashes = np.fromiter(map(hash_word, words + [""] * (3 - len(words))), np.uint64)
    mixed = hashes[:-2] * 0x9E3779B97F4A7C15 + hashes[1:-1] * 0xC2B2AE3D27D4EB4F + hashes[2:]
    return np.unique((mixed >> 2).astype(np.int64))

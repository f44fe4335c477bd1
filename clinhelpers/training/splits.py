"""Which documents a run trains on, chooses on and is scored on."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import PositiveInt
from scipy.cluster.hierarchy import DisjointSet

from clinhelpers.collection import Collection
from clinhelpers.corpora.duplicates import clusters
from clinhelpers.corpora.patients import patient_key
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import DEVELOPMENT, OFFICIAL, Corpus, fingerprint
from clinhelpers.document import Document
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.scoring.intervals import group_ordinals

Cap = PositiveInt | Literal["all"]
Twins = Mapping[Document, int]  # A number that near-duplicates share.
_FEWEST_CASES, _FEWEST_GROUPS = 200, 30  # In a test set. A case is an entity, or a document with classes.


@dataclass(frozen=True, repr=False, eq=False)
class Splits:
    """A split that a run does not use is empty. `hidden` has no answers, and is predicted but not scored."""

    train: Sequence[Document]
    validation: Sequence[Document]
    test: Sequence[Document]
    protocol: str
    collection: Collection | None = None
    hidden: Sequence[Document] = ()

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return {name: fingerprint(rows) for name, rows in {"train": self.train, **self.predicted}.items()}

    @property
    def predicted(self) -> dict[str, Sequence[Document]]:
        return self.scored | ({"hidden": self.hidden} if self.hidden and self.test else {})

    @property
    def scored(self) -> dict[str, Sequence[Document]]:
        return {name: rows for name, rows in (("validation", self.validation), ("test", self.test)) if rows}

    def capped(self, train: Cap, validation: Cap) -> "Splits":
        """Every model and seed gets the same sample, and a larger cap contains a smaller one."""
        return replace(self, train=sample(self.train, train), validation=sample(self.validation, validation))


def make_splits(corpus: Corpus) -> Splits:
    """The corpus's own splits. Missing ones are held out by group, and stratified."""
    return make_folds(corpus, 1)[0]


def make_folds(corpus: Corpus, folds: int) -> list[Splits]:
    """One is `make_splits`. Of several, each tests another part, so that every document is tested once."""
    require_whole(corpus)
    if corpus.task == "retrieval":
        return [_query_splits(corpus)]
    documents = corpus.training_documents()
    validation, test = (corpus.labelled(name) if name in corpus else [] for name in ("validation", "test"))
    made = f"{folds}-fold cross-validation" if folds > 1 else "held-out test"
    protocol = [corpus.protocol or OFFICIAL] if test else [made, corpus.protocol]
    hidden = corpus.documents("test") if corpus.hidden_test and "test" in corpus else []
    if corpus.hidden_test:
        validation, test, protocol = [], validation, [DEVELOPMENT, corpus.protocol]
    twins, found = None if test and validation else _twins(documents, corpus), []
    every = folds if folds > 1 else corpus.held_out.test
    for fold in range(folds):
        train, tested = (documents, test) if test else hold_out(documents, every, corpus, twins, fold)
        train, held = (
            (train, validation) if validation else hold_out(train, corpus.held_out.validation, corpus, twins)
        )
        name = ", ".join(filter(None, [*protocol, corpus.variant]))
        found.append(Splits(train, held, tested, name, corpus.problem.collection, hidden))
    return found


def count_folds(corpus: Corpus, wanted: int | Literal["auto"]) -> int:
    """For "auto", five if a fifth would be too little for a test set, and otherwise one."""
    if wanted == 1:
        return 1
    if "test" in corpus or corpus.hidden_test or corpus.task not in ("tagging", "classification"):
        if wanted == "auto":
            return 1
        raise SettingError(
            f"{corpus.name} cannot be cross-validated: that needs entities or classes, and no test split."
        )
    if wanted != "auto":
        return wanted
    documents = corpus.training_documents()
    cases = sum(1 if row.spans is None else len(row.spans) for row in documents)
    groups = len({row.group or row for row in documents})
    return 5 if cases < 5 * _FEWEST_CASES or groups < 5 * _FEWEST_GROUPS else 1


def require_whole(corpus: Corpus) -> None:
    """A registered corpus whose own test split is missing must not get a made-up one."""
    record = REGISTRY[corpus.name] if corpus.registered else None
    if record and record.reads_in_part and any(split not in corpus for split in record.splits):
        raise Unavailable(
            f"Only the {' and '.join(corpus)} split of {corpus.name} is here. {record.instructions}"
        )


def _query_splits(corpus: Corpus) -> Splits:
    """Nothing is trained, so queries of any split can be held out. The last split is the test."""
    *others, last = corpus
    validation = corpus.documents(others[-1]) if others else []
    protocol = OFFICIAL if last == "test" else f"{last} queries"
    return Splits([], validation, corpus.documents(last), protocol, corpus.problem.collection)


def hold_out(
    documents: list[Document], every: int, corpus: Corpus, twins: Twins | None = None, first: int = 0
) -> tuple[list[Document], list[Document]]:
    """Every n-th group, once they are shuffled and then sorted by their rarest label to stratify them."""
    groups = _units(documents, _twins(documents, corpus) if twins is None else twins)
    if groups.max(initial=0) < max(first, 1):
        raise SettingError(
            f"{corpus.name} has too few documents or groups to hold some out for validation and test."
        )
    answers = [(row.answers if corpus.held_out.by_types else row.labels) or () for row in documents]
    labels = Counter(label for own in answers for label in own)
    ranks = {label: rank for rank, (label, _) in enumerate(labels.most_common(), 1)}
    rarest = np.zeros(groups.max() + 1, int)
    np.maximum.at(rarest, groups, [max((ranks[label] for label in own), default=0) for own in answers])
    order = np.lexsort((np.random.default_rng(0).random(len(rarest)), rarest))
    is_held = np.isin(groups, order[first::every])
    return list(compress(documents, ~is_held)), list(compress(documents, is_held))


def _twins(documents: Sequence[Document], corpus: Corpus) -> Twins:
    """A registered corpus is split as its protocol says, whatever it repeats."""
    if corpus.registered:
        return {}
    numbers = clusters([f"{row.text} {row.text_pair or ''}" for row in documents])
    return dict(zip(documents, numbers.tolist(), strict=True))


def _units(documents: Sequence[Document], twins: Twins) -> NDArray[np.int64]:
    """What a split never divides: a group, with those that hold near-duplicates of its documents.

    A template that many patients share would join them all, so a unit stops growing at a tenth of the whole.
    """
    # In a user's own file, 007 and 7 may be one patient.
    ids = [patient_key(row.group) if twins and row.group else row.group for row in documents]
    groups, holders = group_ordinals(ids), defaultdict(set)
    for row, group in zip(documents, groups.tolist(), strict=True) if twins else ():
        holders[twins[row]].add(group)
    sizes = np.bincount(groups.astype(int))
    units = DisjointSet(range(len(sizes)))
    for own in sorted((own for own in holders.values() if len(own) > 1), key=len):
        roots = list({units[group] for group in own})
        if (size := sizes[roots].sum()) <= max(len(documents) / 10, min(len(documents) / 4, 12)):
            for root in roots[1:]:
                units.merge(roots[0], root)
            sizes[units[roots[0]]] = size
    return np.unique([units[group] for group in groups.tolist()], return_inverse=True)[1]


def sample(documents: Sequence[Document], size: Cap) -> Sequence[Document]:
    if size == "all" or size >= len(documents):
        return documents
    return [documents[row] for row in sorted(np.random.default_rng(0).permutation(len(documents))[:size])]

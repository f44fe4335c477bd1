"""Which documents a run trains on, chooses on and is scored on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Literal

import numpy as np
from pydantic import PositiveInt

from clinhelpers.collection import Collection
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import DEVELOPMENT, OFFICIAL, Corpus, fingerprint
from clinhelpers.document import Document
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.scoring.intervals import group_ordinals

Cap = PositiveInt | Literal["all"]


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

    def merged(self) -> "Splits":
        return replace(self, train=[*self.train, *self.validation], validation=[])


def make_splits(corpus: Corpus) -> Splits:
    """The corpus's own splits. Missing ones are held out by group, and stratified."""
    require_whole(corpus)
    if corpus.task == "retrieval":
        return _query_splits(corpus)
    train = corpus.training_documents()
    validation, test = (corpus.labelled(name) if name in corpus else [] for name in ("validation", "test"))
    protocol = [corpus.protocol or OFFICIAL] if test else ["held-out test", corpus.protocol]
    hidden = corpus.documents("test") if corpus.hidden_test and "test" in corpus else []
    if corpus.hidden_test:
        validation, test, protocol = [], validation, [DEVELOPMENT, corpus.protocol]
    if not test:
        train, test = _hold_out(train, corpus.held_out.test, corpus)
    if not validation:
        train, validation = _hold_out(train, corpus.held_out.validation, corpus)
    return Splits(
        train,
        validation,
        test,
        ", ".join(filter(None, [*protocol, corpus.variant])),
        corpus.problem.collection,
        hidden,
    )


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


def _hold_out(documents: list[Document], every: int, corpus: Corpus) -> tuple[list[Document], list[Document]]:
    """Every n-th group, once they are shuffled and then sorted by their rarest label to stratify them."""
    groups = group_ordinals([document.group for document in documents])
    if len(set(groups.tolist())) < 2:
        raise SettingError(
            f"{corpus.name} has too few documents or groups to hold some out for validation and test."
        )
    answers = [(row.answers if corpus.held_out.by_types else row.labels) or () for row in documents]
    labels = Counter(label for own in answers for label in own)
    ranks = {label: rank for rank, (label, _) in enumerate(labels.most_common(), 1)}
    rarest = np.zeros(groups.max() + 1, int)
    np.maximum.at(rarest, groups, [max((ranks[label] for label in own), default=0) for own in answers])
    order = np.lexsort((np.random.default_rng(0).random(len(rarest)), rarest))
    is_held = np.isin(groups, order[::every])
    return list(compress(documents, ~is_held)), list(compress(documents, is_held))


def sample(documents: Sequence[Document], size: Cap) -> Sequence[Document]:
    if size == "all" or size >= len(documents):
        return documents
    return [documents[row] for row in sorted(np.random.default_rng(0).permutation(len(documents))[:size])]

"""The cheap baseline for triples: those of the training set whose two arguments are both in the text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from clinhelpers.document import Document, Extracted, Triple
from clinhelpers.problem import Problem


class Lookup:
    """A triple is kept if it was an answer in at least half the training texts that hold its arguments."""

    METHOD_VERSION = 1

    def __init__(self, problem: Problem, train: Sequence[Document], validation: Sequence[Document]) -> None:
        answered = Counter(triple for row in train for triple in set(row.triples or ()))
        self._by_subject = defaultdict(list)
        for triple in sorted(answered):
            self._by_subject[triple.subject].append(triple)
        offered = Counter(triple for row in train for triple in self._matches(row.text))
        self._shares = {triple: count / max(offered[triple], count) for triple, count in answered.items()}

    def annotate(self, documents: Sequence[Document]) -> list[list[Extracted]]:
        found = ([Extracted(own, self._shares[own]) for own in self._matches(row.text)] for row in documents)
        return [[one for one in own if one.score >= 0.5] for own in found]

    def _matches(self, text: str) -> Iterator[Triple]:
        for subject in filter(text.__contains__, self._by_subject):
            yield from (triple for triple in self._by_subject[subject] if triple.object in text)

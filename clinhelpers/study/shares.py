"""Which of a corpus's documents a run gets, said without any text."""

from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

from clinhelpers.corpus import Corpus
from clinhelpers.training.splits import Cap, Splits, hold_out, make_folds

# "choose" leaves the test split unread, and so does "rank", which holds a third of the rest out.
# "refit" trains on the validation split too, and "deliver" on every document.
Use = Literal["score", "choose", "rank", "refit", "deliver"]
_KNOWN: WeakKeyDictionary[Corpus, dict["Share", Splits]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Share:
    use: Use = "score"
    train: Cap = "all"
    validation: Cap = "all"
    fold: int = 0
    folds: int = 1

    def of(self, corpus: Corpus) -> Splits:
        """Thousands of runs have the same, so each is made and hashed once."""
        known, whole = _KNOWN.setdefault(corpus, {}), Share(fold=self.fold, folds=self.folds)
        if whole not in known:
            known |= {replace(whole, fold=n): own for n, own in enumerate(make_folds(corpus, self.folds))}
        if self not in known:
            known[self] = self._cut(known[whole], corpus)
        return known[self]

    def pooled(self, corpus: Corpus) -> Splits:
        """The first fold, with the test documents of all."""
        if self.folds == 1:
            return self.of(corpus)
        tests = (replace(self, fold=fold).of(corpus).test for fold in range(self.folds))
        return replace(self.of(corpus), validation=[], test=[row for rows in tests for row in rows])

    def _cut(self, splits: Splits, corpus: Corpus) -> Splits:
        if self.use == "rank":
            train, validation = hold_out([*splits.train, *splits.validation], 3, corpus)
            splits = replace(splits, train=train, validation=validation)
        splits = splits.capped(self.train, self.validation)
        if self.use == "deliver":
            return replace(
                splits, train=[*splits.train, *splits.validation, *splits.test], validation=[], test=[]
            )
        if self.use == "refit":
            return replace(splits, train=[*splits.train, *splits.validation], validation=[])
        if self.use != "score":
            return replace(splits, test=[])
        return replace(splits, validation=[]) if corpus.task == "retrieval" else splits  # Nothing is chosen.

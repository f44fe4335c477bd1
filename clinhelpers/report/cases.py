"""Which kinds of case a model gets wrong, as far as a kind can be computed. All from the first seed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from clinhelpers.document import Document, overlapping
from clinhelpers.report.answers import predicted_answers
from clinhelpers.report.cells import with_interval
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.results import Results
from clinhelpers.report.table import Table, percent
from clinhelpers.scoring.intervals import estimate, group_ordinals, share
from clinhelpers.training.splits import Splits
from clinhelpers.words import WORD

Case = tuple[int, bool, dict[str, bool]]  # A gold answer's document, whether it was found, and its kinds.
_CUE_TEXTS, _CUE_SHARE, _RARE_SHARE = 5, 0.8, 0.02


def case_table(results: Results) -> Table:
    rows = []
    for outcome, splits in results.with_documents():
        if not outcome.seeded or outcome.problem.task == "retrieval":
            continue
        documents = splits.scored[outcome.split]
        groups, lengths = group_ordinals([row.group for row in documents]), list(map(_length, documents))
        cases = list(_cases(outcome, splits))
        owners, right = (np.array([case[column] for case in cases]) for column in (0, 1))
        kinds = pd.DataFrame([kinds for *_, kinds in cases])
        kinds["in the longest tenth of texts"] = np.take(lengths, owners) > np.quantile(lengths, 0.9)
        for kind, own in ((kind, own.to_numpy(bool)) for kind, own in kinds.items() if own.any()):
            found = estimate(
                share(right[own], groups[owners[own]], ungrouped_documents=outcome.ungrouped_documents)
            )
            rows.append(
                {"Corpus": outcome.entry.corpus, "Model": outcome.entry.model, "Kind of case": kind}
                | {"Cases": f"{own.sum():,}", "Found (%)": with_interval(found)}
                | {"Of the others (%)": "" if own.all() else percent(right[~own].mean())}
                | {"Training documents": outcome.cells["Training documents"]}
            )
    notes = [
        f"A trigger is a pair of adjacent words or characters in {_CUE_TEXTS} or more training texts, "
        f"{_CUE_SHARE:.0%} of them of one class. A rare class has under {_RARE_SHARE:.0%} of those texts."
    ]
    caption = f"The share of gold answers that the first seed found, by kind. {results.data}"
    return Table("cases", pd.DataFrame(rows), caption, notes)


def _cases(outcome: Outcome, splits: Splits) -> Iterator[Case]:
    documents = splits.scored[outcome.split]
    answers = predicted_answers(outcome.runs[0], outcome.problem, splits, outcome.split)
    describe = {"tagging": _entities, "triples": _triples, "linking": _terms}.get(
        outcome.problem.task, _labels
    )
    for row, gold, kinds in describe(documents, splits):
        found = [own[:3] for own in answers[row]] if outcome.problem.task == "triples" else answers[row]
        yield row, gold in found, kinds


def _entities(documents: Sequence[Document], splits: Splits) -> Iterator[tuple[int, Any, dict[str, bool]]]:
    seen = Counter(row.text[a:b].casefold() for row in splits.train for a, b, *_ in row.spans or ())
    for row, document in enumerate(documents):
        nested = overlapping(document.spans or ())
        for span in document.spans or ():
            uses = seen[document.text[span.start : span.end].casefold()]
            yield row, span, {"overlaps another": span in nested, **_rarity(uses)}


def _triples(documents: Sequence[Document], splits: Splits) -> Iterator[tuple[int, Any, dict[str, bool]]]:
    seen = Counter(triple[:3] for row in splits.train for triple in row.triples or ())
    for row, document in enumerate(documents):
        for triple in document.triples or ():
            repeated = max(map(document.text.count, (triple.subject, triple.object))) > 1
            kinds = {
                "one of several triples": len(document.triples or ()) > 1,
                "an argument is repeated": repeated,
            }
            yield row, triple[:3], kinds | _rarity(seen[triple[:3]])


def _terms(documents: Sequence[Document], splits: Splits) -> Iterator[tuple[int, Any, dict[str, bool]]]:
    assert splits.collection is not None
    seen, listed = (
        Counter(t for row in splits.train for t in row.terms or ()),
        set(splits.collection.terms([])),
    )
    for row, document in enumerate(documents):
        for term in document.terms or ():
            kinds = {
                "one of several terms": len(document.terms or ()) > 1,
                "not in the vocabulary": term not in listed,
            }
            yield row, term, kinds | _rarity(seen[term])


def _labels(documents: Sequence[Document], splits: Splits) -> Iterator[tuple[int, Any, dict[str, bool]]]:
    sizes, uses = Counter(label for row in splits.train for label in row.labels or ()), Counter[Any]()
    by_label: dict[Any, Counter[str]] = defaultdict(Counter)
    for document in splits.train:
        uses.update({*(words := _words(document)), *pairwise(words)})
        for pair in set(pairwise(words)):
            by_label[pair].update(document.labels or ())
    cues = {
        pair: label
        for pair, own in by_label.items()
        for label, count in own.items()
        if count >= max(_CUE_SHARE * uses[pair], _CUE_TEXTS)
    }
    for row, document in enumerate(documents):
        words = _words(document)
        triggered = {cues[pair] for pair in pairwise(words) if pair in cues}
        kinds = {"triggers of several classes": len(triggered) > 1 and document.text_pair is None}
        kinds["a word unseen in training"] = not all(map(uses.get, words))
        for label in document.labels or ():
            yield row, label, kinds | {"of a rare class": sizes[label] < _RARE_SHARE * len(splits.train)}


def _rarity(uses: int) -> dict[str, bool]:
    return {"unseen in training": not uses, "seen once or twice": 0 < uses < 3}


def _words(document: Document) -> list[str]:
    return WORD.findall(f"{document.text} {document.text_pair or ''}".casefold())


def _length(document: Document) -> int:
    return len(document.text) + len(document.text_pair or "")

"""The one rule for annotations that point into a text by offsets: keep, repair, skip or refuse.

docs/annotations.md states it for users.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from clinhelpers.document import Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.offsets import (
    Annotation,
    Fragments,
    Marked,
    comparable,
    covered,
    cuts_word,
    in_characters,
    is_at,
)

MAX_SLIP = 20  # Characters. Further away, the same words are more likely another mention.
MAX_WRONG_SHARE, FEW = 0.05, 3
MIN_SIMILARITY = 0.75
MOVED = "slipped offsets moved to the nearest match"
RESPELT = "annotations whose text differs from the note's (position kept)"
MOSTLY_WRONG = "notes left unlabelled because most of their annotations are wrong"
ATTRIBUTES, RELATIONS = "attributes skipped", "relations skipped"


class Fault(NamedTuple):
    note: str
    cause: str


UNREADABLE = Fault("unreadable annotations skipped", "it needs a type, and whole numbers as start and end")
NO_TEXT = Fault("annotations that cover no text skipped", "its offsets cover no text of the note")
ELSEWHERE = Fault(
    "annotations whose text is not at or near their offsets skipped",
    "its text is not at or near its offsets; was the note changed after it was annotated?",
)
SHIFTED = Fault(
    "annotations skipped because most in their note cut words",
    "like most in its note, it begins or ends inside a word",
)


class Draft(NamedTuple):
    """A document whose annotations are not yet checked. They are None if nobody has annotated it."""

    document: Document
    annotations: Sequence[Annotation] | None
    path: Path
    as_saved: str = ""


@dataclass
class Tally:
    """The wrong annotations of one file or folder."""

    notes: Counter[str]
    total: int = 0
    wrong: list[tuple[Path, int | None, Fault]] = field(default_factory=list)

    def add(self, path: Path, annotations: int, faults: Sequence[tuple[int | None, Fault]]) -> bool:
        """Count one note's faults, and say whether the note stays labelled."""
        self.total += annotations
        self.wrong += [(path, line, fault) for line, fault in faults]
        self.notes.update(fault.note for _, fault in faults)
        if 2 * len(faults) <= annotations:
            return True
        self.notes[MOSTLY_WRONG] += 1  # Its entities would otherwise be learnt and scored as none.
        return False

    def refuse_if_many(self) -> None:
        if len(self.wrong) > max(MAX_WRONG_SHARE * self.total, min(FEW, self.total / 2)):
            path, line, fault = self.wrong[0]
            amount = f"{len(self.wrong):,} of {self.total:,} annotations cannot be used"
            raise FormatError(path, line, f"{amount}, which is too many to skip. The first: {fault.cause}")


def place(drafts: Iterable[Draft], notes: Counter[str]) -> list[Document]:
    """Give each document the spans of its annotations, in their order.

    Raises:
        FormatError: If many of the annotations are wrong.
    """
    drafts, tally, documents = list(drafts), Tally(notes), []
    texts = in_characters([Marked(own.document.text, own.annotations or (), own.as_saved) for own in drafts])
    for draft, (text, annotations, _) in zip(drafts, texts, strict=True):
        found = _locate_all(text, annotations, notes)
        if not any(own.mention for own in annotations):
            found = _without_shifted(text, found)
        outcomes = list(zip(annotations, found, strict=True))
        faults = [(own.line, outcome) for own, outcome in outcomes if isinstance(outcome, Fault)]
        spans = None
        if draft.annotations is not None and tally.add(draft.path, len(annotations), faults):
            spans = [outcome for outcome in found if isinstance(outcome, Span)]
        documents.append(replace(draft.document, text=text, spans=spans))
    tally.refuse_if_many()
    _require_whole_words(drafts, documents, notes)
    return documents


def without_copies(documents: Iterable[Document], notes: Counter[str]) -> list[Document]:
    """Drop exact repeats of a document. Where its annotations differ, both stay, in one group."""
    kept, versions = [], dict[tuple[str | None, str], list[object]]()
    for row in documents:
        answers = None if row.spans is None else set(row.spans), row.labels
        earlier = versions.setdefault((row.group, row.text), [])
        if answers in earlier:
            notes["repeated documents skipped"] += 1
            continue
        if earlier:
            notes["further annotations of the same document, kept in its split"] += 1
        earlier.append(answers)
        kept.append(row)
    return kept


def spans_or_labels(documents: Sequence[Document], notes: Counter[str]) -> list[Document]:
    """For formats that have both: the spans, or the documents' labels if there is no span."""
    if any(row.spans for row in documents) or not any(row.labels for row in documents):
        notes.update("labels of whole documents skipped" for row in documents for _ in row.labels or ())
        return [replace(row, labels=None) for row in documents]
    return [replace(row, spans=None) for row in documents]


def read_offsets(pairs: Iterable[Sequence[object]]) -> Fragments:
    """Starts and ends as a file has them, or nothing unless all are whole numbers."""
    fragments = []
    for pair in pairs:
        numbers = [re.fullmatch(r"\s*(-?\d{1,12})(\.0*)?\s*", str(edge)) for edge in pair]
        if len(numbers) != 2 or not (numbers[0] and numbers[1]):
            return ()
        fragments.append((int(numbers[0][1]), int(numbers[1][1])))
    return tuple(fragments)


def trim(text: str, start: int, end: int, notes: Counter[str]) -> tuple[int, int]:
    mention = text[start:end]
    if mention != mention.strip():
        notes["mentions trimmed of spaces"] += 1
    return end - len(mention.lstrip()), start + len(mention.rstrip())


def _without_shifted(text: str, found: list[Span | Fault]) -> list[Span | Fault]:
    """Where no mention is quoted, spans that cut words are the only sign of wrong offsets."""
    cutting = {own for own in found if isinstance(own, Span) and cuts_word(text, (own[:2],))}
    if len(cutting) <= max(FEW, len(found) / 2):
        return found
    return [SHIFTED if own in cutting else own for own in found]


def _require_whole_words(drafts: list[Draft], documents: list[Document], notes: Counter[str]) -> None:
    """The same sign over all notes, of which each may have too few spans to show it."""
    spans, cutting = 0, []
    for draft, document in zip(drafts, documents, strict=True):
        if document.spans and draft.annotations and not any(own.mention for own in draft.annotations):
            spans += len(document.spans)
            where = draft.path, draft.annotations[0].line
            cutting += [where for span in document.spans if cuts_word(document.text, (span[:2],))]
    if len(cutting) > max(FEW, spans / 2):
        cause = f"{len(cutting):,} of {spans:,} spans begin or end inside a word, so their offsets do not fit"
        raise FormatError(*cutting[0], cause)
    notes.update("spans that begin or end inside a word" for _ in cutting)


def _locate_all(text: str, annotations: Sequence[Annotation], notes: Counter[str]) -> list[Span | Fault]:
    found: list[Span | Fault] = [UNREADABLE] * len(annotations)
    slip = 0  # What moved one span has usually moved the next as well.
    for index in sorted(range(len(annotations)), key=lambda index: annotations[index].fragments):
        label, given, mention, _ = annotations[index]
        if not (given and label):
            continue
        if is_at(text, given, mention):
            fragments = given
        elif mention and (repaired := _repair(text, given, mention, slip)):
            fragments = repaired
            notes[RESPELT if repaired == given else MOVED] += 1
        else:
            found[index] = ELSEWHERE if covered(text, given) else NO_TEXT
            continue
        slip = fragments[0][0] - given[0][0]
        found[index] = _span(text, fragments, label, notes)
    return found


def _repair(text: str, given: Fragments, mention: str, slip: int) -> Fragments | None:
    """Where an annotation belongs whose quoted text is not at its offsets."""
    shifts = sorted(range(slip - MAX_SLIP, slip + MAX_SLIP + 1), key=lambda shift: abs(shift - slip))
    candidates = [tuple((start + shift, end + shift) for start, end in given) for shift in shifts]
    if len(given) == 1:  # Only one of its edges may have slipped.
        candidates += [((own[0][0], own[0][0] + len(mention)),) for own in candidates]
    matches = [own for own in candidates if is_at(text, own, mention)]
    if whole_words := [own for own in matches if not cuts_word(text, own)]:
        return min(whole_words, key=lambda own: abs(own[0][0] - given[0][0] - slip))
    similarity = SequenceMatcher(None, comparable(mention), comparable(covered(text, given))).ratio()
    if covered(text, given) and similarity >= MIN_SIMILARITY and not cuts_word(text, given):
        return given
    # A match inside a longer word is the last choice: a short mention is found in many by chance.
    return matches[0] if matches else None


def _span(text: str, fragments: Fragments, label: str, notes: Counter[str]) -> Span:
    """Without white space at its edges. Fragments with only white space between them are one."""
    parts: list[tuple[int, int]] = []
    for start, end in (trim(text, *fragment, notes) for fragment in sorted(fragments)):
        if start < end and parts and not text[parts[-1][1] : start].strip():
            parts[-1] = (parts[-1][0], max(end, parts[-1][1]))
        elif start < end:
            parts.append((start, end))
    return Span(parts[0][0], parts[-1][1], label, tuple(parts) if len(parts) > 1 else ())

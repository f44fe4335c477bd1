"""Gold and predicted tags, from conlleval's three columns or from two CoNLL files."""

from collections import Counter
from itertools import zip_longest
from pathlib import Path

from clinhelpers.errors import FormatError
from clinhelpers.formats.conll import Sentence, read_sentences
from clinhelpers.tags import UNTYPED, parse_tag


def read_predictions(gold: Path, predicted: Path | None, notes: Counter[str]) -> list[Sentence]:
    """Sentences with two columns of tags: gold, then predicted."""
    if predicted is None:
        sentences = read_sentences(gold, notes, tag_columns=2)
    else:
        sentences = read_sentences(gold, notes)
        for ours, theirs in zip_longest(sentences, read_sentences(predicted, notes)):
            if ours is None:
                raise FormatError(predicted, theirs.line, f"{gold.name} has ended before this sentence")
            if theirs is None:
                raise FormatError(gold, ours.line, f"{predicted.name} has ended before this sentence")
            _require_same_words(ours, theirs, gold, predicted)
            ours.tags += theirs.tags
    _match_labels(sentences, predicted or gold, notes)
    return sentences


def _require_same_words(ours: Sentence, theirs: Sentence, gold: Path, predicted: Path) -> None:
    for position, (word, other) in enumerate(zip_longest(ours.words, theirs.words)):
        if word != other:
            cause = "the sentence's length" if None in (word, other) else "the word"
            where = f"{gold.name}, line {ours.line + position}"
            raise FormatError(predicted, theirs.line + position, f"{cause} differs from that in {where}")


def _match_labels(sentences: list[Sentence], path: Path, notes: Counter[str]) -> None:
    """Respells predicted labels that differ from the gold's only in case, or in one side being bare."""
    tags = [{tag for sentence in sentences for tag in sentence.tags[side]} - {"O"} for side in (0, 1)]
    gold, predicted = ({parsed[1] for parsed in map(parse_tag, side) if parsed} for side in tags)
    spellings = {label.casefold(): label for label in gold}
    if gold and predicted and gold != predicted and {UNTYPED} in (gold, predicted):
        if len(gold) + len(predicted) > 2:
            raise FormatError(path, None, "one side's tags have no type, and the other's have several types")
        spellings = {min(predicted).casefold(): min(gold)}
    respelled = {tag: tag[:2] + spellings.get(tag[2:].casefold(), tag[2:]) for tag in tags[1]}
    if changed := {old[2:] for old, new in respelled.items() if old != new}:
        notes["predicted labels matched to the gold's spelling"] += len(changed)
        for sentence in sentences:
            sentence.tags[1] = [respelled.get(tag, tag) for tag in sentence.tags[1]]

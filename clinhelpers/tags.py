"""Tags to spans and back, for IOB1, IOB2, IOBES, BILOU, BMES and bare B/I/O."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from clinhelpers.document import Offsets, Span

UNTYPED = "entity"
Chunk = tuple[int, int, str]  # First word, one past the last word, label.

_PREFIXES = {"B": "B", "I": "I", "O": "O", "E": "E", "S": "S", "L": "E", "U": "S"}


@lru_cache(maxsize=4096)
def parse_tag(tag: str) -> tuple[str, str] | None:
    """A tag's prefix (B, I, O, E or S) and label, or None if it is no tag."""
    head, dash, label = tag.partition("-")
    prefix, label = _PREFIXES.get(head.upper()), label.strip()
    if head.upper() == "M" and label:  # The middle of BMES. A bare M is more likely a patient's sex.
        prefix = "I"
    if prefix is None or (dash and not label):
        return None
    # BioBERT's scripts write the outside tag as O-MISC.
    return (prefix, "") if prefix == "O" else (prefix, label or UNTYPED)


def find_chunks(tags: Iterable[str], *, strict: str | None = None) -> list[Chunk]:
    """The entities in one sentence's tags.

    By conlleval's rule, an inside tag that continues nothing opens an entity. With `strict` set to "IOB2"
    or "IOBES", an entity counts only if it is well formed in that scheme.
    """
    chunks: list[Chunk] = []
    first, open_label, well_opened = 0, None, False
    for position, tag in enumerate([*tags, "O"]):
        if open_label is None and tag == "O":
            continue
        parsed = parse_tag(tag)
        if parsed is None:
            raise ValueError(f"item {position} is not a tag")
        prefix, label = parsed
        if open_label is not None and (prefix not in "IE" or label != open_label):
            if strict is None or (strict == "IOB2" and well_opened):
                chunks.append((first, position, open_label))
            open_label = None
        if open_label is None and prefix != "O":
            first, open_label, well_opened = position, label, prefix in "BS"
        if prefix in "ES":
            if strict is None or well_opened:
                chunks.append((first, position + 1, label))
            open_label = None
    return chunks


def strict_scheme(sentences: Iterable[Sequence[str]]) -> str:
    """The scheme that strict scoring holds these tags to."""
    parsed = filter(None, map(parse_tag, {tag for tags in sentences for tag in tags}))
    return "IOBES" if any(prefix in "ES" for prefix, _ in parsed) else "IOB2"


def tags_to_spans(tags: Iterable[str], words: Offsets) -> list[Span]:
    return [Span(int(words[a, 0]), int(words[b - 1, 1]), label) for a, b, label in find_chunks(tags)]


def spans_to_tags(spans: Iterable[Span], words: Offsets) -> list[str]:
    """IOB2 tags for the words that each span touches. Where spans overlap, the longer one is kept."""
    tags = ["O"] * len(words)
    starts, ends = np.ascontiguousarray(words.T)
    for span in sorted(spans, key=lambda span: (span.start - span.end, span)):
        first = int(ends.searchsorted(span.start, "right"))
        stop = int(starts.searchsorted(span.end))
        if first < stop and all(tag == "O" for tag in tags[first:stop]):
            tags[first:stop] = [f"B-{span.label}"] + [f"I-{span.label}"] * (stop - first - 1)
    return tags


def tag_names(labels: Iterable[str]) -> list[str]:
    return ["O", *(f"{prefix}-{label}" for label in labels for prefix in "BI")]

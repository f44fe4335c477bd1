"""JSON Lines with a sentence's tokens and tags, as in GGPONC 2.0."""

from collections import Counter
from pathlib import Path

from clinhelpers.document import Document, join_words
from clinhelpers.formats.archive import File
from clinhelpers.formats.records import read_entries
from clinhelpers.tags import parse_tag, tags_to_spans


def read_token_lines(path: Path, notes: Counter[str]) -> list[Document]:
    """Sentences with the same patient_id, or else fname, form a group."""
    documents = []
    for entry in read_entries(File(path)):
        tokens = entry.get("tokens", list)
        tags = entry.get("ner_tags" if "ner_tags" in entry.content else "tags", list)
        if len(tokens) != len(tags) or not all(isinstance(token, str) and token for token in tokens):
            raise entry.error("tokens must be words, and tags must have one tag for each")
        if not all(isinstance(tag, str) and parse_tag(tag) for tag in tags):
            raise entry.error("a tag must be a name such as O or B-Clinical_Drug, and not a number")
        if not tokens:
            notes["empty sentences skipped"] += 1
            continue
        text, words = join_words(tokens)
        group = entry.content.get("patient_id", entry.content.get("fname"))
        spans = tags_to_spans(tags, words)
        documents.append(
            Document(f"{path.name}:{entry.line}", text, spans, None if group is None else str(group), words)
        )
    return documents

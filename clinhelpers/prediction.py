"""Streaming notes through a saved model, to CSV or JSON Lines."""

import csv
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from clinhelpers.errors import SettingError
from clinhelpers.formats.new_notes import Note
from clinhelpers.output.new import new_file
from clinhelpers.report.table import as_text
from clinhelpers.tasks.classification import Classifier
from clinhelpers.tasks.entities import EntityFinder
from clinhelpers.tasks.model import TEXTS_AT_ONCE

Answered = dict[str, Any]
_CHARACTERS_AT_ONCE = 1_000_000
_ENTITY = ("start", "end", "label", "score")


def answer_notes(model: Any, notes: Iterable[Note], show_text: bool = False) -> Iterator[Answered]:
    """In order, with only a block in memory. An entity's own text is added only with `show_text`."""
    if not isinstance(model, Classifier | EntityFinder):
        raise SettingError("predict is for entities and classes. Use this model through ch.load_model.")
    for block in _blocks(notes):
        texts = [note.text for note in block]
        if isinstance(model, Classifier):
            pairs = [note.text_pair or "" for note in block] if block[0].text_pair is not None else None
            found = model.predict(texts, pairs)
            answers = [_classes(own, bool(text.strip())) for own, text in zip(found, texts, strict=True)]
        else:
            answers = [_entities(found, show_text) for found in model.predict(texts)]
        yield from (note.known_by | own for note, own in zip(block, answers, strict=True))


def write_json_lines(answers: Iterable[Answered], file: TextIO, show_text: bool) -> None:
    for answer in answers:
        print(json.dumps(answer, ensure_ascii=False), file=file)


def write_csv(answers: Iterable[Answered], file: TextIO, show_text: bool) -> None:
    """A row per note or, for a note with entities, per entity."""
    writer, header = csv.writer(file, lineterminator="\n"), None
    for answer in answers:
        scores = {f"score_{label}": score for label, score in answer.pop("scores", {}).items()}
        nothing = dict.fromkeys([*_ENTITY, *["text"] * show_text] if "entities" in answer else ())
        if answer.get("labels") is not None:
            answer["labels"] = "; ".join(answer["labels"])
        for entity in answer.pop("entities", None) or [nothing]:
            row = answer | scores | entity
            if header is None:
                writer.writerow(map(as_text, header := list(row)))
            writer.writerow(as_text(row.get(name)) for name in header)


@contextmanager
def destination(path: Path | None) -> Iterator[TextIO]:
    """The terminal, or a file that only its owner reads and that appears only when it is whole."""
    if path is None:
        yield sys.stdout
        sys.stdout.flush()  # A reader such as head may be gone, which is handled only before the exit.
        return
    with new_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


def _blocks(notes: Iterable[Note]) -> Iterator[list[Note]]:
    block, size = [], 0
    for note in notes:
        block.append(note)
        if (size := size + len(note.text)) >= _CHARACTERS_AT_ONCE or len(block) == TEXTS_AT_ONCE:
            yield block
            block, size = [], 0
    if block:
        yield block


def _classes(answer: Answered, has_text: bool) -> Answered:
    """A row without text gets no label."""
    scores = {label: round(score, 6) if has_text else None for label, score in answer["scores"].items()}
    own = {name: value if has_text else None for name, value in answer.items()}
    return own | {"scores": scores} | ({"score": scores[answer["label"]]} if "label" in answer else {})


def _entities(found: list[Answered], show_text: bool) -> Answered:
    names = (*_ENTITY, "text") if show_text else _ENTITY
    rounded = (entity | {"score": round(entity["score"], 6)} for entity in found)
    return {"entities": [{name: entity[name] for name in names} for entity in rounded]}

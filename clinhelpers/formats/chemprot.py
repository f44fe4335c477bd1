"""BioCreative VI ChemProt: abstracts, entities and gold relations, as one row per chemical-gene pair."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from clinhelpers.document import Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.offsets import same_mention
from clinhelpers.formats.text import read_rows

NO_RELATION = "false"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=\S)")
_ABBREVIATION = re.compile(
    r"(?i)\b(?:e\.g|i\.e|vs|et al|approx|ca|cf|figs?|no|sp|spp|var|st|[a-z]\.[a-z])\.$"
)
_TYPES = ("CHEMICAL", "GENE-Y", "GENE-N")
_Entities = dict[str, Span]


def read_chemprot(abstracts: Path, notes: Counter[str], by_position: bool = False) -> list[Document]:
    """Takes the abstracts file, and finds the entities and gold_standard files beside it.

    `by_position` calls the first mention the chemical whatever it is, as BLUE's files do.
    """
    texts, titles = {}, {}
    for _, (name, title, abstract) in _rows(abstracts, "abstracts", 3):
        texts[name], titles[name] = f"{title} {abstract}", len(title) + 1
    entities = _read_entities(abstracts, texts)
    relations = _read_relations(abstracts, entities)
    documents = []
    for name, text in texts.items():
        own = entities[name]
        starts = _sentence_starts(text, titles[name], own)
        sides = [[key for key in own if (own[key].label == "CHEMICAL") == wanted] for wanted in (True, False)]
        sentences = {key: bisect_right(starts, span.start) - 1 for key, span in own.items()}
        for chemical, gene in product(*sides):
            if (sentence := sentences[chemical]) == sentences[gene]:
                start, end = [*starts, len(text)][sentence : sentence + 2]
                masked = _mask(text, start, end, own[chemical], own[gene], by_position)
                documents += [
                    Document(f"{name}.{chemical}.{gene}", masked, group=name, labels=[label])
                    for label in relations.pop((name, chemical, gene), [NO_RELATION])
                ]
    if relations:
        notes["relations across sentences left out"] += sum(map(len, relations.values()))
    return documents


def _path(abstracts: Path, kind: str) -> Path:
    names = [abstracts.name.replace("abstracts", kind), abstracts.name.replace("abstracts_gs", kind)]
    return next(filter(Path.exists, map(abstracts.with_name, names)), abstracts.with_name(names[0]))


def _rows(abstracts: Path, kind: str, columns: int) -> Iterator[tuple[int, list[str]]]:
    for line, cells in read_rows(_path(abstracts, kind), verbatim=True):
        if len(cells) != columns:
            raise FormatError(
                _path(abstracts, kind), line, f"a row must have {columns} cells, separated by tabs"
            )
        # Offsets count the spaces of a title and an abstract.
        yield line, [cells[0].strip(), *(cells[1:] if kind == "abstracts" else map(str.strip, cells[1:]))]


def _read_entities(abstracts: Path, texts: dict[str, str]) -> dict[str, _Entities]:
    entities: dict[str, _Entities] = defaultdict(dict)
    for line, (name, key, kind, start, end, mention) in _rows(abstracts, "entities", 6):
        placed = name in texts and start.isdecimal() and end.isdecimal()
        if not placed or not same_mention(mention, texts[name][int(start) : int(end)]):
            raise FormatError(
                _path(abstracts, "entities"), line, "its text is not at its offsets in the abstracts"
            )
        if kind.upper() not in _TYPES:
            raise FormatError(_path(abstracts, "entities"), line, f"the type must be {' or '.join(_TYPES)}")
        entities[name][key] = Span(int(start), int(end), kind.upper())
    return entities


def _read_relations(abstracts: Path, entities: dict[str, _Entities]) -> dict[tuple[str, str, str], list[str]]:
    relations: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    for line, (name, label, *arguments) in _rows(abstracts, "gold_standard", 4):
        chemical, gene = (argument.rpartition(":")[2] for argument in arguments)
        if not {chemical, gene} <= entities[name].keys():
            raise FormatError(
                _path(abstracts, "gold_standard"), line, "it names an entity that is not listed"
            )
        if not re.fullmatch(r"CPR:\d+", label):
            raise FormatError(_path(abstracts, "gold_standard"), line, "expected a class such as CPR:4")
        if label not in relations[name, chemical, gene]:
            relations[name, chemical, gene].append(label)
    if not relations:
        raise FormatError(_path(abstracts, "gold_standard"), None, "the file holds no relations")
    return relations


def _sentence_starts(text: str, abstract_start: int, entities: _Entities) -> list[int]:
    starts = {0, abstract_start}
    for gap in _SENTENCE_END.finditer(text):
        left, right = gap.span()
        word = text[right : right + 20].split()[0]
        opens = not word.islower() or any(span.start == right for span in entities.values())
        inside = any(span.start < left < span.end for span in entities.values())
        if opens and not inside and not _ABBREVIATION.search(text[max(left - 10, 0) : left]):
            starts.add(right)
    return sorted(starts)


def _mask(text: str, start: int, end: int, chemical: Span, gene: Span, by_position: bool) -> str:
    first, second = sorted([chemical, gene])
    if second.start < first.end:
        middle = "@CHEM-GENE$"
    else:
        one, other = ("@CHEMICAL$", "@GENE$")[:: 1 if by_position or first is chemical else -1]
        middle = f"{one}{text[first.end : second.start]}{other}"
    return f"{text[start : first.start]}{middle}{text[max(first.end, second.end) : end]}".strip()

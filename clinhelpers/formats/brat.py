"""brat standoff: a .txt file, and beside it an .ann file whose T lines are the entities."""

import re
from collections import Counter
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import find_files, without_suffix
from clinhelpers.formats.offsets import Annotation
from clinhelpers.formats.standoff import ATTRIBUTES, RELATIONS, Draft, place, read_offsets
from clinhelpers.formats.text import LINE_END, read_lines, read_text

_OFFSETS = r"(?P<offsets>\d{1,10} +\d{1,10}(?: *; *\d{1,10} +\d{1,10})*)"
_ENTITY = re.compile(rf"T\S*\t(?P<label>[^\t]*?\S) +{_OFFSETS} *(?:\t(?P<mention>.*))?")
_ENTITY_WITHOUT_TABS = re.compile(rf"T\S*\s+(?P<label>\S+)\s+{_OFFSETS}(?:\s+(?P<mention>.*))?")
_OTHER = re.compile(r"(?:[REAMN]\d+|#\S*|\*)(?:\s|$)")
# By the first character of the line.
_SKIPPED = {
    **dict.fromkeys("AM", ATTRIBUTES),
    **dict.fromkeys("R*", RELATIONS),
    "E": "events skipped (their triggers stay as spans)",
    "N": "normalisations skipped",
    "#": "annotators' comments skipped",
}


def read_brat(source: Path, notes: Counter[str]) -> list[Document]:
    """A folder of pairs, or either file of one pair. Spans keep the order of their lines, and may overlap."""
    folder = source if source.is_dir() else source.parent
    annotations, texts = (_by_stem(source, suffix) for suffix in (".ann", ".txt"))
    if not annotations:
        raise FormatError(source, None, "there is no .ann file")
    drafts = []
    for stem in sorted({*annotations, *texts}, key=lambda stem: f"{stem}."):  # As their file names sort.
        if stem not in texts:
            raise FormatError(annotations[stem], None, "no .txt file of the same name is beside it")
        name, saved = stem.relative_to(folder).as_posix(), read_text(texts[stem])
        document = Document(name, LINE_END.sub("\n", saved), group=name)
        if stem in annotations:
            drafts.append(Draft(document, _entities(annotations[stem], notes), annotations[stem], saved))
        else:
            notes["texts without an .ann file, left unlabelled"] += 1
            drafts.append(Draft(document, None, texts[stem]))
    return place(drafts, notes)


def _by_stem(source: Path, suffix: str) -> dict[Path, Path]:
    if source.is_dir():
        return {without_suffix(path): path for path in find_files(source, suffix)}
    stem = without_suffix(source)
    beside = (Path(f"{stem}{spelling}") for spelling in (suffix, suffix.upper(), f"{suffix}.gz"))
    found = next(filter(Path.is_file, beside), None)
    return {stem: found} if found else {}


def _entities(path: Path, notes: Counter[str]) -> list[Annotation]:
    entities: list[Annotation] = []
    for number, line in enumerate(map(str.lstrip, read_lines(path)), 1):
        if match := _ENTITY.fullmatch(line) or _ENTITY_WITHOUT_TABS.fullmatch(line):
            fragments = read_offsets(map(str.split, match["offsets"].split(";")))
            entities.append(Annotation(match["label"].strip(), fragments, match["mention"], number))
        elif _OTHER.match(line):
            notes[_SKIPPED[line[0]]] += 1
        elif line and entities and _is_unfinished(entities[-1]) and not re.match(r"T\d+\t", line):
            entities[-1] = entities[-1]._replace(mention=f"{entities[-1].mention}\n{line}")
        elif line:
            entities.append(Annotation("", (), line=number))
    return entities


def _is_unfinished(entity: Annotation) -> bool:
    """Some tools quote a line break as it is, so a mention can go on in the next line."""
    return 0 < len(entity.mention or "") < sum(end - start for start, end in entity.fragments)

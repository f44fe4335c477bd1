"""From a name or a path to a Corpus."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from clinhelpers.corpora.download import fetch
from clinhelpers.corpora.record import Record
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.errors import SettingError, Unavailable, suggestion
from clinhelpers.formats.detect import READERS, detect_format, find_splits
from clinhelpers.paths import PathLike

Splits = dict[str, list[Document]]


def load(
    source: PathLike,
    *,
    labels: Iterable[str] | None = None,
    data_dir: PathLike | None = None,
    download: bool = True,
) -> Corpus:
    """Loads a registered corpus, a file, or a folder with a file per split.

    Args:
        labels: Keep only these entity types.
        data_dir: The data folder. The default is $CLINHELPERS_DATA, or else data/.
        download: Whether to fetch an openly licensed corpus that is not in the data folder.
    """
    if isinstance(source, str) and source in REGISTRY:
        corpus = _load_registered(REGISTRY[source], data_dir, download)
    elif isinstance(source, str | Path) and _exists(source):
        corpus = _load_files(Path(source).expanduser())
    elif isinstance(source, str | Path) and len(str(source)) < 256 and re.fullmatch(".+", str(source)):
        hint = suggestion(source, REGISTRY) if isinstance(source, str) else ""
        raise Unavailable(f"{source} is no file, folder or registered corpus. {hint}".strip())
    else:  # It may be the text of a note, so it is not quoted.
        raise SettingError("A corpus is given by its registered name, or by the path of a file or folder.")
    return corpus if labels is None else corpus.keep_labels([labels] if isinstance(labels, str) else labels)


def as_corpus(source: Corpus | PathLike) -> Corpus:
    return source if isinstance(source, Corpus) else load(source)


def _exists(source: str | Path) -> bool:
    try:
        return bool(source) and Path(source).expanduser().exists()
    except OSError:  # Too long for a path.
        return False


def _load_registered(record: Record, data_dir: PathLike | None, download: bool) -> Corpus:
    if not record.is_present(data_dir):
        if not (download and record.downloads):
            raise Unavailable(f"{record.name} is not in the data folder. {record.instructions}")
        fetch(record, data_dir)
    notes: Counter[str] = Counter()
    folder, read = record.folder(data_dir), READERS[record.format]
    splits = _tidy(
        {split: read(folder / path, notes) for split, path in record.splits.items()}, notes, record.label
    )
    variant = ""
    test_size = (len(splits["test"]), sum(len(row.spans or ()) for row in splits["test"]))
    if record.test_size not in (None, test_size):
        variant = "test set of another size"
    facts = {"access": record.access, "invented": record.invented, "variant": variant, "registered": True}
    return Corpus.from_documents(record.name, splits, notes=dict(notes), **facts)


def _load_files(path: Path) -> Corpus:
    notes: Counter[str] = Counter()
    splits: Splits = {}
    for split, parts in find_splits(path, notes).items():
        # Where a split is many files, each is taken for a note, so that no note is divided between splits.
        splits[split] = [
            replace(row, group=part.name) if row.group is None and len(parts) > 1 else row
            for part in parts
            for row in READERS[detect_format(part)](part, notes)
        ]
    splits = _tidy(splits, notes)
    return Corpus.from_documents(path.resolve().name, splits, notes=dict(notes))


def _tidy(splits: Splits, notes: Counter[str], label: str | None = None) -> Splits:
    """Sorts spans, drops repeated ones, and gives each label one spelling (or all of them `label`)."""
    found = Counter(span.label for rows in splits.values() for row in rows for span in row.spans or ())
    usual: dict[str, str] = {}
    names = {name: label or usual.setdefault(name.casefold(), name) for name, _ in found.most_common()}
    if label is None and len(usual) < len(found):
        notes["label spellings merged"] += len(found) - len(usual)
    if label is not None and len(found) > 1:
        notes[f"types merged into {label}"] += len(found)

    groups = Counter(group for rows in splits.values() for group in {row.group for row in rows} - {None})
    if shared := sum(count > 1 for count in groups.values()):
        notes["patients or source documents found in more than one split"] += shared

    def tidy(row: Document) -> Document:
        if not row.spans:
            return row
        spans = sorted({span._replace(label=names[span.label]) for span in row.spans})
        if len(spans) < len(row.spans):
            notes["repeated annotations skipped"] += len(row.spans) - len(spans)
        return replace(row, spans=spans)

    return {split: [tidy(row) for row in rows] for split, rows in splits.items()}

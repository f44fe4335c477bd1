"""A corpus: splits of one schema, and what is known about them."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from datasets import Dataset

from clinhelpers.collection import Collection
from clinhelpers.document import Document, Span, Triple
from clinhelpers.errors import SettingError, suggestion
from clinhelpers.problem import MAIN_METRICS, SEVENTY_PERCENT, HeldOut, Problem, Task

Access = Literal["open", "manual", "restricted"]
OFFICIAL = "official split"
DEVELOPMENT = "official development set"
NO_PATIENTS = "no patient column"

_OFFSETS = pa.list_(pa.list_(pa.int32(), 2))
_SPAN = pa.struct({"start": pa.int32(), "end": pa.int32(), "label": pa.string(), "fragments": _OFFSETS})
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "group": pa.string(),
        "text": pa.large_string(),
        "spans": pa.list_(_SPAN),
        "words": _OFFSETS,
        "labels": pa.list_(pa.string()),
        "text_pair": pa.large_string(),
        "judgements": _OFFSETS,
        "triples": pa.list_(pa.struct(dict.fromkeys(Triple._fields, pa.string()))),
        "terms": pa.list_(pa.string()),
        "meta": pa.string(),
    }
)


@dataclass(frozen=True, repr=False, eq=False)
class Corpus:
    """Splits named train, validation and test, or the one split "all".

    Attributes:
        access: Text of a "restricted" corpus, which includes a user's own files, is hidden by default.
        protocol: The name of its splits; empty for the makers' or the user's own.
        variant: How this differs from the corpus as its makers define it; empty if it does not.
        drawn_from: The collection that its texts come from, which a model may have been pre-trained on.
        hidden_test: Whether its makers keep the test answers, so that its validation split is scored.
        notes: What the readers skipped, merged or repaired, with counts.
        by_patient: Whether the files say that its groups are patients.
        text_columns: Those of its table, if they were named.
        origin: Loads it again, so that a worker is sent no text. A changed copy has none.
    """

    name: str
    splits: Mapping[str, Dataset]
    problem: Problem
    access: Access = "restricted"
    registered: bool = False
    invented: bool = False
    protocol: str = ""
    variant: str = ""
    drawn_from: str = ""
    held_out: HeldOut = SEVENTY_PERCENT
    hidden_test: bool = False
    notes: Mapping[str, int] = field(default_factory=dict)
    by_patient: bool = False
    text_columns: tuple[str, ...] = ()
    origin: Callable[[], "Corpus"] | None = field(default=None, init=False)

    @classmethod
    def from_documents(
        cls,
        name: str,
        splits: Mapping[str, Sequence[Document]],
        *,
        metric: str | None = None,
        multi_label: bool = False,
        negative: str | None = None,
        collection: Collection | None = None,
        **facts: Any,
    ) -> "Corpus":
        """Documents with labels make a classification, which is multi-label unless each has exactly one."""
        rows = [row for split in splits.values() for row in split]
        labels = tuple(sorted({label for row in rows for label in row.answers or ()}))
        counts = {len(row.labels) for row in rows if row.labels is not None}
        task: Task = "classification" if counts else "tagging"
        schemas = tuple(sorted({triple.schema for row in rows for triple in row.triples or ()}))
        if collection is not None:
            task = "retrieval" if all(row.terms is None for row in rows) else "linking"
        elif schemas:
            task = "triples"
        elif rows and all(row.answers is None for row in rows):
            task = "text"
        problem = Problem(
            task,
            labels,
            metric or MAIN_METRICS[task],
            multi_label or bool(counts - {1}),
            negative,
            any(row.text_pair is not None for row in rows),
            collection,
            schemas=schemas,
        )
        return cls(
            name, {split: _to_dataset(documents) for split, documents in splits.items()}, problem, **facts
        )

    @property
    def task(self) -> Task:
        return self.problem.task

    @property
    def labels(self) -> tuple[str, ...]:
        return self.problem.labels

    def __getitem__(self, split: str) -> Dataset:
        if split not in self.splits:
            raise KeyError(f"{self.name} has no split {split!r}. {suggestion(str(split), self.splits)}")
        return self.splits[split]

    def __iter__(self) -> Iterator[str]:
        return iter(self.splits)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{split}: {len(rows):,}" for split, rows in self.splits.items())
        notes = "".join(f"; {what}: {count:,}" for what, count in self.notes.items())
        return f"<Corpus {self.name} ({self.task}; {sizes}{notes})>"

    def documents(self, split: str) -> list[Document]:
        table = self[split].with_format("arrow")[:]
        words = table["words"].combine_chunks()
        pairs = words.flatten().flatten().to_numpy().reshape(-1, 2)
        counts = words.value_lengths().to_pylist()
        documents, used = [], 0
        for row, count in zip(table.drop_columns("words").to_pylist(), counts, strict=True):
            spans = None if row["spans"] is None else [_to_span(span) for span in row["spans"]]
            offsets = None if count is None else pairs[used : used + count]
            used += count or 0
            triples = row["triples"] and [Triple(**triple) for triple in row["triples"]]
            documents.append(Document(**{**row, "spans": spans, "words": offsets, "triples": triples}))
        return documents

    def labelled(self, split: str) -> list[Document]:
        """Of plain text, all documents."""
        return [row for row in self.documents(split) if row.answers is not None or self.task == "text"]

    def training_documents(self) -> list[Document]:
        if "train" not in self and "all" not in self:
            raise SettingError(f"{self.name} has no training split, only {' and '.join(self)}.")
        return self.labelled("train" if "train" in self else "all")

    def keep_labels(self, labels: Iterable[str], described: str = "") -> "Corpus":
        """The same texts with only these entity types or, of a multi-label corpus, these labels."""
        kept = sorted(set(labels))
        if self.task not in ("tagging", "classification"):
            raise SettingError(f"{self.name} has no labels to choose from.")
        if self.task == "classification" and not self.problem.multi_label:
            raise SettingError(
                f"Each document of {self.name} has exactly one label, so none can be left out."
            )
        if not kept:
            raise SettingError(f"Keep at least one label. Choose from: {', '.join(self.labels)}.")
        for label in kept:
            if label not in self.labels:
                raise SettingError(f"{self.name} has no label {label}. {suggestion(label, self.labels)}")
        how = described or f"{' and '.join(kept)} only"
        corpus = self.relabelled({label: label for label in kept}).varied(how)
        return corpus.derived_from(self, partial(Corpus.keep_labels, labels=kept, described=described))

    def relabelled(self, names: Mapping[str, str]) -> "Corpus":
        """With a new name for each label. Those that get none are dropped, and their documents stay."""

        def rename(row: Document) -> Document:
            spans = [
                span._replace(label=names[span.label]) for span in row.spans or () if span.label in names
            ]
            labels = sorted({names[label] for label in row.labels or () if label in names})
            return replace(row, spans=row.spans and spans, labels=row.labels and labels)

        splits = {split: _to_dataset(list(map(rename, self.documents(split)))) for split in self.splits}
        problem = replace(self.problem, labels=tuple(sorted(set(names.values()))))
        return replace(self, splits=splits, problem=problem)

    def loaded_by(self, origin: Callable[[], "Corpus"]) -> "Corpus":
        object.__setattr__(self, "origin", origin)
        return self

    def derived_from(self, source: "Corpus", change: Callable[["Corpus"], "Corpus"]) -> "Corpus":
        return self.loaded_by(partial(_derive, source.origin, change)) if source.origin else self

    @cached_property
    def digest(self) -> str:
        parts = [f"{split} {fingerprint(self.documents(split))}" for split in self.splits]
        return hashlib.sha256(json.dumps([parts, self.problem.settings()]).encode()).hexdigest()

    def varied(self, how: str) -> "Corpus":
        return replace(self, variant=", ".join(filter(None, [self.variant, how])))

    def summary(self) -> dict[str, Any]:
        """Counts per split. Holds no text."""
        splits = {}
        for split in self.splits:
            rows = self.documents(split)
            labels = Counter(label for row in rows for label in row.answers or ())
            splits[split] = {
                "documents": len(rows),
                "spans": sum(len(row.spans or ()) for row in rows),
                "labels": dict(sorted(labels.items())),
                "unlabelled": sum(row.answers is None for row in rows),
                "groups": len({row.group for row in rows} - {None}),
            }
        kind: dict[str, Any] = {"task": self.task, "multi_label": self.problem.multi_label}
        kind |= {"collection": len(self.problem.collection)} if self.problem.collection else {}
        return {"name": self.name, **kind, "splits": splits, "notes": dict(self.notes)}

    def frequent_mentions(self, count: int = 10) -> dict[str, dict[str, int]]:
        """Each entity type's most frequent mentions, which show whether the offsets were read rightly."""
        found = defaultdict[str, Counter[str]](Counter)
        for row in (row for split in self.splits for row in self.documents(split)):
            for span in row.spans or ():
                found[span.label][row.text[span.start : span.end]] += 1
        return {label: dict(found[label].most_common(count)) for label in sorted(found)}


def fingerprint(documents: Iterable[Document]) -> str:
    """A digest of all that a run can depend on: order, text, words, gold and grouping."""
    digest = hashlib.sha256()
    ordinals: dict[str | None, int] = {None: -1}
    for row in documents:
        group = ordinals.setdefault(row.group, len(ordinals))
        spans = None if row.spans is None else sorted(map(tuple, row.spans))
        words = b"" if row.words is None else row.words.astype("<i4").tobytes()
        digest.update(f"{len(row.text)} {len(words)} {group} {spans} {row.text}".encode() + words)
        if row.labels is not None:
            digest.update(json.dumps([sorted(row.labels), row.text_pair]).encode())
        if row.judgements is not None:
            digest.update(json.dumps(sorted(row.judgements)).encode())
        if (strings := row.triples or row.terms) is not None:
            digest.update(json.dumps(sorted(strings)).encode())
        if row.labels is None and row.text_pair is not None:
            digest.update(row.text_pair.encode())
    return digest.hexdigest()


def _derive(origin: Callable[[], Corpus], change: Callable[[Corpus], Corpus]) -> Corpus:
    return change(origin())


def _to_span(row: dict[str, Any]) -> Span:
    return Span(row["start"], row["end"], row["label"], tuple(map(tuple, row["fragments"])))


def _to_dataset(documents: Sequence[Document]) -> Dataset:
    words = [row.words for row in documents if row.words is not None]
    pairs = np.concatenate([np.empty((0, 2), np.int32), *words], dtype=np.int32)
    bounds = np.cumsum([0, *(0 if row.words is None else len(row.words) for row in documents)])
    columns = {
        "id": [row.id for row in documents],
        "group": [row.group for row in documents],
        "text": [row.text for row in documents],
        "spans": [None if row.spans is None else list(row.spans) for row in documents],
        "words": pa.ListArray.from_arrays(
            pa.array(bounds, pa.int32()),
            pa.FixedSizeListArray.from_arrays(pairs.ravel(), 2),
            mask=pa.array([row.words is None for row in documents], pa.bool_()),
        ),
        "labels": [None if row.labels is None else list(row.labels) for row in documents],
        "text_pair": [row.text_pair for row in documents],
        "judgements": [row.judgements for row in documents],
        **{name: [getattr(row, name) for row in documents] for name in ("triples", "terms", "meta")},
    }
    return Dataset(pa.table(columns, schema=SCHEMA), fingerprint=fingerprint(documents))

"""One run: a model trained once on one corpus, scored, and stored."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from clinhelpers.document import Document, Found, Prediction, Span
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.recipe import Recipe
from clinhelpers.scoring.entities import COUNTS, count_entities, entity_f1
from clinhelpers.scoring.intervals import group_ordinals, sum_by_group
from clinhelpers.study.splits import Splits
from clinhelpers.study.store import Store, StoredRun, make_key
from clinhelpers.tasks import dictionary, tagging
from clinhelpers.training.finetune import train_tagger
from clinhelpers.training.loop import best_epoch

_LIBRARIES = ("clinhelpers", "torch", "transformers", "tokenizers", "datasets", "numpy")


@dataclass(frozen=True, eq=False)
class Run:
    """Without a checkpoint, this is the dictionary baseline, which has no recipe or seed."""

    splits: Splits
    labels: Sequence[str]
    checkpoint: Checkpoint | None
    recipe: Recipe
    seed: int

    @cached_property
    def settings(self) -> dict[str, Any]:
        shared = {"task": "tagging", "labels": list(self.labels), "documents": self.splits.fingerprints}
        if self.checkpoint is None:
            return {**shared, "baseline": dictionary.DICTIONARY, "method": dictionary.METHOD_VERSION}
        return {
            **shared,
            "method": tagging.METHOD_VERSION,
            "checkpoint": self.checkpoint.identity,
            "recipe": {**self.recipe.model_dump(), "window": self.checkpoint.window(self.recipe.window)},
            "seed": self.seed,
        }

    def result(self, store: Store, device: str, name: str, keep_weights: bool = False) -> StoredRun:
        """The stored run, which is executed first if it is not there."""
        key = make_key(self.settings)
        if key not in store or (keep_weights and not store[key].weights.is_dir()):
            store.prepare()
            self._execute(store, key, device, name, keep_weights)
        return store[key]

    def _execute(self, store: Store, key: str, device: str, name: str, keep_weights: bool) -> None:
        started = time.perf_counter()
        record: dict[str, Any] = {"settings": self.settings, "train_documents": len(self.splits.train)}
        model: dictionary.Dictionary | tagging.Tagger
        if self.checkpoint is None:
            model = dictionary.Dictionary(self.splits.train)
        else:
            model = tagging.Tagger.untrained(self.checkpoint, self.labels, self.recipe, self.seed, device)
            history = train_tagger(model, self.splits.train, self.splits.validation, self.seed, name)
            record["engine"] = model.encoder.describe()
            record["epochs"] = [asdict(epoch) for epoch in history]
            record["chosen_epoch"] = best_epoch(history).number
        if key not in store:
            store.add_run(key, *self._score(model, record, started))
        if keep_weights and isinstance(model, tagging.Tagger):
            store.add_weights(key, model.save)

    def _score(
        self, model: dictionary.Dictionary | tagging.Tagger, record: dict[str, Any], started: float
    ) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
        seen = {_mention(row, span) for row in self.splits.train for span in row.spans or ()}
        facts, tables = {}, {}
        for split, documents in self.splits.scored.items():
            predictions = model.annotate(documents)
            groups = group_ordinals([document.group for document in documents])
            counts = sum_by_group(count_entities(documents, predictions, self.labels), groups)
            tables[f"{split}.counts"] = _counts_table(counts)
            tables[f"{split}.spans"] = _spans_table(documents, predictions, self.labels, seen)
            ceiling = (
                entity_f1(documents, model.reachable(documents))
                if isinstance(model, tagging.Tagger)
                else None
            )
            facts[split] = {
                "documents": len(documents),
                "groups": len(counts),
                "resampled_by": "block" if all(row.group is None for row in documents) else "group",
                "ceiling_f1": ceiling,
            }
        return {
            **record,
            "splits": facts,
            "seconds": time.perf_counter() - started,
            "finished": datetime.now(UTC).isoformat(timespec="seconds"),
            "libraries": {library: version(library) for library in _LIBRARIES},
        }, tables


def _mention(document: Document, span: Span) -> str:
    return document.text[span.start : span.end].casefold()


def _counts_table(counts: np.ndarray) -> pd.DataFrame:
    groups, labels = np.nonzero(counts.any(-1))
    columns = dict(zip(COUNTS, counts[groups, labels].T, strict=True))
    return pd.DataFrame({"group": groups, "label": labels, **columns}).astype("int32")


def _spans_table(
    documents: Sequence[Document], predictions: Sequence[Prediction], labels: Sequence[str], seen: set[str]
) -> pd.DataFrame:
    index = {label: position for position, label in enumerate(labels)}
    rows = []
    for row, (document, prediction) in enumerate(zip(documents, predictions, strict=True)):
        gold = [Found(span, np.nan) for span in sorted(set(document.spans or ()))]
        for is_gold, side in ((True, gold), (False, prediction)):
            for span, score, well_formed in side:
                place = (
                    row,
                    span.start,
                    span.end,
                    index[span.label],
                    [list(part) for part in span.fragments],
                )
                rows.append((*place, is_gold, score, well_formed, _mention(document, span) in seen))
    types = {
        **dict.fromkeys(["document", "start", "end", "label"], "int32"),
        **{"fragments": "object", "gold": "bool", "score": "float32", "well_formed": "bool", "seen": "bool"},
    }
    return pd.DataFrame(rows, columns=list(types)).astype(types)

"""A notebook's measurements of checkpoints as they are: masking, adaptation, latency and maps."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any

import pandas as pd

from clinhelpers.corpora.loading import load, load_notes
from clinhelpers.corpus import Corpus, fingerprint
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.sharing import using_device
from clinhelpers.encoder.version import ENGINE_VERSION
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.probes import maps, masked, text_latency
from clinhelpers.recipe import Recipe
from clinhelpers.study import measurements
from clinhelpers.study.finding import attempt, find_model, make_batch
from clinhelpers.study.measurements import Measured, Measurement, at_hand, stored
from clinhelpers.study.run import NOT_IN_KEY, provenance
from clinhelpers.study.settings import Settings
from clinhelpers.study.store import make_key
from clinhelpers.tasks import embedding
from clinhelpers.tasks.exposure import require_unseen
from clinhelpers.tasks.masked import MaskedModel
from clinhelpers.training.pretrain import Adaptation, adapt
from clinhelpers.training.snapshot import Snapshot
from clinhelpers.training.splits import Cap, sample
from clinhelpers.training.texts import probe_texts, training_texts

Found = Corpus | Unavailable


class Probes:
    """Finds and checks everything at once, and measures on demand. `adapted` is set by `adaptation`."""

    def __init__(self, settings: Settings) -> None:
        given, self.plan, self.batch = settings.given, settings.probes, make_batch(settings)
        plan, files, insists = self.plan, settings.files, settings.insists
        self.texts = attempt(partial(load_notes, plan.texts, **files), bool(given.texts) and insists)
        labels = None if given.terms else plan.term_labels
        self.terms = attempt(partial(load, plan.terms, labels=labels, **files), bool(given.terms) and insists)
        self.codes = attempt(partial(load, plan.codes, **files), required=False)
        if isinstance(self.terms, Corpus) and self.terms.task != "tagging":
            raise SettingError(f"terms must be a corpus with entities, and {self.terms.name} has none.")
        self.checkpoints = {model: find_model(model, settings) for model in plan.models}
        self._adaptation = Adaptation(recipe=Recipe(**plan.adapt_recipe), rate=plan.adapt_rate)
        self._timing = text_latency.TextTiming(counts=plan.timed_counts, length=plan.timed_length)
        self.adapted: Checkpoint | None = None
        for corpus in (found for found in (self.texts, self.terms) if isinstance(found, Corpus)):
            for checkpoint in self.ready.values():
                require_unseen(checkpoint, _held_out(corpus, plan.masked_documents), corpus.name)

    @property
    def device(self) -> str:
        """For what is tried in the notebook itself."""
        return self.batch.device if self.batch.is_local else "cpu"

    @property
    def ready(self) -> dict[str, Checkpoint]:
        return {name: found for name, found in self.checkpoints.items() if isinstance(found, Checkpoint)}

    @cached_property
    def masking(self) -> list[Measurement]:
        """Every model under every scheme, and under plain masking at every rate."""
        return self._step("masking", self._masking)

    def adaptation(self) -> list[Measurement]:
        """The first model with a head, before and after training on the training split of the texts."""
        found = self._step("adaptation", partial(self._adapt, self.masking))
        for one in found[-1:]:
            self.adapted = Checkpoint(
                one.model, self.batch.store[make_key(one.settings["adapted"]["settings"])].weights
            )
        return found

    def maps(self) -> list[Measurement]:
        """Each model's, then TF-IDF's neighbours."""
        return self._step("maps", self._maps)

    def _step(self, step: str, work: Callable[[], list[Measurement]]) -> list[Measurement]:
        corpora = [getattr(corpus, "digest", None) for corpus in (self.texts, self.terms, self.codes)]
        inputs = [
            self.plan.model_dump(),
            corpora,
            [checkpoint.identity for checkpoint in self.ready.values()],
        ]
        return measurements.measured(self.batch, step, inputs, work)

    def _masking(self) -> list[Measurement]:
        plans = [
            *(masked.Masking(rate=rate) for rate in sorted({masked.Masking().rate, *self.plan.mask_rates})),
            *(masked.Masking(masking=scheme) for scheme in ("80-10-10", "words")),
            masked.Masking(masking="spans", rate=1),
        ]
        return [one for name, found in self.checkpoints.items() for one in self._mask(name, found, plans)]

    def _adapt(self, masking: Sequence[Measurement]) -> list[Measurement]:
        before = [one for one in masking if one.run and one.settings["rate"] == masked.Masking().rate]
        before = [
            one for one in before if one.model == before[0].model and one.settings["masking"] != "80-10-10"
        ]
        if not before or not isinstance(self.texts, Corpus):
            return []
        checkpoint, plan = self.ready[before[0].model], self._adaptation
        documents = sample(training_texts(self.texts), self.plan.adapt_documents)
        settings = {
            "probe": "adaptation",
            "method": MaskedModel.METHOD_VERSION,
            "engine_version": ENGINE_VERSION,
            "checkpoint": checkpoint.identity,
            "documents": fingerprint(documents),
            **plan.model_dump(exclude={"recipe": NOT_IN_KEY}),
        }
        store, key = self.batch.store, make_key(settings)
        if not (key in store and store[key].has_weights):
            with store.claim(key) as last_epoch, using_device(self.device):
                if not (key in store and store[key].has_weights):  # Another process may have been quicker.
                    model, epochs = adapt(checkpoint, documents, plan, self.device, Snapshot(last_epoch))
                    facts = {"engine": model.encoder.describe(), "epochs": list(map(asdict, epochs))}
                    head = {"title": f"{checkpoint.name}, adapted", "settings": settings}
                    store.add_run(
                        key, head | {"train_documents": len(documents), **facts, **provenance()}, {}
                    )
                    store.add_weights(key, model.save)
        run, plans = store[key], [masked.Masking(**one.settings) for one in before]
        after = self._mask(checkpoint.name, Checkpoint(checkpoint.name, run.weights), plans)
        return [*before, *(replace(one, settings={**one.settings, "adapted": run.record}) for one in after)]

    def latency(self) -> pd.DataFrame:
        corpus = self.texts
        settings = {
            "probe": "text latency",
            "method": text_latency.METHOD_VERSION,
            "timing": self._timing.model_dump(),
            "documents": fingerprint(self._timed_documents()),
        }
        frame = pd.DataFrame(measurements.timings(self.batch, self.checkpoints, settings, self._time))
        return frame.reindex(columns=text_latency.COLUMNS).replace(
            {"text": {text_latency.NOTES: self._name(corpus)}}
        )

    def _timed_documents(self) -> Sequence[Document]:
        splits = map(self.texts.documents, self.texts) if isinstance(self.texts, Corpus) else ()
        return sample([row for rows in splits for row in rows], max(self._timing.counts))

    def _time(self, checkpoint: Checkpoint, hardware: Hardware) -> measurements.Rows:
        notes = [row.text for row in self._timed_documents()]
        return text_latency.time_texts(checkpoint, notes, self._timing, hardware)

    def _maps(self) -> list[Measurement]:
        corpus, recipe = self.codes, Recipe(pooling=self.plan.pooling)
        if isinstance(corpus, Unavailable):
            return [Measurement(self.plan.codes, "not run", unavailable=str(corpus))]
        documents = sample(corpus.documents("all"), self.plan.mapped_codes)
        shared = {"probe": "map", "method": maps.METHOD_VERSION, "documents": fingerprint(documents)}

        def measure(checkpoint: Checkpoint | None) -> Measured:
            embedder = embedding.Embedder(checkpoint, recipe, self.device) if checkpoint else None
            return {"labels": corpus.labels}, {
                "all.points": maps.map_texts(embedder, documents, corpus.labels)
            }

        found = []
        for name, checkpoint in [*self.checkpoints.items(), ("tf-idf", None)]:
            one = Measurement(corpus.name, name, invented=corpus.invented)
            if isinstance(checkpoint, Unavailable):
                found.append(replace(one, unavailable=str(checkpoint)))
                continue
            own = (
                {"checkpoint": checkpoint.identity, **embedding.settings(checkpoint, recipe)}
                if checkpoint
                else {}
            )
            run = stored(
                self.batch,
                f"{corpus.name}, {name}, map",
                {**shared, "vectors": own},
                partial(measure, checkpoint),
            )
            found.append(replace(one, run=run, settings=own))
        return found

    def _mask(
        self, name: str, checkpoint: Checkpoint | Unavailable, plans: Sequence[masked.Masking]
    ) -> list[Measurement]:
        model = cache(
            lambda: attempt(
                partial(MaskedModel.pretrained, at_hand(checkpoint), Recipe(), self.device), False
            )
        )
        found = []
        for plan in plans:
            corpus = self.terms if plan.masking == "spans" else self.texts
            one = Measurement(self._name(corpus), name, settings=plan.model_dump())
            try:
                found.append(self._mask_once(one, at_hand(corpus), at_hand(checkpoint), model))
            except Unavailable as error:
                found.append(replace(one, unavailable=str(error)))
        return found

    def _mask_once(
        self, one: Measurement, corpus: Corpus, checkpoint: Checkpoint, model: Callable[[], Any]
    ) -> Measurement:
        documents = _held_out(corpus, self.plan.masked_documents)
        settings = {
            "probe": "top-k",
            "method": [masked.METHOD_VERSION, MaskedModel.METHOD_VERSION],
            "engine_version": ENGINE_VERSION,
            "checkpoint": checkpoint.identity,
            "documents": fingerprint(documents),
            **one.settings,
        }

        def measure() -> Measured:
            ranks = masked.rank_masked(at_hand(model()), documents, masked.Masking(**one.settings))
            return {"documents": len(documents), "engine": model().encoder.describe()}, {"test.ranks": ranks}

        run = stored(self.batch, f"{corpus.name}, {one.model}, top-k", settings, measure)
        if run.table("test", "ranks")["whole"].all():
            raise Unavailable("Nothing was masked in these documents. Raise masked_documents.")
        return replace(one, run=run, invented=corpus.invented)

    def _name(self, corpus: Found) -> str:
        if isinstance(corpus, Corpus):
            return corpus.name + f" ({corpus.variant})" * bool(corpus.variant)
        return self.plan.terms if corpus is self.terms else self.plan.texts


@lru_cache(2)
def _held_out(corpus: Corpus, cap: Cap) -> Sequence[Document]:
    return sample(probe_texts(corpus), cap)

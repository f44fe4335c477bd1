"""Nested spans, triples and linking."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import clinhelpers as ch
from clinhelpers.document import Document, Span, Triple, overlapping
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.meter import peak_bytes
from clinhelpers.encoder.pack import Part
from clinhelpers.errors import Unavailable
from clinhelpers.problem import Problem
from clinhelpers.report.answers import predicted_answers
from clinhelpers.tasks.candidates import Candidates
from clinhelpers.tasks.spans import SpanFinder
from clinhelpers.tasks.tagging import Tagger
from clinhelpers.tasks.triples import TripleFinder

PROBLEM = Problem("tagging", ("x", "y"), "f1")
RECIPE = {"epochs": 10, "learning_rate": 3e-3, "batch_size": 4, "precision": "fp32"}
WORDS = ["痛", "左膝", "CT", "HBsAg", "2019", "β", "𠮷", "℃℃", "维生素D3"]
GAPS = ["，", "\u3000", "  ", "、\u200b", "\ufeff；", "\n"]  # noqa: RUF001


@pytest.fixture(scope="module", params=["bert", "roberta"])
def finder(request, tiny):
    return SpanFinder.untrained(find_checkpoint(tiny(request.param)), PROBLEM, ch.Recipe(window=128), 0)


@given(st.lists(st.tuples(st.sampled_from(GAPS), st.sampled_from(WORDS)), max_size=80))
def test_gold_comes_back_through_the_span_head_across_windows(finder, parts):
    text, spans = "", []
    for gap, word in parts:
        text += gap
        spans += [Span(len(text), len(text) + len(word), label) for label in ("x", "y")]
        spans += [Span(len(text), len(text) + 1, "y")] * (word == "左膝")
        text += word
    (found,) = finder.reachable([Document("", text, spans)])
    assert [one.span for one in found] == sorted(spans)


@pytest.mark.parametrize(
    "name", ["google-bert/bert-base-chinese", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"]
)
def test_offsets_refer_to_the_untouched_text(from_hub, marked, name):
    model = SpanFinder.untrained(from_hub(name), PROBLEM, ch.Recipe(), 0)
    whole = marked("[ϱ]查[HBsAg]\u3000 [2019]年\u200b[患]者[𠮷][𠮷]，[İ型][ϱ]")  # noqa: RUF001
    inside = marked("[20]19年[左膝]")
    found, snapped = model.reachable([whole, inside])
    assert [one.span for one in found] == whole.spans
    assert [inside.text[one.span.start : one.span.end] for one in snapped] == ["2019", "左膝"]


@given(st.sets(st.tuples(st.integers(0, 12), st.integers(1, 5))))
def test_overlap_is_that_of_all_pairs(places):
    spans = [Span(start, start + size, "x") for start, size in places]
    assert overlapping(spans) == {
        a for a in spans for b in spans if a != b and a.start < b.end and b.start < a.end
    }


def test_the_head_follows_the_overlap_unless_it_is_set(tiny):
    def kind(corpus, **recipe):
        return type(ch.finetune(tiny(), corpus, recipe={"epochs": 1, **recipe}))

    assert (kind("sample-cmeee"), kind("sample-cmeee", head="flat")) == (SpanFinder, Tagger)
    assert (kind("sample-wrist"), kind("sample-wrist", head="spans")) == (Tagger, SpanFinder)


def test_the_span_loss_is_cross_entropy_over_each_span_once(finder, marked):
    (readings,) = finder.encode([marked("[左膝]肿痛，" * 20)])  # noqa: RUF001
    _, parts = finder.parts([readings])
    wanted, golds = 0, 0
    for reading in readings:
        states = finder.encoder.run(Part([reading.sequence], picked=[reading.picked]))
        (scores,), (gold,) = finder._scores(states, reading.owned), finder._gold(reading)
        wanted += torch.nn.functional.binary_cross_entropy_with_logits(
            scores, torch.tensor(gold).float(), reduction="sum"
        )
        golds += gold.sum()
    found = sum(finder.loss(finder.encoder.run(part), part) for part in parts)
    assert (found.item(), golds) == (pytest.approx(wanted.item(), rel=1e-4), 20)


def test_memory_does_not_grow_with_the_square_of_a_note(finder):
    def peak(words):
        return peak_bytes(lambda: finder.predict("a b " * words), Hardware.choose("cpu"))

    assert peak(8000) < 1.5 * peak(1000)


def test_gold_triples_come_back_with_shared_nested_and_repeated_arguments(tiny):
    triples = [
        Triple("痛风", "药物", "秋水仙碱", "病", "药"),
        Triple("痛风", "药物", "布洛芬", "病", "药"),
        Triple("痛风", "同义", "痛风病", "病", "病"),
        Triple("布洛芬", "同义", "IBU", "药", "药"),
    ]
    row = Document("", "痛风@痛风病用秋水仙碱或布洛芬(IBU)。痛风常见。", triples=triples)
    problem = ch.Corpus.from_documents("x", {"all": [row]}).problem
    model = TripleFinder.untrained(find_checkpoint(tiny("roberta")), problem, ch.Recipe(), 0)
    lost = replace(row, triples=[triples[0]._replace(object="别的")])
    assert [{one.triple for one in own} for own in model.reachable([row, lost])] == [set(triples), set()]


@pytest.mark.parametrize(("name", "least"), [("cmeee", 0.6), ("cmeie", 0.25), ("chip-cdn", 0.6)])
def test_each_kind_learns_is_scored_by_sets_and_is_saved(tiny, tmp_path, name, least):
    corpus = ch.load(f"sample-{name}")
    results = ch.evaluate(corpus, tiny("roberta"), recipe=RECIPE, seeds=1, keep_weights=True)
    outcome, documents = results.outcomes[0], corpus.documents("validation")
    splits = results.manifest.documents[outcome.entry.runs[0]]

    def pooled(answers):
        return {
            (row, one if isinstance(one, str) else one[:3]) for row, own in enumerate(answers) for one in own
        }

    gold = pooled(row.spans or row.triples or row.terms or () for row in documents)
    stored = pooled(predicted_answers(outcome.runs[0], outcome.problem, splits, "test"))
    assert outcome.scores().values[0, 0] == pytest.approx(2 * len(gold & stored) / (len(gold) + len(stored)))
    assert outcome.scores().values[0, 0] > least

    model = results.model()
    model.save(tmp_path / "again")
    for own in (model, ch.load_model(tmp_path / "again")):
        found = own.predict([row.text for row in documents])
        assert pooled([one.get("term") or tuple(one.values()) for one in row] for row in found) == stored
    assert model.predict("") == []
    assert len(model.predict([documents[0].text * 60])) == 1
    errors = results.errors().query("model == @outcome.entry.model")
    assert errors[["gold_text", "predicted_text"]].notna().any(axis=1).all()
    if name != "cmeee":
        assert len(errors) == len(gold ^ stored)
    if name == "chip-cdn":
        (tmp_path / "again" / "candidates.json").unlink()
        with pytest.raises(Unavailable, match="retrieval stage"):
            ch.load_model(tmp_path / "again").predict("痛")


def test_no_development_answer_is_a_candidate_and_no_text_retrieves_its_own():
    corpus = ch.load("sample-chip-cdn")
    train = [*corpus.documents("train"), Document("", "独有的说法", terms=["独有说法"])]
    candidates = Candidates.fit(corpus.problem.collection, train)
    unlisted = {term for row in corpus.documents("validation") for term in row.terms} - set(candidates.terms)
    assert len(unlisted) == 2
    assert "独有说法" not in candidates.retrieve(None, 50)[-1].terms
    (found,) = candidates.retrieve([train[-1].text], 50)
    assert found.terms[0] == "独有说法"
    assert (np.diff(found.logits) <= 0).all()


@pytest.mark.parametrize("name", ["sample-cmeee", "sample-chip-cdn"])
def test_a_refit_keeps_the_threshold_that_validation_chose(tiny, name):
    options = {"recipe": {**RECIPE, "epochs": 2, "candidates": 4}, "seeds": 1}
    chosen, refitted = (
        ch.evaluate(name, tiny("roberta"), refit=refit, **options).outcomes[0].record
        for refit in (False, True)
    )
    assert refitted["train_documents"] > chosen["train_documents"]
    assert refitted["threshold"] == chosen["threshold"] != 0.35

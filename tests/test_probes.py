"""Areas under curves, linear probes, maps and latency on texts."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

import clinhelpers as ch
from clinhelpers.document import Document, Span
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import SettingError
from clinhelpers.probes.maps import map_texts
from clinhelpers.probes.synthetic import synthetic_texts
from clinhelpers.probes.text_latency import TextTiming, time_texts
from clinhelpers.tasks.embedding import Embedder
from clinhelpers.tasks.linear_probe import LinearProbe

ORACLES = {"auroc": roc_auc_score, "auprc": average_precision_score}


def test_admission_is_scored_by_areas_on_unseen_patients(tiny):
    results = ch.evaluate("sample-ed", tiny(), recipe={"epochs": 2, "learning_rate": 3e-3}, seeds=2)
    splits = results.manifest.documents[results.manifest.entries[0].runs[0]]
    assert not {row.group for row in splits.test} & {row.group for row in (*splits.train, *splits.validation)}
    gold, scores = (
        [row.labels == ["admitted"] for row in splits.test],
        results.scores.set_index(["model", "metric"]),
    )
    for outcome in results.outcomes:
        chances = [np.stack(run.table("test", "labels")["scores"])[:, 0] for run in outcome.runs]
        for metric, oracle in ORACLES.items():
            row = scores.loc[outcome.entry.model, metric]
            assert row["value"] == pytest.approx(np.mean([oracle(gold, own) for own in chances]))
            assert row["low"] <= row["value"] <= row["high"]
    assert scores.loc[("majority", "auroc"), "value"] == 0.5
    assert scores.loc[("tf-idf", "auroc"), "value"] > 0.6
    first = results.outcomes[0].runs[0]
    chances = np.stack(first.table("validation", "labels")["scores"])[:, 0]
    expected = roc_auc_score([row.labels == ["admitted"] for row in splits.validation], chances)
    assert first.validation_score == pytest.approx(expected)


@pytest.mark.parametrize(
    ("labels", "negative"), [((0, 1), "0"), ((True, False), "False"), (("a", "b"), None)]
)
def test_a_dataframe_of_yes_and_no_knows_its_negative(labels, negative):
    assert ch.load(pd.DataFrame({"text": ["x", "y"], "label": labels})).problem.negative == negative


def test_a_linear_probe_is_a_logistic_regression_on_the_vectors(tiny):
    corpus = ch.load("sample-ed")
    documents, embedder = corpus.documents("all"), Embedder(find_checkpoint(tiny()), ch.Recipe(), "cpu")
    features = StandardScaler().fit_transform(embedder([row.text for row in documents]))
    expected = (
        LogisticRegression(C=0.01).fit(features, [row.labels[0] for row in documents]).predict_proba(features)
    )
    found = LinearProbe(embedder, corpus.problem, documents, []).annotate(documents)
    np.testing.assert_allclose([decision.scores for decision in found], expected, atol=1e-3)


def test_a_frozen_study_has_one_run_that_says_so(tiny):
    results = ch.evaluate("sample-rct", tiny(), recipe={"frozen": True, "pooling": "mean"})
    row = results.main_scores.iloc[0]
    assert (row["metric"], row["seeds"]) == ("accuracy", 1)
    assert row["protocol"] == "official split, linear probe on frozen mean-token vectors"
    assert row["value"] > 0.5
    with pytest.raises(SettingError, match="not for triples"):
        ch.evaluate("sample-cmeie", tiny(), recipe={"frozen": True})


def test_a_note_of_14000_tokens_is_scored_to_its_end(tiny):
    def note(words):
        text = "the and " * (words // 2) + "asthma"
        return Document("", text, [Span(len(text) - 6, len(text), "problem")], group=str(words))

    splits = {"train": list(map(note, range(2, 200, 6))), "validation": [note(40)], "test": [note(14_000)]}
    recipe = {"epochs": 4, "learning_rate": 8e-3, "batch_size": 2}
    results = ch.evaluate(ch.Corpus.from_documents("long", splits), tiny(), recipe=recipe, seeds=1)
    assert results.main_scores["value"].tolist() == [1, 1]


def test_purity_equals_scikit_learns_neighbours(tiny):
    corpus = ch.load("sample-icd")
    documents, embedder = corpus.documents("all"), Embedder(find_checkpoint(tiny()), ch.Recipe(), "cpu")
    points, vectors = map_texts(embedder, documents, corpus.labels), embedder([row.text for row in documents])
    rows = NearestNeighbors(n_neighbors=len(vectors) - 1, metric="cosine").fit(vectors).kneighbors()[1]
    labels, groups = points["label"].to_numpy(), points["group"].to_numpy()
    assert points["purity"].tolist() == pytest.approx((labels[rows[:, :10]] == labels[:, None]).mean(1))
    far = [
        np.mean(labels[own[groups[own] != groups[row]][:10]] == labels[row]) for row, own in enumerate(rows)
    ]
    assert points["purity_across_groups"].tolist() == pytest.approx(far)
    assert np.isfinite(points[["x", "y"]]).all(axis=None)


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_synthetic_texts_are_distinct_and_of_the_exact_length(tiny, family):
    tokenizer = Tokenizer(find_checkpoint(tiny(family)), leading_space=False)
    texts = synthetic_texts(tokenizer, 50, 512)
    assert len(set(texts)) == 50
    assert set(map(len, tokenizer.stock(texts)["input_ids"])) == {512}


def test_every_pass_of_a_timing_reads_every_text_even_equal_ones(tiny, monkeypatch):
    read, infer = [], Encoder.infer
    monkeypatch.setattr(
        Encoder, "infer", lambda self, part: read.extend(map(len, part.sequences)) or infer(self, part)
    )
    timing, notes = TextTiming(counts=[2, 6], length=64), ["asthma " * 300, "gout"]
    rows = pd.DataFrame(time_texts(find_checkpoint(tiny()), notes, timing, Hardware.choose("cpu")))
    tokens = rows.set_index(["text", "path", "count"])["tokens"]
    assert tokens["synthetic"].tolist() == [128, 384] * 2
    assert (tokens["notes"] > 150 * tokens["notes"].index.get_level_values("count")).all()
    ours = tokens[:, "clinhelpers"]
    assert sum(read) == 3 * ours.sum() + ours[:, 2].sum()
    assert rows["milliseconds"].tolist() == pytest.approx((rows["tokenising"] + rows["forward"]).tolist())

"""Areas, thresholds and token-level scores, against scikit-learn on the stored predictions."""

import numpy as np
import pytest
import torch
import transformers as tf
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.probes.fertility import measure_fertility
from clinhelpers.scoring import curves
from clinhelpers.scoring.thresholds import best_threshold

ITEMS = st.lists(st.tuples(st.booleans(), st.integers(1, 6), st.integers(0, 3)), min_size=2, max_size=30)
MEASURES = {"f1": sk.f1_score, "precision": sk.precision_score, "recall": sk.recall_score}


@given(ITEMS, st.lists(st.integers(0, 3), min_size=4, max_size=4))
def test_weighted_areas_with_ties_equal_scikit_learns(items, weights):
    gold, scores, groups = map(np.array, zip(*items, strict=True))
    scored, own = curves.Scored(gold[:, None], scores[:, None] / 7, groups), np.array(weights)[groups]
    for metric, oracle in (("auroc", sk.roc_auc_score), ("auprc", sk.average_precision_score)):
        found = curves.areas(metric, scored, [np.array([weights])]).item()
        if own[gold].any() and own[~gold].any():
            assert found == pytest.approx(oracle(gold.repeat(own), scores.repeat(own)))
        else:
            assert np.isnan(found)


@given(ITEMS, st.booleans())
def test_no_threshold_beats_the_tuned_one(items, both_sides):
    gold, scores, _ = map(np.array, zip(*items, strict=True))
    options = {"average": "macro", "labels": [False, True]} if both_sides else {}
    tuned = best_threshold(gold, scores / 7, gold.sum(), both_sides)
    if not gold.any():
        assert tuned == 0.5
        return
    best = max(sk.f1_score(gold, scores >= cut, zero_division=0, **options) for cut in {*scores, 7})
    assert sk.f1_score(gold, scores / 7 > tuned, zero_division=0, **options) == pytest.approx(best)


def stored(outcome, split="test"):
    table = outcome.runs[0].table(split, "words" if outcome.problem.word_scores else "labels")
    scores = np.stack(table["scores"])
    return np.array([np.isin(range(scores.shape[1]), own) for own in table["gold"]]), scores


def averages(gold, chosen, prefix):
    present = np.flatnonzero(gold.any(0) | chosen.any(0))
    return {
        f"{prefix}{average}_{name}": measure(gold, chosen, labels=present, average=average, zero_division=0)
        for average in ("macro", "micro")
        for name, measure in MEASURES.items()
    }


def by_scikit_learn(outcome):
    (gold, scores), problem = stored(outcome), outcome.problem
    defined = gold.any(0) & ~gold.all(0)
    auroc = sk.roc_auc_score(gold[:, defined], scores[:, defined])
    likeliest = np.eye(scores.shape[1], dtype=bool)[scores.argmax(1)]
    if problem.word_scores:
        types = averages(gold[:, 1:], likeliest[:, 1:], "")["macro_f1"]
        return {"token_auroc": auroc, "token_types_f1": types, **averages(gold, likeliest, "token_")}
    wanted = {"auroc": auroc, "micro_auroc": sk.roc_auc_score(gold, scores, average="micro")}
    wanted |= averages(gold, scores > 0.5 if problem.multi_label else likeliest, "")
    tuned = scores > outcome.probabilities.thresholds[0]
    if problem.is_binary:
        tuned[:, 1] = ~tuned[:, 0]
    return wanted | averages(gold, tuned, "tuned_")


def assert_scikit_learns(results):
    for outcome in results.outcomes:
        rows = results.scores.query("corpus == @outcome.entry.corpus and model == @outcome.entry.model")
        found = dict(zip(rows["metric"], rows["value"], strict=True))
        wanted = {name: value for name, value in by_scikit_learn(outcome).items() if name in found}
        assert len(wanted) >= 4
        assert {name: found[name] for name in wanted} == pytest.approx(wanted, abs=1e-4)


def test_findings_are_learnt_beyond_chance_and_every_metric_is_scikit_learns(tiny):
    recipe = {"epochs": 12, "learning_rate": 4e-3, "batch_size": 8, "window": 64}
    results = ch.evaluate("sample-chest-ct", tiny("roberta"), recipe=recipe, seeds=1)
    assert_scikit_learns(results)
    model, tf_idf, _ = results.outcomes
    gold, scores = (side[:, stored(model)[0].any(0)] for side in stored(model))
    random = np.random.default_rng(0)
    by_chance = [sk.roc_auc_score(gold, random.permutation(scores)) for _ in range(200)]
    assert model.scores("auroc").values[0, 0] > max(by_chance)
    assert "no AUROC for 1 of 6 classes" in results.scores.query("metric == 'auroc'")["note"].iloc[0]
    assert set(results.thresholds().frame["Threshold"]) == {"0.5", "tuned"}
    assert results.classes().frame.query("Class == 'Pneumothorax'")["AUROC"].eq("none").all()
    gold, scores = stored(tf_idf)
    assert tf_idf.scores("auroc", "Erguss").values[0, 0] == pytest.approx(
        sk.roc_auc_score(gold[:, 1], scores[:, 1])
    )
    assert not results.validation_scores["metric"].str.startswith("tuned").any()


def test_thresholds_come_from_validation_data_alone():
    (outcome, _) = ch.evaluate("sample-chest-xray", []).outcomes
    gold, scores = stored(outcome, "validation")
    for column, threshold in enumerate(outcome.probabilities.thresholds[0]):
        precision, recall, _ = sk.precision_recall_curve(gold[:, column], scores[:, column])
        best = (2 * precision * recall / np.maximum(precision + recall, 1e-9)).max()
        assert sk.f1_score(gold[:, column], scores[:, column] > threshold) == pytest.approx(best)


def test_two_classes_and_many_classes_are_scikit_learns():
    assert_scikit_learns(ch.evaluate(["sample-germeval", "sample-rct"], []))


def test_word_scores_are_the_stock_models_first_pieces_with_b_and_i_added(tiny, quick):
    corpus = ch.load("sample-ggponc")
    results = ch.evaluate(corpus, tiny(), recipe=quick, seeds=1, word_scores=True, keep_weights=True)
    assert_scikit_learns(results)
    folder, row = results.outcomes[0].runs[0].weights, corpus.documents("test")[0]
    words = [row.text[start:end] for start, end in row.words]
    encoded = tf.AutoTokenizer.from_pretrained(folder)(words, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        tags = tf.AutoModelForTokenClassification.from_pretrained(folder)(**encoded).logits[0].softmax(-1)
    tags = tags[[encoded.word_ids().index(word) for word in range(len(words))]].numpy()
    gold, scores = (side[: len(words)] for side in stored(results.outcomes[0]))
    assert scores == pytest.approx(np.column_stack([tags[:, 0], tags[:, 1::2] + tags[:, 2::2]]), abs=1e-4)
    inside = [any(s.start <= start < s.end for s in row.spans) for start, _ in row.words]
    assert (~gold[:, 0]).tolist() == inside
    assert results.tokens().frame["Entity F1"].all()


def test_words_beyond_a_cut_count_as_outside(tiny):
    recipe = {"epochs": 1, "window": 16, "truncate": True}
    results = ch.evaluate("sample-letters", tiny(), recipe=recipe, seeds=1, word_scores=True)
    (gold, scores), (same_gold, _) = map(stored, results.outcomes)
    assert np.array_equal(gold, same_gold)
    assert (scores[:, 0] == 1).mean() > 0.7


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_fertility_is_the_stock_tokenizers_count(tiny, family):
    tokenizer, words = (
        Tokenizer(find_checkpoint(tiny(family))),
        ["the", "Pleuraerguss", "with", "Hüfte", "fever"],
    )
    found = measure_fertility(tokenizer, [f"3 {' '.join(words)}, B12.", ""])
    sizes = [len(tokenizer.stock.tokenize(word)) for word in words]
    assert found[:3] == (5, np.mean(sizes), np.mean(np.array(sizes) > 1))
    assert (found.unknown > 0) == (family == "bert")

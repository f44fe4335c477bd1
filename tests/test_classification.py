"""Classifiers, against plain transformers and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import clinhelpers as ch
from clinhelpers.document import Decision, Document, label_matrix
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.errors import SettingError
from clinhelpers.problem import Problem
from clinhelpers.report import truncation
from clinhelpers.scoring import classes
from clinhelpers.study.plan import Plan
from clinhelpers.study.study import Study
from clinhelpers.tasks.classification import Classifier
from clinhelpers.training.splits import make_splits

TEXTS = [
    "She has gout",
    "No sign of asthma or lupus in this family",
    "fever",
    "He lives alone and walks " * 3 + "daily",
]
FAMILIES = ["bert", "roberta", "distilbert", "modernbert", "electra", "deberta", "longformer"]
KINDS = {
    "single": {"label": ["a", "b", "c", "a"]},
    "multi": {"label": [["a"], [], ["b", "c"], ["a", "c"]]},
    "pairs": {"label": ["a", "b", "c", "a"], "text_pair": TEXTS[::-1]},
}


def corpus_of(kind):
    return ch.load(pd.DataFrame({"text": TEXTS, **KINDS[kind]}))


def untrained(folder, corpus, **recipe):
    return Classifier.untrained(
        find_checkpoint(folder), corpus.problem, ch.Recipe(precision="fp32", **recipe), 0, "cpu"
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("family", FAMILIES)
def test_answers_loss_and_gradients_equal_plain_transformers(tiny, family, kind, tmp_path):
    corpus, pairs = corpus_of(kind), KINDS[kind].get("text_pair")
    ours = untrained(tiny(family, dropout=False), corpus)
    assert bool(ours.encoder.padded_because) == (family in ("deberta", "longformer"))
    ours.save(tmp_path / "saved")
    stock = AutoModelForSequenceClassification.from_pretrained(tmp_path / "saved")
    inputs = AutoTokenizer.from_pretrained(tmp_path / "saved")(
        TEXTS, pairs, padding=True, return_tensors="pt"
    )
    gold = torch.tensor(label_matrix(corpus["all"]["labels"], corpus.labels)).float()
    expected = stock(**inputs, labels=gold if kind == "multi" else gold.argmax(1))
    scores = expected.logits.sigmoid() if kind == "multi" else expected.logits.softmax(1)
    answers = ch.load_model(tmp_path / "saved", "cpu").predict(TEXTS, pairs)
    torch.testing.assert_close(torch.tensor([list(answer["scores"].values()) for answer in answers]), scores)
    expected.loss.backward()
    with ours.encoder.training():
        count, (part,) = ours.parts(ours.encode(corpus.documents("all")))
        loss = ours.loss(ours.encoder.run(part), part) / count
        loss.backward()
        torch.testing.assert_close(loss, expected.loss)
        for mine, theirs in zip(ours.encoder.model.parameters(), stock.parameters(), strict=True):
            if theirs.grad is not None:
                torch.testing.assert_close(mine.grad, theirs.grad, atol=1e-5, rtol=1e-3)


def test_mean_pooling_equals_plain_transformers(tiny, tmp_path):
    stock = AutoModelForSequenceClassification.from_pretrained(tiny("modernbert"), classifier_pooling="mean")
    tokenizer = AutoTokenizer.from_pretrained(tiny("modernbert"), add_prefix_space=True)
    stock.save_pretrained(tmp_path / "mean"), tokenizer.save_pretrained(tmp_path / "mean")
    ours = ch.load_model(tmp_path / "mean", "cpu")
    assert ours.encoder.padded_because is None
    expected = stock(**ours.encoder.tokenizer.stock(TEXTS, padding=True, return_tensors="pt")).logits.softmax(
        1
    )
    assert [answer["score"] for answer in ours.predict(TEXTS)] == pytest.approx(
        expected.max(1).values.tolist()
    )


def gradient(model, corpus):
    with model.encoder.training(), model.encoder.hardware.seeded(0):
        for part in model.parts(model.encode(corpus.documents("all")))[1]:
            model.loss(model.encoder.run(part), part).backward()
        return torch.cat([p.grad.flatten() for p in model.encoder.model.parameters() if p.grad is not None])


@pytest.mark.parametrize("family", ["bert", "modernbert", "deberta"])
def test_a_note_larger_than_a_pack_gets_the_same_gradient(tiny, family):
    corpus, folder = corpus_of("pairs"), tiny(family, dropout=False)
    whole, split = (gradient(untrained(folder, corpus, window=12, pack_tokens=n), corpus) for n in (4096, 24))
    torch.testing.assert_close(split, whole, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_activations_are_recomputed_unasked_with_the_same_dropout(tiny, family, monkeypatch):
    corpus = corpus_of("single")
    roomy = untrained(tiny(family), corpus, pack_tokens=4096)
    monkeypatch.setattr("clinhelpers.encoder.device._HOST_ACTIVATION_BYTES", 10**5)
    tight = untrained(tiny(family), corpus, pack_tokens=4096)
    torch.testing.assert_close(gradient(tight, corpus), gradient(roomy, corpus))
    assert [model.encoder.describe()["recomputed_activations"] for model in (roomy, tight)] == [False, True]


def test_windows_find_evidence_at_the_end_of_a_long_note_and_truncation_is_charged(tiny):
    random, filler = np.random.default_rng(0), ["the", "family", "was", "updated", "by", "telephone"]
    ends = ["gout", "asthma"] * 100
    texts = [" ".join([*random.choice(filler, random.integers(130, 150)), *[end] * 8]) for end in ends]
    corpus, checkpoint = ch.load(pd.DataFrame({"text": texts, "label": ends})), find_checkpoint(tiny())
    plan = Plan(recipe=ch.Recipe(epochs=5, learning_rate=3e-3, batch_size=8), seeds=2)
    study = Study({"notes": corpus}, {"tiny": checkpoint}, {("notes", "tiny"): plan})
    assert study.lengths["notes", "tiny"].lengths.min() > checkpoint.window(None)
    whole, cut = ch.Results(study.run()), ch.Results(study.with_truncation_reversed().run())
    (row,) = truncation.truncation_table(whole, cut).frame.to_dict("records")
    assert float(row["Whole"]) > 95
    assert float(row["Truncated"]) < 65
    assert (
        cut.outcomes[0].total("gold").sum()
        == whole.outcomes[0].total("gold").sum()
        == 2 * len(study.splits["notes"].test)
    )


@given(st.integers(0, 60), st.integers(0, 60), st.integers(8, 30))
def test_every_token_of_a_pair_is_read_and_no_window_is_too_long(cutter, first, second, window):
    cutter.window = window
    (example,) = cutter.encode(
        [Document("", " ".join(WORDS[:first]), text_pair=" ".join(WORDS[60:][:second]))]
    )
    assert max(map(len, example.sequences)) <= window
    (wanted,) = cutter.encoder.tokenizer.ids([" ".join([*WORDS[:first], *WORDS[60:][:second]])])
    assert set(wanted) <= set(np.concatenate(example.sequences))


@pytest.fixture(scope="module")
def cutter(tiny):
    return untrained(tiny(), corpus_of("pairs"))


WORDS = sorted(
    {word for text in ch.load("sample-conll")["train"]["text"] for word in text.split() if len(word) < 11}
)


@given(st.data(), st.booleans())
def test_scores_equal_scikit_learn(data, multi_label):
    labels = ("a", "b", "c", "none")
    answer = st.sets(st.sampled_from(labels), min_size=1 - multi_label, max_size=4 if multi_label else 1)
    gold, predicted = zip(
        *data.draw(st.lists(st.tuples(answer, answer), min_size=1, max_size=12)), strict=True
    )
    problem = Problem("classification", labels, "macro_f1", multi_label, "none")
    documents = [Document("", "", labels=list(own)) for own in gold]
    totals = classes.count(problem, documents, [Decision(tuple(own), None) for own in predicted]).sum(0)
    wanted, given = label_matrix(gold, labels), label_matrix(predicted, labels)
    occurring = np.flatnonzero((wanted | given).any(0)).tolist() or [0]
    expected = {
        "macro_f1": f1_score(wanted, given, labels=occurring, average="macro", zero_division=0),
        "weighted_f1": f1_score(wanted, given, average="weighted", zero_division=0),
        "micro_f1": f1_score(wanted, given, average="micro", zero_division=0),
        "positive_f1": f1_score(wanted, given, labels=[0, 1, 2], average="micro", zero_division=0),
        "accuracy": accuracy_score(wanted, given),
    }
    for name, oracle in (("precision", precision_score), ("recall", recall_score)):
        for average in ("macro", "micro"):
            options = {"labels": occurring, "average": average, "zero_division": 0}
            expected[f"{average}_{name}"] = oracle(wanted, given, **options)
    for metric in classes.metrics(problem):
        assert classes.ratio(problem, totals, metric).value == pytest.approx(expected[metric]), metric


def test_a_study_shows_both_baselines_and_its_mistakes():
    rows = [("gout again", "yes")] * 3 + [("all is well", "no")] * 6
    frame = pd.DataFrame([*rows, *rows, *rows, ("all is well, Zyx", "yes")], columns=["text", "label"])
    results = ch.evaluate(frame.assign(split=["train"] * 9 + ["dev"] * 9 + ["test"] * 10), [])
    scores = results.scores.set_index(["model", "metric"])["value"]
    assert (scores["majority", "accuracy"], scores["tf-idf", "accuracy"]) == pytest.approx((0.6, 0.9))
    assert scores["majority", "macro_f1"] == pytest.approx(0.75 / 2)
    assert results.compare()[["model", "metric"]].to_numpy().tolist() == [["tf-idf", "macro_f1"]]
    confusions = results.confusions().frame[["Gold", "Predicted", "Documents"]]
    assert confusions.to_numpy().tolist() == [["yes", "no", "1"], ["yes", "no", "4"]]
    assert results.types().frame.query("Model == 'tf-idf'")["R"].tolist() == ["100.00", "75.00"]
    for shown in (False, True):
        assert ("Zyx" in results.errors(show_text=shown).to_csv()) == shown
        assert ("Zyx" in results.show_errors(show_text=shown)._repr_html_()) == shown


def test_a_classifier_that_never_changes_its_answer_gets_no_verdict(tiny):
    results = ch.evaluate("sample-chemprot", tiny(), recipe={"epochs": 1, "learning_rate": 1e-3}, seeds=2)
    assert (
        "gave every document the same answer"
        in results.compare().query("model == 'tf-idf' and against != 'majority'")["verdict"].item()
    )


def test_a_dataframe_as_pandas_reads_it():
    frame = pd.DataFrame({" Text": ["a", "b", "c"], "LABEL": [1, None, 0], "Patient_ID": [7, 7, 8]})
    corpus = ch.load(frame)
    assert [(row["labels"], row["group"]) for row in corpus["all"]] == [
        (["1"], "7"),
        (None, "7"),
        (["0"], "8"),
    ]
    assert corpus.notes == {"unlabelled rows": 1}


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"body": ["a"], "label": ["x"]}, "no column text"),
        ({"text": ["a", ["b"]], "label": ["x", "y"]}, "holds lists or objects"),
        ({"text": ["a"], "label": ["x"], "labels": ["y"]}, "Several columns"),
        ({"text": ["a", "b"], "label": ["x", "y"], "PatientID": [1, None]}, "PatientID must be filled"),
        ({"text": ["a"], "label": ["x"], "Group": ["placebo"]}, "a patient or a study arm"),
        ({"text": ["a", "b"], "label": [[0, 1, 1], [1, 0, 0]]}, "lists of 0 and 1"),
        ({"text": ["x", "y"] * 10, "label": [f"Zyx {n} has gout" for n in range(20)]}, "free text"),
        ({"text": ["x", "y"], "label": ["Zyx\nhas gout", "no"]}, "free text"),
        ({"text": ["a"], "label": ["x"], "split": ["holdout"]}, "train, validation or test"),
        ({"text": ["a", "b"], "label": ["x", "x"]}, "the same answer"),
    ],
)
def test_an_unusable_dataframe_gets_its_cause(tiny, columns, message):
    with pytest.raises(SettingError, match=message):
        ch.finetune(tiny(), pd.DataFrame(columns))


@pytest.mark.parametrize("cells", [pd.Series, " ".join])
def test_a_column_given_in_place_of_its_name_is_not_quoted(cells):
    with pytest.raises(SettingError, match=r"^text= takes the name of a column\.$"):
        ch.load(pd.DataFrame({"text": TEXTS, "label": "x"}), text=cells(TEXTS))


@pytest.mark.parametrize("order", [1, -1])
def test_a_dataframe_sorted_by_label_has_each_class_in_each_split(order):
    frame = pd.DataFrame({"text": [f"note {n}" for n in range(400)], "label": ["yes"] * 20 + ["no"] * 380})
    splits = make_splits(ch.load(frame[::order]))
    parts = (splits.train, splits.validation, splits.test)
    assert [sum(row.labels == ["yes"] for row in part) for part in parts] == [14, 2, 4]
    assert splits.protocol == "held-out test, no patient column"


def test_patients_shared_between_a_users_splits_are_named_beside_the_score():
    frame = pd.DataFrame({"text": TEXTS, "label": list("abab"), "MRN": [1, 2, 2, 3]})
    results = ch.evaluate(frame.assign(split=["train", "val", "test", "train"]), [], learning_rates=None)
    assert "1 groups in more than one split" in repr(results)


def test_a_corpus_comes_back_from_its_dataframe():
    corpus = ch.load("sample-chemprot")
    again = ch.load(corpus["train"].to_pandas(), group="group")
    assert (list(again["all"]["labels"]), again.problem.multi_label) == (
        list(corpus["train"]["labels"]),
        False,
    )


@pytest.mark.parametrize(("kind", "pair"), [("pairs", None), ("single", "b")])
def test_a_model_predicts_on_pairs_only_if_it_was_trained_on_them(tiny, kind, pair, tmp_path):
    untrained(tiny(), corpus_of(kind)).save(tmp_path / "saved")
    with pytest.raises(SettingError, match="text_pairs"):
        ch.load_model(tmp_path / "saved").predict("a", pair)

"""From one's own notes to a choice: splits, folds, the ranking, calibration and the sentences."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import calibration_curve
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import brier_score_loss, f1_score, recall_score

import clinhelpers as ch
from clinhelpers.corpora.shortlist import SHORTLISTS, guess_language
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.errors import SettingError
from clinhelpers.paths import SAMPLE
from clinhelpers.report import answer, calibration, card, survey
from clinhelpers.scoring.calibration import claims, reliability
from clinhelpers.study.run import Run
from clinhelpers.study.shares import Share
from clinhelpers.tags import spans_to_tags, tags_to_spans
from clinhelpers.tasks import word_probe
from clinhelpers.tasks.embedding import Embedder
from clinhelpers.training.splits import count_folds, make_folds

LETTERS = SAMPLE / "sample-smoking" / "letters.csv"


def notes_with_twins(seed, patients=120):
    """Every fourth patient's first note is copied, with one word added, to the next patient."""
    dice, rows, first = random.Random(seed), [], ""
    for patient in range(patients):
        for note in range(dice.randrange(1, 4)):
            text = " ".join(f"w{dice.randrange(9999)}" for _ in range(40))
            if note == 0:
                first = text = f"{first} again" if patient % 4 == 1 else text
            rows.append((f"p{patient}", text, "rare" if patient % 12 == 2 else "common"))
    return pd.DataFrame(rows, columns=["patient_id", "text", "label"])


@pytest.mark.parametrize("source", ["sample-smoking", LETTERS])
def test_the_samples_unlabelled_letter_is_no_answer(source):
    corpus = ch.load(source)
    assert not corpus.problem.multi_label
    assert sum(len(corpus.labelled(split)) for split in corpus) == 224


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("folds", [1, 5])
def test_no_split_divides_a_patient_or_near_duplicates_and_each_gets_the_rare_label(seed, folds):
    frame = notes_with_twins(seed)
    made = make_folds(ch.load(frame), folds)
    for splits in made:
        parts = (splits.train, splits.validation, splits.test)
        for key in (lambda row: row.group, lambda row: row.text.removesuffix(" again")):
            assert max(Counter(own for part in parts for own in set(map(key, part))).values()) == 1
        assert sum(map(len, parts)) == len(frame)
        assert len({row.group for row in splits.test if row.labels == ["rare"]}) == 2
    tested = Counter(row.id for splits in made for row in splits.test)
    assert folds == 1 or (len(tested), max(tested.values())) == (len(frame), 1)


def test_a_template_that_half_the_patients_share_does_not_join_them():
    frame = notes_with_twins(0)
    frame.loc[::2, "text"] = "No acute finding."
    (splits,) = make_folds(ch.load(frame), 1)
    assert 0.1 < len(splits.test) / len(frame) < 0.3


def test_only_small_data_without_a_test_split_is_cross_validated():
    assert count_folds(ch.load(LETTERS), "auto") == 5
    assert (
        count_folds(ch.load(notes_with_twins(0, 600)), "auto")
        == count_folds(ch.load("sample-rct"), "auto")
        == 1
    )
    with pytest.raises(SettingError, match="no test split"):
        count_folds(ch.load("sample-rct"), 5)


def test_cross_validated_scores_are_scikit_learns_on_the_pooled_folds(tiny, quick):
    corpus = ch.load(LETTERS)
    results = ch.evaluate(corpus, tiny(), recipe=quick, seeds=2, folds=3, metric="macro_recall")
    outcome, tested = results.outcomes[0], Share(folds=3).pooled(corpus).test
    gold = [corpus.labels.index(row.labels[0]) for row in tested]
    answers = [
        [own[0] for fold in run.folds for own in fold.table("test", "labels")["predicted"]]
        for run in outcome.runs
    ]
    scores = results.scores.query("model == @tiny()").set_index("metric")
    assert scores["value"]["macro_f1"] == pytest.approx(
        np.mean([f1_score(gold, own, average="macro") for own in answers])
    )
    assert outcome.scores().values[0] == pytest.approx(
        [recall_score(gold, own, average="macro") for own in answers]
    )
    assert outcome.facts["groups"] == len({row.group for row in tested})
    errors = results.errors(show_text=True)
    truth = {row.text: row.labels[0] for row in tested}
    assert len(errors) and errors["gold_label"].tolist() == errors["text"].map(truth).tolist()


def test_cross_validated_entities_point_into_their_own_documents():
    corpus = ch.load(SAMPLE / "sample-social-history")
    errors = (
        ch.evaluate(corpus, [], folds=4, metric="recall").errors(show_text=True).dropna(subset="gold_start")
    )
    gold = {(row.id, *span[:2]) for row in corpus.documents("all") for span in row.spans}
    assert set() < set(errors[["id", "gold_start", "gold_end"]].itertuples(index=False, name=None)) <= gold


def test_the_word_probe_is_scikit_learns_discriminant_analysis(tiny, sample, monkeypatch):
    monkeypatch.setattr(word_probe, "_SHRINKAGE", 0)
    train, test = sample.documents("train"), sample.documents("test")
    embedder = Embedder(find_checkpoint(tiny()), ch.Recipe(window=16), "cpu")
    probe = word_probe.WordProbe(embedder, sample.problem, train, [])
    tags = [tag for row in train for tag in spans_to_tags(row.spans, row.words)]
    vectors = [np.concatenate([own for _, own in probe._read(rows)])[:, 1:] for rows in (train, test)]
    expected = iter(LinearDiscriminantAnalysis().fit(vectors[0], tags).predict(vectors[1]))
    spans = [tags_to_spans([str(next(expected)) for _ in row.words], row.words) for row in test]
    assert any(spans)
    assert [[found.span for found in own] for own in probe.annotate(test)] == spans


def test_calibration_is_scikit_learns():
    frame = pd.read_csv(LETTERS).dropna()
    results = ch.evaluate(frame.assign(label=frame["label"] == "never"), [])
    outcome = results.outcomes[0]
    claimed = claims(outcome.problem, outcome.probabilities.by_seed[0])
    gold, scores = claimed.gold.ravel(), claimed.scores.ravel()
    true, said = calibration_curve(gold, scores, n_bins=10)
    assert reliability(claimed)[["true", "said"]].to_numpy() == pytest.approx(np.column_stack([true, said]))
    assert (
        calibration.table(results)
        .frame["Brier score"]
        .item()
        .startswith(f"{100 * brier_score_loss(gold, scores):.2f} [")
    )


@pytest.mark.parametrize(
    ("name", "language"),
    [("sample-smoking", "en"), ("sample-chest-ct", "de"), ("sample-cmeee", "zh"), ("sample-i2b2", "en")],
)
def test_the_language_is_guessed(name, language):
    assert guess_language(row.text for row in ch.load(name).training_documents()) == language
    assert guess_language(["Le patient présente une toux sèche depuis trois jours."]) == "other"


def test_the_shortlist_is_ranked_without_the_test_notes_and_its_best_are_fine_tuned(
    tiny, tmp_path, monkeypatch, no_network
):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    families = ("bert", "roberta", "electra")
    folders = {own.name: tiny(family) for own, family in zip(SHORTLISTS["en"], families, strict=False)}
    given = {
        "finalists": 2,
        "folds": 1,
        "seeds": 2,
        "epochs": 2,
        "download": False,
        "out_dir": tmp_path / "out",
    }
    comparison = ch.Comparison(ch.Settings("your_notes", path=LETTERS, folders=folders, **given))
    ranked = Share("rank").of(comparison.corpus)
    assert not {row.group for row in [*ranked.train, *ranked.validation]} & {
        row.group for row in comparison.splits.test
    }
    table = survey.ranking_table(comparison).frame
    assert not list((tmp_path / "runs").glob("*/test.*"))
    assert table[table["Model"].isin(folders)]["Then"].tolist() == [
        "fine-tuned next",
        "fine-tuned next",
        "dropped",
    ]
    assert survey.candidate_table(comparison).frame["Note"].str.contains("models fetch").sum() == 2
    tuned = [outcome for outcome in comparison.results.outcomes if outcome.seeded]
    assert len(tuned) == 2
    on_validation = comparison.results.validation_scores.query("metric == 'macro_f1' and model in @folders")
    assert comparison.chosen.entry.model == on_validation.set_index("model")["value"].idxmax()
    assert list((tmp_path / "runs").glob("*/model")) == [comparison.chosen.runs[0].weights]
    monkeypatch.setattr(Run, "train", None)
    comparison.curve = []
    card.save_model(comparison)
    found = ch.load_model(tmp_path / "out" / "model").predict([row.text for row in comparison.splits.test])
    stored = np.stack(comparison.chosen.runs[0].table("test", "labels")["scores"])
    assert np.array([list(own["scores"].values()) for own in found]) == pytest.approx(stored, abs=1e-5)
    assert "is MIT" in (tmp_path / "out" / "model" / "README.md").read_text()


def test_the_sentences_follow_the_verdicts():
    class Tested:
        def compare(self):
            rows = [
                ("o/a", "o/b", "cannot be told apart"),
                ("tf-idf", "o/a", "better"),
                ("o/a", "majority", "better"),
                ("o/a", "o/c", "none: one seed"),
                ("o/b", "tf-idf", "cannot be told apart"),
            ]
            return pd.DataFrame(rows, columns=["model", "against", "verdict"])

    assert [sentence.partition(":")[0] for sentence in answer.tie_sentences(Tested(), "o/a")] == [
        "On the test documents, a is worse than word counts (tf-idf).",
        "a cannot be told apart from b",
        "a is better than the commonest answer (majority), by more than chance explains.",
        "a could not be tested against c",
        "So these notes do not show that it is worth more than a method without any encoder.",
        "Of the others, these cannot be told apart",
    ]


def test_the_first_line_says_how_the_notes_were_split():
    frame = pd.read_csv(LETTERS)
    assert survey.split_sentence(ch.load(frame)).startswith("Notes are split by patient")
    assert survey.split_sentence(ch.load(frame, group=False)).startswith("There is no patient column")
    assert "no patient column" in survey.split_sentence(ch.load(SAMPLE / "sample-cos"))
    leaky = frame[:8].assign(patient_id=[1, 1, 2, 3, 4, 5, 6, 7], split=["train", "test"] * 4)
    assert survey.split_sentence(ch.load(leaky)).startswith(
        "Patients in more than one of your own splits: 1."
    )

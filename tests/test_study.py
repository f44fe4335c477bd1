"""Studies and the run store."""

import json
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2
from sklearn.metrics import f1_score as token_f1

import clinhelpers as ch
from clinhelpers.document import Span
from clinhelpers.errors import FormatError, RunsFailed, SettingError, Unavailable
from clinhelpers.paths import SAMPLE
from clinhelpers.study import run as run_module
from clinhelpers.tags import spans_to_tags
from clinhelpers.training.splits import make_splits

ONE_EPOCH = ch.Recipe(epochs=1)


@pytest.fixture
def trainings(monkeypatch):
    """The sizes of train and validation, and the epochs, of each training that really happens."""
    calls, real = [], run_module.train_model

    def counted(model, problem, train, validation, *rest):
        calls.append((len(train), len(validation), model.recipe.epochs))
        return real(model, problem, train, validation, *rest)

    monkeypatch.setattr(run_module, "train_model", counted)
    return calls


def stored(results, entry=0, seed=0):
    return results.manifest.store[results.manifest.entries[entry].runs[seed]]


def test_scores_equal_seqeval_on_the_stored_predictions(tiny, sample, quick, no_network):
    results = ch.evaluate(sample, [tiny()], recipe=quick, seeds=2)
    documents, expected = sample.documents("test"), {"f1": [], "strict_f1": [], "token_f1": []}
    gold = [spans_to_tags(document.spans, document.words) for document in documents]
    for seed in range(2):
        predicted = [["O"] * len(tags) for tags in gold]
        for row in stored(results, seed=seed).table("test", "spans").query("not gold").itertuples():
            tags = spans_to_tags([Span(row.start, row.end, "disease")], documents[row.document].words)
            for position in (position for position, tag in enumerate(tags) if tag != "O"):
                predicted[row.document][position] = tags[position] if row.well_formed else "I-disease"
        expected["f1"].append(f1_score(gold, predicted) / 2)
        expected["strict_f1"].append(f1_score(gold, predicted, mode="strict", scheme=IOB2) / 2)
        words = ([tag for tags in side for tag in tags] for side in (gold, predicted))
        expected["token_f1"].append(token_f1(*words, labels=["B-disease", "I-disease"], average="micro") / 2)
    scores = results.scores.set_index(["model", "metric"])
    for metric, halves in expected.items():
        row = scores.loc[tiny(), metric]
        assert row["low"] < row["value"] == pytest.approx(sum(halves))
        assert row["value"] < row["high"]
    assert scores.loc[tiny(), "f1"]["value"] > 0.4
    assert set(results.scores["model"]) == {tiny(), "dictionary"}


def test_only_what_is_not_stored_is_trained(tiny, sample, trainings):
    first = ch.evaluate(sample, [tiny()], recipe=ONE_EPOCH, seeds=2)
    second = ch.evaluate(ch.load("sample-conll"), [tiny()], recipe=ONE_EPOCH, seeds=2)
    assert len(trainings) == 2
    pd.testing.assert_frame_equal(first.scores, second.scores)
    ch.evaluate(sample, [tiny()], recipe=ONE_EPOCH, seeds=3)
    assert len(trainings) == 3


def test_the_key_follows_content_and_not_names(tiny, tmp_path, trainings):
    corpus = shutil.copytree(SAMPLE / "sample-conll", tmp_path / "corpus")
    model = shutil.copytree(tiny(), tmp_path / "model")

    def trains(model, **recipe):
        before = len(trainings)
        ch.evaluate(corpus, model, recipe=ch.Recipe(epochs=1, **recipe), seeds=1, train_documents=16)
        return len(trainings) > before

    assert trains(model)
    assert not trains(tiny())
    assert not trains(model, window=128)
    assert trains(model, warmup=0.2)
    (corpus / "test.tsv").write_text((corpus / "test.tsv").read_text().replace("\tB", "\tO", 1))
    assert trains(model)
    shutil.copy(f"{tiny(dropout=False)}/config.json", model)
    assert trains(model)


def test_refit_chooses_epochs_without_test_and_then_trains_on_both(tiny, sample, quick, trainings):
    results = ch.evaluate(sample, tiny(), recipe=quick, seeds=1, refit=True)
    records = [json.loads(path.read_text()) for path in results.manifest.store.folder.glob("*/record.json")]
    (choosing,) = [record for record in records if "validation" in record["splits"]]
    assert list(choosing["splits"]) == ["validation"]
    best = max(epoch["validation"] for epoch in choosing["epochs"])
    assert choosing["epochs"][choosing["chosen_epoch"] - 1]["validation"] == best
    assert trainings == [(200, 40, 4), (240, 0, choosing["chosen_epoch"])]
    assert set(results.scores["train_documents"]) == {240}


def test_a_recipe_can_be_chosen_without_reading_test(tiny, sample):
    results = ch.evaluate(sample, tiny(), recipe=ONE_EPOCH, seeds=1, score_test=False)
    assert set(results.scores["split"]) == {"validation"}
    assert not list(results.manifest.store.folder.glob("*/test.*"))


def test_caps_leave_test_whole_and_apply_to_the_baseline(tiny, sample):
    results = ch.evaluate(
        sample, tiny(), recipe=ONE_EPOCH, seeds=1, train_documents=30, validation_documents=10
    )
    assert set(results.scores["train_documents"]) == {30}
    assert [own["documents"] for own in stored(results).record["splits"].values()] == [10, 100]


def test_missing_splits_are_held_out_by_group(marked):
    documents = [marked("[gout]", group=f"patient {n % 40}") for n in range(200)]
    splits = make_splits(
        ch.Corpus.from_documents("notes", {"all": [*documents, replace(documents[0], spans=None)]})
    )
    parts = (splits.train, splits.validation, splits.test)
    assert [len(part) for part in parts] == [140, 20, 40]
    assert sum(len({document.group for document in part}) for part in parts) == 40
    with pytest.raises(SettingError, match="too few"):
        make_splits(ch.Corpus.from_documents("notes", {"all": documents[:1]}))


def test_a_newer_record_is_refused_and_left_alone(sample):
    path = stored(ch.evaluate(sample, [])).folder / "record.json"
    path.write_text('{"format": 2}')
    with pytest.raises(FormatError, match="upgrade clinhelpers"):
        ch.evaluate(sample, [])
    assert path.read_text() == '{"format": 2}'


def test_the_store_is_private_and_ignored_by_git(sample, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    ch.evaluate(sample, [])
    assert (tmp_path / "runs").stat().st_mode & 0o077 == 0
    assert not subprocess.check_output(["git", "-C", tmp_path, "status", "--porcelain"])


def test_tables_come_from_a_copied_store_alone(tiny, sample, tmp_path):
    live = ch.evaluate(sample, tiny(), recipe=ONE_EPOCH, seeds=2)
    copy = shutil.move(tmp_path / "runs", tmp_path / "copy")
    reopened = ch.Results(copy / live.manifest.path.name)
    table = repr(reopened.table())
    shutil.move(copy, tmp_path / "runs")
    assert table == repr(live.table())


def test_weights_are_kept_only_when_asked_for(tiny, sample, quick, tmp_path):
    with pytest.raises(Unavailable, match="keep_weights"):
        ch.evaluate(sample, tiny(), recipe=quick, seeds=2).model()
    results = ch.evaluate(sample, tiny(), recipe=quick, seeds=2, keep_weights=True)
    assert len(list((tmp_path / "runs").glob("*/model"))) == 1
    found = [(e["start"], e["end"]) for row in results.model().predict(sample["test"]["text"]) for e in row]
    expected = stored(results).table("test", "spans").query("not gold")
    assert found == list(zip(expected["start"], expected["end"], strict=True))


def test_what_the_profile_names_may_be_missing_and_what_the_user_names_may_not(
    tmp_path, monkeypatch, no_network
):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    shutil.copytree(SAMPLE / "sample-i2b2", tmp_path / "i2b2-2010")
    given = {"profile": "paper", "data_dir": tmp_path, "download": False}
    results = ch.Results(ch.Study.from_settings(ch.Settings("biobert", **given)).run())
    rows = results.scores.query("metric == 'f1'").set_index(["corpus", "model"])
    assert len(rows) == 27
    assert rows.dropna(subset="value").index.tolist() == [("i2b2-2010", "dictionary")]
    assert rows.loc["i2b2-2010", "dictionary"]["protocol"] == "official split, problem only"
    assert "data fetch linnaeus" in rows.loc["linnaeus", "dictionary"]["note"]
    assert "has not been downloaded" in repr(results.table())
    ch.evaluate(["sample-chemprot", "sample-cos"], []).save(tmp_path / "out")
    results.save(tmp_path / "out")
    assert {path.stem for path in (tmp_path / "out").glob("*.csv")} == {
        "results",
        "scores",
        "types",
        "errors",
    }
    for named in ({"corpora": ["linnaeus"]}, {"models": ["dmis-lab/biobert-v1.1"]}):
        with pytest.raises(Unavailable):
            ch.Study.from_settings(ch.Settings("biobert", **given, **named))


def test_the_rate_is_chosen_on_validation_and_its_model_is_not_trained_again(tiny, sample, quick, trainings):
    def search():
        return ch.evaluate(sample, tiny(), recipe=quick, learning_rates=[1e30, 8e-3, 1e-7], seeds=2)

    results = search()
    assert len(trainings) == 3 + 1
    trials = [results.manifest.store[key] for key in results.manifest.entries[0].trials]
    assert not any(list(trial.folder.glob("test.*")) for trial in trials)
    (row,) = results.search().frame.to_dict("records")
    assert (row["Chosen"], row["1e+30"]) == ("0.008", "diverged")
    assert float(row["0.008"]) > float(row["1e-07"])
    search()
    assert len(trainings) == 4
    plain = ch.evaluate(
        sample, tiny(), recipe=quick, seeds=2, runs_dir=results.manifest.store.folder.parent / "plain"
    )
    pd.testing.assert_frame_equal(plain.scores, results.scores)
    with pytest.raises(RunsFailed, match="every learning rate"):
        ch.evaluate(sample, tiny(), recipe=quick, learning_rates=[1e30])


def test_a_phase_1_folder_is_labelled_and_flagged_for_the_sources_it_saw(tiny, tmp_path):
    shutil.copytree(SAMPLE / "sample-social-history", tmp_path / "social-history")
    given = {
        "corpora": "social-history,sample-cos",
        "data_dir": tmp_path,
        "epochs": 1,
        "seeds": 3,
        "learning_rate": 1e-3,
    }
    settings = ch.Settings("bioclinical_modernbert", models=tiny(), phase_1=tiny("modernbert"), **given)
    results = ch.Results(ch.Study.from_settings(settings).run(), averages=False)
    rows = results.main_scores.query("model != 'dictionary'")
    assert rows[["phase", "pretrained_on_source"]].to_numpy().tolist() == [
        ["", ""], ["Phase 1", "MTSamples"], ["", ""], ["Phase 1", ""],
    ]  # fmt: skip
    assert "pre-trained on MTSamples" in repr(results.table())
    assert rows["median"].tolist() == [sorted(o.scores().values[0])[1] for o in results.outcomes if o.seeded]

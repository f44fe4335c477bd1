"""Optuna's search: seeded rounds, pruning and resuming."""

import shutil
from statistics import median

import pytest

import clinhelpers as ch
from clinhelpers.errors import SettingError
from clinhelpers.study.run import Run

RANGES = {"per_round": 2, "prune_from": 1, "learning_rate": [1e-5, 2e-2], "batch_size": [8, 16]}


def searched(tiny, trials=6, **options):
    search = ch.Search(trials=trials, **RANGES)
    caps = {"train_documents": 64, "seeds": 1}
    results = ch.evaluate("sample-conll", tiny(), recipe={"epochs": 3}, search=search, **caps, **options)
    return results, [results.manifest.store[key] for key in results.manifest.entries[0].trials]


def test_a_search_prunes_resumes_and_never_sees_the_test_split(tiny, tmp_path, monkeypatch):
    results, trials = searched(tiny)
    assert all(set(trial.record["settings"]["documents"]) == {"train", "validation"} for trial in trials)
    assert {trial.state for trial in trials} == {"finished", "pruned"}
    for number, trial in enumerate(trials):
        earlier = [own.curve for own in trials[: number - number % 2] if own.state == "finished"]
        behind = [e for e in (1, 2) if earlier and max(trial.curve[:e]) < median(max(c[:e]) for c in earlier)]
        assert len(trial.curve) == min(behind, default=3)
    best = max(trials, key=lambda trial: trial.validation_score)
    assert results.outcomes[0].record["settings"]["recipe"] == best.record["settings"]["recipe"]
    table = results.trials().frame
    assert table["State"].tolist().count("chosen") == 1
    assert "trials.png" in results.save(tmp_path / "out")

    for lost in (*trials[3:], results.outcomes[0].runs[0]):
        shutil.rmtree(lost.folder)
    trained, train = [], Run.train
    monkeypatch.setattr(Run, "train", lambda run, *rest: trained.append(run.key) or train(run, *rest))
    again, _ = searched(tiny)
    assert trained[:3] == [trial.folder.name for trial in trials[3:]]
    assert again.trials().frame.equals(table)
    assert again.scores.equals(results.scores)
    trained.clear()
    assert searched(tiny, trials=7)[0].manifest.entries[0].trials[:6] == results.manifest.entries[0].trials
    assert len(trained) <= 2


def plan(notebook="medbert_de", profile="paper", **parameters):
    return next(iter(ch.Settings(notebook, profile=profile, **parameters).plans.values()))


def test_any_notebook_can_search_and_what_the_user_fixes_stays_fixed():
    asked = plan("bioclinical_modernbert", trials=5, search="learning_rate=1e-4 1e-3,per_round=2")
    assert (asked.search.trials, asked.search.learning_rate, asked.learning_rates) == (5, [1e-4, 1e-3], [])
    fixed = plan(learning_rate="3e-5", batch_size=4).search
    assert (fixed.trials, fixed.learning_rate, fixed.batch_size) == (100, [3e-5], [4])
    assert plan(trials=0).search is None
    assert plan(learning_rate="1e-5,2e-5").search is None
    with pytest.raises(SettingError, match="not both"):
        plan(learning_rate="1e-5,2e-5", trials=4)
    with pytest.raises(SettingError, match="Unknown setting trails"):
        plan(search={"trails": 3})

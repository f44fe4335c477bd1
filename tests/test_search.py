"""Searches by grid and by Optuna: seeded rounds, pruning and resuming."""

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


def test_a_pruned_grid_trains_its_best_rates_in_full(tiny):
    rates = [1e-6, 1e-5, 1e-4, 4e-3, 8e-3, 1e30]
    options = {"recipe": {"epochs": 4, "batch_size": 8}, "learning_rates": rates, "seeds": 1}
    pruned, full = (ch.evaluate("sample-conll", tiny(), prune_after=n, **options) for n in (1, None))
    trials, every = (
        [own.manifest.store[key] for key in own.manifest.entries[0].trials] for own in (pruned, full)
    )
    assert [len(trial.curve) for trial in trials] == [1, 1, 1, 1, 1, 0, 4, 4]
    assert [trial.curve for trial in trials[:5]] == [trial.curve[:1] for trial in every[:5]]
    assert trials[-1].folder == max(every[:5], key=lambda trial: trial.validation_score).folder
    assert pruned.scores.equals(full.scores)
    row = pruned.search().frame.iloc[0]
    assert ("pruned at epoch 1" in row["0.004"], "pruned" in row["0.008"], row["1e+30"]) == (
        True,
        False,
        "diverged",
    )


@pytest.mark.parametrize(("rates", "after", "trials"), [(14, 2, 16), (14, 9, 14), (14, 12, 14), (2, 1, 2)])
def test_a_grid_is_pruned_only_if_that_saves_epochs(rates, after, trials):
    grid = [1e-5 * (n + 1) for n in range(rates)]
    assert plan(learning_rate=grid, epochs=10, prune_after=after).trials == trials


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

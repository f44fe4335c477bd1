"""The store as the user's data: its format, its commands, and the runs that come with the package."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from shell import modified

import clinhelpers as ch
from clinhelpers.errors import Unavailable
from clinhelpers.paths import BUNDLED, SHIPPED_RUNS
from clinhelpers.study.store import FORMAT_VERSION

# These are never written again: every later version must open them as they are.
STORES = Path(__file__).parent / "stores"


@pytest.fixture
def runs(tmp_path):
    return shutil.copytree(STORES / "format-1" / "runs", tmp_path / "runs")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_every_format_opens_whole(version, tmp_path):
    folder = shutil.copytree(STORES / f"format-{version}", tmp_path / "copy")
    studies = [ch.Results(path) for path in sorted(folder.glob("runs/study-*.json"))]
    names, expected = ["corpus", "model", "metric"], pd.read_csv(folder / "scores.csv")
    found = expected[names].merge(pd.concat(results.scores for results in studies), "left")
    assert found["value"].tolist() == pytest.approx(expected["value"].tolist(), abs=1e-6)
    tasks = {entry.task for results in studies for entry in results.manifest.entries}
    assert tasks == {"tagging", "classification", "triples", "linking", "retrieval"}
    for number, results in enumerate(studies):
        assert "scores.png" in results.save(tmp_path / str(number))
        assert len(results.errors())


def test_runs_are_listed_shown_and_removed(command, runs, tmp_path):
    def listed():
        return json.loads(command("runs", "list", "--json")[1])

    before = listed()
    (study,) = (own for own in before["studies"] if own["corpora"] == ["sample-smoking"])
    assert len(before["runs"]) == len(list(runs.glob("*/record.json")))
    assert "sample-conll, tiny, seed 1" in command("runs", "list")[1]
    assert "cross-validation" in command("runs", "show", study["key"][:14], "--out", "tables")[1]
    assert (tmp_path / "tables" / "scores.png").is_file()
    key = next(run["key"] for run in before["runs"] if run["title"] == "sample-conll, tiny, seed 1")
    assert json.loads(command("runs", "show", key[:8])[1])["settings"]["seed"] == 1

    (runs / key / "model").mkdir()
    assert command("runs", "remove", "--weights")[1] == f"Removed {key}/model.\n"
    for wrong in (["remove"], ["remove", key, ".."], ["remove", key[:2]], ["show", "../tables"]):
        assert command("runs", *wrong)[0]
    assert listed() == before
    command("runs", "remove", "--with-runs", study["key"], key)
    assert {run["title"] for run in listed()["runs"]} == {
        run["title"] for run in before["runs"] if "smoking" not in run["title"] and run["key"] != key
    }


def test_removing_a_study_keeps_the_runs_that_another_uses(command, sample, tiny, tmp_path):
    alone = ch.evaluate(sample, [])
    both = ch.evaluate(sample, tiny(), recipe={"epochs": 1}, seeds=1)
    command("runs", "remove", "--with-runs", both.manifest.path.name)
    assert [path.parent.name for path in tmp_path.glob("runs/*/record.json")] == alone.manifest.entries[
        0
    ].runs


def test_the_shipped_runs_are_small_and_give_the_committed_table(tmp_path, monkeypatch, no_network):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    before = modified(SHIPPED_RUNS)
    assert sum(path.stat().st_size for path in before) < 2_000_000
    ch.redraw("biobert", data_dir=tmp_path).save(tmp_path / "out")
    for name in ("results.csv", "gains.csv", "errors.csv"):
        assert (tmp_path / "out" / name).read_text() == (
            BUNDLED / "figures/laptop/biobert" / name
        ).read_text()
    assert modified(SHIPPED_RUNS) == before
    with pytest.raises(Unavailable, match="holds no study of this notebook"):
        ch.redraw("biobert", seeds=7)


def test_an_execution_without_the_corpora_does_not_displace_the_stored_study(tiny, tmp_path):
    shutil.copytree(BUNDLED / "data/sample/sample-conll", tmp_path / "data" / "s800")
    given = {"profile": "laptop", "models": tiny(), "epochs": 1, "seeds": 1, "download": False}
    for folder in ("data", "none"):
        ch.Study.from_settings(ch.Settings("biobert", data_dir=tmp_path / folder, **given)).run()
    assert set(ch.redraw("biobert", data_dir=tmp_path, **given).main_scores["corpus"]) == {"s800"}

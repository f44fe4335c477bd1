"""Kills, full disks, damaged records, edited inputs, rivals on one store, and memory that runs out."""

import errno
import multiprocessing
import os
import random
import shutil
import signal
import time

import pandas as pd
import pytest
import torch

import clinhelpers as ch
from clinhelpers.encoder.model import Encoder
from clinhelpers.errors import RunsFailed
from clinhelpers.study.run import Run
from clinhelpers.study.store import Store
from clinhelpers.training import snapshot
from clinhelpers.training.update import Updates

ONE_EPOCH = {"epochs": 1}
# Its children start with everything imported, so that twenty of them cost seconds.
CHILDREN = multiprocessing.get_context("forkserver")
CHILDREN.set_forkserver_preload(
    ["clinhelpers.report.evaluate", "transformers.models.bert.modeling_bert", "torch._dynamo"]
)


def study(model, runs):
    """A grid, two seeds and a baseline, with weights kept."""
    recipe = ch.Recipe(epochs=4, batch_size=8)
    given = {"learning_rates": [3e-3, 8e-3], "seeds": 2, "keep_weights": True, "runs_dir": runs}
    return ch.evaluate("sample-conll", model, recipe=recipe, **given)


def logged_study(model, runs, log):
    """It notes each run that it stores."""
    add_run = Store.add_run

    def noted(store, key, *rest):
        add_run(store, key, *rest)
        with log.open("a") as file:
            print(key, file=file)

    Store.add_run = noted
    log.touch()
    study(model, runs)


@pytest.fixture(scope="module")
def undisturbed(tiny, tmp_path_factory):
    return study(tiny(), tmp_path_factory.mktemp("undisturbed"))


def records(folder):
    return {path.parent.name: path.read_bytes() for path in folder.glob("[0-9a-f]*/record.json")}


def test_twenty_kills_at_random_moments_end_in_the_same_table(tiny, tmp_path, undisturbed):
    dice, kills, finished, midway = random.Random(0), 0, {}, 0
    seconds = sum(run.record["seconds"] for run in undisturbed.outcomes[0].runs)
    runs, log = tmp_path / "runs", tmp_path / "log"
    while kills < 20:
        log.unlink(missing_ok=True)
        (child := CHILDREN.Process(target=logged_study, args=(tiny(), runs, log))).start()
        while not log.exists() and child.is_alive():
            time.sleep(0.01)
        child.join(dice.uniform(0, seconds))
        child.kill()
        child.join()
        assert child.exitcode in (0, -signal.SIGKILL)
        assert records(runs).items() >= finished.items()
        finished = records(runs)
        assert all(key in Store(runs) for key in finished)
        kills, midway = kills + bool(child.exitcode), midway + any(runs.glob(".work/*.safetensors"))
        if not child.exitcode:  # It got through, so the other kills get a new store.
            pd.testing.assert_frame_equal(study(tiny(), runs).scores, undisturbed.scores, check_exact=True)
            runs, finished = tmp_path / f"runs-{kills}-{dice.random()}", {}
    assert midway
    pd.testing.assert_frame_equal(study(tiny(), runs).scores, undisturbed.scores, check_exact=True)
    Store(runs).sweep(older_than=0)
    assert not list((runs / ".work").iterdir())


@pytest.mark.parametrize(
    ("corpus", "family", "recipe"),
    [
        ("sample-conll", "bert", {"patience": 2, "learning_rate": 5e-2}),
        ("sample-cos", "roberta", {"head": "spans"}),
        ("sample-rct", "deberta", {}),
        ("sample-chip-cdn", "modernbert", {"candidates": 3}),
    ],
)
def test_a_run_goes_on_from_its_last_epoch_to_the_same_weights(
    tiny, tmp_path, monkeypatch, corpus, family, recipe
):
    def run(folder):
        given = {"seeds": 1, "train_documents": 32, "keep_weights": True, "runs_dir": tmp_path / folder}
        return ch.evaluate(
            corpus,
            tiny(family),
            recipe={"epochs": 4, "batch_size": 8, "learning_rate": 8e-3} | recipe,
            **given,
        )

    monkeypatch.setattr(snapshot, "_BYTES_PER_SECOND_OF_TRAINING", 1e15)
    whole, steps, apply = run("whole"), [], Updates.apply

    def interrupted(updates, batch):
        steps.append(updates.step)
        if len(steps) == 10:
            raise KeyboardInterrupt
        apply(updates, batch)

    monkeypatch.setattr(Updates, "apply", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run("resumed")
    resumed = run("resumed")
    assert steps[:12] == [*range(10), 8, 9]
    pd.testing.assert_frame_equal(resumed.scores, whole.scores, check_exact=True)
    weights = [
        (own.outcomes[0].runs[0].weights / "model.safetensors").read_bytes() for own in (whole, resumed)
    ]
    assert weights[0] == weights[1]
    assert not list((tmp_path / "resumed" / ".work").iterdir())


def test_a_damaged_last_epoch_is_not_used(tiny, tmp_path, undisturbed):
    Store().prepare()
    for key in records(undisturbed.manifest.store.folder):
        (tmp_path / "runs" / ".work" / f"{key}.safetensors").write_bytes(b"half")
    assert study(tiny(), None).scores.equals(undisturbed.scores)


@pytest.mark.parametrize("room", [0, 4, 9])
def test_a_full_disk_loses_nothing_that_was_finished(tiny, sample, tmp_path, monkeypatch, room):
    def run():
        return ch.evaluate(sample, tiny(), recipe={"epochs": 2}, seeds=2, train_documents=16)

    written = iter(range(room, -999, -1))

    def sync(_):
        if next(written) <= 0:
            raise OSError(errno.ENOSPC, "full")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        with pytest.raises(OSError, match="full"):
            run()
    before = records(tmp_path / "runs")
    assert (len(before), all(key in Store() for key in before)) == (room // 6, True)
    assert not [path for path in (tmp_path / "runs" / ".work").iterdir() if path.is_dir()]
    assert run().scores["value"].notna().all()
    assert records(tmp_path / "runs").items() >= before.items()


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "record.json").write_bytes((folder / "record.json").read_bytes()[:200]),
        lambda folder: (folder / "record.json").unlink(),
        lambda folder: (folder / "record.json").write_text(
            (folder / "record.json").read_text().replace("disease", "x")
        ),
        lambda folder: (folder / "test.spans.parquet").unlink(),
        lambda folder: shutil.copy(folder / "validation.counts.parquet", folder / "test.counts.parquet"),
    ],
)
def test_a_half_written_run_is_never_read_and_is_run_again(tiny, sample, damage):
    first = ch.evaluate(sample, tiny(), recipe=ONE_EPOCH, seeds=2, train_documents=16)
    scores, other = first.scores, first.outcomes[0].runs[0].record
    damage(first.outcomes[0].runs[1].folder)
    (row,) = ch.Results(first.manifest.path).scores.query("model != 'dictionary'").to_dict("records")
    assert (pd.isna(row["value"]), "missing or damaged" in row["note"]) == (True, True)
    first.manifest.path.write_text("{")
    again = ch.evaluate(sample, tiny(), recipe=ONE_EPOCH, seeds=2, train_documents=16)
    assert ch.Results(again.manifest.path).scores.equals(scores)
    assert again.outcomes[0].runs[0].record == other


def test_a_last_epoch_with_other_bytes_is_not_used(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "_BYTES_PER_SECOND_OF_TRAINING", 1e15)
    last = snapshot.Snapshot(tmp_path / "last.safetensors")
    last.offer({"weights": torch.ones(9), "step": torch.ones(())}, {"a": 1})
    assert last.load()[1] == {"a": 1}
    last.path.write_bytes(last.path.read_bytes()[:-4] + bytes(4))
    assert last.load() is None


def test_kept_weights_outlive_a_damaged_table_and_are_made_again_if_cut_short(tiny, sample, tmp_path):
    def run(**given):
        return ch.evaluate(sample, tiny(), recipe=ONE_EPOCH, seeds=1, train_documents=16, **given)

    folder = run(keep_weights=True).outcomes[0].runs[0].folder
    weights = (folder / "model" / "model.safetensors").read_bytes()
    (folder / "test.spans.parquet").unlink()
    assert run().has_model
    (folder / "model" / "model.safetensors").write_bytes(weights[:1000])
    assert not run().has_model
    run(keep_weights=True)
    assert (folder / "model" / "model.safetensors").read_bytes() == weights
    (tmp_path / "runs" / ".work" / "thesis").mkdir()
    Store().sweep(older_than=0)
    assert [path.name for path in Store().work.iterdir()] == ["thesis"]


def test_two_processes_on_one_store_repeat_no_run(tiny, tmp_path, undisturbed):
    children = [
        CHILDREN.Process(target=logged_study, args=(tiny(), tmp_path / "runs", tmp_path / "log"))
        for _ in range(2)
    ]
    for step in ("start", "join"):
        for child in children:
            getattr(child, step)()
    assert [child.exitcode for child in children] == [0, 0]
    assert sorted((tmp_path / "log").read_text().split()) == sorted(
        records(undisturbed.manifest.store.folder)
    )
    assert study(tiny(), None).scores.equals(undisturbed.scores)


def test_a_checkpoint_that_is_edited_during_a_study_is_not_stored_under_its_old_key(tiny, tmp_path):
    model = shutil.copytree(tiny(), tmp_path / "model")
    own = ch.Study.from_settings(ch.Settings("biobert", corpora="sample-conll", models=model, seeds=1))
    assert own.chains["sample-conll", str(model)][0].run.key
    shutil.copy(f"{tiny(dropout=False)}/config.json", model)
    assert "was changed after the study began" in own.run().entries[0].unavailable


def test_one_failed_run_stops_no_other_and_its_row_says_why(tiny, sample, monkeypatch):
    train = Run.train

    def failing(run, *rest):
        if run.seed == 1 and getattr(run.learner, "name", "") == tiny():
            raise KeyError(run.splits.train[0].text)
        return train(run, *rest)

    monkeypatch.setattr(Run, "train", failing)
    results = ch.evaluate(sample, [tiny(), tiny("roberta")], recipe=ONE_EPOCH, seeds=3, train_documents=16)
    rows = results.scores.query("metric == 'f1'").set_index("model")
    assert rows["value"].notna().to_dict() == {tiny(): False, tiny("roberta"): True, "dictionary": True}
    assert "seed 1: KeyError in test_faults.py" in rows["note"][tiny()]
    assert "withheld" in rows["note"][tiny()]
    assert len(records(results.manifest.store.folder)) == 6
    with pytest.raises(RunsFailed, match="seed 1"):
        ch.evaluate(sample, tiny(), recipe=ONE_EPOCH, seeds=3, train_documents=16)


@pytest.mark.parametrize(
    ("corpus", "family"), [("sample-conll", "bert"), ("sample-rct", "modernbert"), ("sample-rct", "deberta")]
)
def test_running_out_of_memory_splits_the_pack_and_keeps_the_batch(tiny, monkeypatch, corpus, family):
    corpus, recipe = (
        ch.load(corpus),
        ch.Recipe(epochs=1, batch_size=64, learning_rate=1e-3, adam_epsilon=1e-3, precision="fp32"),
    )
    texts = corpus["test"]["text"]
    roomy = ch.finetune(tiny(family, dropout=False), corpus, recipe=recipe)
    forward, passes = Encoder._pass, []

    def cramped(encoder, way, part, *rest):
        output = forward(encoder, way, part, *rest)
        passes.append(sum(map(len, part.sequences)))
        if passes[-1] > 300 or len(passes) == 9:  # Once also after some gradient has been added up.
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return output

    monkeypatch.setattr(Encoder, "_pass", cramped)
    model = ch.finetune(tiny(family, dropout=False), corpus, recipe=recipe)
    assert model.encoder.describe()["pack_after_memory_ran_out"] <= 300 < passes[0]
    torch.testing.assert_close(
        model.encoder.model.state_dict(), roomy.encoder.model.state_dict(), atol=2e-6, rtol=0
    )
    assert len(roomy.predict(texts)) == len(texts)


def test_memory_that_suffices_for_nothing_fails_after_recomputing(tiny, sample, monkeypatch):
    forward, recomputed = Encoder._pass, []

    def full(encoder, *rest):
        forward(encoder, *rest)
        recomputed.append(encoder.describe()["recomputed_activations"])
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(Encoder, "_pass", full)
    with pytest.raises(RunsFailed, match="Memory ran out"):
        ch.evaluate(sample, tiny(), seeds=1)
    assert (recomputed[0], recomputed[-1]) == (False, True)

"""No writer loses a file: not the user's, not an edited one, and not the last good report."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

import clinhelpers as ch
from clinhelpers.errors import OutputError
from clinhelpers.output.folder import replacing, require_replaceable
from clinhelpers.output.new import new_file, new_folder
from clinhelpers.output.record import STATE, Record, Source
from clinhelpers.paths import BUNDLED, SAMPLE
from clinhelpers.report import output
from clinhelpers.report.table import Table
from clinhelpers.study.run import Run

LETTERS = SAMPLE / "sample-smoking" / "letters.csv"
OLD = {"a.csv": "old a", "b.csv": "old b", "model/weights": "old weights", "model/vocab": "old vocab"}
NEW = {"a.csv": "new a", "c.csv": "new c", "model/weights": "new weights"}
NAMES = ["a.csv", "b.csv", "c.csv", "model"]
KILLED_AT_A_MOVE = """
import os, signal, sys
from pathlib import Path
from clinhelpers.output.folder import replacing
left, rename = int(sys.argv[2]), Path.rename
def dying(*arguments):
    global left
    if (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return rename(*arguments)
Path.rename = dying
with replacing(Path(sys.argv[1]), ["a.csv", "b.csv", "model"]) as draft:
    for name in ("a.csv", "c.csv"):
        (draft.path / name).write_text("new")
"""


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and STATE not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode("latin-1") for path in files}


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def publish(folder, files, sources=None, failed=False):
    with replacing(folder, NAMES, sources) as draft:
        fill(draft.path, files)
        draft.failed = failed


@pytest.fixture
def out(tmp_path):
    publish(tmp_path / "out", OLD)
    return tmp_path / "out"


def test_new_output_takes_the_place_of_all_the_old_and_of_nothing_else(out):
    fill(out, mine := {"mine.csv": "mine", "model/.DS_Store": "x"})
    require_replaceable(out, NAMES)
    publish(out, NEW)
    assert contents(out) == NEW | mine


@pytest.mark.parametrize(
    ("name", "cause"), [("a.csv", "edited"), ("model/weights", "edited"), ("c.csv", "not on its record")]
)
def test_an_edited_file_or_one_of_the_users_stops_everything(out, name, cause):
    fill(out, {name: "mine"})
    for attempt in (lambda: require_replaceable(out, NAMES), lambda: publish(out, NEW)):
        with pytest.raises(OutputError, match=rf"{name} \({cause}"):
            attempt()
    assert contents(out) == OLD | {name: "mine"}


def test_an_edited_file_that_is_out_of_date_is_not_deleted(out):
    fill(out, {"b.csv": "mine"})
    publish(out, NEW)
    assert contents(out) == NEW | {"b.csv": "mine"}


def test_a_file_that_appears_during_the_work_is_kept(out):
    with pytest.raises(OutputError), replacing(out, NAMES) as draft:
        fill(draft.path, NEW)
        fill(out, {"c.csv": "mine"})
    assert contents(out) == OLD | {"c.csv": "mine"}


@pytest.mark.parametrize("name", ["a.csv", "model", "c.csv"])
def test_a_link_is_neither_replaced_nor_followed(out, tmp_path, name):
    if (out / name).exists():  # Otherwise the link leads nowhere.
        (out / name).rename(tmp_path / name)
    (out / name).symlink_to(tmp_path / name)
    before = contents(tmp_path)
    for attempt in (lambda: require_replaceable(out, NAMES), lambda: publish(out, NEW)):
        with pytest.raises(OutputError, match=name):
            attempt()
    assert (out / name).is_symlink()
    assert contents(tmp_path) == before


def test_a_folder_that_was_moved_or_linked_is_still_known(out, tmp_path):
    (tmp_path / "link").symlink_to(out.rename(tmp_path / "moved"))
    publish(tmp_path / "link", NEW)
    assert contents(tmp_path / "moved") == NEW


def test_where_case_is_ignored_a_file_in_other_letters_is_in_the_way(tmp_path, monkeypatch):
    def ignoring_case(path):
        folder = Path(path).parent
        return folder.is_dir() and Path(path).name.lower() in (own.name.lower() for own in folder.iterdir())

    fill(tmp_path, {"A.CSV": "mine"})
    monkeypatch.setattr(os.path, "lexists", ignoring_case)
    with pytest.raises(OutputError, match=r"a\.csv"):
        publish(tmp_path, NEW)
    assert contents(tmp_path) == {"A.CSV": "mine"}


@pytest.mark.parametrize("record", [None, "", "[]", '{"sources": [], "sha256": {"a.csv": "0"}}'])
def test_without_a_sound_record_nothing_is_replaced(out, record):
    shutil.rmtree(out / STATE)
    if record is not None:
        fill(out, {f"{STATE}/files.json": record})
    with pytest.raises(OutputError):
        publish(out, NEW)
    assert contents(out) == OLD


@pytest.mark.parametrize("moves", range(len(OLD) + len(NEW)))
def test_ctrl_c_between_any_two_moves_leaves_the_old_output(out, monkeypatch, moves):
    rename, count = Path.rename, iter(range(100))

    def interrupted(*arguments):
        if next(count) == moves:
            raise KeyboardInterrupt
        return rename(*arguments)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        publish(out, NEW)
    assert contents(out) == OLD
    require_replaceable(out, NAMES)


@pytest.mark.parametrize("moves", [0, 2, 5])
def test_a_kill_never_mixes_two_outputs_and_the_next_start_works(out, moves):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_A_MOVE, out, str(moves)])
    assert killed.returncode == -signal.SIGKILL
    assert len({content[:3] for content in contents(out).values()}) == 1
    require_replaceable(out, NAMES)
    publish(out, NEW)
    assert contents(out) == NEW
    assert not (out / STATE / "draft").exists()


def test_failed_output_is_kept_apart_until_a_success(out):
    for _ in range(2):
        publish(out, NEW, failed=True)
    assert contents(out) == OLD | {f"failed/{name}": content for name, content in NEW.items()}
    publish(out, NEW)
    assert contents(out) == NEW
    assert not (out / "failed").exists()


def test_work_that_breaks_off_leaves_no_folder(tmp_path):
    with pytest.raises(KeyError), replacing(tmp_path / "a" / "b", NAMES):
        raise KeyError
    assert not list(tmp_path.iterdir())


def test_a_second_writer_waits_and_is_then_refused_for_its_other_data(tmp_path):
    refusals = []

    def second():
        with pytest.raises(OutputError, match="other data: first") as refusal:
            publish(tmp_path, NEW, [Source("second", "2")])
        refusals.append(refusal)

    with replacing(tmp_path, NAMES, [Source("first", "1")]) as draft:
        (thread := threading.Thread(target=second)).start()
        fill(draft.path, OLD)
    thread.join()
    assert refusals
    assert contents(tmp_path) == OLD


@pytest.mark.parametrize("new", [new_file, new_folder])
def test_a_new_file_or_folder_appears_whole_and_replaces_nothing(tmp_path, new):
    with pytest.raises(KeyError), new(tmp_path / "a"):
        raise KeyError
    assert not list(tmp_path.iterdir())
    with pytest.raises(OutputError, match="already exists"), new(tmp_path / "a"):
        fill(tmp_path, {"a": "mine"})
    (tmp_path / "link").symlink_to("nowhere")
    with pytest.raises(OutputError, match="already exists"), new(tmp_path / "link"):
        pass
    assert contents(tmp_path) == {"a": "mine"}


@pytest.mark.parametrize("name", ["patients.csv", "labels.csv", "scores.md", "errors.csv", "your_notes.html"])
def test_compare_refuses_at_once_to_write_over_the_users_files(command, tmp_path, name):
    shutil.copy(LETTERS, tmp_path / "letters.csv")
    shutil.copy(LETTERS, tmp_path / name)
    before = contents(tmp_path)
    source = name if name == "patients.csv" else "letters.csv"
    for more in ([], ["--submit"]):
        assert name in command("compare", source, "--out", ".", *more)[0]
    assert contents(tmp_path) == before
    assert not (tmp_path / STATE).exists()


def test_compare_does_not_replace_the_model_that_it_starts_from(command, out):
    assert "is an input" in command("compare", LETTERS, "--model", out / "model", "--out", out)[0]


def test_saving_results_and_showing_a_study_keep_the_users_files(command, tmp_path):
    results = ch.evaluate(LETTERS, [])
    fill(tmp_path / "out", mine := {"scores.csv": "mine", "errors.csv": "mine"})
    with pytest.raises(OutputError, match=r"scores\.csv"):
        results.save(tmp_path / "out")
    with pytest.raises(OutputError, match=r"scores\.csv"):
        Table("scores", pd.DataFrame({"a": [1]}), "").save(tmp_path / "out")
    assert "scores.csv" in command("runs", "show", results.manifest.path.name, "--out", "out")[0]
    assert contents(tmp_path / "out") == mine
    (tmp_path / "out" / "scores.csv").unlink()
    results.save(tmp_path / "out")  # A classifier has no table of this name.
    assert (tmp_path / "out" / "errors.csv").read_text() == "mine"


def test_a_report_is_replaced_only_by_one_on_the_same_data(tmp_path):
    frame, folder = pd.read_csv(LETTERS), tmp_path / "out"
    (first := ch.evaluate(frame, [])).save(folder)
    ch.Results(first.manifest.path).save(folder)
    ch.evaluate(ch.load(frame[::-1], group=False), [], metric="accuracy", train_documents=50).save(folder)
    before = contents(folder)
    other = ch.evaluate(frame[:-9], [])
    for results in (other, ch.Results(other.manifest.path)):
        with pytest.raises(OutputError, match="a report on other data"):
            results.save(folder)
    assert contents(folder) == before


def test_tables_on_registered_corpora_are_replaced_with_a_word(out, capsys):
    publish(out, OLD, [Source("s800", "1", is_own=False)])
    publish(out, NEW, [Source("bc2gm", "2", is_own=False)])
    assert "The tables on s800" in capsys.readouterr().err


def test_a_notebook_checks_its_folder_first_and_a_failed_run_leaves_its_report(tiny, tmp_path, monkeypatch):
    def study(**more):
        given = {"corpora": LETTERS, "models": tiny(), "epochs": 1, "seeds": 1, "train_documents": 16}
        return ch.Study.from_settings(ch.Settings("biobert", out_dir=tmp_path, **given | more))

    results = ch.Results(study().run())
    results.save(folder := results.settings.out_folder)
    before = contents(folder)
    with pytest.raises(OutputError, match="other data"):
        output.require_room(study(corpora=SAMPLE / "sample-cos"))
    with pytest.raises(OutputError, match="from the demo profile"):
        results.save(study(profile="laptop").settings.out_folder)
    output.require_room(longer := study(seeds=2))
    monkeypatch.setattr(Run, "train", None)
    ch.Results(longer.run()).save(folder)
    assert contents(folder).items() >= before.items()
    assert "Failed" in (folder / "failed" / "results.csv").read_text()


@pytest.mark.parametrize(
    "folder", sorted((BUNDLED / "figures" / "laptop").iterdir()), ids=lambda own: own.name
)
def test_a_fresh_clone_can_write_its_committed_tables_again(folder):
    names = output.notebook_files(ch.Settings(folder.name, profile="laptop"), pages=True)
    require_replaceable(folder, [name for name in names if name.endswith((".csv", ".md", ".tex", ".png"))])
    assert {name.partition("/")[0] for name in Record.read(folder).checksums} <= {*names, "failed"}

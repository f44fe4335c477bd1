"""clinhelpers compare, and what any notebook leaves behind when it fails on private notes."""

import json
import os
import re
import shutil
import signal
import subprocess
import zipfile
from html.parser import HTMLParser

import pandas as pd
import pytest
from shell import MARKER, SCRIPTS, assert_no_marker, call, marked_letters, modified, options

from clinhelpers import bundle
from clinhelpers.corpora.shortlist import SHORTLISTS
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.notebook import notebook_names
from clinhelpers.output.record import STATE
from clinhelpers.paths import SAMPLE
from clinhelpers.report.output import notebook_files
from clinhelpers.study.settings import Settings

# Python runs these at the start of every process, the notebook's kernel included.
WATCH = """
import socket, sys
def watch(event, arguments):
    local = event == "socket.connect" and arguments[0].family == socket.AF_UNIX
    if event.removeprefix("socket.") in ("connect", "getaddrinfo", "gethostbyname", "sendto") and not local:
        print(event, arguments, file=open({log!r}, "a"), flush=True)
        raise OSError("no network in this test")
sys.addaudithook(watch)
open({log!r}, "a").close()
"""
BREAK = """
import sys
if "ipykernel_launcher" in " ".join(sys.orig_argv):
    from clinhelpers.study.batch import Batch
    from clinhelpers.study.run import Run
    seen = []
    def train(run, *rest, real=Run.train):
        seen.extend([row.text, row.group] for row in run.splits.train[:1])
        if run.is_seeded and run.seed == 1:
            raise ValueError(seen)
        return real(run, *rest)
    Run.train = train
    if {unforeseen}:
        Batch.require_success = lambda _: int(str(seen))
"""


def hooked(tmp_path, code):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "sitecustomize.py").write_text(code)
    return str(tmp_path / "site")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.lines, self.tags = [], set()
        self.feed(path.read_text().partition("<body")[2].partition(">")[2])

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, text):
        self.lines += [text.strip()] * bool(text.strip())


def test_compare_offline_from_a_bundle_connects_nowhere_and_leaks_nothing(
    tiny, tmp_path, monkeypatch, command
):
    work, names = tmp_path / "bundle", ["owner/first", "owner/second"]
    found = {
        name: Checkpoint(name, tmp_path / tiny(family), "f" * 39 + family[0])
        for name, family in zip(names, ("bert", "roberta"), strict=True)
    }
    monkeypatch.setattr(bundle, "find_checkpoint", found.get)
    assert not command("models", "fetch", *names, "--to", work / "models")[0]
    subprocess.run(["git", "init", "-q", work], check=True)
    (tmp_path / "home").mkdir()
    places = ("HF_HOME", "HF_HUB_CACHE", "XDG_CACHE_HOME", "CLINHELPERS_RUNS", "CLINHELPERS_MODELS")
    for name in (*places, "HF_HUB_OFFLINE"):
        monkeypatch.delenv(name, raising=False)
    environment = {
        "HOME": str(tmp_path / "home"),
        "PYTHONPATH": hooked(tmp_path, WATCH.format(log=str(tmp_path / "attempts"))),
    }
    letters = marked_letters(tmp_path / "letters.csv")
    done = call(
        "clinhelpers",
        "compare",
        letters,
        "--model",
        names[0],
        "--model",
        names[1],
        "-p",
        "seeds",
        2,
        "-p",
        "epochs",
        2,
        cwd=work,
        **environment,
    )
    assert done.stdout.startswith("Notes are split by patient"), done.stderr
    folder = work / "figures" / "own" / "letters-csv"
    answered = call(
        "clinhelpers", "predict", folder, letters, "--out", "runs/answers.csv", cwd=work, **environment
    )
    assert_no_marker(work, done)
    assert_no_marker(tmp_path / "home", answered)
    assert (tmp_path / "attempts").read_text() == ""
    scores = pd.read_csv(folder / "results.csv").query("metric == 'macro_f1'")
    assert scores["model"].tolist() == [*names, "tf-idf", "majority"]
    assert set(scores["protocol"]) == {"5-fold cross-validation"}
    labelled = pd.read_csv(letters)["label"].count()
    assert f"fine-tuned on {labelled} documents" in (folder / "model" / "README.md").read_text()
    assert len(pd.read_csv(work / "runs" / "answers.csv")) == len(pd.read_csv(letters))
    assert subprocess.check_output(["git", "-C", work, "status", "--porcelain"], text=True) == "?? models/\n"


def test_a_report_starts_with_its_caveat_and_keeps_notes_and_labels_as_text(tiny, tmp_path):
    notes = shutil.copytree(SAMPLE / "sample-social-history", tmp_path / "notes")
    for path in notes.rglob("*.txt"):
        path.write_text("<blink>x</blink> $a$ ".join([path.read_text(), ""]))
    for path in notes.rglob("*.ann"):
        path.write_text(re.sub(r"(?m)^(T\d+\t)", r"\1=<blink>\\\\x{", path.read_text()))
    given = {"seeds": 1, "epochs": 2, "folds": 1, "learning_rate": 5e-3}
    done = call(
        "clinhelpers",
        "compare",
        notes,
        "--model",
        tiny(),
        "--show-text",
        "--out",
        "out",
        *options(given),
        cwd=tmp_path,
    )
    assert done.returncode == 0, done.stderr
    page = Page(tmp_path / "out" / "your_notes.html")
    assert "no patient column" in page.lines[0]
    assert any("<blink>x</blink> $a$" in line for line in page.lines)
    assert ("blink" in page.tags, "mark" in page.tags, "comparison" in page.lines) == (False, True, False)
    assert pd.read_csv(tmp_path / "out" / "labels.csv")["Label"].str.startswith("'=<blink>").all()
    assert r"=\textless{}blink\textgreater{}\textbackslash{}" in (tmp_path / "out" / "labels.tex").read_text()
    assert "<blink>" not in (tmp_path / "out" / "model" / "README.md").read_text()


@pytest.mark.parametrize("name", notebook_names())
def test_a_notebook_whose_runs_fail_says_why_exits_non_zero_and_leaks_nothing(tiny, tmp_path, name):
    (work := tmp_path / "work").mkdir()
    letters, unforeseen = marked_letters(tmp_path / "letters.csv"), name in ("biobert", "your_notes")
    given = {"corpora": letters, "models": tiny(), "seeds": 2, "epochs": 1, "folds": 1, "train_documents": 24}
    site = hooked(tmp_path, BREAK.format(unforeseen=unforeseen))
    done = call(
        "clinhelpers", "run", name, *options(given), cwd=work, CLINHELPERS_RUNS="runs", PYTHONPATH=site
    )
    assert_no_marker(work, done, code=1)
    assert ("Error: ValueError in" if unforeseen else "Not every run finished") in done.stderr
    notes = pd.read_csv(next(work.rglob("results.csv"))).groupby("model")["note"].first()
    assert "seed 1: ValueError" in notes[tiny()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("compare a.csv b.csv", "Give one file or folder"),
        ("compare a.csv --executor cloud", "Unknown executor"),
        ("compare a.csv -p slurm time=soon", "time='soon'"),
        ("compare a.csv --out .", "model (not on its record)"),
        ("compare a.csv --metric f2 --dry-run", "f2 is no metric"),
        ("compare a.csv --submit -p download false -p models model", "no config.json"),
    ],
)
def test_a_mistake_is_refused_and_the_users_folder_stays(command, tmp_path, arguments, message):
    shutil.copy(SAMPLE / "sample-smoking" / "letters.csv", tmp_path / "a.csv")
    (tmp_path / "model").mkdir()
    assert message in command(*arguments.split())[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "model"]


def test_a_bundle_has_this_package_and_a_language_stands_for_its_shortlist(
    command, tmp_path, monkeypatch, tiny
):
    monkeypatch.setenv("PIP_NO_DEPS", "1")
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")  # pip reads this as: do without.
    monkeypatch.setattr(bundle, "find_checkpoint", lambda name: Checkpoint(name, tmp_path / tiny(), MARKER))
    assert not command("bundle", "out", "--model", "zh")[0]
    assert (
        "clinhelpers/bundled/notebooks/your_notes.ipynb"
        in zipfile.ZipFile(next(tmp_path.glob("out/wheels/*"))).namelist()
    )
    for candidate in SHORTLISTS["zh"]:
        assert (
            json.loads((tmp_path / "out" / "models" / candidate.name / "config.json").read_text())[
                "model_type"
            ]
            == "bert"
        )


def test_a_report_outlives_a_failure_ctrl_c_and_other_data_and_can_be_extended(tiny, tmp_path):
    def arguments(path, seeds=1):
        given = {"seeds": seeds, "epochs": 1, "folds": 1, "train_documents": 12}
        return ["compare", path, "--model", tiny(), "--out", "out ${HOME} {a}", *options(given)]

    def report():
        return {path: path.read_bytes() for path in modified(out) if not {STATE, "failed"} & set(path.parts)}

    letters, out = marked_letters(tmp_path / "letters.csv"), tmp_path / "out ${HOME} {a}"
    done = call("clinhelpers", *arguments(letters), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    good, runs = report(), modified(tmp_path / "runs")
    expected = notebook_files(Settings("your_notes"), pages=True)
    assert {path.name for path in out.glob("[!.]*")} <= set(expected)

    pd.read_csv(letters)[:-9].to_csv(tmp_path / "other.csv", index=False)
    assert "a report on other data" in call("clinhelpers", *arguments("other.csv"), cwd=tmp_path).stderr
    assert (modified(tmp_path / "runs"), (out / "failed").exists()) == (runs, False)

    site = hooked(tmp_path, BREAK.format(unforeseen=False))
    failed = call("clinhelpers", *arguments(letters, seeds=2), cwd=tmp_path, PYTHONPATH=site)
    assert "Not every run finished" in failed.stderr
    assert "Not every run finished" in (out / "failed" / "your_notes.html").read_text()
    assert report() == good

    slow = [SCRIPTS / "clinhelpers", *map(str, arguments(letters)), "-p", "epochs", "9999"]
    with subprocess.Popen(slow, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True) as running:
        said = b""
        while b"step" not in said and running.poll() is None:
            said += running.stderr.read1()
        os.killpg(running.pid, signal.SIGINT)
        said += running.stderr.read()
    assert (running.returncode, b"Traceback" in said, b"Interrupted" in said) == (130, False, True), said
    assert report() == good

    done = call("clinhelpers", *arguments(letters, seeds=2), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert pd.read_csv(out / "results.csv")["seeds"].max() == 2
    assert not (out / "failed").exists()

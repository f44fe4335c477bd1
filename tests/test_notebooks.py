"""The notebooks, executed."""

import json
import re
import shutil
import subprocess
import zipfile

import nbformat
import pandas as pd
import papermill
import pytest
from shell import MARKER, assert_no_marker, call, modified, options

from clinhelpers.notebook import _write_copies, notebook_names
from clinhelpers.paths import BUNDLED, NOTEBOOKS, SAMPLE
from clinhelpers.report.output import notebook_files
from clinhelpers.study.settings import Parameters, Settings

PAPERS = [name for name in notebook_names() if name != "your_notes"]


@pytest.mark.parametrize("name", notebook_names())
def test_a_notebook_has_one_parameters_cell_and_no_outputs(name):
    cells = [cell for cell in nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells)
    assert [index for index, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", [])] == [0]
    defaults = {}
    exec(cells[0].source, None, defaults)
    assert list(papermill.inspect_notebook(NOTEBOOKS / f"{name}.ipynb")) == list(defaults)
    assert defaults.items() <= Parameters().model_dump().items()


def test_the_demo_learns_and_a_second_execution_trains_nothing(tmp_path, from_hub):
    model = from_hub("sentence-transformers/all-MiniLM-L6-v2").name
    decoy = tmp_path / "jupyter" / "kernels" / "python3"
    decoy.mkdir(parents=True)
    (decoy / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "display_name": "x", "language": "python"})
    )
    first = call("clinhelpers", "run", cwd=tmp_path, JUPYTER_PATH=str(tmp_path / "jupyter"))
    assert first.returncode == 0, first.stderr
    assert "step" in first.stderr
    folder = tmp_path / "figures" / "demo" / "biobert"
    scores = pd.read_csv(folder / "results.csv")
    f1 = scores.query("metric == 'f1'").pivot_table("value", "corpus", "model")
    assert len(f1) == 3
    assert (f1[model] > f1["dictionary"]).all()
    assert scores["published"].isna().all()
    assert "invented" in (folder / "scores.md").read_text()
    folder = folder.with_name("bioclinical_modernbert")
    scores = pd.read_csv(folder / "results.csv").set_index(["metric", "corpus", "model"])["value"]
    assert scores["positive_f1", "sample-chemprot", model] > 0.5
    assert scores["macro_f1", "sample-phenotype", model] > scores["macro_f1", "sample-phenotype", "majority"]
    assert all(scores["f1", f"sample-{name}", model] > 0.8 for name in ("cos", "social-history", "deid"))
    assert pd.read_csv(folder / "truncation.csv")["Cost"].item() > 0
    assert "too long: the model takes 512 tokens" in (folder / "speed.md").read_text()
    folder = folder.with_name("clinical_modernbert")
    scores = pd.read_csv(folder / "results.csv")
    best = scores.groupby(["metric", "corpus", "model"])["value"].max()
    assert best["accuracy", "sample-rct", model] > 0.8
    assert best["auroc", "sample-ed", model] > 0.6
    assert best["ndcg@10", "sample-patients", model] > best["ndcg@10", "sample-patients", "bm25"]
    assert best["purity", "sample-icd", model] > 0.5
    assert all(best["f1", f"sample-i2b2-{year}", model] > 0.3 for year in (2006, 2012, 2014))
    assert "no pretrained masked-language head" in (folder / "top-k.md").read_text()
    assert pd.read_csv(folder / "adaptation.csv")["Gain"].iloc[0] > 0

    folder = folder.with_name("medbert_de")
    scores = pd.read_csv(folder / "results.csv").set_index(["metric", "corpus", "model"])["value"]
    assert all(scores["auroc", f"sample-{name}", model] > 0.65 for name in ("chest-ct", "chest-xray", "ops"))
    assert all(
        scores["token_auroc", f"sample-{name}", model] > 0.9 for name in ("wrist", "ggponc", "letters")
    )
    assert len(pd.read_csv(folder / "trials.csv")) == 4
    assert set(pd.read_csv(folder / "published-order.csv")["Ahead"]) == {"medBERT.de", "medBERT.de-dedup"}
    folder = folder.with_name("cblue")
    row = pd.read_csv(folder / "leaderboard.csv").iloc[0]
    assert row[["sample-cmeee", "sample-chip-cdn", "sample-chip-ctc", "sample-kuake-qic"]].min() > 60
    assert row["sample-cmeie"] > 25
    heads = pd.read_csv(folder / "heads.csv").iloc[0]
    assert heads["Spans, ceiling"] == 100 > heads["Flat tags, ceiling"]
    assert len(zipfile.ZipFile(folder / "submission.zip").namelist()) == 8

    folder = folder.with_name("your_notes")
    assert pd.read_csv(folder / "standing.csv")["Macro F1"].max() > 70
    assert (folder / "model" / "README.md").is_file()

    before = modified(tmp_path / "runs")
    for name in notebook_names():
        written = {path.name for path in folder.with_name(name).glob("[!.]*")}
        assert written <= set(notebook_files(Settings(name), pages=True))
        page = (folder.with_name(name) / f"{name}.html").read_text()
        assert "<mark" in page or name == "your_notes"
        assert 'src="data:image/png' in page
        assert 'src="http' not in page
        second = call(
            "papermill", NOTEBOOKS / f"{name}.ipynb", "again.ipynb", "-p", "out_dir", "again", cwd=tmp_path
        )
        assert second.returncode == 0, second.stderr
        for table in folder.with_name(name).glob("*.csv"):
            assert (tmp_path / "again" / "demo" / name / table.name).read_text() == table.read_text()
    assert modified(tmp_path / "runs") == before

    # A copy of the store is enough, where no checkpoint is at hand.
    shutil.copytree(tmp_path / "runs", tmp_path / "copy", ignore=shutil.ignore_patterns("model"))
    arguments = ["--redraw", "--runs-dir", "copy", "--out", "redrawn"]
    redrawn = call("clinhelpers", "run", *arguments, cwd=tmp_path, HF_HUB_CACHE="empty", HF_HUB_OFFLINE="1")
    assert redrawn.returncode == 0, redrawn.stderr
    for name in PAPERS:
        ours, theirs = (tmp_path / root / "demo" / name for root in ("redrawn", "figures"))
        need_tokenizers = {"lengths.csv", "fertility.csv", "compounds.csv"}
        for table in (own for own in theirs.glob("*.csv") if own.name not in need_tokenizers):
            assert (ours / table.name).read_text() == table.read_text(), table
        assert {path.name for path in ours.glob("*.png")} == {path.name for path in theirs.glob("*.png")}


def test_the_paper_profile_on_restricted_corpora_leaks_no_text(tmp_path, tiny):
    data, work = tmp_path / "data", tmp_path / "work"
    for name in ("phenotype", "deid"):
        for path in shutil.copytree(SAMPLE / f"sample-{name}", data / name).iterdir():
            path.write_text(re.sub(r"\b(the|with|was|is|on|Dr)\b", MARKER, path.read_text()))
    parameters = {
        "corpora": "phenotype-authors,deid-authors,deid",
        "models": tiny("roberta"),
        **{"epochs": 1, "seeds": 2, "learning_rate": "1e-3,3e-3", "recipe": "window=64"},
        **{"timed_lengths": "64,512", "timed_documents": 2, "data_dir": data},
    }
    work.mkdir()
    arguments = options(parameters)
    done = call(
        "clinhelpers",
        "run",
        "bioclinical_modernbert",
        "--profile",
        "paper",
        *arguments,
        cwd=work,
        CLINHELPERS_RUNS="runs",
    )
    assert_no_marker(work, done)
    folder = work / "figures" / "own" / "paper" / "bioclinical_modernbert"
    assert pd.read_csv(folder / "runs.csv")["Window"].tolist() == ["64, truncated", "64, truncated", "64"]
    assert "phenotype-authors" in pd.read_csv(folder / "truncation.csv")["Corpus"].tolist()


def test_a_hospitals_reports_are_searched_and_leak_no_text(tmp_path, tiny):
    data, work = tmp_path / "data", tmp_path / "work"
    for name, copy in {"ops": "ops-surgery", "wrist": "wrist-ner", "chest-ct": "own"}.items():
        for path in shutil.copytree(SAMPLE / f"sample-{name}", data / copy).iterdir():
            path.write_text(re.sub(r"(?<=[ .])[A-Z][a-z]{7}(?=[ .])", MARKER, path.read_text()))
    assert all(MARKER in path.read_text() for path in data.glob("*/[tr][re]*[ns].csv"))
    parameters = {
        **{"corpora": f"ops-surgery,wrist-ner,{data / 'own'}", "empty": "negative", "code_depth": 4},
        **{"models": tiny("roberta"), "epochs": 2, "seeds": 2, "trials": 2, "data_dir": data},
    }
    subprocess.run(["git", "init", "-q", work], check=True)
    arguments = ["--profile", "paper", *options(parameters)]
    assert_no_marker(
        work, call("clinhelpers", "run", "medbert_de", *arguments, cwd=work, CLINHELPERS_RUNS="runs")
    )
    folder = work / "figures" / "own" / "paper" / "medbert_de"
    assert len(pd.read_csv(folder / "trials.csv")) == 6
    assert "5-470" in set(pd.read_csv(folder / "classes.csv")["Class"])
    assert not subprocess.check_output(["git", "-C", work, "status", "--porcelain"])


def test_probes_on_private_notes_and_queries_leak_no_text(tmp_path, tiny):
    data, work = tmp_path / "data", tmp_path / "work"
    copies = {
        "notes": "notes",
        "patients": "search",
        "ed": "mimic-iv-ed",
        "i2b2-2006": "i2b2-2006",
        "conll": "medner",
    }
    for name, copy in copies.items():
        for path in modified(shutil.copytree(SAMPLE / f"sample-{name}", data / copy)):
            path.write_text(re.sub(r"\b(the|with|was|WHITE)\b", MARKER, path.read_text()))
    parameters = {
        "corpora": f"mimic-iv-ed,medner,i2b2-2006,{data / 'search'}",
        **{"texts": data / "notes" / "notes.csv", "terms": data / "medner", "data_dir": data},
        **{"models": f"{tiny(head=True)},{tiny()}", "epochs": 1, "seeds": 1, "learning_rate": "1e-3"},
        **{"adapt_rate": 0.15, "adapt_recipe": "epochs=1", "timed_counts": "1,2", "download": "false"},
    }
    subprocess.run(["git", "init", "-q", work], check=True)
    arguments = ["--profile", "paper", *options(parameters)]
    done = call("clinhelpers", "run", "clinical_modernbert", *arguments, cwd=work, CLINHELPERS_RUNS="runs")
    assert_no_marker(work, done)
    folder = work / "figures" / "own" / "paper" / "clinical_modernbert"
    assert "masking 15%; epochs: 1" in (folder / "adaptation.md").read_text()
    assert "not the paper's MedNER" in (folder / "scores-tagging.md").read_text()
    assert "clinhelpers data fetch icd-9-cm" in (folder / "purity.md").read_text()
    assert not subprocess.check_output(["git", "-C", work, "status", "--porcelain"])


def test_the_paper_profile_on_private_notes_leaks_no_text(tmp_path, tiny):
    work, notes = tmp_path / "work", shutil.copytree(SAMPLE / "sample-pubtator", tmp_path / "notes")
    for path in notes.iterdir():
        text = (
            path.read_text()
            .replace("followed", MARKER)
            .replace("epilepsy", MARKER)
            .replace("Epilepsy", MARKER)
        )
        path.write_text(re.sub(f"(?m)^{path.stem}", MARKER, text))
    subprocess.run(["git", "init", "-q", work], check=True)
    parameters = {
        "corpora": notes,
        "models": f"[{tiny()}]",
        "epochs": 2,
        "seeds": "3,4",
        "learning_rate": "3e-3",
    }
    arguments = options(parameters)
    done = call(
        "clinhelpers", "run", "biobert", "--profile", "paper", *arguments, cwd=work, CLINHELPERS_RUNS="runs"
    )
    assert_no_marker(work, done)
    scores = pd.read_csv(work / "figures" / "own" / "paper" / "biobert" / "results.csv").query(
        "model != 'dictionary'"
    )
    assert scores[["trained_on", "train_documents", "seeds"]].drop_duplicates().to_numpy().tolist() == [
        ["train+validation", 135, 2]
    ]
    assert not subprocess.check_output(["git", "-C", work, "status", "--porcelain"])


def test_a_failing_cell_exits_with_its_cause_and_leaves_the_notebook(tmp_path, tiny):
    (tmp_path / "bad.tsv").write_text(f"a\tO\n{MARKER}\n")
    done = call(
        "clinhelpers",
        "run",
        "biobert",
        "-p",
        "corpora",
        "bad.tsv",
        "-p",
        "models",
        tiny(),
        "--out",
        "out",
        cwd=tmp_path,
    )
    assert done.returncode == 1
    assert "bad.tsv, line 2: expected a word and a tag" in done.stderr
    page = (tmp_path / "out" / "demo" / "biobert" / "failed" / "biobert.html").read_text()
    assert "line 2" in page
    assert MARKER not in page + done.stderr


@pytest.mark.parametrize("program", ["clinhelpers", "papermill"])
def test_a_private_files_name_goes_to_the_terminal_and_into_no_saved_copy(tmp_path, program):
    for folder in ("notes", "work"):
        (tmp_path / folder).mkdir()
    (tmp_path / "notes" / f"Jo {MARKER}.ann").write_text("T1\tProblem 0 4\tgout\n")
    start = ["run", "biobert"] if program == "clinhelpers" else [NOTEBOOKS / "biobert.ipynb", "out.ipynb"]
    done = call(program, *start, "-p", "corpora", tmp_path / "notes", cwd=tmp_path / "work")
    assert (done.returncode, MARKER in done.stderr) == (1, program == "clinhelpers"), done.stderr
    assert "names no private file" in next((tmp_path / "work").rglob("*.ipynb")).read_text()
    assert_no_marker(tmp_path / "work")


def test_a_downloads_progress_bar_leaves_no_trace_and_no_script_in_the_page(tmp_path):
    widget = "application/vnd.jupyter.widget-view+json"
    bar = nbformat.v4.new_output("display_data", {"text/plain": "Fetching", widget: {"model_id": "a"}})
    state = {"widgets": {widget.replace("view", "state"): {"state": {}}}}
    cells = [nbformat.v4.new_code_cell("1", outputs=[bar])]
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=state), executed := tmp_path / "a.ipynb")
    _write_copies(executed)
    assert not re.search("Fetching|unpkg|jupyter-widgets/", executed.with_suffix(".html").read_text())


def test_the_wheel_carries_what_a_run_needs(tmp_path):
    built = call("hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=BUNDLED)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    code = (
        "import clinhelpers as ch, clinhelpers.corpora.published as p, clinhelpers.notebook as n;"
        "print(ch.__file__, n.notebook_names(), ch.Settings('biobert').corpora[0],"
        "len(p.paper_table('biobert')), len(ch.load('sample-i2b2')['test']))"
    )
    done = call("python", "-c", code, cwd=tmp_path, PYTHONPATH=str(tmp_path / "site"))
    assert (
        done.stdout == f"{tmp_path}/site/clinhelpers/__init__.py {notebook_names()} sample-conll 162 90\n"
    ), done.stderr


def test_the_examples_in_the_docs_run(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    example = "".join(re.findall(r"```python(.*?)```", (BUNDLED / "docs" / "api.md").read_text(), re.DOTALL))
    exec(re.sub(r'(?<=")(sentence-transformers|distilbert)/[\w-]+', tiny(head=True), example), {})
    assert {"dictionary", "tf-idf", "'scores':"} <= set(capsys.readouterr().out.split())
    assert (tmp_path / "my-tagger" / "model.safetensors").exists()


@pytest.mark.parametrize(
    ("name", "table", "models"),
    [("bioclinical_modernbert", "speed", 12), ("clinical_modernbert", "latency", 4)],
)
def test_the_paper_profile_with_nothing_at_hand_says_what_is_missing(tmp_path, name, table, models):
    arguments = ["--profile", "paper", "--data-dir", "empty", "-p", "download", "false"]
    done = call("clinhelpers", "run", name, *arguments, cwd=tmp_path, HF_HUB_CACHE="empty")
    assert done.returncode == 0, done.stderr
    folder = tmp_path / "figures" / "paper" / name
    assert pd.read_csv(folder / f"{table}.csv")["Note"].str.contains("not been downloaded").sum() == models
    assert "Apply at" in (folder / "scores-classification.md").read_text()


@pytest.mark.parametrize(("name", "advice"), [("medbert_de", "ask its authors"), ("cblue", "tianchi")])
def test_a_benchmark_without_its_data_says_where_to_get_it(tmp_path, name, advice):
    arguments = ["--profile", "paper", "--data-dir", "empty", "-p", "download", "false"]
    done = call("clinhelpers", "run", name, *arguments, cwd=tmp_path, HF_HUB_CACHE="empty")
    assert done.returncode == 0, done.stderr
    assert advice in (tmp_path / "figures" / "paper" / name / "scores-classification.md").read_text()

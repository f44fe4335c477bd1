"""The command line, and parameters as a person types them."""

import json
import re
import subprocess
import sys

import pytest

import clinhelpers as ch
from clinhelpers.cli import notebooks
from clinhelpers.scoring.metrics import main_metrics
from clinhelpers.study.finding import find_corpus
from clinhelpers.study.settings import Settings


def test_data_check_prints_counts(command, tmp_path):
    (tmp_path / "test.tsv").write_text("a\tB-x\nb\tB-y\n\nc\tB-x\n")
    summary = json.loads(command("data", "check", tmp_path, "--json")[1])
    assert summary["task"] == "tagging"
    assert (
        summary["splits"]["test"].items() >= {"documents": 2, "spans": 3, "labels": {"x": 2, "y": 1}}.items()
    )
    assert "x 2, y 1" in command("data", "check", tmp_path)[1]


def test_data_list_says_what_is_missing_and_how_to_get_it(command, tmp_path):
    lines = {
        line.split()[0]: line for line in command("data", "list", "--data-dir", tmp_path)[1].splitlines()
    }
    assert "clinhelpers data fetch bc2gm" in lines["bc2gm"]
    assert "Apply at" in lines["i2b2-2010"]
    assert lines["sample-conll"].endswith("present")


@pytest.mark.parametrize("predicted", ["a B-x\nb O\n\nc B-x\n", "a B-X\nb O\n\nc B-X\n", "a B\nb O\n\nc B\n"])
def test_one_file_and_two_files_score_alike(command, tmp_path, predicted):
    (tmp_path / "both").write_text("a B-x B-x\nb B-x O\n\nc B-x B-x\n")
    (tmp_path / "gold").write_text("a B-x\nb B-x\n\nc B-x\n")
    (tmp_path / "predicted").write_text(predicted)
    for files in (["both"], ["gold", "predicted"]):
        found = json.loads(command("score", *files, "--json")[1])
        assert [found[metric] for metric in ("precision", "recall", "f1")] == pytest.approx([1, 2 / 3, 0.8])
        assert "80.00" in command("score", *files)[1]


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("a O\nz O\n\nc O\n", "predicted, line 2: the word differs from that in gold, line 2"),
        ("a O\n\nc O\n", "predicted, line 2: the sentence's length differs"),
        ("a O\nb O\n", "gold, line 4: predicted has ended"),
    ],
)
def test_files_that_do_not_line_up_are_refused(command, tmp_path, predicted, message):
    (tmp_path / "gold").write_text("a O\nb O\n\nc O\n")
    (tmp_path / "predicted").write_text(predicted)
    assert message in command("score", "gold", "predicted")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run biobert -p epoch 3", "Did you mean epochs?"),
        ("run biobert -p epochs three", "epochs='three'"),
        ("run biobert -p learning_rate -1", "greater than 0"),
        (
            "run biobert -p train_documents al",
            "train_documents='al': input should be a valid integer, or 'all'.",
        ),
        ("run biobert -p top_codes 0", "greater than 0, or 'all'."),
        ("run biobert -p folds aut", "a valid integer, or 'auto'."),
        ("run biobert -p seeds 1,1", "repeated"),
        ("run biobert -p recipe windo=8", "Did you mean window?"),
        ("run biobert -p epochs", "takes a name and a value"),
        ("run biobert --epochs 3", "Unknown option --epochs"),
        ("run biobert --profile labtop", "Did you mean laptop?"),
        ("run bioburt", "Did you mean biobert?"),
        ("data fetch ncbi", "No corpus is called ncbi"),
        ("score nothing.txt", "nothing.txt: no such file"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_written(command, tmp_path, arguments, message):
    assert message in command(*arguments.split())[0]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("typed", ["a/b,c/d", "a/b, c/d", "[a/b, c/d]", "['a/b', \"c/d\"]", ("a/b", "c/d")])
def test_lists_as_people_type_them(typed):
    assert Settings("biobert", models=typed).models == ["a/b", "c/d"]


@pytest.mark.parametrize(("typed", "seeds"), [("2", [0, 1]), (2, [0, 1]), ("[7]", [7]), ("4,5", [4, 5])])
def test_seeds_as_a_number_or_a_list(typed, seeds):
    assert Settings("biobert", models="a/b", seeds=typed).plans["sample-conll", "a/b"].seeds == seeds


@pytest.mark.parametrize("recipe", ["window=64,truncate=no", '{"window": 64, "truncate": false}'])
def test_a_parameter_wins_over_the_profile(recipe):
    settings = Settings("biobert", profile="paper", learning_rate="3e-5", refit="false", recipe=recipe)
    for plan in settings.plans.values():
        assert (plan.recipe.learning_rate, plan.recipe.window, plan.recipe.truncate) == (3e-5, 64, False)
        assert (plan.refit, plan.recipe.epochs) == (False, 30)


@pytest.mark.parametrize(
    ("typed", "columns"), [("Finding (rash, itch)", ["Finding (rash, itch)"]), ("[a, b]", ["a", "b"])]
)
def test_a_columns_name_is_not_cut_at_a_comma(typed, columns):
    assert Settings("your_notes", label=typed).given.label == columns


def test_compare_passes_on_how_to_read_a_table(command, tmp_path, monkeypatch):
    rows = "".join(f'żółć {n},"a#b, c"\nkaszel {n},a\n' for n in range(10))
    (tmp_path / "a.csv").write_text(f'text,"x, y"\n{rows}', encoding="cp1250")
    found = []
    monkeypatch.setattr(notebooks, "_carry_out", lambda own, *_: found.append(find_corpus("a.csv", own[0])))
    for more in (["--label-separator", "#"], ["--no-label-separator"]):
        assert not command("compare", "a.csv", "--label", "x, y", "--encoding", "cp1250", *more)[0]
    assert [set(corpus.problem.labels) for corpus in found] == [{"a", "b, c"}, {"a", "a#b, c"}]
    assert found[0].documents("all")[0].text == "żółć 0"


def test_the_metrics_that_the_help_offers_are_accepted(command):
    offered = re.search(r"Such as (\w+) or (\w+)\.", " ".join(command("compare", "--help")[1].split()))
    assert set(offered.groups()) <= set(main_metrics(ch.load("sample-smoking").problem))


def test_output_from_a_users_files_stays_out_of_the_committed_folder():
    assert Settings("biobert", profile="laptop").out_folder.parts[-3:] == ("figures", "laptop", "biobert")
    assert Settings("biobert", profile="laptop", corpora="mine.tsv").out_folder.parts[-4:-2] == (
        "figures",
        "own",
    )


def test_reading_and_scoring_never_import_torch():
    modules = (
        "clinhelpers.cli, clinhelpers.corpora.loading, clinhelpers.scoring.tagged, clinhelpers.report.results"
    )
    code = f"import sys, {modules}; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_check_counts_duplicates_within_and_across_splits(command, tmp_path):
    long = " ".join(f"w{n}" for n in range(40))
    (tmp_path / "train.csv").write_text(f"text,label\na b c,x\nA  b c,y\n{long},x\n")
    (tmp_path / "test.csv").write_text(f"text,label\na b c,x\n{long} end,y\nother,x\n")
    found = json.loads(command("data", "check", tmp_path, "--json")[1])["splits"]
    assert found["train"]["duplicates"]["exact"] == {"train": 2, "test": 2}
    assert found["test"]["duplicates"] == {"exact": {"train": 1, "test": 0}, "near": {"train": 1, "test": 0}}
    said = command("data", "check", tmp_path)[1]
    assert "documents of test with only a near-duplicate in train: 1" in said

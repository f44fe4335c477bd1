"""A notebook as a person runs it, cell by cell and out of order, and the errors that it shows."""

import sys

import nbformat
import pytest
import torch
from IPython.core.interactiveshell import InteractiveShell
from shell import MARKER, modified
from traitlets.config import Config

import clinhelpers as ch
from clinhelpers.errors import FormatError, SettingError, explain
from clinhelpers.notebook import notebook_names
from clinhelpers.output.folder import HELD_FOLDER
from clinhelpers.paths import NOTEBOOKS
from clinhelpers.report import output
from clinhelpers.tracebacks import guard_notebook

CELLS = [
    cell.source for cell in nbformat.read(NOTEBOOKS / "biobert.ipynb", 4).cells if cell.cell_type == "code"
]
SETTINGS = 'import clinhelpers as ch\nsettings = ch.Settings.from_notebook("biobert", globals())'


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it.
    yield InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    InteractiveShell.clear_instance()


def run(shell, *cells):
    for cell in cells:
        shell.run_cell(cell, store_history=True).raise_error()


def test_the_demos_results_are_never_saved_as_the_laptops(shell, tiny, tmp_path, capsys):
    small = f"\ncorpora, models, seeds, epochs, train_documents = 'sample-conll', {tiny()!r}, 1, 1, 8"
    demo, laptop = CELLS[0] + small, CELLS[0] + small + "\nprofile, train_documents = 'laptop', 16"
    computing = [cell for cell in CELLS if cell.startswith(("corpus_table", "results =", "published_table"))]
    (saving,) = (cell for cell in CELLS if "results.save" in cell)
    run(shell, laptop, CELLS[1], *computing, saving, demo, CELLS[1], *computing, saving, "mine = results")
    assert shell.user_ns["mine"].settings.given.profile == "demo"
    before = modified(tmp_path / "figures")

    run(shell, laptop, CELLS[1])
    assert "Run all the cells below again" in capsys.readouterr().err
    with pytest.raises(NameError, match="results"):
        run(shell, saving)
    with pytest.raises(SettingError, match="from the demo profile"):
        run(shell, "mine.save(settings.out_folder)")
    with pytest.raises(NameError, match="corpus_table"):  # The demo's would stand among the laptop's.
        run(shell, computing[1], saving)
    assert modified(tmp_path / "figures") == before
    run(shell, *computing, CELLS[1], saving)  # The same parameters again forget nothing.


def test_only_the_parameters_cell_sets_parameters(shell):
    cell = CELLS[0] + "\nroot = 'x'\ndata_dir = root + '/data'\nfolds = 5"
    run(shell, cell, "path, text, epoch = 'plot.png', 'A note.', 7", "profile = 'laptop'", SETTINGS)
    given = shell.user_ns["settings"].given
    assert (given.path, given.text, given.folds, given.data_dir) == (None, None, 5, "x/data")
    assert given.profile == "laptop"


@pytest.mark.parametrize(
    "cells",
    [[CELLS[0] + "\nepoch = 1"], [CELLS[0], "# Parameters\nepoch = 1"], ["profile = 'demo'\nepoch = 1"]],
)
def test_a_misspelt_parameter_is_refused_until_it_is_taken_out(shell, cells):
    with pytest.raises(SettingError, match=r"Unknown setting epoch\. Did you mean epochs"):
        run(shell, *cells, SETTINGS)
    run(shell, CELLS[0], SETTINGS)


def test_a_script_made_from_a_notebook_has_the_same_parameters():
    assert ch.Settings.from_notebook("biobert", {"path": "plot.png", "epochs": 2}).given.path is None
    with pytest.raises(SettingError, match="Did you mean epochs"):
        ch.Settings.from_notebook("biobert", {"epoch": 1})


@pytest.mark.parametrize("name", notebook_names())
def test_every_notebook_checks_its_folder_in_the_cell_that_reads_its_parameters(name):
    (cell,) = (c for c in nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells if "from_notebook" in c.source)
    assert f"output.{output.require_room.__name__}(" in cell.source


@pytest.mark.parametrize("front_end", ["live", "papermill", "command"])
def test_a_private_files_name_reaches_only_a_person(shell, tmp_path, monkeypatch, front_end):
    for suffix in ("ann", "txt"):
        (tmp_path / f"Jo {MARKER}.{suffix}").touch()
    shown = []
    shell.get_parent = lambda: {"content": {"allow_stdin": front_end == "live"}}
    shell._showtraceback = lambda _, value, lines: shown.append((MARKER in value, MARKER in str(lines)))
    if front_end == "command":
        monkeypatch.setenv(HELD_FOLDER, "out")
    guard_notebook(quote=False)
    shell.user_ns["error"] = FormatError(tmp_path / f"Jo {MARKER}.ann", 2, f"not as in Jo {MARKER}.txt")
    shell.run_cell("raise error")
    shell.run_cell("from clinhelpers.output.record import checksum; checksum(error.path.with_suffix('.csv'))")
    assert shown == [(front_end != "papermill", front_end == "live")] * 2


def gpu_fault():
    raise RuntimeError("CUDA error: no kernel image is available\nCUDA kernel errors might be reported later")


def quoting():
    raise RuntimeError(f"HIP fracture of {MARKER}")


@pytest.mark.parametrize(
    ("work", "said"),
    [
        (lambda: torch.nn.Linear(2, 2)(torch.ones(3)), "RuntimeError: mat1 and mat2 shapes cannot be"),
        (lambda: torch.nn.Embedding(2, 2)(torch.tensor([5])), "IndexError: index out of range"),
        (lambda: torch.optim.AdamW([]), "ValueError: optimizer got an empty parameter list"),
        (gpu_fault, "RuntimeError: CUDA error: no kernel image is available"),
        (quoting, "withheld"),
        (lambda: int(MARKER), "withheld"),
    ],
)
def test_errors_from_torch_are_shown_on_one_line_and_others_are_withheld(work, said):
    with pytest.raises((RuntimeError, IndexError, ValueError)) as raised:
        work()
    line = explain(raised.value)
    assert said in line
    assert "\n" not in line
    assert MARKER not in line

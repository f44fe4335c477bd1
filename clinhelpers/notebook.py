"""Executing a notebook headlessly, through papermill."""

import logging
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from nbconvert import HTMLExporter

from clinhelpers.errors import ClinhelpersError, OutputError, SettingError, suggestion
from clinhelpers.kernel import kernel_options
from clinhelpers.output.folder import FAILED, HELD_FOLDER, replacing
from clinhelpers.paths import NOTEBOOKS
from clinhelpers.progress import PLAIN_BARS
from clinhelpers.report.output import notebook_files, require_free_names
from clinhelpers.study.settings import Settings

_WIDGET = "application/vnd.jupyter.widget-view+json"
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


def notebook_names() -> list[str]:
    return sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb"))


def check_parameters(name: str, parameters: Mapping[str, Any]) -> Settings:
    """Refuses a wrong name or value before a kernel starts. papermill would only log an unknown name."""
    if name not in notebook_names():
        raise SettingError(f"Unknown notebook {name}. {suggestion(name, notebook_names())}")
    return Settings(name, **parameters)


def execute(settings: Settings) -> tuple[Path, str]:
    """Runs the notebook, and puts all of its output in place at once, with its executed copy and a page.

    If a cell fails, whatever there is goes to failed/ in the output folder, and earlier output stays.
    Returns the page and, if the notebook has a cell for it, its answer.
    """
    folder, names, page = (
        settings.out_folder,
        notebook_files(settings, pages=True),
        f"{settings.notebook}.html",
    )
    require_free_names(settings, pages=True)
    failure = ""
    try:
        with (
            replacing(folder, names, private=settings.uses_own_files) as draft,
            tempfile.TemporaryDirectory() as scratch,
        ):
            executed = Path(scratch) / f"{settings.notebook}.ipynb"
            failure = _run_cells(settings, executed)
            draft.failed, answer = bool(failure), _write_copies(executed)
            for path in (executed, executed.with_name(page)):
                path.chmod(0o600)  # They may hold text.
                shutil.copy(path, draft.path)
    except OutputError as error:
        raise OutputError(f"{failure}\n{error}".lstrip()) from None
    if failure:
        raise ClinhelpersError(f"{failure}\n(The notebook as far as it ran is {folder / FAILED / page})")
    return folder / page, answer


def _run_cells(settings: Settings, executed: Path) -> str:
    """Returns why the notebook did not get to its end, or nothing if it did."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    environment = {PLAIN_BARS: "1", HELD_FOLDER: str(settings.out_folder.resolve())}
    try:
        with kernel_options(environment, sockets=executed.parent) as kernel:
            papermill.execute_notebook(
                NOTEBOOKS / executed.name,
                executed,
                parameters=settings.given.model_dump(exclude_unset=True),
                progress_bar=False,
                stderr_file=sys.stderr,
                **kernel,
            )
    except papermill.PapermillExecutionError as error:
        cause = _COLOURS.sub("", error.evalue) or error.ename
        if error.ename == OutputError.__name__:  # A folder that was refused gets no page either.
            raise OutputError(cause) from None
        return cause
    except DeadKernelError:
        return (
            "The notebook's kernel was killed, often for lack of memory. Finished runs are stored. "
            "A smaller pack needs less memory: -p recipe pack_tokens=512"
        )
    return ""


def _write_copies(executed: Path) -> str:
    """With a cell tagged as the answer, the page is a report: that comes first, and no code is shown."""
    notebook = nbformat.read(executed, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":  # Progress bars have been seen in the terminal.
            cell.outputs = [output for output in cell.outputs if not _is_progress(output)]
            for error in (output for output in cell.outputs if output.output_type == "error"):
                error.evalue = ""  # It is for the terminal, and may name a private file.
    notebook.metadata.pop("widgets", None)  # For those of a download, the page would fetch a script.
    nbformat.write(notebook, executed)
    answers = [cell for cell in notebook.cells if "answer" in cell.metadata.get("tags", ())]
    if answers:
        rest = (cell for cell in notebook.cells if cell not in answers and not _is_for_programmers(cell))
        notebook.cells = [*answers, *rest]
    bare = dict.fromkeys(["exclude_input", "exclude_input_prompt", "exclude_output_prompt"], bool(answers))
    # Without these scripts, opening the page asks nothing of any server.
    exporter = HTMLExporter(require_js_url="", mathjax_url="", mermaid_js_url="", jquery_url="", **bare)
    page, _ = exporter.from_notebook_node(notebook, {"metadata": {"name": executed.stem}})
    executed.with_suffix(".html").write_text(page, encoding="utf-8")
    return "".join(own["data"]["text/plain"] for cell in answers for own in cell.outputs if "data" in own)


def _is_for_programmers(cell: Any) -> bool:
    has_failed = any(output["output_type"] == "error" for output in cell.get("outputs", ()))
    return "technical" in cell.metadata.get("tags", ()) and not has_failed


def _is_progress(output: Mapping[str, Any]) -> bool:
    return _WIDGET in output.get("data", ()) or (output.get("name") == "stderr" and "\r" in output["text"])

"""Executing a notebook headlessly, through papermill."""

import logging
import os
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import nbformat
import papermill
from ipykernel.kernelspec import get_kernel_dict
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError
from nbconvert import HTMLExporter
from traitlets import default
from traitlets.config import Config

from clinhelpers.errors import ClinhelpersError, SettingError, suggestion
from clinhelpers.paths import NOTEBOOKS
from clinhelpers.progress import PLAIN_BARS
from clinhelpers.report.output import prepare_folder, require_room
from clinhelpers.study.settings import OWN_NOTES, Settings

_WIDGET = "application/vnd.jupyter.widget-view+json"
_COLOURS = re.compile(r"\x1b\[[0-9;]*m")


class _OwnSpec(KernelSpecManager):
    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        return KernelSpec(**get_kernel_dict(), env={PLAIN_BARS: "1"})


class _OwnKernel(AsyncKernelManager):
    """Starts this very interpreter, whichever environment the name "python3" is registered to."""

    @default("kernel_spec_manager")
    def _own_spec(self) -> KernelSpecManager:
        return _OwnSpec()


def _private_transport(folder: str) -> dict[str, str]:
    """On a shared machine, a loopback port would let other users listen to the notebook's output."""
    return {} if os.name == "nt" else {"transport": "ipc", "ip": f"{folder}/kernel"}


def notebook_names() -> list[str]:
    return sorted(path.stem for path in NOTEBOOKS.glob("*.ipynb"))


def check_parameters(name: str, parameters: Mapping[str, Any]) -> Settings:
    """Refuses a wrong name or value before a kernel starts. papermill would only log an unknown name."""
    if name not in notebook_names():
        raise SettingError(f"Unknown notebook {name}. {suggestion(name, notebook_names())}")
    return Settings(name, **parameters)


def execute(settings: Settings) -> tuple[Path, str]:
    """Runs the notebook, and leaves it and an HTML copy in the output folder even if a cell fails.

    Returns that page and, if the notebook has a cell for it, its answer.
    """
    if settings.notebook == OWN_NOTES:
        require_room(settings.out_folder)
    folder = prepare_folder(settings.out_folder, settings.uses_own_files)
    executed = folder / f"{settings.notebook}.ipynb"
    # They may hold text, so only their owner reads them.
    for path in (executed, executed.with_suffix(".html")):
        path.unlink(missing_ok=True)
        path.touch(0o600)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        with tempfile.TemporaryDirectory() as sockets:
            papermill.execute_notebook(
                NOTEBOOKS / executed.name,
                executed,
                parameters=settings.given.model_dump(exclude_unset=True),
                progress_bar=False,
                stderr_file=sys.stderr,
                kernel_manager_class=_OwnKernel,
                config=Config(KernelManager=_private_transport(sockets)),
            )
    except papermill.PapermillExecutionError as error:
        cause = _COLOURS.sub("", error.evalue)
        raise ClinhelpersError(f"{cause}\n(From cell {error.exec_count} of {executed})") from None
    except DeadKernelError:
        raise ClinhelpersError(
            "The notebook's kernel was killed, often for lack of memory. Finished runs are stored. "
            "A smaller pack needs less memory: -p recipe pack_tokens=512"
        ) from None
    finally:
        answer = _write_copies(executed) if executed.stat().st_size else ""
    return executed.with_suffix(".html"), answer


def _write_copies(executed: Path) -> str:
    """With a cell tagged as the answer, the page is a report: that comes first, and no code is shown."""
    notebook = nbformat.read(executed, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code":  # Progress bars have been seen in the terminal.
            cell.outputs = [output for output in cell.outputs if not _is_progress(output)]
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

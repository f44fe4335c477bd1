"""Errors as a notebook shows them: without a note's text and, in a saved copy, without a file's name."""

import os
import sys
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from clinhelpers.errors import ClinhelpersError, FormatError, explain
from clinhelpers.output.folder import HELD_FOLDER

_PACKAGE = str(Path(__file__).parent)
_WITHHELD = "A saved notebook names no private file; clinhelpers data check does."


def guard_notebook(quote: bool) -> None:
    """Errors in the user's own code, which never passed through the package, are shown as always."""

    def show(shell: Any, kind: type, error: Exception, trace: TracebackType, tb_offset: Any = None) -> None:
        frames = traceback.extract_tb(trace)
        if not isinstance(error, ClinhelpersError) and (
            quote or not any(frame.filename.startswith(_PACKAGE) for frame in frames)
        ):
            shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
            return
        places = [] if isinstance(error, ClinhelpersError) else traceback.format_list(frames[1:])
        message = explain(error)
        shown = message if quote or _is_live(shell) else _without_file_names(error)
        # Our own command prints the error's value in the terminal, and removes it from the saved copies.
        value = message if HELD_FOLDER in os.environ else shown
        shell._showtraceback(kind, value, [*places, f"{kind.__name__}: {shown}"])

    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.set_custom_exc((Exception,), show)


def _is_live(shell: Any) -> bool:
    """A front end with a person at it accepts requests for input. papermill and nbconvert do not."""
    return not hasattr(shell, "get_parent") or bool(shell.get_parent().get("content", {}).get("allow_stdin"))


def _without_file_names(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno)
    if not isinstance(error, FormatError):
        return explain(error)
    # The cause may name the files beside this one, or inside it.
    path, cause = error.path, error.cause
    others = path.rglob("*.*") if path.is_dir() else path.parent.glob("*.*")
    for name in sorted({path.name, *(other.name for other in others)}, key=len, reverse=True):
        cause = cause.replace(name, "[a file]") if "." in name.strip(".") else cause
    return f"{FormatError(Path('A file'), error.line, cause.removesuffix('.'))}. {_WITHHELD}"

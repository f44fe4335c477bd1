"""Errors as a notebook shows them: without any message that could quote a note."""

import sys
import traceback
from pathlib import Path
from types import TracebackType
from typing import Any

from clinhelpers.errors import ClinhelpersError, explain

_PACKAGE = str(Path(__file__).parent)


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
        shell._showtraceback(kind, message, [*places, f"{kind.__name__}: {message}"])

    if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
        shell.set_custom_exc((Exception,), show)

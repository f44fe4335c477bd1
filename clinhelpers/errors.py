"""Errors that a user can act on. None of them quotes text from a corpus."""

import os
import re
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Number
from pathlib import Path

_NAME = re.compile(r"[!-~]{0,255}|[./~].{0,255}|.{1,255}\.[a-z]{2,8}")
_GPU_ERROR = re.compile(r"CUDA|cuDNN|CUBLAS|NCCL|NVIDIA|HIP error|MPS backend")
_ADVICE_TO_DEBUG = re.compile(r"\n(Search for `|CUDA kernel errors might|Exception raised from).*", re.DOTALL)


class ClinhelpersError(Exception):
    """The base of every error that is raised on purpose."""


class SettingError(ClinhelpersError, ValueError):
    """An argument or parameter that cannot be used."""


class OutputError(SettingError):
    """A place that cannot be written to without losing what is there."""


class RowError(SettingError):
    """A row of a DataFrame that cannot be used."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause

    def __str__(self) -> str:
        return f"Row {self.row} (counted from 0): {self.cause}."


class FormatError(ClinhelpersError, ValueError):
    """A file that cannot be read as it stands."""

    def __init__(self, path: Path, line: int | None, cause: str) -> None:
        super().__init__(path, line, cause)
        self.path, self.line, self.cause = path, line, cause

    def __str__(self) -> str:
        where = self.path if self.line is None else f"{self.path}, line {self.line}"
        return f"{where}: {self.cause}"


class Unavailable(ClinhelpersError):
    """A corpus or checkpoint that is not at hand. The message says how to get it."""


class TrainingError(ClinhelpersError):
    """A run whose numbers stopped being finite."""


class RunsFailed(ClinhelpersError):
    """Runs that did not finish, while the others did."""


def explain(error: BaseException, quote: bool = False) -> str:
    """One line. An unforeseen error's message may hold a note's text: `quote` adds it on further lines."""
    if isinstance(error, ClinhelpersError):
        return str(error)
    if isinstance(error, OSError) and error.errno:
        is_named = bool(error.filename) and is_quotable(error.filename)
        return os.strerror(error.errno) + f": {error.filename}" * is_named
    if "No space left on device" in str(error):  # Libraries in Rust wrap it in errors of their own.
        return "No space left on device"
    if is_out_of_memory(error):
        return "Memory ran out. A smaller window needs less: -p recipe window=512"
    if _is_from_torch(error):
        return f"{type(error).__name__}: {' '.join(_ADVICE_TO_DEBUG.sub('', str(error)).split())}"
    frames = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" in {Path(frame.filename).name}, line {frame.lineno}" for frame in frames)
    hidden = "Its message is withheld, as it may quote a note; show_text=True (--show-text) shows it."
    return f"{type(error).__name__}{place}." + (f"\n{error}" if quote else f" {hidden}")


def _is_from_torch(error: BaseException) -> bool:
    """Whether torch or a GPU's library raised it. They are given numbers only, so they quote no note."""
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
    raised_in = modules[-1] if modules else ""
    if {raised_in.partition(".")[0], type(error).__module__.partition(".")[0]} & {"torch", "triton"}:
        return True
    # An operator in C++ has no frame, so its error seems to come from the line that called it.
    return type(error) in (RuntimeError, NotImplementedError) and (
        raised_in.startswith(("clinhelpers.", "transformers.models.")) or bool(_GPU_ERROR.search(str(error)))
    )


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an error class for it.
    words = ("out of memory", "allocate memory", "not enough memory")
    return isinstance(error, MemoryError) or any(word in str(error).lower() for word in words)


def is_quotable(value: object) -> bool:
    """Whether a message may repeat an argument: a number, name or path, and nothing that could be a note."""
    if isinstance(value, str):
        return bool(_NAME.fullmatch(value))
    if isinstance(value, dict | list | tuple):
        return all(map(is_quotable, value.items() if isinstance(value, dict) else value))
    return value is None or isinstance(value, Number | os.PathLike)


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that names the closest known name, or all of them."""
    known = list(known)
    close = get_close_matches(name.lower(), known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."

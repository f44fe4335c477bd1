"""A new file or folder, which appears only when it is whole and replaces nothing."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from clinhelpers.errors import OutputError

_DRAFT = ".draft-"


def require_new(path: Path) -> None:
    if os.path.lexists(path):  # A link counts even if it leads nowhere.
        raise _already_exists(path)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yields a draft that only its owner can read, and moves it to `path` if the block succeeds."""
    require_new(path)
    with _scratch(path.parent) as scratch:
        (draft := scratch / path.name).touch(0o600)
        yield draft
        try:
            path.touch(0o600, exist_ok=False)  # Fails if something took the name meanwhile.
        except FileExistsError:
            raise _already_exists(path) from None
        draft.replace(path)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a draft folder, which becomes the new or empty folder `path` if the block succeeds."""
    _require_empty(path)
    with _scratch(path if path.is_dir() else path.parent) as scratch:
        (draft := scratch / "new").mkdir()
        yield draft
        _require_empty(path)
        if not path.is_dir():
            draft.rename(path)
            return
        # The folder itself has to stay: it may be the working folder, a link or a mount point.
        path.chmod(draft.stat().st_mode)
        for entry in list(draft.iterdir()):
            entry.rename(path / entry.name)


def _require_empty(path: Path) -> None:
    if not path.is_dir() or any(not entry.name.startswith(_DRAFT) for entry in path.iterdir()):
        require_new(path)


@contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_DRAFT, dir=parent) as scratch:
        yield Path(scratch)


def _already_exists(path: Path) -> OutputError:
    return OutputError(f"{path} already exists. Choose a new name, or remove it first.")

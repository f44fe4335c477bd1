"""Where bundled files, corpora and stored runs live."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries notebooks/ and data/ inside the package; a checkout has them beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
NOTEBOOKS = BUNDLED / "notebooks"
SAMPLE = BUNDLED / "data" / "sample"
PUBLISHED = BUNDLED / "data" / "published"
SHIPPED_RUNS = BUNDLED / "data" / "runs"

PathLike = str | os.PathLike[str]


def workspace() -> Path:
    """The working folder or, anywhere inside the checkout, its root: Jupyter starts in notebooks/."""
    here = Path.cwd().resolve()
    return BUNDLED if here.is_relative_to(BUNDLED.resolve()) else here


def data_folder(given: PathLike | None = None) -> Path:
    return Path(given or os.environ.get("CLINHELPERS_DATA") or workspace() / "data").expanduser()


def models_folder(given: PathLike | None = None) -> Path:
    return Path(given or os.environ.get("CLINHELPERS_MODELS") or workspace() / "models").expanduser()


def runs_folder(given: PathLike | None = None) -> Path:
    return Path(given or os.environ.get("CLINHELPERS_RUNS") or workspace() / "runs").expanduser()


def private_folder(folder: Path) -> Path:
    """Creates it for its owner alone and ignored by git. One that holds other things keeps its own rules."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if next(folder.iterdir(), None) is None:
        folder.chmod(0o700)
        (folder / ".gitignore").write_text("*\n")
    return folder

"""The folder that a notebook's tables and figures go to."""

from pathlib import Path

_ALWAYS_IGNORED = ".gitignore\n*.ipynb\n*.html\n*.zip\n"


def prepare_folder(folder: Path, own_files: bool) -> Path:
    """Creates the folder and tells git to ignore what may hold text; for a user's own files, everything."""
    is_new = not folder.exists() or not any(folder.iterdir())
    folder.mkdir(parents=True, exist_ok=True)
    rules = folder / ".gitignore"
    # Rules that somebody else wrote, or a folder that holds other things, are not ours to change.
    if is_new or (rules.is_file() and rules.read_text() == _ALWAYS_IGNORED):
        rules.write_text("*\n" if own_files else _ALWAYS_IGNORED)
        if own_files:
            folder.chmod(0o700)
    return folder

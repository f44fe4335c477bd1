"""The folder that a notebook's tables and figures go to."""

from pathlib import Path

from clinhelpers.errors import SettingError

CARD_MARK = "This card was written by clinhelpers"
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


def require_room(folder: Path) -> None:
    """Of a comparison's folder, model/ is replaced only if an earlier comparison left it there."""
    card = folder / "model" / "README.md"
    if card.parent.exists() and not (card.is_file() and CARD_MARK.encode() in card.read_bytes()):
        raise SettingError(
            f"{card.parent} is not from an earlier comparison. Move it, or choose another --out."
        )

"""Gathering all that is needed on a machine that is never online."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from importlib.metadata import distribution, distributions
from pathlib import Path

from clinhelpers.corpora.shortlist import SHORTLISTS
from clinhelpers.encoder.checkpoint import REVISION, Checkpoint, find_checkpoint
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.output.folder import replacing
from clinhelpers.output.new import new_folder
from clinhelpers.paths import BUNDLED


def model_names(names: Iterable[str]) -> list[str]:
    """A language stands for its shortlist."""
    lists: dict[str, list[str]] = {language: [c.name for c in own] for language, own in SHORTLISTS.items()}
    return list(dict.fromkeys(own for name in names for own in lists.get(name, [name])))


def fetch_model(name: str, folder: Path) -> Path:
    """A copy in plain files, which survive any drive or archive, under folder/owner/name."""
    if not ((target := folder / name) / REVISION).is_file():
        if (checkpoint := find_checkpoint(name)).revision is None:
            raise SettingError(f"{name} is a folder already. Copy it as it is.")
        with new_folder(target) as draft:
            for path in filter(Path.is_file, checkpoint.folder.iterdir()):
                shutil.copyfile(path, draft / path.name)
            checkpoint.copy_modules(draft)
            (draft / REVISION).write_text(checkpoint.identity)
    else:  # An older copy may lack the folders of a sentence-transformers checkpoint.
        Checkpoint(name, target, (target / REVISION).read_text().strip()).copy_modules(target)
    return target


def gather_wheels(folder: Path) -> None:
    """Fills folder/wheels with this package and all that it needs, at the versions installed here."""
    pins = {own.name: own.version.partition("+")[0] for own in reversed(list(distributions()))}
    with tempfile.TemporaryDirectory() as scratch, replacing(folder, ["wheels"]) as draft:
        constraints = Path(scratch) / "constraints.txt"
        constraints.write_text("".join(f"{n}=={v}\n" for n, v in pins.items() if n != "clinhelpers"))
        command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--wheel-dir", str(draft.path / "wheels")]
        if subprocess.run(
            [*command, "--constraint", str(constraints), f"clinhelpers[int8,slurm] @ {_source()}"]
        ).returncode:
            raise Unavailable("pip could not gather the wheels. Its own message is above.")


def _source() -> str:
    if (BUNDLED / "pyproject.toml").is_file():
        return BUNDLED.as_uri()
    origin = json.loads(distribution("clinhelpers").read_text("direct_url.json") or "{}")
    if vcs := origin.get("vcs_info"):
        return f"{vcs['vcs']}+{origin['url']}@{vcs['commit_id']}"
    if "url" not in origin:  # Never by name: an index may have a stranger's package under it.
        raise Unavailable(
            "Where this copy was installed from is not known. Run this in a clone of the project."
        )
    return origin["url"]

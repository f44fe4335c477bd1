"""What a run store holds, and taking things out of it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from clinhelpers.errors import FormatError, SettingError
from clinhelpers.study.manifest import Manifest
from clinhelpers.study.store import KEY_LENGTH, Damaged, Store, read_json

_RUN = re.compile(f"[0-9a-f]{{{KEY_LENGTH}}}")
_STUDY = re.compile(rf"study-{_RUN.pattern}\.json")
_SHORTEST_PREFIX = 6


def list_runs(store: Store) -> list[dict[str, Any]]:
    """The oldest first."""
    rows = []
    for folder in _named(store, _RUN):
        run = store[folder.name]
        row = {"key": folder.name, "finished": "", "state": "damaged", "title": "", "bytes": _size(folder)}
        try:
            if run.is_whole:
                row |= {"finished": run.record["finished"], "state": run.state, "title": run.record["title"]}
        except FormatError:
            row["state"] = "of a later format"
        rows.append(row | {"weights": run.weights.is_dir()})
    return sorted(rows, key=lambda row: str(row["finished"]))


def list_studies(store: Store) -> list[dict[str, Any]]:
    """`notebook` names the step of a notebook that last gave it, if any did."""
    steps = {}
    for path in store.folder.glob("step-*.json"):
        with suppress(Damaged):
            if isinstance((step := read_json(path))["value"], str):
                steps[step["value"]] = {"step": step["step"], **step["request"]}
    rows = []
    for path, manifest in _studies(store).items():
        corpora, models = (
            list(dict.fromkeys(getattr(e, own) for e in manifest.entries)) for own in ("corpus", "model")
        )
        own = {"corpora": corpora, "models": models, "runs": len(_keys(manifest))}
        rows.append({"key": path.stem, **own, "notebook": steps.get(path.name)})
    return rows


def find(store: Store, name: str) -> Path:
    """A run's folder or a study's file, by its name or the start of it."""
    start = Path(name).name.removesuffix(".json")
    every = [*_named(store, _RUN), *_named(store, _STUDY)]
    found = [
        path for path in every if path.name.removeprefix("study-").startswith(start.removeprefix("study-"))
    ]
    if len(found) != 1 or len(start.removeprefix("study-")) < _SHORTEST_PREFIX:
        raise SettingError(
            f"{name} is not the key of one run or study in {store.folder}. Give at least its first "
            f"{_SHORTEST_PREFIX} characters, as `clinhelpers runs list` shows them."
        )
    return found[0]


def with_their_runs(store: Store, paths: list[Path]) -> list[Path]:
    """With a study go those of its runs that no other study lists."""
    studies = _studies(store)
    going, staying = (
        {key for path, own in studies.items() if (path in paths) == side for key in _keys(own)}
        for side in (True, False)
    )
    folders = (store[key].folder for key in sorted(going - staying))
    return list(dict.fromkeys([*paths, *filter(Path.exists, folders)]))


def all_runs(store: Store) -> list[Path]:
    return _named(store, _RUN)


def _named(store: Store, pattern: re.Pattern[str]) -> list[Path]:
    return sorted(path for path in store.folder.glob("*") if pattern.fullmatch(path.name))


def _studies(store: Store) -> dict[Path, Manifest]:
    found = {}
    for path in sorted(_named(store, _STUDY), key=lambda path: path.stat().st_mtime):
        with suppress(Damaged):
            found[path] = Manifest.read(path)
    return found


def _keys(manifest: Manifest) -> set[str]:
    keys, store = {key for entry in manifest.entries for key in (*entry.runs, *entry.trials)}, manifest.store
    pooled = (key for entry in manifest.entries if entry.folds > 1 for key in entry.runs if key in store)
    return keys | {fold.folder.name for key in pooled for fold in store[key].folds}


def _size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())

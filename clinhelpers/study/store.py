"""The run store: one folder per run, named by a hash of all that decides its result.

It holds offsets, label indices and ordinals, and never text. docs/runs.md describes the format.
"""

import hashlib
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from clinhelpers.errors import FormatError
from clinhelpers.paths import PathLike, runs_folder

FORMAT_VERSION = 1


def make_key(settings: Any) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class StoredRun:
    folder: Path

    @cached_property
    def record(self) -> dict[str, Any]:
        return read_json(self.folder / "record.json")

    @property
    def weights(self) -> Path:
        return self.folder / "model"

    @property
    def state(self) -> str:
        return next((state for state in ("diverged", "pruned") if self.record.get(state)), "finished")

    @property
    def curve(self) -> list[float]:
        """The validation score after each epoch."""
        return [epoch["validation"] for epoch in self.record.get("epochs", ())]

    @property
    def validation_score(self) -> float | None:
        """Of the epoch that was kept. None if the run diverged."""
        return None if self.state == "diverged" else self.curve[self.record["chosen_epoch"] - 1]

    def table(self, split: str, kind: str) -> pd.DataFrame:
        path = self.folder / f"{split}.{kind}.parquet"
        try:
            return pd.read_parquet(path)
        except (OSError, ValueError):
            raise _damaged(path) from None


class Store:
    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = runs_folder(folder).absolute()

    def __contains__(self, key: str) -> bool:
        return (self.folder / key).is_dir()

    def __getitem__(self, key: str) -> StoredRun:
        return StoredRun(self.folder / key)

    def add_run(self, key: str, record: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
        with self._atomically(self.folder / key) as draft:
            draft.mkdir(mode=0o700)
            _write_json(draft / "record.json", record)
            for name, table in tables.items():
                table.to_parquet(draft / f"{name}.parquet", index=False, compression="zstd")

    def add_weights(self, key: str, save: Callable[[Path], None]) -> None:
        with self._atomically(self[key].weights) as draft:
            save(draft)

    def add_manifest(self, content: Mapping[str, Any]) -> Path:
        path = self.folder / f"study-{make_key(content)}.json"
        if not path.exists():
            with self._atomically(path) as draft:
                _write_json(draft, content)
        return path

    def prepare(self) -> None:
        """Creates the folder, private to its owner and ignored by git, and fails now if it is read-only."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(self.folder.iterdir()):  # A folder that holds other things keeps its own rules.
            self.folder.chmod(0o700)
            (self.folder / ".gitignore").write_text("*\n")
        tempfile.TemporaryFile(dir=self.folder).close()

    @contextmanager
    def _atomically(self, target: Path) -> Iterator[Path]:
        """Yields a draft path, and moves it to `target` only once it is whole and on disk."""
        self.prepare()
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=self.folder) as scratch:
            draft = Path(scratch) / target.name
            yield draft
            for path in filter(Path.is_file, Path(scratch).rglob("*")):
                path.chmod(0o600)
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            try:
                draft.rename(target)
            except OSError:
                if not target.exists():  # Otherwise another process stored the same thing first.
                    raise


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        version = content["format"]
    except (OSError, ValueError, KeyError, TypeError):
        raise _damaged(path) from None
    if version != FORMAT_VERSION:
        cause = (
            f"stored in format {version}, and this clinhelpers reads {FORMAT_VERSION}; upgrade clinhelpers"
        )
        raise FormatError(path, None, cause)
    return content


def _write_json(path: Path, content: Mapping[str, Any]) -> None:
    path.write_text(json.dumps({"format": FORMAT_VERSION, **content}, indent=1) + "\n", encoding="utf-8")


def _damaged(path: Path) -> FormatError:
    return FormatError(path, None, "missing or damaged; remove this run from the store to have it run again")

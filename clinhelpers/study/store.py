"""The run store: one folder per run, named by a hash of all that decides its result.

It holds offsets, label indices and ordinals, and never text. docs/runs.md describes the format.
"""

import hashlib
import io
import json
import os
import re
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd
import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import parquet

from clinhelpers.errors import FormatError
from clinhelpers.paths import PathLike, private_folder, runs_folder

FORMAT_VERSION = 1
KEY_LENGTH = 24
SIZES = ".sizes"  # Of the files of kept weights.
_OWN_WORK = re.compile(f"[0-9a-f]{{{KEY_LENGTH}}}[.-]|(removed|study|step)-")
_FORGOTTEN_AFTER = 14 * 24 * 3600


class Damaged(FormatError):
    def __init__(self, path: Path, *_: object) -> None:
        super().__init__(path, None, "missing or damaged; run its study again to replace it")


def make_key(settings: Any) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:KEY_LENGTH]


@dataclass(frozen=True)
class StoredRun:
    folder: Path

    @cached_property
    def record(self) -> dict[str, Any]:
        return read_json(self.folder / "record.json")

    @property
    def is_whole(self) -> bool:
        """Whether the record and every table are as they were written."""
        try:
            return all(map(self._read, self.record["tables"]))
        except Damaged:
            return False

    @property
    def weights(self) -> Path:
        return self.folder / "model"

    @property
    def has_weights(self) -> bool:
        return (self.weights / SIZES).is_file() and (self.weights / SIZES).read_text() == _sizes(self.weights)

    @property
    def folds(self) -> list["StoredRun"]:
        """The runs that it pools, if it is a cross-validation."""
        return [StoredRun(self.folder.with_name(key)) for key in self.record["settings"].get("folds", ())]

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
        if self.folds:
            return fmean(fold.validation_score or 0 for fold in self.folds)
        return None if self.state == "diverged" else self.curve[self.record["chosen_epoch"] - 1]

    def table(self, split: str, kind: str) -> pd.DataFrame:
        return self.columns(split, kind).to_pandas()

    def columns(self, split: str, kind: str) -> pa.Table:
        """The same without pandas, which takes longer than the reading."""
        content = self._read(f"{split}.{kind}")
        return parquet.ParquetFile(pa.BufferReader(content)).read(use_threads=False)

    def _read(self, name: str) -> bytes:
        path = self.folder / f"{name}.parquet"
        with suppress(OSError):
            if zlib.crc32(content := path.read_bytes()) == self.record["tables"].get(name):
                return content
        raise Damaged(path)


class Store:
    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = runs_folder(folder).absolute()
        self.work = self.folder / ".work"  # Locks, drafts, and the last epochs of unfinished runs.

    def __contains__(self, key: str) -> bool:
        return self[key].is_whole

    def __getitem__(self, key: str) -> StoredRun:
        return StoredRun(self.folder / key)

    @contextmanager
    def claim(self, key: str) -> Iterator[Path]:
        """Waits until no other process works on this run. Yields the path for its last epoch."""
        self.prepare()
        with FileLock(self.work / f"{key}.lock", poll_interval=0.2):
            self._clear(f"{key}-*")
            yield self.work / f"{key}.safetensors"
            self._clear(f"{key}*")

    def add_run(self, key: str, record: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> None:
        with self._atomically(key, self.folder / key) as draft:
            draft.mkdir(mode=0o700)
            checksums = {}
            for name, table in tables.items():
                content = _as_parquet(table)
                (draft / f"{name}.parquet").write_bytes(content)
                checksums[name] = zlib.crc32(content)
            (draft / "record.json").write_bytes(_as_json({**record, "tables": checksums}))
            if key not in self:
                if self[key].has_weights:  # They outlive a damaged table.
                    shutil.copytree(self[key].weights, StoredRun(draft).weights)
                self.discard(self.folder / key)

    def add_weights(self, key: str, save: Callable[[Path], None]) -> None:
        with self._atomically(key, self[key].weights) as draft:
            save(draft)
            (draft / SIZES).write_text(_sizes(draft))
            if not self[key].has_weights:
                self.discard(self[key].weights)

    def add_json(self, name: str, content: Mapping[str, Any]) -> Path:
        path, wanted = self.folder / f"{name}.json", _as_json(content)
        if not (path.exists() and path.read_bytes() == wanted):
            with self._atomically(name, path) as draft:
                draft.write_bytes(wanted)
        return path

    def discard(self, path: Path) -> None:
        """It is gone at once, so that nobody reads half of it."""
        self.work.mkdir(mode=0o700, exist_ok=True)
        with (
            tempfile.TemporaryDirectory(prefix="removed-", dir=self.work) as bin_,
            suppress(FileNotFoundError),
        ):
            path.rename(Path(bin_) / path.name)

    def prepare(self) -> None:
        """Creates the folder, private to its owner and ignored by git."""
        private_folder(self.folder)
        self.work.mkdir(mode=0o700, exist_ok=True)

    def sweep(self, older_than: float = _FORGOTTEN_AFTER) -> None:
        """Removes what runs left behind that nobody has taken up again."""
        for path in self.work.glob("*"):
            with suppress(Timeout, FileNotFoundError):
                if _OWN_WORK.match(path.name) and time.time() - path.stat().st_mtime >= older_than:
                    with FileLock(self.work / f"{path.name[:KEY_LENGTH]}.lock", timeout=0):
                        self._clear(f"{path.name[:KEY_LENGTH]}*")

    def _clear(self, pattern: str) -> None:
        for path in self.work.glob(pattern):
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):  # Windows keeps a lock's file while it is held.
                path.unlink()

    @contextmanager
    def _atomically(self, key: str, target: Path) -> Iterator[Path]:
        """Yields a draft path, and moves it to `target` only once it is whole and on disk."""
        self.prepare()
        with tempfile.TemporaryDirectory(prefix=f"{key}-", dir=self.work) as scratch:
            draft = Path(scratch) / target.name
            yield draft
            for path in filter(Path.is_file, Path(scratch).rglob("*")):
                path.chmod(0o600)
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            try:
                draft.replace(target)
            except OSError:
                if not target.is_dir():  # Otherwise another process stored the same thing first.
                    raise


def read_json(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
        version = content["format"]
    except (OSError, ValueError, KeyError, TypeError):
        raise Damaged(path) from None
    if version != FORMAT_VERSION:
        cause = (
            f"stored in format {version}, and this clinhelpers reads {FORMAT_VERSION}; upgrade clinhelpers"
        )
        raise FormatError(path, None, cause)
    if content.pop("checksum", None) != _checksum(content):
        raise Damaged(path)
    return content


def _as_json(content: Mapping[str, Any]) -> bytes:
    whole = {"format": FORMAT_VERSION, **content}
    return json.dumps(whole | {"checksum": _checksum(whole)}, indent=1).encode() + b"\n"


def _checksum(content: Mapping[str, Any]) -> int:
    return zlib.crc32(json.dumps(content).encode())


def _sizes(folder: Path) -> str:
    return "".join(f"{own.name} {own.stat().st_size}\n" for own in sorted(folder.glob("[!.]*")))


def _as_parquet(frame: pd.DataFrame) -> bytes:
    """Offsets and counts pack best without a dictionary, and pandas' own notes would be half of a file."""
    table, file = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata(), io.BytesIO()
    options = {"use_dictionary": False, "write_statistics": False, "store_schema": False}
    parquet.write_table(table, file, compression="zstd", compression_level=9, **options)
    return file.getvalue()

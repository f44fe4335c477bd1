"""What is known about a registered corpus."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from clinhelpers.paths import SAMPLE, PathLike, data_folder


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str  # Of the file as it is stored, which for a .gz address is after unzipping.


@dataclass(frozen=True)
class Record:
    """Attributes:
    splits: Each split's file or folder, inside the corpus's folder.
    label: The one label of all its entities, for files whose tags are bare or finer than the task's.
    downloads: Files by name. Only a corpus with an open licence has any.
    source: Where to get it by hand.
    test_size: Documents and entities in the test split that the published scores refer to.
    """

    name: str
    title: str
    format: Literal["conll", "pubtator", "i2b2"]
    splits: Mapping[str, str]
    access: Literal["open", "manual", "restricted"]
    licence: str
    credit: str
    label: str | None = None
    downloads: Mapping[str, Download] = field(default_factory=dict)
    source: str = ""
    test_size: tuple[int, int] | None = None
    invented: bool = False

    def folder(self, data_dir: PathLike | None = None) -> Path:
        return (SAMPLE if self.invented else data_folder(data_dir)) / self.name

    def is_present(self, data_dir: PathLike | None = None) -> bool:
        return all((self.folder(data_dir) / path).exists() for path in self.splits.values())

    @property
    def instructions(self) -> str:
        if self.downloads:
            return f"Run: clinhelpers data fetch {self.name}"
        return f"{self.source} Put {', '.join(self.splits.values())} into {self.name}/ in the data folder."

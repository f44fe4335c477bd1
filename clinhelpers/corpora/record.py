"""What is known about a registered corpus, and about a paper's checkpoints."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from clinhelpers.formats.archive import packed_or_not
from clinhelpers.formats.columns import Empty
from clinhelpers.paths import SAMPLE, PathLike, data_folder
from clinhelpers.problem import SEVENTY_PERCENT, HeldOut, Task

GITHUB, PHYSIONET = "https://raw.githubusercontent.com", "https://physionet.org/content"


@dataclass(frozen=True)
class Download:
    url: str
    sha256: str  # Of the file as it is stored, which is unzipped unless its name ends in .gz.


@dataclass(frozen=True)
class Record:
    """Attributes:
    splits: Each split's file or folder inside the corpus's folder, as a glob pattern.
        An archive may be there unpacked instead. If both are, the archive is read.
    empty: What an empty cell of labels means in its layout, if that is known.
    second_parts: For a split that comes in two parts, the pattern of the second.
    stand_ins: For a pattern, others to try in turn if nothing matches it.
    needs: Patterns of the other files that the reader opens.
    reads_in_part: Whether the splits that are there load although others are missing.
    conversion: The function in conversions.py that turns the split "all" into the corpus.
    protocol: The name of its own splits. Empty for the makers' official ones.
    part: Which task it is, of those that its format holds.
    stored_in: Its folder, if it shares the files of another record.
    label: The one label of all its entities, for files whose tags are bare or finer than the task's.
    downloads: Files by name. Only a corpus with an open licence has any.
    source: Where to get it by hand.
    test_size: Documents and, if known, answers in the test split that the published scores refer to.
    """

    name: str
    title: str
    format: str
    splits: Mapping[str, str]
    access: Literal["open", "manual", "restricted"]
    licence: str
    credit: str
    task: Task = "tagging"
    metric: str | None = None
    multi_label: bool = False
    negative: str | None = None
    empty: Empty | None = None
    second_parts: Mapping[str, str] = field(default_factory=dict)
    stand_ins: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    needs: tuple[str, ...] = ()
    reads_in_part: bool = False
    conversion: str = ""
    protocol: str = ""
    part: str = ""
    held_out: HeldOut = SEVENTY_PERCENT
    hidden_test: bool = False
    stored_in: str = ""
    drawn_from: str = ""
    label: str | None = None
    downloads: Mapping[str, Download] = field(default_factory=dict)
    source: str = ""
    test_size: tuple[int, ...] = ()
    invented: bool = False

    def as_the_authors(self, protocol: str, **changes: Any) -> "Record":
        """The same files, prepared and split as a paper's code does it."""
        name, title = f"{self.name}-authors", f"{self.title.rpartition(', ')[0]}, {protocol}"
        return replace(self, name=name, title=title, protocol=protocol, stored_in=self.name, **changes)

    def folder(self, data_dir: PathLike | None = None) -> Path:
        return (SAMPLE if self.invented else data_folder(data_dir)) / (self.stored_in or self.name)

    def paths(self, data_dir: PathLike | None = None) -> dict[str, Path]:
        """The splits whose files are there, each with its first part."""
        return {split: parts[0] for split, parts in self.parts(data_dir).items()}

    def parts(self, data_dir: PathLike | None = None) -> dict[str, list[Path]]:
        """Every part of each split that is there in full."""
        found = {
            split: [self._find(files, data_dir) for files in self._parts_of(split)] for split in self.splits
        }
        return {split: list(filter(None, parts)) for split, parts in found.items() if all(parts)}

    def is_present(self, data_dir: PathLike | None = None) -> bool:
        return all(self._find(files, data_dir) for files in self._patterns)

    def _find(self, files: str, data_dir: PathLike | None) -> Path | None:
        patterns = (form for name in (files, *self.stand_ins.get(files, ())) for form in packed_or_not(name))
        matches = (min(self.folder(data_dir).glob(pattern), default=None) for pattern in patterns)
        return next(filter(None, matches), None)

    def _parts_of(self, split: str) -> list[str]:
        return [parts[split] for parts in (self.splits, self.second_parts) if split in parts]

    @property
    def _patterns(self) -> tuple[str, ...]:
        return (*(files for split in self.splits for files in self._parts_of(split)), *self.needs)

    @property
    def file_names(self) -> list[str]:
        """Its files' patterns, without the folders that they may lie in."""
        return [name for files in self._patterns if (name := files.removeprefix("**/"))]

    @property
    def facts(self) -> dict[str, Any]:
        """What the Corpus takes over."""
        names = ("access", "invented", "metric", "multi_label", "negative", "protocol", "drawn_from")
        return {name: getattr(self, name) for name in (*names, "held_out", "hidden_test")}

    @property
    def instructions(self) -> str:
        if self.downloads:
            return f"Run: clinhelpers data fetch {self.name}"
        files = (
            f"the folder {self.part}"
            if self.part
            else "yours"
            if self.format == "any"
            else ", ".join(self.file_names)
        )
        return f"{self.source} Put {files} into {self.stored_in or self.name}/ in the data folder."


@dataclass(frozen=True)
class Paper:
    """How a paper's table in data/published names what we run.

    Attributes:
        corpora, models: The table's name for each of our corpora and checkpoints that it has.
        metrics: For a corpus whose printed F1 is not our f1, which metric it is.
        recipe: How its scores were obtained.
    """

    name: str
    corpora: Mapping[str, str]
    models: Mapping[str, str]
    recipe: str
    metrics: Mapping[str, str] = field(default_factory=dict)

"""An output folder's record of which files clinhelpers wrote there, and about which data."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

STATE = ".clinhelpers"
# These can hold text and are ignored by git, so they are listed apart: the first list can then be committed.
LOCAL_SUFFIXES = (".ipynb", ".html", ".zip")
SHARED_LIST, _LOCAL_LIST = "files.json", "local.json"


@dataclass(frozen=True)
class Source:
    """A corpus that a report is about.

    Attributes:
        documents: A digest of its texts and labels. It is empty if only stored runs were at hand.
        scored: A digest of the split that was scored.
        is_own: Whether it is the user's own, and not a registered corpus.
    """

    name: str
    documents: str = ""
    scored: str = ""
    is_own: bool = True

    def is_same(self, other: "Source") -> bool:
        if self.documents and other.documents:
            return self.documents == other.documents
        return bool(self.scored) and self.scored == other.scored


@dataclass
class Record:
    """`checksums` are by relative path. A file has two while it is being replaced."""

    folder: Path
    checksums: dict[str, list[str]] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> Self:
        """A missing or damaged list names no file, so that nothing is replaced on its word."""
        record = cls(folder)
        for name in (SHARED_LIST, _LOCAL_LIST):
            with suppress(OSError, ValueError, KeyError, TypeError):
                content = json.loads((folder / STATE / name).read_bytes())
                record.sources += [Source(**source) for source in content["sources"]]
                record.checksums |= {path: digests.split() for path, digests in content["sha256"].items()}
        return record

    def write(self) -> None:
        (self.folder / STATE).mkdir(exist_ok=True)
        for name, sources in ((SHARED_LIST, self.sources), (_LOCAL_LIST, [])):
            listed = sorted(path for path in self.checksums if _list_of(path) == name)
            content = {
                "sources": [asdict(source) for source in sources],
                "sha256": {path: " ".join(self.checksums[path]) for path in listed},
            }
            draft = self.folder / STATE / f"{name}.new"
            draft.write_bytes(json.dumps(content, indent=1).encode() + b"\n")
            draft.replace(draft.with_name(name))

    def is_unedited(self, name: str) -> bool:
        """Whether this is a file that clinhelpers wrote, with the same content as then."""
        path = self.folder / name
        return (
            name in self.checksums
            and path.is_file()
            and not path.is_symlink()
            and checksum(path) in self.checksums[name]
        )


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _list_of(path: str) -> str:
    return _LOCAL_LIST if "/" in path or path.endswith(LOCAL_SUFFIXES) else SHARED_LIST

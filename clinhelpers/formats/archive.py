"""The files below a folder or in an archive. An archive is read into memory in one pass."""

import lzma
import os
import re
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import filterfalse
from pathlib import Path

from clinhelpers.errors import FormatError
from clinhelpers.formats.text import MAX_FILE_BYTES, TOO_LARGE, read_bytes, suffix_of
from clinhelpers.output.record import STATE, Record

_ENDINGS = (".zip", ".tar.gz", ".tgz", ".tar")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, UnicodeError)
_Member = tuple[str, int, Callable[[], bytes] | None]  # Its name, its size and, unless a link, its reader.


@dataclass(frozen=True)
class File:
    """A member's path runs through its archive, as in notes.zip/train/1.xml."""

    path: Path
    packed: bytes | None = field(default=None, repr=False, compare=False)

    def read(self) -> bytes:
        return read_bytes(self.path) if self.packed is None else self.packed


def find_files(folder: Path, *suffixes: str) -> list[Path]:
    """The visible files with these suffixes below a folder, sorted by path, without earlier reports."""
    found, reports = [], set[Path]()
    for parent, folders, names in os.walk(folder):
        if STATE in folders:
            reports |= written_files(Path(parent))
        folders[:] = filterfalse(_is_hidden_name, folders)
        # Comparing names first saves making a Path of each file.
        wanted = (name for name in names if any(suffix in name.lower() for suffix in suffixes))
        found += [Path(parent, name) for name in wanted if not _is_hidden_name(name)]
    visible = (
        path for path in found if suffix_of(path) in suffixes and path.is_file() and path not in reports
    )
    return sorted(visible, key=lambda path: path.parts)


def written_files(folder: Path) -> set[Path]:
    """Those that clinhelpers wrote into an output folder. A user's notes may lie beside them."""
    return {folder / name for name in Record.read(folder).checksums}


def note_files(source: Path, *suffixes: str) -> list[Path]:
    """The files with these suffixes that lie directly in a folder. Any other path stands for itself."""
    if not source.is_dir():
        return [source]
    return [path for path in find_files(source, *suffixes) if path.parent == source and not is_readme(path)]


def is_readme(path: Path) -> bool:
    return bool(re.match("(?i)readme|licen[sc]e", path.name))


def without_suffix(path: Path) -> Path:
    """The path of a.ann or a.ann.gz as a."""
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")


def is_hidden(inner: Path) -> bool:
    return any(map(_is_hidden_name, inner.parts))


def _is_hidden_name(name: str) -> bool:
    """Hidden files and folders hold copies, such as Jupyter's checkpoints, or what macOS knows of a file."""
    return name[0] == "." or name == "__MACOSX"


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_ENDINGS) and path.is_file()


def packed_or_not(name: str) -> list[str]:
    """A name and, if it is an archive's, what a browser or an unpacking tool leaves of it."""
    stems = [name.removesuffix(ending) for ending in _ENDINGS if name.endswith(ending)]
    return [name, *(f"{stem}{ending}" for stem in stems for ending in (".tar", ""))]


def files_in(source: Path, *suffixes: str) -> list[File]:
    """The visible files with these suffixes, sorted by path. Any other file stands for itself."""
    if source.is_dir():
        return [File(path) for path in find_files(source, *suffixes)]
    if not is_archive(source):
        return [File(source)]
    try:
        return [File(path, content) for path, content in sorted(_read_archive(source, suffixes).items())]
    except PermissionError:
        raise FormatError(source, None, "permission denied") from None
    except _DAMAGE:
        raise FormatError(source, None, "the archive is damaged or cut short; get it again") from None
    except RuntimeError:
        raise FormatError(source, None, "the archive is encrypted or unusually packed; unpack it") from None


def files_through_zips(source: Path, *suffixes: str, named: str = "") -> list[File]:
    """Like `files_in`, and also those in a folder's zips, if `named` is found in their names."""
    zips = find_files(source, ".zip") if source.is_dir() else []
    wanted = [path for path in zips if re.search(named, path.name, re.IGNORECASE)]
    return [file for path in (source, *wanted) for file in files_in(path, *suffixes)]


@contextmanager
def unpacked(archive: Path, *suffixes: str) -> Iterator[Path]:
    """Its files with these suffixes, in a private folder that is removed again. Errors name the archive."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        for file in files_in(archive, *suffixes):
            target = root / file.path.relative_to(archive)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.read())
        folder = root
        while len(inside := list(folder.iterdir())) == 1 and inside[0].is_dir():
            folder = inside[0]
        try:
            yield folder
        except FormatError as error:
            inner = error.path.relative_to(root) if error.path.is_relative_to(root) else error.path.name
            raise FormatError(archive / inner, error.line, error.cause) from None


def _read_archive(archive: Path, suffixes: tuple[str, ...]) -> dict[Path, bytes]:
    contents, held = {}, 0
    for name, size, read in (_zip_members if archive.suffix.lower() == ".zip" else _tar_members)(archive):
        inner = Path(*(part for part in re.split(r"[\\/:]", name) if part != ".."))
        if size > MAX_FILE_BYTES:
            raise FormatError(archive / inner, None, TOO_LARGE)
        if suffix_of(inner) not in suffixes or is_hidden(inner):
            continue
        if read is None:
            raise FormatError(archive / inner, None, "it is a link and not a file; unpack the archive")
        if (held := held + max(size, 1024)) > MAX_FILE_BYTES:
            raise FormatError(archive, None, "its notes together are over the limit of 1 GiB; unpack it")
        contents[archive / inner] = read()
    return contents


def _zip_members(path: Path) -> Iterator[_Member]:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            # The index has no checksum. Damage to it changes a name, or makes a comment of later entries.
            archive.open(member).close()
            if b"PK\1\2" in member.comment:
                raise zipfile.BadZipFile
            if not member.is_dir():
                yield member.filename, member.file_size, partial(archive.read, member)


def _tar_members(path: Path) -> Iterator[_Member]:
    with tarfile.open(path) as archive:
        for member in archive:
            if not member.isdir():
                stream = archive.extractfile(member) if member.isfile() else None
                yield member.name, member.size, stream.read if stream else None
        # tarfile takes a broken header for the end, and stops short of the checksum that gzip would verify.
        if set(archive.fileobj.read(2**20)) != {0}:
            raise tarfile.ReadError

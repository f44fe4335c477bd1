"""A folder of output that is written again and again, and may hold the user's files too.

New output is drafted inside the folder's hidden state folder, and moved into place only when it is whole.
"""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filelock import FileLock, Timeout

from clinhelpers.errors import OutputError
from clinhelpers.output.record import LOCAL_SUFFIXES, SHARED_LIST, STATE, Record, Source, checksum

# A command sets this for its notebook's kernel, to the folder whose draft it holds. The kernel adds to that
# draft, and the command moves it into place.
HELD_FOLDER = "CLINHELPERS_HELD_FOLDER"
FAILED = "failed"
ELSEWHERE = "Choose another folder (--out, or out_dir in a notebook)"
_ALWAYS_IGNORED = "".join(f"{rule}\n" for rule in (".gitignore", *(f"*{end}" for end in LOCAL_SUFFIXES)))
_NAMED_AT_MOST = 5


@dataclass
class Draft:
    """Write into `path`. Output that has `failed` goes to failed/, and leaves the last good output alone."""

    path: Path
    failed: bool = False


def require_replaceable(folder: Path, names: Iterable[str]) -> None:
    """Raises unless each of these files and folders is absent, or is clinhelpers' own and unedited."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise OutputError(f"{folder} is not a folder. Choose another place for the output.")
    record, blocked = Record.read(folder), []
    for name in names:
        files = _files(folder, name)
        if (folder / name).is_dir() and not any(own.startswith(f"{name}/") for own in record.checksums):
            files = [name]
        # A hidden file that is not on the record, such as .DS_Store, is in nobody's way.
        blocked += [file for file in files if "/." not in file or file in record.checksums]
    _refuse(record, [name for name in blocked if not record.is_unedited(name)])


def require_same_data(folder: Path, sources: Sequence[Source]) -> None:
    """Raises if the folder holds a report on a corpus of the user's own that is not among these."""
    if lost := [source.name for source in _displaced(Record.read(folder), sources) if source.is_own]:
        raise OutputError(
            f"{folder} holds a report on other data: {', '.join(lost)}, as it was read then. "
            f"{ELSEWHERE}, or move or remove that report."
        )


@contextmanager
def replacing(
    folder: Path, names: Iterable[str], sources: Sequence[Source] | None = None, private: bool | None = None
) -> Iterator[Draft]:
    """Yields a draft, whose files are moved into the folder if the block succeeds.

    Args:
        names: Files and folders of earlier output that are out of date even if the draft has none of them.
        sources: The corpora that the output is about, if it is a report.
        private: Whether git ignores all of a new folder, or only what can hold text. None sets no rule.
    """
    require_replaceable(folder, [])
    draft = Draft(folder / STATE / "draft")
    is_held = os.environ.get(HELD_FOLDER) == str(folder.resolve())
    with nullcontext() if is_held else _new_draft(folder, draft):
        if sources is not None:
            require_same_data(folder, sources)
            Record(draft.path, sources=list(sources)).write()
        yield draft
        if not is_held:
            _publish(folder, draft, list(names), private)


@contextmanager
def _new_draft(folder: Path, draft: Draft) -> Iterator[None]:
    """Holds the folder's lock for as long as the draft exists, so any draft found there is abandoned."""
    created = [path for path in (folder / STATE, folder, *folder.parents) if not path.exists()]
    (folder / STATE).mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / STATE / "lock", poll_interval=0.2)
    try:
        lock.acquire(timeout=2)
    except Timeout:
        print(f"Waiting for another command that is writing to {folder}.", file=sys.stderr)
        lock.acquire()
    try:
        shutil.rmtree(draft.path, ignore_errors=True)
        draft.path.mkdir(mode=0o700, parents=True)
        (folder / STATE / ".gitignore").write_text(f"*\n!{SHARED_LIST}\n")
        yield
    finally:
        shutil.rmtree(draft.path, ignore_errors=True)
        if not (folder / STATE / SHARED_LIST).exists():  # Nothing was ever written, so no trace is left.
            shutil.rmtree(folder / STATE, ignore_errors=True)
            for path in created:
                with suppress(OSError):
                    path.rmdir()
        lock.release()


def _publish(folder: Path, draft: Draft, names: list[str], private: bool | None) -> None:
    record, is_report = Record.read(folder), (draft.path / STATE).exists() and not draft.failed
    sources = _remembered(record, Record.read(draft.path).sources) if is_report else record.sources
    prefix = f"{FAILED}/" if draft.failed else ""
    entries = [entry.name for entry in sorted(draft.path.iterdir()) if entry.name != STATE]
    new = {prefix + file: draft.path / file for entry in entries for file in _files(draft.path, entry)}
    places = {start + name for name in (*names, *entries) for start in (prefix, f"{FAILED}/")}
    old = sorted(file for place in places for file in _files(folder, place) if record.is_unedited(file))
    _refuse(record, [own for name in new if (own := _obstacle(folder, name)) and own not in old])
    displaced = _displaced(record, sources)
    if private is not None:
        _set_git_rules(folder, private)

    # The record is written first and lists both versions, so that a kill leaves only files that it knows.
    checksums = {name: [checksum(path)] for name, path in new.items()}
    both = {name: [*record.checksums.get(name, ()), *own] for name, own in checksums.items()}
    Record(folder, record.checksums | both, list(dict.fromkeys([*record.sources, *sources]))).write()
    # All of the old output leaves before any of the new comes, so the two are never mixed.
    moves = [(folder / name, draft.path / STATE / "old" / name) for name in old]
    try:
        _move_all([*moves, *((path, folder / name) for name, path in new.items())])
    except BaseException:
        record.write()
        raise
    kept = {name: own for name, own in record.checksums.items() if os.path.lexists(folder / name)}
    Record(folder, kept | checksums, sources).write()
    for parent in sorted({parent for name in old for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()
    if displaced:
        listed = ", ".join(source.name for source in displaced)
        print(
            f"The tables on {listed} in {folder} were replaced. Their runs are still stored.", file=sys.stderr
        )


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Makes all of the moves or, after an error or Ctrl-C, none."""
    started = []
    try:
        for source, target in moves:
            target.parent.mkdir(mode=source.parent.stat().st_mode & 0o777, parents=True, exist_ok=True)
            started.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(started):
            if not source.exists():
                target.rename(source)
        raise


def _files(folder: Path, name: str) -> list[str]:
    """The file of this name, or those in the folder of this name. A link is a file, and is not followed."""
    path = folder / name
    if _obstacle(folder, name) != name:
        return []
    if path.is_symlink() or not path.is_dir():
        return [name]
    return [file for entry in sorted(path.iterdir()) for file in _files(folder, f"{name}/{entry.name}")]


def _obstacle(folder: Path, name: str) -> str | None:
    """What has this name already, or what stands where one of its parent folders should be."""
    for parent in reversed(PurePosixPath(name).parents[:-1]):
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            return str(parent)
    return name if os.path.lexists(folder / name) else None


def _refuse(record: Record, names: Iterable[str]) -> None:
    causes = [
        f"{name} ({'edited since it was written' if name in record.checksums else 'not on its record'})"
        for name in dict.fromkeys(names)
    ]
    if causes:
        more = f" and {len(causes) - _NAMED_AT_MOST} more" if len(causes) > _NAMED_AT_MOST else ""
        raise OutputError(
            f"clinhelpers replaces only files that it has a record of writing, and these in {record.folder} "
            "are in the way: "
            f"{', '.join(causes[:_NAMED_AT_MOST])}{more}. "
            f"{ELSEWHERE}, or move them."
        )


def _displaced(record: Record, sources: Sequence[Source]) -> list[Source]:
    """The corpora of the report that is still there, other than these."""
    names = (name for name in record.checksums if not name.startswith(f"{FAILED}/"))
    if not any((record.folder / name).exists() for name in names):
        return []
    return [old for old in record.sources if not any(map(old.is_same, sources))]


def _remembered(record: Record, sources: Sequence[Source]) -> list[Source]:
    """Tables from stored runs alone do not make the record forget what it knew of the same corpus."""
    return [
        source if source.documents else next(filter(source.is_same, record.sources), source)
        for source in sources
    ]


def _set_git_rules(folder: Path, private: bool) -> None:
    """Rules that somebody else wrote, and a folder that holds other things, are left as they are."""
    rules = folder / ".gitignore"
    is_new = all(entry.name == STATE for entry in folder.iterdir())
    if is_new or (
        rules.is_file() and not rules.is_symlink() and rules.read_bytes() == _ALWAYS_IGNORED.encode()
    ):
        rules.write_bytes(b"*\n" if private else _ALWAYS_IGNORED.encode())
        if private:
            folder.chmod(0o700)

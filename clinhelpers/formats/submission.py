"""The zip that CBLUE's leaderboard takes: each test file with its answers filled in."""

import json
import zipfile
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File
from clinhelpers.formats.cblue import ANSWERS, TERM_SEPARATOR, Release, end_is_inclusive
from clinhelpers.formats.records import Entry, read_entries

_LIMIT = 500 * 10**6


class Answered(NamedTuple):
    release: Release
    labels: Collection[str]
    answers: Sequence[list[Any]]


def file_name(release: Release) -> str:
    return f"{release.task}{'-V2' * release.is_v2}_test.json{'l' * (release.task == 'CMeIE')}"


def write_submission(path: Path, tasks: Sequence[Answered]) -> None:
    """CMeEE gets the end convention of the release that it answers."""
    path.touch(0o600, exist_ok=False)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for release, _, answers in tasks:
            archive.writestr(file_name(release), _filled(release, answers))
    check_submission(path, [(release, labels) for release, labels, _ in tasks])


def check_submission(path: Path, tasks: Iterable[tuple[Release, Collection[str]]]) -> None:
    """The official checker's rules: names, every test record, and the form and range of each answer."""
    if path.stat().st_size >= _LIMIT:
        raise FormatError(path, None, "a submission must be under 500 MB")
    with zipfile.ZipFile(path) as archive:
        for release, labels in tasks:
            if (name := file_name(release)) not in archive.namelist():
                raise FormatError(path, None, f"{name} must be at the top of the zip")
            file = File(path / name, archive.read(name))
            lines = file.read().splitlines()
            if release.task == "CMeIE" and not all(line[:1] + line[-1:] == b"{}" for line in lines):
                raise FormatError(file.path, None, "it must have one record a line, and no blank line")
            key, entries = "id" if ANSWERS[release.task] == "label" else "text", list(read_entries(file))
            given, wanted = (
                {entry.content.get(key) for entry in own}
                for own in (entries, read_entries(release.files["test"]))
            )
            if missing := wanted - given:
                raise FormatError(file.path, None, f"{len(missing):,} test records are missing")
            for entry in entries:
                _check_answer(release.task, entry, labels)


def _filled(release: Release, answers: Sequence[list[Any]]) -> str:
    task, records = release.task, []
    inclusive = task == "CMeEE" and end_is_inclusive(list(read_entries(release.files["train"])))
    for entry, own in zip(read_entries(release.files["test"]), answers, strict=True):
        answer: Any
        if task == "CMeEE":
            text = entry.content["text"]
            answer = [
                {"start_idx": start, "end_idx": end - inclusive, "type": label, "entity": text[start:end]}
                for start, end, label, _ in own
            ]
        elif task == "CMeIE":
            answer = [
                t._asdict() | {"object": {"@value": t.object}, "object_type": {"@value": t.object_type}}
                for t in own
            ]
        else:  # One label, or terms. A text without any candidate stands for itself.
            answer = TERM_SEPARATOR.join(own) or entry.content["text"]
        records.append(entry.content | {ANSWERS[task]: answer})
    if task == "CMeIE":
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return json.dumps(records, ensure_ascii=False, indent=2)


def _check_answer(task: str, entry: Entry, labels: Collection[str]) -> None:
    names = []
    if task == "CMeEE":
        for entity in entry.each("entities"):
            entity.get("start_idx", int), entity.get("end_idx", int)
            names.append(entity.get("type", str))
    elif task == "CMeIE":
        for triple in entry.each("spo_list"):
            triple.get("subject", str), triple.inner("object").get("@value", str)
            names.append(triple.get("predicate", str))
    else:
        names += [entry.get(ANSWERS[task], str)] * (task != "CHIP-CDN")
    if not set(names) <= set(labels):
        raise entry.error("an answer is not one of the task's labels")

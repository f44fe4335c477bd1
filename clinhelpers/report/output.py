"""Which files a report consists of, which data it is about, and the checks before it is written."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from clinhelpers.corpus import fingerprint
from clinhelpers.errors import OutputError
from clinhelpers.output.folder import (
    ELSEWHERE,
    FAILED,
    Draft,
    replacing,
    require_replaceable,
    require_same_data,
)
from clinhelpers.output.record import Source
from clinhelpers.problem import Task
from clinhelpers.study.manifest import Manifest
from clinhelpers.study.store import make_key

if TYPE_CHECKING:
    from clinhelpers.study.settings import Settings
    from clinhelpers.study.study import Study

RESULTS = "results.csv"
TABLE_FORMATS = ("csv", "md", "tex")
# Any study can have these. A notebook lists its others at the top of its .toml file.
_TABLES = (
    *("scores", *(f"scores-{task}" for task in get_args(Task))),
    *("types", "gains", "errors", "confusions", "runs", "search", "trials"),
)
_FIGURES = ("scores", "trials")


def file_names(tables: Iterable[str] = (), figures: Iterable[str] = ()) -> list[str]:
    """All that `Results.save` can write when it is given these further tables and figures."""
    return [
        RESULTS,
        *(f"{name}.{suffix}" for name in (*_TABLES, *tables) for suffix in TABLE_FORMATS),
        *(f"{name}.png" for name in (*_FIGURES, *figures)),
    ]


def notebook_files(settings: "Settings", pages: bool = False) -> list[str]:
    """All that a notebook can write. `pages` are its executed copies, which only a command writes."""
    copies = [f"{settings.notebook}.{suffix}" for suffix in ("ipynb", "html")] if pages else []
    output = settings.output
    return [*file_names(output["tables"], output["figures"]), *output.get("other", ()), *copies]


def require_free_names(settings: "Settings", pages: bool = False) -> None:
    """Raises if a notebook's output would replace one of its inputs, or any file that is the user's."""
    folder, names = settings.out_folder, notebook_files(settings, pages)
    for given in (*settings.corpora, *settings.models, *(settings.given.folders or {}).values()):
        path = Path(given).expanduser()
        if path.exists() and any((folder / name).exists() and path.samefile(folder / name) for name in names):
            raise OutputError(
                f"{given} is an input, and the output in {folder} would replace it. {ELSEWHERE}."
            )
    require_replaceable(folder, names)


def require_room(study: "Study") -> None:
    """Raises, before a notebook trains anything, if its output would be refused at the end."""
    assert study.settings is not None
    require_free_names(study.settings)
    if not study.batch.redraws:  # Its corpora need not be at hand.
        require_same_data(study.settings.out_folder, _sources_of_study(study))


@contextmanager
def report_draft(manifest: Manifest, folder: Path, names: Iterable[str]) -> Iterator[Draft]:
    """A draft of output about a study. A notebook in which a run failed leaves the last report alone."""
    study, sources = manifest.study, _sources(manifest)
    settings = study.settings if study else None
    if settings:
        _require_same_profile(settings, folder)
    with replacing(folder, names, sources, private=any(source.is_own for source in sources)) as draft:
        draft.failed = bool(study and settings and study.batch.failures) and (folder / RESULTS).exists()
        yield draft
    if draft.failed:
        print(
            f"A run failed, so the last report stays. The new files go to {folder / FAILED}.", file=sys.stderr
        )


def _require_same_profile(settings: "Settings", folder: Path) -> None:
    place, profile = folder.absolute(), settings.given.profile
    if place.name == settings.notebook and place.parent.name in set(settings.profile_names) - {profile}:
        raise OutputError(
            f"These results are from the {profile} profile, and {folder} is for {place.parent.name}. "
            "After changing a parameter, run all the cells below it again."
        )


def _sources(manifest: Manifest) -> list[Source]:
    sources = {}
    for entry in (entry for entry in manifest.entries if entry.runs):
        digests = manifest.store[entry.runs[0]].record["settings"]["documents"]
        scored = digests.get("test") or digests["validation"]
        sources[entry.corpus] = Source(entry.corpus, scored=scored, is_own=not entry.registered)
    if manifest.study and not manifest.study.batch.redraws:
        for source in _sources_of_study(manifest.study):
            sources[source.name] = replace(source, scored=sources.get(source.name, source).scored)
    return list(sources.values())


def _sources_of_study(study: "Study") -> list[Source]:
    """A corpus is the same data whatever its name, its order, its splits and its patient column."""
    settings, sources = study.settings, []
    for name, corpus in study.loaded.items():
        documents = sorted(fingerprint([row]) for split in corpus for row in corpus.documents(split))
        is_own = not corpus.registered or bool(settings and (settings.given.path or settings.is_own(name)))
        sources.append(Source(name, make_key(documents), fingerprint(study.splits[name].test), is_own))
    if settings:  # The probes' corpora are read later, so they are known by their place.
        for given in filter(None, [settings.given.texts, settings.given.terms]):
            if (path := Path(given).expanduser()).exists():
                sources.append(Source(path.resolve().name, make_key(str(path.resolve()))))
    return sources

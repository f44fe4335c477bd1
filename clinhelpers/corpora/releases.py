"""From the files of one of CBLUE's tasks to a Corpus."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from clinhelpers.corpora.tidy import assemble
from clinhelpers.corpus import Corpus
from clinhelpers.errors import FormatError
from clinhelpers.formats.cblue import Release, read_release, read_vocabulary


def may_be_cblue(path: Path) -> bool:
    return any(re.match("(?i)cmeee|cmeie|chip-|kuake-|cblue", own.name) for own in (path, *path.glob("*")))


def load_release(name: str, release: Release, **facts: Any) -> Corpus:
    notes: Counter[str] = Counter()
    if missing := {"train", "validation"} - release.files.keys():
        folder = next(iter(release.files.values())).path.parent
        raise FormatError(
            folder, None, f"the {min(missing)} file of {release.task} is missing; give the whole folder"
        )
    collection = read_vocabulary(release) if release.task == "CHIP-CDN" else None
    variant = "V2, whose scores do not compare with the paper's" * release.is_v2
    return assemble(
        name, read_release(release, notes), notes, collection=collection, variant=variant, **facts
    )

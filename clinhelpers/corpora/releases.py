"""From the files of one of CBLUE's tasks to a Corpus."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from clinhelpers.corpora.tidy import assemble
from clinhelpers.corpus import Corpus
from clinhelpers.formats.cblue import Release, read_release, read_vocabulary

V2 = "V2, whose scores do not compare with the paper's"


def may_be_cblue(path: Path) -> bool:
    names = (own.name for own in (path, *path.glob("*"), *path.glob("*/*")))
    return any(map(re.compile("(?i)cmeee|cmeie|chip-|kuake-|cblue").match, names))


def load_release(name: str, release: Release, **facts: Any) -> Corpus:
    notes: Counter[str] = Counter()
    collection = read_vocabulary(release) if release.task == "CHIP-CDN" else None
    variant = V2 * release.is_v2
    return assemble(
        name, read_release(release, notes), notes, collection=collection, variant=variant, **facts
    )

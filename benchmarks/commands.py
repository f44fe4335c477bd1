"""Whole commands, from the start of the process to its end."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rows import Row, duration, in_turns

# Arguments, repeats.
CASES = [
    ("--help", 5),
    ("data list", 3),
    ("run biobert --profile laptop --redraw --out {folder}", 1),
]


def seconds(*arguments: object, repeats: int = 1) -> float:
    command = [Path(sys.executable).with_name("clinhelpers"), *map(str, arguments)]
    return in_turns({"": partial(subprocess.run, command, check=True, capture_output=True)}, repeats)[""]


def rows() -> Iterator[Row]:
    for line, repeats in CASES:
        with tempfile.TemporaryDirectory() as folder:
            taken = seconds(*(word.format(folder=folder) for word in line.split()), repeats=repeats)
        work = f"`clinhelpers {line.partition(' --out')[0]}`"
        yield Row(work, duration(taken))

"""Whole commands, from the start of the process to its end."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rows import Row, duration, in_turns

# Arguments, the target in seconds, repeats.
CASES = [
    ("--help", 0.5, 5),
    ("data list", 2, 3),
    ("run biobert --profile laptop --redraw --out {folder}", 30, 1),
]


def seconds(*arguments: object, repeats: int = 1) -> float:
    command = [Path(sys.executable).with_name("clinhelpers"), *map(str, arguments)]
    return in_turns({"": partial(subprocess.run, command, check=True, capture_output=True)}, repeats)[""]


def rows() -> Iterator[Row]:
    for line, target, repeats in CASES:
        with tempfile.TemporaryDirectory() as folder:
            taken = seconds(*(word.format(folder=folder) for word in line.split()), repeats=repeats)
        work = f"`clinhelpers {line.partition(' --out')[0]}`"
        yield Row(work, duration(taken), target=f"{target} s", met=taken <= target)

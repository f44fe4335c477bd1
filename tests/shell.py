"""Running the installed commands, and searching what they leave behind."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd

from clinhelpers.paths import SAMPLE

SCRIPTS = Path(sys.executable).parent
MARKER = "Zyxwoqua"


def call(program, *arguments, cwd, **environment):
    command = [SCRIPTS / program, *map(str, arguments)]
    if "PYTHONPATH" in environment and "PYTHONPATH" in os.environ:  # It may name the checkout under test.
        environment["PYTHONPATH"] += os.pathsep + os.environ["PYTHONPATH"]
    return subprocess.run(command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True)


def options(parameters):
    return [part for pair in parameters.items() for part in ("-p", *pair)]


def modified(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def assert_no_marker(work, done=None, code=0):
    if done:
        assert done.returncode == code, done.stderr
        assert MARKER.lower() not in (done.stdout + done.stderr).lower()
    for path in modified(work):
        content = pd.read_parquet(path).to_csv().encode() if path.suffix == ".parquet" else path.read_bytes()
        assert MARKER.lower().encode() not in (os.fsencode(path) + content).lower(), path


def marked_letters(path):
    """The sample's letters, with the marker in every text and every patient's id."""
    frame = pd.read_csv(SAMPLE / "sample-smoking" / "letters.csv", dtype=str)
    frame.assign(text=f"{MARKER} " + frame["text"], patient_id=MARKER + frame["patient_id"]).to_csv(
        path, index=False
    )
    return path

"""Prints the rows of docs/speed.md, each beside its peers. It needs a quiet machine."""

import argparse
import contextlib
import io
import os
import sys

import bootstrap
import commands
import grid_search
import inference
import long_context
import masked_words
import on_gpu
import training
import transformers
from contenders import describe
from rows import HEADER

from clinhelpers.encoder.device import Hardware
from clinhelpers.progress import PLAIN_BARS

GROUPS = {
    # The groups that report memory come first, because a child process inherits its parent's peak.
    "sentences": training.sentences,
    "notes": training.notes,
    "long-training": long_context.fine_tuning,
    "busy": training.beside_a_busy_core,
    "predict": inference.prediction,
    "embed": inference.embedding,
    "long-note": long_context.one_note,
    "long-notes": long_context.several_notes,
    "rounded": inference.rounded_embedding,
    "int8-loss": inference.int8_loss,
    "int8-vectors": inference.int8_vectors,
    "masked": masked_words.rows,
    "search": grid_search.rows,
    "bootstrap": bootstrap.rows,
    "commands": commands.rows,
    "gpu-sentences": on_gpu.sentences,
    "gpu-notes": on_gpu.notes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", default=list(GROUPS), help=f"any of: {', '.join(GROUPS)}")
    groups, table = parser.parse_args().groups, sys.stdout
    if unknown := set(groups) - GROUPS.keys():
        parser.error(f"unknown group {min(unknown)}")
    os.environ[PLAIN_BARS] = "off"
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    print(*{describe(Hardware.choose(device)): 0 for device in ("cpu", "auto")}, HEADER, sep="\n")
    with contextlib.redirect_stdout(io.StringIO()):  # Trainer prints its logs there.
        for row in (row for group in groups for row in GROUPS[group]()):
            print(row, file=table, flush=True)


if __name__ == "__main__":
    main()

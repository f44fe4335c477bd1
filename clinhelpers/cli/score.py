"""clinhelpers score."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from clinhelpers.cli.shared import AsJson, Encoding, print_table


def score(
    gold: Annotated[Path, typer.Argument(help="CoNLL columns. Alone: word, gold tag and predicted tag.")],
    predicted: Annotated[Path | None, typer.Argument(help="The same words with predicted tags.")] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Count only well-formed IOB2 or IOBES entities.")
    ] = False,
    encoding: Encoding = None,
    as_json: AsJson = False,
) -> None:
    """Entity-level precision, recall and F1, by conlleval's rule."""
    from clinhelpers.formats.decoding import decoding
    from clinhelpers.formats.predictions import read_predictions
    from clinhelpers.scoring.intervals import TOO_FEW_CASES, percent_limits
    from clinhelpers.scoring.tagged import score_tags

    notes: Counter[str] = Counter()
    with decoding(encoding) as decoded:
        sentences = read_predictions(gold, predicted, notes)
    notes.update(decoded.notes)
    sides = ([sentence.tags[side] for sentence in sentences] for side in (0, 1))
    found = score_tags(*sides, strict=strict, groups=[sentence.group for sentence in sentences])
    if as_json:
        print(json.dumps({**found, "notes": notes}, indent=2))
        return
    rows = [("type", "precision", "recall", "F1", "95% interval", "correct", "predicted", "gold")]
    for label, own in [*found["types"].items(), (f"all ({found['rule']})", found)]:
        scores = (f"{100 * own[metric]:.2f}" for metric in ("precision", "recall", "f1"))
        bounds = " to ".join(percent_limits(*own["f1_interval"])) if own["f1_interval"] else TOO_FEW_CASES
        rows.append((label, *scores, bounds, own["correct"], own["predicted"], own["gold"]))  # type: ignore[arg-type]
    print_table(rows, notes)

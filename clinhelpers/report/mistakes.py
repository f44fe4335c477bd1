"""A study's mistakes one by one: as rows, and as highlighted text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from clinhelpers.document import Document
from clinhelpers.report.highlight import Html, gold_and_predicted, message
from clinhelpers.report.outcome import Outcome
from clinhelpers.scoring.mistakes import KINDS

_SIDES = ("gold", "predicted")
_COLUMNS = [
    *("corpus", "model", "seed", "document", "id", "kind", "seen"),
    *(f"{side}_{part}" for side in _SIDES for part in ("start", "end", "label", "text")),
]


def mistake_frame(outcomes: Iterable[tuple[Outcome, Sequence[Document]]]) -> pd.DataFrame:
    """An outcome that comes without documents gets no ids and no text."""
    frame = pd.DataFrame([row for pair in outcomes for row in _rows(*pair)], columns=_COLUMNS)
    return frame.astype({name: "Int64" for name in _COLUMNS if name.endswith(("seed", "start", "end"))})


def mistake_examples(outcome: Outcome, documents: Sequence[Document], per_kind: int) -> Html:
    """Examples of each kind from the first seed, spread evenly over the split."""
    seed = outcome.record["settings"].get("seed")
    mistakes = [row for row in outcome.mistakes() if row["seed"] == seed]
    title = f"Mistakes of {outcome.entry.model} on {outcome.entry.corpus}, {outcome.split} split."
    parts = [message(title).markup]
    for kind in KINDS[1:]:
        own = [row for row in mistakes if row["kind"] == kind]
        for row in own[:: max(len(own) // max(per_kind, 1), 1)][:per_kind]:
            heading = f"{kind} ({'seen' if row['seen'] else 'unseen'} in training)"
            text = documents[row["document"]].text
            parts.append(gold_and_predicted(heading, text, row["gold"], row["predicted"]))
    return Html("".join(parts), title)


def _rows(outcome: Outcome, documents: Sequence[Document]) -> Iterator[dict[str, Any]]:
    for row in (row for row in outcome.mistakes() if row["kind"] != "correct"):
        document = documents[row["document"]] if documents else None
        for side in (side for side in _SIDES if row[side]):
            start, end, label, _ = row[side]
            row |= {f"{side}_start": start, f"{side}_end": end, f"{side}_label": label}
            row[f"{side}_text"] = document and document.text[start:end]
        yield row | {"id": document and document.id}

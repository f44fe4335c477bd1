"""What truncation costs: in text that goes unread, and in score."""

from collections import defaultdict

import numpy as np
import pandas as pd

from clinhelpers.report.cells import interval
from clinhelpers.report.results import Results
from clinhelpers.report.scores import BETTER, verdict
from clinhelpers.report.table import INTERVAL, Table, filled, percent
from clinhelpers.scoring.intervals import difference
from clinhelpers.study.study import Study

_LIMITS = (512, 4096, 8192)


def length_table(study: Study) -> Table:
    """A window that a recipe sets is a limit too."""
    models = defaultdict(list)
    for (corpus, model), lengths in study.lengths.items():
        cells = {"Median": f"{np.median(lengths.lengths):,.0f}", "Longest": f"{lengths.lengths.max():,}"}
        for limit in filter(None, [*_LIMITS, study.plans[corpus, model].recipe.window]):
            shares = (f"{100 * share:.1f}" for share in lengths.beyond(limit) if share is not None)
            cells[f"Beyond {limit:,}"] = " / ".join(shares)
        models[corpus, tuple(cells.items())].append(model)
    rows = [
        {"Corpus": corpus, "Tokenizer of": ", ".join(names), **dict(cells)}
        for (corpus, cells), names in models.items()
    ]
    caption = (
        "Length of the test documents in tokens, and the share (%) of documents / tokens / gold entities "
        "that a cut at each limit would leave unread, wholly or in part."
    )
    invented = any(corpus.invented for corpus in study.loaded.values())
    return Table(
        "lengths",
        pd.DataFrame(rows).fillna(""),
        caption,
        ["The sample data is invented (model-written)."] * invented,
    )


def truncation_table(results: Results, reversed_results: Results) -> Table:
    """Takes the results of a study, and of its `with_truncation_reversed`."""
    originals = {(outcome.entry.corpus, outcome.entry.model): outcome for outcome in results.outcomes}
    rows = []
    for other in (outcome for outcome in reversed_results.outcomes if outcome.seeded):
        pair = originals[other.entry.corpus, other.entry.model], other
        whole, cut = sorted(pair, key=lambda outcome: outcome.record["settings"]["recipe"]["truncate"])
        gain = difference(whole.scores(), cut.scores())
        found = verdict(pair, gain)
        ceilings = (percent(outcome.facts.get("ceiling_f1")) for outcome in (whole, cut))
        rows.append(
            whole.cells
            | {
                "Window": cut.record["settings"]["recipe"]["window"],
                "Metric": whole.problem.metric,
                "Whole": percent(whole.scores().values[0].mean()),
                "Truncated": percent(cut.scores().values[0].mean()),
                "Cost": percent(gain.value),
                INTERVAL: interval(gain),
                "Verdict": f"{'whole' if gain.value > 0 else 'truncated'} is better"
                if found == BETTER
                else found,
                "Ceilings": " / ".join(filter(None, ceilings)),
            }
        )
    if not rows:
        return Table("truncation", pd.DataFrame(), "Every test document fits every model's window.")
    columns = [
        *(
            "Corpus",
            "Model",
            "Window",
            "Metric",
            "Whole",
            "Truncated",
            "Cost",
            INTERVAL,
            "Verdict",
            "Ceilings",
        ),
        *("Seeds", "Training documents"),
    ]
    caption = (
        f"Scores (%) when long documents are read whole, in windows, or cut after the first. {results.data}"
    )
    notes = ["The cut applies in training too, at the same learning rate. The gold answers are never cut."]
    return Table("truncation", filled(rows, columns), caption, notes)

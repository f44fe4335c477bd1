"""Paired tests of stated comparisons: of two models, and of two heads."""

from collections.abc import Mapping, Sequence

import pandas as pd

from clinhelpers.report.cells import interval
from clinhelpers.report.results import Results
from clinhelpers.report.scores import BETTER, corrected, verdict
from clinhelpers.report.table import INTERVAL, Table, filled, p_value, percent
from clinhelpers.scoring.intervals import difference


def claim_table(
    results: Results, claims: Mapping[str, Sequence[Sequence[str]]], name: str = "claims"
) -> Table:
    """For each claim, pairs of models of which the first should be better. They are tested where both ran."""
    rows = []
    found = {(outcome.entry.corpus, outcome.entry.model): outcome for outcome in results.outcomes}
    for claim, models in claims.items():
        pairs = [
            (outcome, found[corpus, second])
            for first, second in models
            for (corpus, model), outcome in found.items()
            if model == first and (corpus, second) in found
        ]
        gains = [difference(first.scores(), second.scores()) for first, second in pairs]
        for pair, gain in zip(pairs, corrected(gains), strict=True):
            sizes = " and ".join(f"{outcome.record['train_documents']:,}" for outcome in pair)
            rows.append(
                pair[0].cells
                | {"Claim": claim, "Against": pair[1].entry.model, "Metric": pair[0].problem.metric}
                | {"Gain": percent(gain.value), INTERVAL: interval(gain), "p": p_value(gain.p)}
                | {"Verdict": verdict(pair, gain).replace(BETTER, "better" if gain.value > 0 else "worse")}
                | {"Training documents": sizes}
            )
        if not pairs:
            rows.append({"Claim": claim, "Verdict": f"not checked: it needs {' and '.join(models[0])}"})
    columns = ["Claim", "Corpus", "Metric", "Model", "Against", "Gain", INTERVAL, "p", "Verdict", "Seeds"]
    caption = f"Paired differences in points, with Holm's p over the rows of a claim. {results.data}"
    return Table(name, filled(rows, [*columns, "Training documents"]), caption)


def head_table(results: Results, flat: Results) -> Table:
    """Takes the results of a study, and of its `with_flat_tags`."""
    rows = []
    found = {(outcome.entry.corpus, outcome.entry.model): outcome for outcome in results.outcomes}
    for other in (outcome for outcome in flat.outcomes if outcome.seeded):
        pair = found[other.entry.corpus, other.entry.model], other
        gain = difference(pair[0].scores(), pair[1].scores())
        row = {"Corpus": other.entry.corpus, "Model": other.entry.model}
        for title, outcome in zip(("Spans", "Flat tags"), pair, strict=True):
            row[title] = percent(outcome.scores().values[0].mean())
            row[f"{title}, ceiling"] = percent(outcome.facts["ceiling_f1"])
        said = verdict(pair, gain).replace(BETTER, "spans win" if gain.value > 0 else "flat tags win")
        rows.append(
            row | {"Gain": percent(gain.value), INTERVAL: interval(gain), "Verdict": said} | other.cells
        )
    caption = (
        f"Entity F1 (%) with each head, by the same recipe. A ceiling is a perfect model's. {results.data}"
    )
    return Table("heads", pd.DataFrame(rows), caption)

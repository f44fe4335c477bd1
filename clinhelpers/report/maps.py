"""Maps of classes, and the purity of their neighbourhoods."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from clinhelpers.probes.maps import NEIGHBOURS, PURITIES, purity
from clinhelpers.report.cells import interval_note, with_interval
from clinhelpers.report.scores import tidy
from clinhelpers.report.table import INVENTED, Table, filled, percent
from clinhelpers.scoring.intervals import Estimate, estimate
from clinhelpers.study.measurements import Measurement

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = dict(zip(PURITIES, ("Purity", "Purity, other categories only"), strict=True))


def purity_table(found: Sequence[Measurement]) -> Table:
    rows = []
    for one in found:
        row = {"Model": one.model, "Pooling": one.settings.get("pooling"), "Note": one.unavailable}
        for name, title in _TITLES.items() if one.run else ():
            score = estimate(purity(_points(one), name))
            row[title] = with_interval(score)
        rows.append(row)
    if found[-1].run:
        shares = _points(found[-1])["label"].value_counts(normalize=True)
        rows.append({"Model": "chance", "Purity": percent((shares**2).sum())})
    caption = (
        f"Of a code's {NEIGHBOURS} nearest by cosine, the share (%) in its own chapter, with a 95% interval "
        f"over three-digit categories. {_data(found)}"
    )
    return Table("purity", filled(rows, ["Model", "Pooling", *_TITLES.values(), "Note"]), caption)


def map_figure(found: Sequence[Measurement]) -> "Figure":
    from clinhelpers.report.probe_figures import map_panels  # seaborn takes a second to import.

    panels = {}
    for one in found:
        if one.run and one.settings:
            points, labels = _points(one), dict(enumerate(one.run.record["labels"]))
            title = f"{one.model}\npurity {100 * points['purity'].mean():.1f}%"
            panels[title] = points.assign(label=pd.Categorical(points["label"].map(labels), labels.values()))
    return map_panels(panels, f"t-SNE of the codes' titles, coloured by chapter. {_data(found)}")


def score_rows(found: Sequence[Measurement]) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for one in found:
        pooling = f", {one.settings['pooling']} pooling" if one.settings else ""
        row = {"corpus": one.corpus, "protocol": f"{NEIGHBOURS} neighbours{pooling}", "split": "all"}
        for name in PURITIES:
            score = estimate(purity(_points(one), name)) if one.run else Estimate(math.nan)
            notes = [one.unavailable or "invented data" * one.invented, interval_note(score)]
            note = "; ".join(filter(None, notes))
            rows.append({**row, "model": one.model, "metric": name, **vars(score), "note": note})
    return tidy(rows)


def _points(one: Measurement) -> pd.DataFrame:
    assert one.run is not None
    return one.run.table("all", "points")


def _data(found: Sequence[Measurement]) -> str:
    last = found[-1]
    if last.run is None:
        return "Nothing was mapped."
    return f"{len(_points(last)):,} codes of {last.corpus}." + f" {INVENTED}" * last.invented

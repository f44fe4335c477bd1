"""Top-k accuracy as tables, as a figure and as rows of results.csv."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from clinhelpers.errors import Unavailable
from clinhelpers.probes.blanks import fill_mask
from clinhelpers.probes.masked import KS, Masking, top_k
from clinhelpers.report.cells import interval, interval_note, with_interval
from clinhelpers.report.scores import ranked_pairs, significance, tidy
from clinhelpers.report.table import INTERVAL, INVENTED, Table, filled, p_value, percent
from clinhelpers.scoring.intervals import Scores, difference, estimate
from clinhelpers.study.measurements import Measurement
from clinhelpers.study.probes import Probes
from clinhelpers.tasks.masking import WHOLE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TOPS = {k: f"Top-{k}" for k in KS}


def piece_table(found: Sequence[Measurement]) -> Table:
    own = [one for one in found if one.settings["masking"] in WHOLE or one.settings["rate"] == Masking().rate]
    caption = "Masked pieces (%) among the k best guesses. Do not compare these across vocabularies."
    return _table("top-k", own, False, caption)


def whole_table(found: Sequence[Measurement]) -> Table:
    caption = "Words or spans (%) all of whose pieces are among the k best guesses. All models get the same."
    return _table("top-k-whole", [one for one in found if one.settings["masking"] in WHOLE], True, caption)


def whole_gains(found: Sequence[Measurement]) -> Table:
    rows = []
    for scheme in WHOLE:
        scores = [
            (one, _scores(one, 1, True)) for one in found if one.run and one.settings["masking"] == scheme
        ]
        for (first, second), gain in ranked_pairs(scores):
            rows.append(
                _head(first)
                | {
                    "Against": second.model,
                    "Gain": percent(gain.value),
                    INTERVAL: interval(gain),
                }
                | {"p": p_value(gain.p), "Verdict": significance(gain)}
            )
    caption = f"Paired differences in whole top-1 accuracy, in points, with Holm's p. {_data(found)}"
    return Table("top-k-gains", pd.DataFrame(rows), caption)


def adaptation_table(found: Sequence[Measurement]) -> Table:
    """Takes `Probes.adaptation`."""
    if not found:
        return Table(
            "adaptation", pd.DataFrame(), "This needs texts, and a model with a masked-language head."
        )
    rows, half = [], len(found) // 2
    for pair in zip(found[:half], found[half:], strict=True):
        whole = pair[0].settings["masking"] in WHOLE
        for k, title in _TOPS.items():
            before, after = (_scores(one, k, whole) for one in pair)
            gain = difference(after, before)
            rows.append(
                _head(pair[0])
                | {"Score": f"{title}, {'whole words' if whole else 'pieces'}"}
                | {"Before": percent(before.values[0, 0]), "After": percent(after.values[0, 0])}
                | {"Gain": percent(gain.value), INTERVAL: interval(gain)}
            )
    record = found[-1].settings["adapted"]
    rates, recipe = record["settings"]["rate"], record["settings"]["recipe"]
    note = (
        f"Trained on {record['train_documents']:,} documents of the training split, masking "
        f"{' falling to '.join(f'{rate:.0%}' for rate in rates)}; epochs: {recipe['epochs']}, learning rate "
        f"{recipe['learning_rate']:g}. One seed, so the interval is test noise only."
    )
    caption = f"Accuracy (%) on the same masks, before and after continued pre-training. {_data(found)}"
    return Table("adaptation", pd.DataFrame(rows), caption, [note])


def rate_figure(found: Sequence[Measurement]) -> "Figure":
    from clinhelpers.report.probe_figures import rate_curves  # seaborn takes a second to import.

    plain = [one for one in found if one.run and one.settings["masking"] == "tokens"]
    rows = [
        {"model": one.model, "rate": one.settings["rate"], "k": k, **vars(estimate(_scores(one, k, False)))}
        for one in plain
        for k in KS
    ]
    corpus = f"Plain masking of {plain[0].corpus}, with 95% intervals. " if plain else "Nothing was probed. "
    caption = f"{corpus}Compare the slopes: the heights also depend on each vocabulary. {_data(plain)}"
    return rate_curves(pd.DataFrame(rows, columns=["model", "rate", "k", "value", "low", "high"]), caption)


def guess_table(probes: Probes, text: str) -> Table:
    rows = []
    for model, checkpoint in probes.ready.items():
        try:
            found = fill_mask(checkpoint.folder, text, device=probes.device)
        except Unavailable:  # It has no head, which the tables of top-k say.
            continue
        for blank, own in found.groupby("blank"):
            guesses = (f"{row['piece']} {row['probability']:.0%}" for row in own.to_dict("records"))
            rows.append({"Model": model, "Blank": blank, "Guesses": ", ".join(guesses)})
    return Table("guesses", pd.DataFrame(rows), "Each model's five best pieces, with their probabilities.")


def score_rows(found: Sequence[Measurement]) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for one in found:
        adapted = one.settings.get("adapted", {})
        protocol = f"masking {_masking(one)}" + ", after continued pre-training" * bool(adapted)
        row = {"corpus": one.corpus, "protocol": protocol, "split": "test", "model": one.model}
        if one.run is None:
            rows.append(row | {"metric": "top1", "note": one.unavailable})
            continue
        facts = {"seeds": 1, "train_documents": adapted.get("train_documents", 0)}
        for whole in [False, *[True] * (one.settings["masking"] in WHOLE)]:
            for k in KS:
                score = estimate(_scores(one, k, whole))
                note = "; ".join(filter(None, ["invented data" * one.invented, interval_note(score)]))
                rows.append(
                    {**row, **facts, **vars(score), "metric": f"{'whole_' * whole}top{k}", "note": note}
                )
    return tidy(rows)


def _table(name: str, found: Sequence[Measurement], whole: bool, caption: str) -> Table:
    rows: list[dict[str, Any]] = []
    for one in sorted(found, key=lambda one: [own.settings for own in found].index(one.settings)):
        if one.run:
            scores = {title: estimate(_scores(one, k, whole)) for k, title in _TOPS.items()}
            count = (one.run.table("test", "ranks")["whole"] == whole).sum()
            cells = {title: with_interval(own) for title, own in scores.items()}
            rows.append(
                _head(one) | cells | {"Masked": f"{count:,}", "Documents": one.run.record["documents"]}
            )
    reasons = dict.fromkeys(one.unavailable for one in found if one.unavailable)
    rows += [{"Model": "not run", "Note": reason} for reason in reasons]
    columns = ["Corpus", "Masking", "Model", *_TOPS.values(), "Masked", "Documents", "Note"]
    return Table(name, filled(rows, columns), f"{caption} {_data(found)}")


def _scores(one: Measurement, k: int, whole: bool) -> Scores:
    assert one.run is not None
    return top_k(one.run.table("test", "ranks"), k, whole)


def _head(one: Measurement) -> dict[str, Any]:
    return {"Corpus": one.corpus, "Masking": _masking(one), "Model": one.model}


def _masking(one: Measurement) -> str:
    return f"{one.settings['masking']} at {one.settings['rate']:.0%}"


def _data(found: Sequence[Measurement]) -> str:
    return "Test split, one draw of masks." + f" {INVENTED}" * any(one.invented for one in found)

"""A comparison's result in plain sentences."""

from collections.abc import Sequence
from html import escape
from pathlib import Path

from clinhelpers.report import learning
from clinhelpers.report.cells import interval_clause
from clinhelpers.report.comparison import Comparison
from clinhelpers.report.highlight import Html, paragraphs
from clinhelpers.report.results import Results
from clinhelpers.report.scores import BETTER, ONE_SEED, TIED
from clinhelpers.report.survey import split_sentence
from clinhelpers.report.table import INVENTED, metric_title
from clinhelpers.scoring.intervals import estimate

_NO_GAIN = "So these notes do not show that it is worth more than a method without any encoder."
_BASELINES = {
    "tf-idf": "word counts (tf-idf)",
    "majority": "the commonest answer (majority)",
    "dictionary": "a dictionary of the training entities",
}


def answer(comparison: Comparison) -> Html:
    first, *others = answer_sentences(comparison)
    title = f"<h1>Which encoder for {escape(comparison.name)}?</h1>"
    note = f'<p style="border-left:.3em solid #e69f00;padding-left:.6em">{escape(first)}</p>'
    return Html(note + title + paragraphs(*others).markup, "\n".join([first, *others]))


def answer_sentences(comparison: Comparison) -> list[str]:
    results, chosen, corpus = comparison.results, comparison.chosen, comparison.corpus
    missing = [f"Not compared: {e.unavailable}" for e in results.manifest.entries if not e.runs]
    replaced = [
        f"{_spoken(o.entry.model)} was {o.replaced_head}." for o in results.outcomes if o.replaced_head
    ]
    caveats = [*replaced, *missing, *[INVENTED] * corpus.invented]
    if chosen is None:
        return [split_sentence(corpus), "No model finished, so none is chosen.", *caveats]
    found, model = estimate(chosen.scores()), chosen.entry.model
    if comparison.settings.given.choose:
        why = "you chose it"
    elif sum(outcome.seeded for outcome in results.outcomes) == 1:
        why = "it is the only encoder that was fine-tuned"
    else:
        why = "it did best on the validation documents"
    reach = interval_clause(found, chosen.scores().test_noise_only)
    tests = results.compare()
    # One seed gives no verdict, but its interval still shows when this run lies below another.
    is_clear = (tests["verdict"] == BETTER) | ((tests["verdict"] == ONE_SEED) & (tests["low"] > 0))
    beaten_by = set(tests[(tests["against"] == model) & is_clear]["model"])
    lead = f"The choice is {model}"
    if chosen.failure or beaten_by & _BASELINES.keys():
        cause = chosen.failure or "a method without any encoder scored higher"
        lead = f"No encoder can be recommended from this run: {cause}. {model} is still saved"
    cheap = (o for o in results.outcomes if not o.seeded)
    others = "; ".join(f"{_spoken(o.entry.model)} {100 * o.scores().values[0, 0]:.1f}" for o in cheap)
    choice = (
        f"{lead}, as {why}. On {chosen.facts['documents']:,} documents that it had not seen, "
        f"its {_lower(metric_title(corpus.problem.metric))} is {100 * found.value:.1f} of 100 {reach}."
        + f" Without an encoder: {others}."
        * bool(others)
    )
    sentences = [split_sentence(corpus), choice, *tie_sentences(results, model), _speed_sentence(comparison)]
    return list(filter(None, [*sentences, learning.sentence(comparison), *caveats]))


def ties(comparison: Comparison) -> Html:
    model = comparison.chosen and comparison.chosen.entry.model
    return paragraphs(*tie_sentences(comparison.results, model) if model else ["No model finished."])


def tie_sentences(results: Results, model: str) -> list[str]:
    """What the paired tests say of this model, and which of the others cannot be told apart."""
    tied, beaten, ahead, ahead_untested, others = (list[str]() for _ in range(5))
    untested: dict[str, list[str]] = {}
    for row in results.compare().to_dict("records"):
        pair, verdict = (row["model"], row["against"]), row["verdict"]
        if model not in pair:
            others += [" and ".join(map(_spoken, pair))] * (verdict == TIED)
        elif verdict == TIED:
            tied.append(pair[pair[0] == model])
        elif verdict == BETTER:
            (beaten if pair[0] == model else ahead).append(pair[pair[0] == model])
        else:
            why = "a test needs several seeds" if verdict == ONE_SEED else verdict.removeprefix("none: ")
            untested.setdefault(why, []).append(pair[pair[0] == model])
            ahead_untested += [pair[0]] * (pair[0] != model)
    name = _spoken(model)
    sentences = [
        ahead and f"On the test documents, {name} is worse than {_listed(ahead)}.",
        tied and f"{name} cannot be told apart from {_listed(tied, 'or')}: a gap this small may be chance.",
        beaten and f"{name} is better than {_listed(beaten)}, by more than chance explains.",
        *(
            f"{name} could not be tested against {_listed(own, 'or')}: {why}."
            for why, own in untested.items()
        ),
        {*tied, *ahead, *ahead_untested} & _BASELINES.keys() and _NO_GAIN,
        others and f"Of the others, these cannot be told apart: {'; '.join(others)}.",
    ]
    return [str(sentence) for sentence in sentences if sentence]


def _speed_sentence(comparison: Comparison) -> str:
    assert comparison.chosen is not None
    model, tests = comparison.chosen.entry.model, comparison.results.compare()
    speeds = comparison.speeds.set_index("model").get("notes_per_second", {})
    if model not in speeds:
        return ""
    level = tests[(tests["verdict"] == TIED) & (tests[["model", "against"]] == model).any(axis=1)]
    fastest = max(
        [model, *(own for own in level[["model", "against"]].stack() if own in speeds)], key=speeds.get
    )
    busy = comparison.speeds.set_index("model")["busy"]
    where = "On this machine, while it was busy with other jobs," if busy[model] else "On this machine"
    sentence = f"{where} it reads about {float(f'{speeds[model]:.2g}'):,g} of these notes a second."
    are_comparable = not (busy[model] or busy[fastest])
    if are_comparable and (ratio := speeds[fastest] / speeds[model]) >= 1.5:
        sentence += (
            f" {_spoken(fastest)} is {ratio:.1f} times as fast; to keep it instead, add: --choose {fastest}"
        )
    return sentence


def _spoken(model: str) -> str:
    return _BASELINES.get(model, Path(model).name)


def _listed(models: Sequence[str], last: str = "and") -> str:
    *first, final = map(_spoken, models)
    return f"{', '.join(first)} {last} {final}" if first else final


def _lower(title: str) -> str:
    return title if title.isupper() else title[0].lower() + title[1:]

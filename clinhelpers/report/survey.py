"""A look at the user's notes and at the candidates, before anything is fine-tuned."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd

from clinhelpers.corpora.shortlist import CANDIDATES, NAMES
from clinhelpers.corpora.tidy import shared_groups
from clinhelpers.corpus import NO_PATIENTS, Corpus
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.probes.lengths import Lengths
from clinhelpers.report.cells import with_interval
from clinhelpers.report.comparison import Comparison
from clinhelpers.report.highlight import Html, paragraphs
from clinhelpers.report.table import INVENTED, Table, filled, metric_title
from clinhelpers.scoring.intervals import estimate
from clinhelpers.training.splits import sample

_RARE, _MEASURED = 20, 2000


def split_sentence(corpus: Corpus) -> str:
    """The first line of a report."""
    if corpus.by_patient:
        if shared := _shared_groups(corpus):
            return f"Patients in more than one of your own splits: {shared:,}. The scores may be too high."
        return "Notes are split by patient: no patient who is tested was trained on."
    risk = "If a patient has several notes, some may be learnt and others tested, which flatters the scores."
    if NO_PATIENTS in corpus.variant:
        return f"There is no patient column; name one with --group. {risk}"
    return f"These files have no patient column and are split by document. {risk}"


def opening(comparison: Comparison) -> Html:
    corpus, folds = comparison.corpus, comparison.candidates.fold_counts[comparison.name]
    labelled = sum(len(corpus.labelled(split)) for split in corpus)
    if corpus.task == "tagging":
        task = "find entities in each"
    else:
        task = "give each any number of labels" if corpus.problem.multi_label else "give each one label"
    if folds > 1:
        how = f"Each is tested once, in {folds}-fold cross-validation, as one test set would be small."
    else:
        sizes = (len(part) for part in (comparison.splits.train, *comparison.splits.scored.values()))
        how = "{:,} are for training, {:,} for choosing (validation) and {:,} for the test.".format(*sizes)
    plan = next(iter(comparison.candidates.plans.values()))
    caps = {"training": plan.train_documents, "validation": plan.validation_documents}
    if asked := [f"{cap:,} for {use}" for use, cap in caps.items() if cap != "all"]:
        how += f" As you asked, a run uses at most {' and '.join(asked)}."
    return paragraphs(
        split_sentence(corpus),
        f"{corpus.name} has {labelled:,} labelled documents, and the task is to {task}. {how}",
        *(f"{what[0].upper()}{what[1:]}: {count:,}." for what, count in corpus.notes.items()),
        *[INVENTED] * corpus.invented,
    )


def balance_table(comparison: Comparison) -> Table:
    splits, is_tagging = comparison.splits, comparison.corpus.task == "tagging"
    parts = {"Training": splits.train, "Validation": splits.validation, "Test": splits.test}
    counts = {
        name: Counter(label for row in own for label in row.answers or ()) for name, own in parts.items()
    }
    totals = sum(counts.values(), Counter[str]())
    whole = totals.total() if is_tagging else sum(map(len, parts.values()))
    rows = [
        {"Label": label, "All": f"{total:,}", "Share (%)": f"{100 * total / whole:.1f}"}
        | {name: f"{own[label]:,}" for name, own in counts.items()}
        | {"Note": "too few to learn or to score well" * (total < _RARE)}
        for label, total in totals.most_common()
    ]
    caption = (
        f"How many {'entities' if is_tagging else 'documents'} have each label{_first_fold(comparison)}."
    )
    return Table("labels", filled(rows, ["Label", "All", "Share (%)", *parts, "Note"]), caption)


def context_table(comparison: Comparison) -> Table:
    study, rows = comparison.candidates, []
    documents = sample(comparison.splits.train, _MEASURED)
    for (_, model), checkpoint in study.ready.items():
        window = checkpoint.window(study.plans[comparison.name, model].recipe.window)
        lengths = Lengths(study.tokenizers[model], documents).lengths
        sizes = {"Reads at once": window, "Median note": np.median(lengths), "Longest note": lengths.max()}
        cells = {title: f"{size:,.0f}" for title, size in sizes.items()}
        rows.append({"Model": model, **cells, "Longer notes (%)": f"{100 * (lengths > window).mean():.1f}"})
    caption = (
        f"Lengths of {len(documents):,} training documents in each model's tokens (words and parts of words)."
    )
    return Table("lengths", pd.DataFrame(rows), caption)


def overlap_table(comparison: Comparison) -> Table:
    splits, what = comparison.splits, "Patients" if comparison.corpus.by_patient else "Source documents"
    parts = {"training": splits.train, **splits.scored}
    groups = {name: {row.group for row in own} - {None} for name, own in parts.items()}
    rows = [{what: f"In {name}", "Count": f"{len(own):,}"} for name, own in groups.items()]
    rows += [
        {what: f"In both {a} and {b}", "Count": f"{len(groups[a] & groups[b]):,}"}
        for a, b in combinations(groups, 2)
    ]
    return Table(
        "patients", pd.DataFrame(rows), f"{what} per split, and in two at once{_first_fold(comparison)}."
    )


def candidate_table(comparison: Comparison) -> Table:
    rows = []
    for model, checkpoint in comparison.candidates.checkpoints.items():
        row = {"Model": model, "Licence": "see its own card"}
        if known := CANDIDATES.get(model):
            row |= {"About": known.why, "Licence": known.licence}
            row["Gated"] = "yes: accept its terms first" if known.gated else "no"
        rows.append(row | {"Note": "" if isinstance(checkpoint, Checkpoint) else str(checkpoint)})
    caption = "The models that were named."
    if comparison.is_shortlisted:
        caption = (
            f"The shortlist for notes in {NAMES[comparison.language]}. If that is wrong, set --language."
        )
    notes = ["A licence is as its makers state it. Read a model's card before you use it in care."]
    columns = ["Model", "About", "Licence", "Gated", "Note"]
    return Table("candidates", filled(rows, columns), caption, notes)


def ranking_table(comparison: Comparison) -> Table:
    results, metric = comparison.ranking, metric_title(comparison.corpus.problem.metric)
    finalists, rows = {model for _, model in comparison.study.ready}, []
    for outcome in sorted(results.outcomes, key=lambda outcome: -outcome.scores().values[0, 0]):
        found, model = estimate(outcome.scores()), outcome.entry.model
        fate = "fine-tuned next" if model in finalists else "dropped" if outcome.method else "cheap baseline"
        then = "; ".join(filter(None, [fate, outcome.replaced_head]))
        rows.append({"Model": model, metric: with_interval(found), "Then": then})
    rows += [{"Model": e.model, "Then": e.unavailable} for e in results.manifest.entries if not e.runs]
    caption = f"{metric} (%) of a linear classifier on each unchanged encoder, with its 95% interval."
    for outcome in results.outcomes[:1]:
        caption += (
            f" It learnt from {outcome.record['train_documents']:,} documents and was scored on"
            f" {outcome.facts['documents']:,} others, all outside the test set{_first_fold(comparison)}."
        )
    return Table("ranking", filled(rows, ["Model", metric, "Then"]), caption)


def _first_fold(comparison: Comparison) -> str:
    return ", in the first fold" * (comparison.candidates.fold_counts[comparison.name] > 1)


def _shared_groups(corpus: Corpus) -> int:
    return shared_groups({split: corpus.labelled(split) for split in corpus})

"""The chosen model as a folder, with a card that says what it is and how well it did."""

import shutil
from importlib.metadata import version
from pathlib import Path

from clinhelpers.corpora.shortlist import CANDIDATES
from clinhelpers.output.folder import FAILED
from clinhelpers.report import standing
from clinhelpers.report.answer import answer_sentences
from clinhelpers.report.comparison import Comparison
from clinhelpers.report.highlight import Html, message, paragraphs
from clinhelpers.report.output import report_draft
from clinhelpers.report.table import markdown_text
from clinhelpers.study.store import SIZES


def save_model(comparison: Comparison) -> Html:
    if comparison.chosen is None:
        return message("No model finished, so none was saved.")
    folder, weights, text = comparison.settings.out_folder, comparison.delivered.weights, _card(comparison)
    with report_draft(comparison.results.manifest, folder, ["model"]) as draft:
        shutil.copytree(weights, draft.path / "model", ignore=shutil.ignore_patterns(SIZES))
        (draft.path / "model" / "README.md").write_text(text, encoding="utf-8")
    saved = (folder / FAILED if draft.failed else folder) / "model"
    return paragraphs(
        f"{comparison.chosen.entry.model} is saved in {saved}, with its model card, README.md.",
        f"To use it: clinhelpers predict {saved} new-notes.csv --out answers.csv",
    )


def _card(comparison: Comparison) -> str:
    chosen, corpus, record = comparison.chosen, comparison.corpus, comparison.delivered.record
    assert chosen is not None
    base, recipe = chosen.entry.model, record["settings"]["recipe"]
    licence = f"is {CANDIDATES[base].licence}" if base in CANDIDATES else "is on its own card"
    if chosen.entry.folds > 1:
        relation = "It learnt from every labelled document, so the scores are those of its cross-validation."
    else:
        relation = "It has the data, recipe and seed of the first of the runs whose mean is scored below."
    facts = [
        f"{base} (revision {record['settings']['checkpoint'][:12]}), fine-tuned on "
        f"{record['train_documents']:,} documents of {corpus.name} for {corpus.task}. {relation}",
        f"Recipe: {recipe['epochs']} epochs, learning rate {recipe['learning_rate']:g}, batches of "
        f"{recipe['batch_size']}, windows of {recipe['window']} tokens, seed {record['settings']['seed']}.",
    ]
    limits = [
        "It is for research. It has not been validated for clinical decisions.",
        "Its scores hold for notes like those it was tested on, not for other places, years or kinds.",
        "Its weights can give away the notes that it learnt from. Keep this folder as private as those.",
        f"The licence of the model that it started from {licence}.",
    ]
    parts = [
        f"# {markdown_text(Path(base).name)} for {markdown_text(corpus.name)}",
        *map(markdown_text, facts),
        "## Use\n\n```sh\nclinhelpers predict THIS_FOLDER new-notes.csv --out answers.csv\n```",
        "## How well it does",
        *map(markdown_text, answer_sentences(comparison)),
        standing.table(comparison).markdown().strip(),
        "## Labels",
        standing.labels(comparison).markdown().strip(),
        "## Limits",
        "\n".join(f"- {limit}" for limit in limits),
        f"This card was written by clinhelpers {version('clinhelpers')}, "
        f"for a run that finished at {record['finished']}.",
    ]
    return "\n\n".join(parts) + "\n"

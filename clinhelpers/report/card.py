"""The chosen model as a folder, with a card that says what it is and how well it did."""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from clinhelpers.corpora.shortlist import CANDIDATES
from clinhelpers.report import standing
from clinhelpers.report.answer import answer_sentences
from clinhelpers.report.comparison import Comparison
from clinhelpers.report.highlight import Html, message, paragraphs
from clinhelpers.report.output import CARD_MARK, prepare_folder, require_room
from clinhelpers.report.table import markdown_text
from clinhelpers.study.store import SIZES


def save_model(comparison: Comparison) -> Html:
    folder = prepare_folder(comparison.settings.out_folder, comparison.settings.uses_own_files)
    require_room(folder)
    if comparison.chosen is None:
        return message("No model finished, so none was saved.")
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder) as scratch:
        draft = shutil.copytree(
            comparison.delivered.weights, Path(scratch) / "new", ignore=shutil.ignore_patterns(SIZES)
        )
        (draft / "README.md").write_text(_card(comparison), encoding="utf-8")
        if (folder / "model").exists():
            (folder / "model").rename(Path(scratch) / "old")
        draft.rename(folder / "model")
    return paragraphs(
        f"{comparison.chosen.entry.model} is saved in {folder / 'model'}, with its model card, README.md.",
        f"To use it: clinhelpers predict {folder / 'model'} new-notes.csv --out answers.csv",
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
        f"{CARD_MARK} {version('clinhelpers')}, for a run that finished at {record['finished']}.",
    ]
    return "\n\n".join(parts) + "\n"

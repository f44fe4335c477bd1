"""What a notebook shows before and around its results: the plan, the data, and the metric by hand."""

from collections.abc import Mapping
from importlib.metadata import version

import pandas as pd
from seqeval.metrics import f1_score as seqeval_f1
from sklearn.metrics import f1_score as sklearn_f1

from clinhelpers.corpora.published import paper_table
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import Corpus
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import find_device
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import SettingError
from clinhelpers.report.highlight import GOLD, Html, hidden, highlight, mark, message
from clinhelpers.report.results import Results
from clinhelpers.report.table import Table, percent
from clinhelpers.scoring.tagged import score_tags
from clinhelpers.study.study import Study
from clinhelpers.tags import parse_tag
from clinhelpers.tasks.dictionary import DICTIONARY

_PRIOR = "Prior SOTA"


def plan_table(study: Study) -> Table:
    rows = []
    for model, plan in study.plans.items():
        checkpoint, recipe = study.checkpoints[model], plan.recipe
        rows.append(
            {
                "Model": model,
                "Corpora": ", ".join(name for name in study.corpora_of[model] if name in study.splits),
                "Seeds": len(plan.seeds),
                "Training documents": plan.train_documents,
                "Epochs": recipe.epochs,
                "Learning rate": f"{recipe.learning_rate:g}",
                "Batch": recipe.batch_size,
                "Again with validation data": "yes" if plan.refit else "no",
                "Checkpoint": "at hand" if isinstance(checkpoint, Checkpoint) else str(checkpoint),
            }
        )
    versions = ", ".join(
        f"{library} {version(library)}" for library in ("clinhelpers", "torch", "transformers")
    )
    return Table(
        "plan", pd.DataFrame(rows), f"What will run, on {find_device(study.device)}, with {versions}."
    )


def corpus_table(study: Study) -> Table:
    rows = []
    for name, corpus in study.corpora.items():
        record = REGISTRY.get(name) if not isinstance(corpus, Corpus) or corpus.registered else None
        row = {"Corpus": name, "Credit": record.credit if record else "Your files"}
        if isinstance(corpus, Corpus):
            splits = study.splits[name]
            parts = (splits.train, splits.validation, splits.test)
            row["Types"] = ", ".join(corpus.labels)
            row["Documents"] = " / ".join(f"{len(part):,}" for part in parts)
            row["Entities"] = " / ".join(f"{sum(len(d.spans or ()) for d in part):,}" for part in parts)
            notes = [f"{count:,} {what}" for what, count in corpus.notes.items()]
            held_out = [
                f"{split} held out of train" for split in ("validation", "test") if split not in corpus
            ]
            row["Note"] = "; ".join([*held_out, *notes])
        else:
            row["Note"] = str(corpus)
        rows.append(row)
    frame = pd.DataFrame(rows, columns=["Corpus", "Types", "Documents", "Entities", "Credit", "Note"])
    return Table("corpora", frame, "The corpora, counted as train / validation / test before any cap.")


def show_documents(study: Study, count: int = 3, show_text: bool = False) -> Html:
    """Training documents of the first corpus, with their gold entities."""
    if not study.splits:
        return message("No corpus is at hand.")
    name, splits = next(iter(study.splits.items()))
    if study.loaded[name].access == "restricted" and not show_text:
        return hidden(name)
    chosen = [document for document in splits.train if document.spans][:count]
    lines = [mark(row.text, row.spans or (), GOLD, end=min(len(row.text), 600)) for row in chosen]
    title = f"Training documents of {name}."
    return Html(message(title).markup + "".join(f"<p>{line}</p>" for line in lines), title)


def piece_table(study: Study, text: str) -> Table:
    rows = []
    for model, checkpoint in study.checkpoints.items():
        if isinstance(checkpoint, Checkpoint):
            tokenizer = Tokenizer(checkpoint)
            (pieces,) = tokenizer.split([text])
            spelled = " ".join(tokenizer.stock.convert_ids_to_tokens(pieces.ids.tolist()))
            repairs = ", ".join(f"{option}={value}" for option, value in tokenizer.repairs.items())
            rows.append(
                {"Model": model, "Pieces": spelled, "Count": len(pieces.ids), "Repaired": repairs or "no"}
            )
    return Table("pieces", pd.DataFrame(rows), "The same text as each model reads it.")


def worked_metric(gold: str, answers: Mapping[str, str]) -> Table:
    """Scores answers for one sentence at entity level and at token level. Tags are separated by spaces."""
    wanted, rows = gold.split(), []
    for name, answer in answers.items():
        given = answer.split()
        if len(given) != len(wanted) or not all(map(parse_tag, [*wanted, *given])):
            raise SettingError(f"The gold tags and the answer {name!r} must be {len(wanted)} tags each.")
        found = score_tags([wanted], [given])
        inside = [[tag != "O" for tag in tags] for tags in (wanted, given)]
        rows.append(
            {
                "Answer": name,
                "Tags": " ".join(given),
                "Entity F1 by hand": f"2 x {found['correct']} / ({found['predicted']} + {found['gold']})",
                "Entity F1": percent(found["f1"]),
                "seqeval": percent(seqeval_f1([wanted], [given], zero_division=0)),
                "Strict F1": percent(score_tags([wanted], [given], strict=True)["f1"]),
                "Token F1": percent(sklearn_f1(*inside, zero_division=0)),
            }
        )
    caption = (
        "Entity F1 is 2 x correct / (predicted + gold). Token F1 asks only whether a word is in an entity."
    )
    return Table("metric", pd.DataFrame(rows), caption)


def published_table(paper: str) -> Table:
    """A paper's test F1 per corpus and model, with the plain mean over its corpora."""
    rows = paper_table(paper).query("metric == 'f1'")
    prior = rows["model"].str.startswith(_PRIOR)
    rows = rows.assign(column=rows["model"].mask(prior, "Prior best (other architectures)"))
    wide = rows.pivot_table("value", "corpus", "column", sort=False)
    wide.loc["plain mean"] = wide.mean()
    frame = wide.map(percent).rename_axis(index="Corpus", columns=None)
    frame["Prior best by"] = (
        rows[prior].set_index("corpus")["model"].str.removeprefix(_PRIOR).str.strip(" ()")
    )
    notes = ["These are the paper's numbers, not runs of ours. The plain mean is computed from its rows."]
    return Table(
        "published", frame.reset_index(), f"Published test F1 (%). Source: {rows['source'].iloc[0]}.", notes
    )


def try_model(results: Results, text: str, device: str = "auto") -> Html:
    """Tags a text with the model that the study kept."""
    trained = [entry for entry in results.manifest.entries if entry.runs and entry.model != DICTIONARY]
    if not trained:
        return message("No model was trained, so there is none to try.")
    marked = highlight(text, results.model(device).predict(text))
    title = message(f"{trained[0].model}, fine-tuned on {trained[0].corpus}:")
    return Html(title.markup + marked.markup, marked.summary)

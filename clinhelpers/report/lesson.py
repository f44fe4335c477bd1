"""What a notebook shows before and around its results: the plan, the data, and a model to try."""

from collections import Counter, defaultdict
from importlib.metadata import version

import pandas as pd

from clinhelpers.corpora.duplicates import SIMILARITY, count_duplicates
from clinhelpers.corpora.pretraining import Pretraining
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.device import find_device
from clinhelpers.problem import Task
from clinhelpers.report.highlight import Html, hidden, highlight, labelled, message, opening
from clinhelpers.report.results import Results
from clinhelpers.report.table import Table, filled
from clinhelpers.study.study import Study

_LABELS_NAMED = 7


def plan_table(study: Study) -> Table:
    corpora = defaultdict(list)
    for (name, model), plan in study.plans.items():
        checkpoint, recipe = study.checkpoints[model], plan.recipe
        cells = {
            "Model": model,
            "Phase": study.pretraining.get(model, Pretraining()).phase,
            "Seeds": len(plan.seeds),
            "Training documents": plan.train_documents,
            "Epochs": recipe.epochs,
            "Learning rate": ", ".join(f"{rate:g}" for rate in plan.learning_rates or [recipe.learning_rate]),
            "Batch": recipe.batch_size,
            "Trials": "",
            "Again with validation data": "yes" * plan.refit,
            "Checkpoint": "at hand" if isinstance(checkpoint, Checkpoint) else str(checkpoint),
        }
        if search := plan.search:
            cells["Learning rate"] = " to ".join(f"{rate:g}" for rate in search.learning_rate)
            cells |= {"Batch": ", ".join(map(str, search.batch_size)), "Trials": search.trials}
        if name in study.splits and study.is_frozen(name, model):
            cells |= dict.fromkeys(["Seeds", "Training documents", "Epochs", "Batch"], "")
            cells["Learning rate"] = f"frozen, {recipe.pooling} pooling" if recipe.pooling else "frozen"
        if name in study.splits:
            corpora[tuple(cells.items())].append(name)
    rows = [{"Corpora": ", ".join(names), **dict(cells)} for cells, names in corpora.items()]
    versions = ", ".join(
        f"{library} {version(library)}" for library in ("clinhelpers", "torch", "transformers")
    )
    if (batch := study.batch).redraws:
        place = "Nothing will run: this is redrawn from stored runs"
    else:
        place = f"What will run, on {find_device(batch.device) if batch.is_local else 'the executor'}"
    return Table(
        "plan",
        filled(rows, list(rows[0]) if rows else []),
        f"{place}, with {versions}.",
    )


def corpus_table(study: Study) -> Table:
    rows = []
    for name, corpus in study.corpora.items():
        record = REGISTRY.get(name) if not isinstance(corpus, Corpus) or corpus.registered else None
        row = {"Corpus": name, "Credit": record.credit if record else "Your files"}
        if isinstance(corpus, Corpus):
            splits = study.splits[name]
            parts = (splits.train, splits.validation, splits.test)
            row["Labels"] = (
                ", ".join(corpus.labels)
                if len(corpus.labels) <= _LABELS_NAMED
                else f"{len(corpus.labels)} labels"
            )
            row["Documents"] = " / ".join(f"{len(part):,}" for part in parts)
            if corpus.task == "tagging":
                row["Entities"] = " / ".join(f"{sum(len(d.spans or ()) for d in part):,}" for part in parts)
            notes = [f"{count:,} {what}" for what, count in corpus.notes.items()]
            held_out = [
                f"{split} held out of train" for split in ("validation", "test") if split not in corpus
            ]
            if study.fold_counts[name] > 1:
                held_out = [f"the first of {study.fold_counts[name]} folds"]
            if corpus.hidden_test:
                held_out = ["validation held out of train; the third split is the official development set"]
            if (collection := corpus.problem.collection) and corpus.task == "linking":
                row["Labels"] = f"{len(collection):,} terms"
            elif collection:
                held_out = [f"these are queries, and {len(collection):,} documents are searched"]
            row["Note"] = "; ".join(filter(None, [*held_out, corpus.variant, *notes]))
        else:
            row["Note"] = str(corpus)
        rows.append(row)
    frame = filled(rows, ["Corpus", "Labels", "Documents", "Entities", "Credit", "Note"])
    return Table("corpora", frame, "The corpora, counted as train / validation / test before any cap.")


def duplicate_table(study: Study) -> Table:
    rows = []
    for name, splits in study.splits.items():
        parts = {"train": splits.train, **splits.scored}
        for split, found in count_duplicates(parts).items():
            cells = {
                f"In {other}": f"{found['exact'][other]:,} + {found['near'][other]:,}" for other in parts
            }
            rows.append({"Corpus": name, "Split": split, "Documents": f"{len(parts[split]):,}", **cells})
    caption = (
        "Documents with an exact copy + those with only a near-duplicate, which shares "
        f"{SIMILARITY:.0%} of its runs of three words."
    )
    return Table("duplicates", pd.DataFrame(rows), caption)


def show_documents(study: Study, count: int = 3, show_text: bool = False, task: Task | None = None) -> Html:
    """Training documents of the first corpus with that task, with their gold answers."""
    name = next((name for name, corpus in study.loaded.items() if task in (None, corpus.task)), None)
    if name is None:
        return message("No such corpus is at hand.")
    if study.loaded[name].access == "restricted" and not show_text:
        return hidden(name)
    train = [document for document in study.splits[name].train if document.answers]
    if study.loaded[name].task == "tagging":
        lines = [f"<p>{opening(row.text, row.spans or ())}</p>" for row in train[:count]]
    else:
        one_each = {"; ".join(_spelt(row)): row for row in train}
        lines = [labelled(*pair) for pair in list(one_each.items())[:count]]
    title = f"Training documents of {name}."
    return Html(message(title).markup + "".join(lines), title)


def _spelt(row: Document) -> list[str]:
    return [*(row.labels or row.terms or ()), *(" / ".join(triple[:3]) for triple in row.triples or ())]


def piece_table(study: Study, text: str) -> Table:
    rows = []
    for model, tokenizer in study.tokenizers.items():
        (pieces,) = tokenizer.split([text])
        spelled = " ".join(tokenizer.stock.convert_ids_to_tokens(pieces.ids.tolist()))
        repairs = ", ".join(f"{option}={value}" for option, value in tokenizer.repairs.items())
        rows.append(
            {"Model": model, "Pieces": spelled, "Count": len(pieces.ids), "Repaired": repairs or "no"}
        )
    return Table("pieces", pd.DataFrame(rows), "The same text as each model reads it.")


def try_model(results: Results, text: str) -> Html:
    """Tags or classifies a text with the model that the study kept."""
    entry = next((outcome.entry for outcome in results.outcomes if outcome.seeded), None)
    if entry is None:
        return message("No model was trained, so there is none to try.")
    if not results.has_model:
        return message("No weights were kept. Set keep_weights = True, and the first run is trained again.")
    answer = results.model("cpu").predict(text)
    if entry.task == "tagging":
        shown = highlight(text, answer)
    elif entry.task != "classification":
        summary = "; ".join(" / ".join(map(str, list(own.values())[:-1][:3])) for own in answer) or "nothing"
        shown = Html(labelled(summary, Document("", text)), summary)
    else:
        ranked = Counter(answer["scores"]).most_common(3)
        summary = ", ".join(f"{label} {score:.0%}" for label, score in ranked)
        shown = Html(labelled(summary, Document("", text)), summary)
    return Html(message(f"{entry.model}, fine-tuned on {entry.corpus}:").markup + shown.markup, shown.summary)

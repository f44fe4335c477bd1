"""The same work done by clinhelpers and by stock transformers.

Fine-tuning is timed from the checkpoint's name to the trained model, and prediction from texts to tags on a
loaded model. Both include tokenising.
"""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from datasets import Dataset
from transformers import AutoModelForTokenClassification, AutoTokenizer

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.tags import spans_to_tags, tag_names
from clinhelpers.tasks.tagging import Tagger

BATCH_SIZE = 32
RECIPE = ch.Recipe(epochs=1, batch_size=BATCH_SIZE, pieces="first", precision="fp32")
Work = Callable[[], object]


@dataclass
class Job:
    model: str
    corpus: ch.Corpus

    @property
    def texts(self) -> list[str]:
        return list(self.corpus["train"]["text"])

    def stock(self) -> tuple:
        folder, labels = find_checkpoint(self.model).folder, len(tag_names(self.corpus.labels))
        model = AutoModelForTokenClassification.from_pretrained(
            folder, num_labels=labels, dtype=torch.float32
        )
        return model, AutoTokenizer.from_pretrained(folder, add_prefix_space=True)


def finetune_packed(job: Job) -> Work:
    return partial(ch.finetune, job.model, job.corpus, recipe=RECIPE, device="cpu")


def finetune_trainer(job: Job, sampling: str) -> Work:
    from transformers import DataCollatorForTokenClassification, Trainer, TrainingArguments

    def work() -> None:
        model, tokenizer = job.stock()
        documents, names = job.corpus.documents("train"), tag_names(job.corpus.labels)
        rows = tokenizer(
            [row.text.split(" ") for row in documents], is_split_into_words=True, truncation=True
        )
        labels = []
        for index, document in enumerate(documents):
            tags, words = spans_to_tags(document.spans, document.words), rows.word_ids(index)
            pairs = zip(words, [None, *words], strict=False)
            labels.append([-100 if word in (None, last) else names.index(tags[word]) for word, last in pairs])
        with tempfile.TemporaryDirectory() as folder:
            arguments = TrainingArguments(
                folder,
                num_train_epochs=RECIPE.epochs,
                per_device_train_batch_size=RECIPE.batch_size,
                learning_rate=RECIPE.learning_rate,
                weight_decay=RECIPE.weight_decay,
                train_sampling_strategy=sampling,
                save_strategy="no",
                report_to="none",
                disable_tqdm=True,
                use_cpu=True,
            )
            dataset = Dataset.from_dict({**rows, "labels": labels})
            Trainer(model, arguments, DataCollatorForTokenClassification(tokenizer), dataset).train()

    return work


def predict_packed(job: Job) -> Work:
    tagger = Tagger.untrained(find_checkpoint(job.model), job.corpus.labels, RECIPE, 0, "cpu")
    return partial(tagger.predict, job.texts)


def predict_padded(job: Job, by_length: bool) -> Work:
    (model, tokenizer), texts = job.stock(), job.texts

    @torch.inference_mode()
    def work() -> list:
        ordered, tags = sorted(texts, key=len) if by_length else texts, []
        for first in range(0, len(ordered), BATCH_SIZE):
            batch = tokenizer(
                ordered[first : first + BATCH_SIZE], padding=True, truncation=True, return_tensors="pt"
            )
            tags += model(**batch).logits.argmax(-1).tolist()
        return tags

    return work


# Ours comes first in each kind of work.
CONTENDERS: dict[str, dict[str, Callable[[Job], Work]]] = {
    "fine-tune": {
        "clinhelpers": finetune_packed,
        "Trainer, padded per batch": partial(finetune_trainer, sampling="random"),
        "Trainer, grouped by length": partial(finetune_trainer, sampling="group_by_length"),
    },
    "predict": {
        "clinhelpers": predict_packed,
        "padded batches": partial(predict_padded, by_length=False),
        "batches sorted by length": partial(predict_padded, by_length=True),
    },
}

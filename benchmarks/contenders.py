"""The same work done by clinhelpers and by stock transformers.

Fine-tuning is timed from the checkpoint's name to the trained model, and prediction from texts to answers
on a loaded model. Both include tokenising. Fine-tuning also reports how long its last epoch took.
"""

import contextlib
import io
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import torch
import transformers as tf
from datasets import Dataset
from process import apart, peak_resident_bytes
from rows import OURS

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.tags import spans_to_tags, tag_names
from clinhelpers.tasks.kinds import MODELS
from clinhelpers.training.finetune import train_model

Work = Callable[[], float | None]


@dataclass
class Job:
    model: str
    corpus: ch.Corpus
    recipe: ch.Recipe
    device: str = "cpu"
    compiled: bool = False  # For Trainer.

    @property
    def texts(self) -> list[str]:
        return list(self.corpus["train"]["text"])

    @property
    def hardware(self) -> Hardware:
        return Hardware.choose(self.device, self.recipe)

    def ours(self):
        checkpoint = find_checkpoint(self.model)
        return MODELS[self.corpus.task].untrained(
            checkpoint, self.corpus.problem, self.recipe, 0, self.device
        )

    def stock(self, dtype: torch.dtype) -> tuple:
        tags, folder = self.corpus.task == "tagging", find_checkpoint(self.model).folder
        auto_class = tf.AutoModelForTokenClassification if tags else tf.AutoModelForSequenceClassification
        labels = tag_names(self.corpus.labels) if tags else self.corpus.labels
        model = auto_class.from_pretrained(folder, num_labels=len(labels), dtype=dtype)
        return model.to(self.device), tf.AutoTokenizer.from_pretrained(folder, add_prefix_space=True)


def finetune_packed(job: Job) -> Work:
    def work() -> float:
        history, _ = train_model(job.ours(), job.corpus.problem, job.corpus.documents("train"), [], 0)
        return history[-1].seconds

    return work


def finetune_trainer(job: Job) -> Work:
    class Clock(tf.TrainerCallback):
        def on_epoch_begin(self, *_, **__) -> None:
            self.started = time.perf_counter()

        def on_epoch_end(self, *_, **__) -> None:
            job.hardware.wait()
            self.seconds = time.perf_counter() - self.started

    def work() -> float:
        clock = Clock()
        with make_trainer(job, "group_by_length", clock) as trainer:
            trainer.train()
        return clock.seconds

    return work


@contextlib.contextmanager
def make_trainer(
    job: Job, sampling: str, callback: tf.TrainerCallback, seed: int = 0
) -> Iterator[tf.Trainer]:
    tf.set_seed(seed)
    (model, tokenizer), recipe, tags = job.stock(torch.float32), job.recipe, job.corpus.task == "tagging"
    collator = tf.DataCollatorForTokenClassification if tags else tf.DataCollatorWithPadding
    dataset = Dataset.from_dict((tagged_rows if tags else labelled_rows)(job.corpus, tokenizer))
    with tempfile.TemporaryDirectory() as folder:
        arguments = tf.TrainingArguments(
            folder,
            num_train_epochs=recipe.epochs,
            per_device_train_batch_size=recipe.batch_size,
            per_device_eval_batch_size=recipe.batch_size,
            learning_rate=recipe.learning_rate,
            warmup_steps=recipe.warmup,
            weight_decay=recipe.weight_decay,
            train_sampling_strategy=sampling,
            bf16=recipe.precision == "bf16",
            torch_compile=job.compiled,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
            use_cpu=job.device == "cpu",
            seed=seed,
        )
        yield tf.Trainer(
            model, arguments, collator(tokenizer), dataset, processing_class=tokenizer, callbacks=[callback]
        )


def tagged_rows(corpus: ch.Corpus, tokenizer, split: str = "train") -> dict:
    documents, names = corpus.documents(split), tag_names(corpus.labels)
    rows = tokenizer([row.text.split(" ") for row in documents], is_split_into_words=True, truncation=True)
    labels = []
    for index, document in enumerate(documents):
        tags, words = spans_to_tags(document.spans, document.words), rows.word_ids(index)
        pairs = zip(words, [None, *words], strict=False)
        labels.append([-100 if word in (None, last) else names.index(tags[word]) for word, last in pairs])
    return {**rows, "labels": labels}


def labelled_rows(corpus: ch.Corpus, tokenizer) -> dict:
    documents = corpus.documents("train")
    rows = tokenizer([row.text for row in documents], truncation=True)
    return {**rows, "labels": [corpus.labels.index(row.labels[0]) for row in documents]}


def predict_packed(job: Job) -> Work:
    model, texts = job.ours(), job.texts

    def work() -> None:
        model.predict(texts)

    return work


def predict_padded(job: Job, by_length: bool) -> Work:
    (model, tokenizer), texts, size = job.stock(job.hardware.dtype), job.texts, job.recipe.batch_size

    @torch.inference_mode()
    def work() -> None:
        ordered = sorted(texts, key=len) if by_length else texts
        for first in range(0, len(ordered), size):
            batch = tokenizer(
                ordered[first : first + size], padding=True, truncation=True, return_tensors="pt"
            )
            model(**batch.to(job.device)).logits.argmax(-1).tolist()

    return work


PADDED, GROUPED = "Trainer, padded", "Trainer, grouped by length"
BATCHES, SORTED = "Padded batches", "Batches sorted by length"
CONTENDERS: dict[str, dict[str, Callable[[Job], Work]]] = {
    "fine-tune": {
        OURS: finetune_packed,
        GROUPED: finetune_trainer,
    },
    "predict": {
        OURS: predict_packed,
        BATCHES: partial(predict_padded, by_length=False),
        SORTED: partial(predict_padded, by_length=True),
    },
}


class Measurement(NamedTuple):
    seconds: float
    last_epoch: float | None
    peak_gb: float  # Of the GPU's tensors, or else of the whole process.


def measure_apart(kind: str, contender: str, job: Job, warm_up: bool = True) -> Measurement:
    return apart(measure, CONTENDERS[kind][contender], job, warm_up)


def measure(prepare: Callable[[Job], Work], job: Job, warm_up: bool = True) -> Measurement:
    tf.logging.set_verbosity_error()
    # Two short documents get lazy imports and the first read of the weights out of the timing.
    rows = sorted(job.corpus.documents("train"), key=lambda row: (not row.answers, len(row.text)))[:2]
    few = replace(job.corpus, splits=ch.Corpus.from_documents("warm-up", {"train": rows}).splits)
    plain = job.recipe.model_copy(update={"epochs": 1})
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        if warm_up:
            prepare(replace(job, corpus=few, recipe=plain, compiled=False))()
        work = prepare(job)
        started = time.perf_counter()
        last_epoch = work()
        job.hardware.wait()
        seconds = time.perf_counter() - started
    peak = torch.cuda.max_memory_allocated() if job.hardware.on_cuda else peak_resident_bytes()
    return Measurement(seconds, last_epoch, peak / 1e9)


def describe(hardware: Hardware) -> str:
    facts = "{device_name}, {threads} threads".format(**hardware.describe())
    facts += f", {torch.backends.cpu.get_cpu_capability()}, training in {hardware.training_precision}"
    return f"{facts}, torch {torch.__version__}, transformers {tf.__version__}\n"

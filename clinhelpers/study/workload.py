"""Rough estimates of a chain's time and memory, from the sizes of its texts and its model."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from clinhelpers.corpus import Corpus
from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.study.chain import Chain
from clinhelpers.study.run import Run
from clinhelpers.study.shares import Share

_BYTES_PER_TOKEN = 4  # Of UTF-8, which evens out English and Chinese.
_OPERATIONS_PER_SECOND = 2e11  # Of one core in training. Only the order of magnitude matters.
_PROCESS_BYTES = 10**9  # Python with torch and transformers.
_BYTES_PER_WEIGHT = 24  # Itself, its gradient, Adam's two moments, the best epoch's copy and a cast.
_BYTES_PER_ACTIVATION, _MOST_ACTIVATION_BYTES = 200, 4 * 10**9  # Beyond that, gradients are checkpointed.
_BYTES_PER_BYTE_OF_TEXT = 40  # As documents, token ids and predictions.


class Pace(NamedTuple):
    """Seconds to load a model, and per byte of text to learn from it and to predict on it."""

    loading: float
    learning: float
    reading: float


class Workload(NamedTuple):
    """A chain's needs.

    Attributes:
        seconds: For one of its runs on one core.
        rounds: How many runs each round has. A round's runs are independent, and follow the round before.
        memory: Bytes for a process that executes one of them.
        reused: How many runs one process saves, because the best trial is also the first seed's model.
    """

    seconds: float
    rounds: Sequence[int]
    memory: float
    reused: int = 0


class _TextSizes(NamedTuple):
    train: int
    validation: int
    test: int
    searched: int
    longest: int


_KNOWN: WeakKeyDictionary[Corpus, dict[Share, _TextSizes]] = WeakKeyDictionary()


def workload(chain: Chain) -> Workload:
    """The same on every machine. Baselines take little time, and count as none."""
    run, plan, sizes = chain.run, chain.plan, _text_sizes(chain.run)
    memory = _PROCESS_BYTES + _BYTES_PER_BYTE_OF_TEXT * sum(sizes)
    if not isinstance(run.learner, Checkpoint):
        return Workload(0, [1], memory)
    config, window = run.learner.config, run.learner.window(run.recipe.window)
    units = config.num_hidden_layers * config.hidden_size
    layer_weights = 12 * units * config.hidden_size
    weights = layer_weights + config.vocab_size * config.hidden_size
    reading = 2 * layer_weights / _BYTES_PER_TOKEN / _OPERATIONS_PER_SECOND
    seconds = run_seconds(chain, Pace(0, 3 * reading, reading))
    batch = run.recipe.batch_size * sizes.train / max(len(run.splits.train), 1)
    tokens = max(min(batch / _BYTES_PER_TOKEN, 2048), min(sizes.longest / _BYTES_PER_TOKEN, window))
    activations = min(tokens * units * _BYTES_PER_ACTIVATION, _MOST_ACTIVATION_BYTES)
    memory += weights * _BYTES_PER_WEIGHT + activations
    if not run.is_seeded:
        return Workload(seconds, [1], memory)
    per_round = plan.search.per_round if plan.search else len(plan.learning_rates) or 1
    trials = [min(per_round, plan.trials - done) for done in range(0, plan.trials, per_round)]
    rounds = [*trials, *[len(plan.seeds)] * (1 + plan.refit)]
    return Workload(seconds, rounds, memory, reused=int(bool(trials)))


def run_seconds(chain: Chain, pace: Pace) -> float:
    """Of one of the chain's runs, on average."""
    run, plan, sizes = chain.run, chain.plan, _text_sizes(chain.run)
    if not run.is_seeded:
        return pace.loading + pace.reading * (sizes.train + sizes.validation + sizes.test + sizes.searched)
    epoch = pace.learning * sizes.train + pace.reading * sizes.validation
    return pace.loading + run.recipe.epochs * epoch + pace.reading * sizes.test * len(plan.seeds) / plan.runs


def text_bytes(documents: Sequence[Document]) -> int:
    return sum(map(_bytes, documents))


def _bytes(document: Document) -> int:
    return len((document.text + (document.text_pair or "")).encode(errors="replace")) or 1


def _text_sizes(run: Run) -> _TextSizes:
    """Thousands of runs have the same texts, so these are counted once."""
    known, splits = _KNOWN.setdefault(run.corpus, {}), run.splits
    if run.share not in known:
        train, validation, test = map(text_bytes, (splits.train, splits.validation, splits.test))
        searched = splits.collection.table["text"].nbytes if splits.collection else 0
        longest = max(map(_bytes, splits.train), default=0)
        known[run.share] = _TextSizes(train, validation, test, searched, longest)
    return known[run.share]

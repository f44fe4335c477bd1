"""Tiny random checkpoints of every family, built here so that most tests need no download."""

import socket
import sys
import tempfile

import pytest
import torch
import transformers as tf
from hypothesis import settings
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

import clinhelpers as ch
from clinhelpers import cli
from clinhelpers.document import Document, Span
from clinhelpers.encoder.allowance import using_threads
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.errors import Unavailable

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

SIZE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
BPE_IDS = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
CONFIGS = {
    "bert": lambda: tf.BertConfig(**SIZE, max_position_embeddings=128),
    "electra": lambda: tf.ElectraConfig(**SIZE, embedding_size=16, max_position_embeddings=128),
    "distilbert": lambda: tf.DistilBertConfig(dim=32, n_layers=2, n_heads=2, hidden_dim=64),
    "roberta": lambda: tf.RobertaConfig(**SIZE, **BPE_IDS, max_position_embeddings=130, type_vocab_size=1),
    "modernbert": lambda: tf.ModernBertConfig(
        **SIZE, **BPE_IDS, cls_token_id=0, sep_token_id=2, local_attention=16, max_position_embeddings=256
    ),
    "deberta": lambda: tf.DebertaV2Config(**SIZE, max_position_embeddings=128, relative_attention=True),
    "longformer": lambda: tf.LongformerConfig(
        **SIZE, **BPE_IDS, attention_window=8, max_position_embeddings=130
    ),
}


def sample_texts():
    return [text for name in ("sample-conll", "sample-i2b2") for text in ch.load(name)["train"]["text"]]


def word_piece_tokenizer():
    words = sorted({word for text in sample_texts() for word in text.split() if len(word) < 11})
    letters = [chr(code) for code in range(33, 127)]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters), *words]
    return tf.BertTokenizer({piece: n for n, piece in enumerate(dict.fromkeys(pieces))}, do_lower_case=False)


def byte_level_tokenizer():
    backend = Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=600,
        special_tokens=["<s>", "<pad>", "</s>", "<mask>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([*sample_texts(), *["x)."] * 100], trainer)
    backend.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tf.TokenizersBackend(
        tokenizer_object=backend, cls_token="<s>", pad_token="<pad>", sep_token="</s>", mask_token="<mask>"
    )


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """tiny("bert") is the folder of a random checkpoint; dropout=False has every rate at zero.

    With head=True it has a masked-language head.
    """
    root = tmp_path_factory.mktemp("checkpoints")

    def build(family="bert", dropout=True, head=False):
        folder = root / (family + "-no-dropout" * (not dropout) + "-head" * head)
        if not folder.exists():
            config = CONFIGS[family]()
            tokenizer = byte_level_tokenizer() if config.pad_token_id == 1 else word_piece_tokenizer()
            # Large weights make attention matter, so that a leak between sequences shows.
            config.update({"vocab_size": len(tokenizer), "initializer_range": 0.1})
            if not dropout:
                config.update({name: 0.0 for name in config.to_dict() if "dropout" in name})
            torch.manual_seed(0)
            (tf.AutoModelForMaskedLM if head else tf.AutoModel).from_config(config).save_pretrained(folder)
            tokenizer.save_pretrained(folder)
        return str(folder)

    return build


@pytest.fixture(scope="session")
def sample():
    return ch.load("sample-conll")


@pytest.fixture(scope="session")
def quick():
    """Enough for a tiny random model to learn the sample."""
    return ch.Recipe(epochs=4, learning_rate=8e-3, batch_size=8)


@pytest.fixture(scope="session")
def from_hub():
    def find(name):
        try:
            return find_checkpoint(name)
        except Unavailable as error:
            pytest.skip(str(error))

    return find


@pytest.fixture
def three_cores(monkeypatch):
    """As if there were three, and as if tiny models were wide enough to get a thread for each."""
    monkeypatch.setattr("clinhelpers.encoder.allowance.allowed_cores", lambda: 3)
    monkeypatch.setattr("clinhelpers.encoder.model._SMALLEST_SHARED_WIDTH", 0)
    monkeypatch.setattr("clinhelpers.encoder.model._TOKENS_PER_THREAD", 8)
    monkeypatch.setattr("clinhelpers.encoder.threads._SMALLEST_SHARED_WORK", 0)
    with using_threads(3):
        yield


@pytest.fixture
def marked():
    """marked("a [b] c") is a document whose brackets are gold entities."""

    def build(markup, label="x", **fields):
        text, spans = "", []
        for position, part in enumerate(markup.replace("]", "[").split("[")):
            if position % 2:
                spans.append(Span(len(text), len(text) + len(part), label))
            text += part
        return Document("", text, spans, **fields)

    return build


@pytest.fixture
def no_network(monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError("no network in this test")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    yield
    assert not attempts


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder, and gives its exit code or error message, and its output."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["clinhelpers", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, capsys.readouterr().out

    return call


@pytest.fixture(scope="session", autouse=True)
def own_temporary_folder(tmp_path_factory):
    """Timings would otherwise be marked as busy by whatever else the user has running."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", folder := str(tmp_path_factory.mktemp("t")))
        patch.setattr(tempfile, "tempdir", folder)
        yield


@pytest.fixture(autouse=True)
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("CLINHELPERS_RUNS", str(tmp_path / "runs"))
    monkeypatch.setenv("CLINHELPERS_MODELS", str(tmp_path / "models"))

"""Checkpoints as their makers published them, and models that were already fine-tuned."""

import io
import json
import shutil
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import sentencepiece
import torch
import transformers as tf
from conftest import SIZE, sample_texts
from safetensors.torch import load_file

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import Unavailable
from clinhelpers.training import snapshot

TEXTS = ["She has a history of Asthma.", "No fever"]
# All that the config.json of Google's BERT has, and so those of BioBERT v1.1 and, with two more, of ZEN.
OLD_KEYS = [
    *SIZE,
    *("attention_probs_dropout_prob", "hidden_act", "hidden_dropout_prob", "initializer_range"),
    *("max_position_embeddings", "type_vocab_size", "vocab_size"),
]


def old_bert(source, folder, weights, **settings):
    """Three files: a config.json without model_type, pytorch_model.bin and vocab.txt."""
    folder.mkdir()
    config, vocabulary = find_checkpoint(source).config, tf.AutoTokenizer.from_pretrained(source).get_vocab()
    (folder / "config.json").write_text(
        json.dumps({key: getattr(config, key) for key in OLD_KEYS} | settings)
    )
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    torch.save(weights, folder / "pytorch_model.bin")
    return folder


@pytest.fixture
def weights(tiny):
    return {f"bert.{name}": tensor for name, tensor in load_file(f"{tiny()}/model.safetensors").items()}


def tokens(folder, text):
    tokenizer = Tokenizer(find_checkpoint(folder))
    return tokenizer.stock.convert_ids_to_tokens(next(tokenizer.ids([text])).tolist())


@pytest.mark.parametrize("like_zen", [False, True])
def test_a_bert_without_a_model_type_is_a_bert(tiny, weights, tmp_path, sample, like_zen):
    settings = {"word_size": 9, "num_hidden_word_layers": 1} if like_zen else {}
    if like_zen:
        weights["bert.word_embeddings.word_embeddings.weight"] = torch.ones(9, 32)
    folder = old_bert(tiny(), tmp_path / "old", weights, **settings)
    np.testing.assert_allclose(ch.embed(folder, TEXTS), ch.embed(tiny(), TEXTS), atol=1e-6)
    model = ch.finetune(folder, sample, recipe={"epochs": 1})
    model.save(tmp_path / "tagger")
    assert ch.load_model(tmp_path / "tagger").predict(TEXTS) == model.predict(TEXTS)


def test_other_weights_without_a_model_type_are_refused(tiny, weights, tmp_path):
    others = {name.replace("layer.", "block."): tensor for name, tensor in weights.items()}
    with pytest.raises(Unavailable, match="of its encoder's weights"):
        ch.embed(old_bert(tiny(), tmp_path / "old", others), TEXTS)


def test_weights_converted_from_tensorflow_resume_to_the_same_model(tiny, weights, tmp_path, monkeypatch):
    transposed = {
        name: w.T.contiguous().T if "encoder" in name and w.ndim == 2 else w for name, w in weights.items()
    }
    folder = old_bert(tiny(), tmp_path / "old", transposed, model_type="bert")

    def train(store):
        options = {"seeds": 1, "train_documents": 16, "keep_weights": True, "runs_dir": tmp_path / store}
        recipe = {"epochs": 3, "batch_size": 8, "learning_rate": 8e-3}
        run = ch.evaluate("sample-conll", folder, recipe=recipe, **options).outcomes[0].runs[0]
        return [epoch["loss"] for epoch in run.record["epochs"]], (
            run.weights / "model.safetensors"
        ).read_bytes()

    def stop_after_saving(*state, offer=snapshot.Snapshot.offer):
        offer(*state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(snapshot, "_BYTES_PER_SECOND_OF_TRAINING", 1e15)
        patch.setattr(snapshot.Snapshot, "offer", stop_after_saving)
        train("resumed")
    assert list(tmp_path.glob("resumed/.work/*.safetensors"))
    assert train("resumed") == train("whole")


@pytest.mark.parametrize(
    ("config", "file", "symbols", "shift"),
    [
        (tf.AlbertConfig, "spiece.model", "[CLS],[SEP],[MASK]", 0),
        (tf.BigBirdConfig, "spiece.model", "[CLS],[SEP],[MASK]", 0),
        (tf.DebertaV2Config, "spm.model", "[CLS],[SEP],[MASK],[PAD],[UNK]", 0),
        (tf.XLMRobertaConfig, "sentencepiece.bpe.model", "", 1),  # Its ids are one more than the file's.
    ],
)
def test_a_sentencepiece_file_is_enough(tmp_path, config, file, symbols, shift):
    trained = io.BytesIO()
    options = {"control_symbols": symbols, "pad_id": 3} if symbols else {}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sample_texts()), model_writer=trained, vocab_size=200, minloglevel=2, **options
    )
    tf.AutoModel.from_config(config(**SIZE, vocab_size=210)).save_pretrained(tmp_path)
    (tmp_path / file).write_bytes(trained.getvalue())
    text = "she has a history of asthma."
    expected = sentencepiece.SentencePieceProcessor(model_proto=trained.getvalue()).encode(text)
    assert (next(Tokenizer(find_checkpoint(tmp_path)).ids([text])) - shift).tolist() == expected
    assert ch.embed(tmp_path, text).shape == (32,)
    (tmp_path / file).write_bytes(b"half a download")
    with pytest.raises(Unavailable, match="SentencePiece file is damaged"):
        ch.embed(tmp_path, text)


@pytest.mark.parametrize(
    ("capitals", "stated", "architecture", "expected"),
    [
        (["A"], False, "BertModel", "A"),  # Few tokens are cased, as in a vocabulary for Japanese.
        (["A"], None, "BertModel", "a"),
        (["A", *(f"A{letter}" for letter in "bcdefghij")], None, "BertModel", "A"),  # As BioBERT.
        (["A", *(f"A{letter}" for letter in "bcdefghij")], True, "BertModel", "a"),  # Trained in lower case.
        ([], False, "BertForMaskedLM", "a"),  # As bert-base-chinese.
        ([], False, "BertForTokenClassification", "[UNK]"),
    ],
)
def test_a_stated_casing_holds_unless_it_turns_every_capital_into_unk(
    tiny, tmp_path, capitals, stated, architecture, expected
):
    folder = old_bert(tiny(), tmp_path / "old", {}, model_type="bert", architectures=[architecture])
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        "a",
        *capitals,
        *map(chr, range(0x4E00, 0x4F00)),
    ]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    if stated is not None:
        (folder / "tokenizer_config.json").write_text(json.dumps({"do_lower_case": stated}))
    assert tokens(folder, "A") == [expected]


def test_another_makers_classifier_gets_the_tokens_that_it_was_trained_on(tiny, tmp_path):
    stock = tf.AutoModelForSequenceClassification.from_pretrained(tiny("roberta"))
    stock.save_pretrained(folder := shutil.copytree(tiny("roberta"), tmp_path / "classifier"))
    inputs = tf.AutoTokenizer.from_pretrained(folder)(TEXTS[0], return_tensors="pt")
    scores = ch.load_model(folder).predict(TEXTS[0])["scores"]
    assert list(scores.values()) == pytest.approx(stock(**inputs).logits.softmax(-1)[0].tolist(), abs=1e-5)


def test_a_run_says_that_it_replaced_a_fine_tuned_models_head(tiny, sample, tmp_path):
    ch.finetune(tiny(), sample, recipe={"epochs": 1}).save(tuned := tmp_path / "tuned")
    results = ch.evaluate(sample, [tuned, tiny(head=True)], recipe={"epochs": 1}, seeds=1, train_documents=16)
    assert [outcome.record.get("replaced_head") for outcome in results.outcomes] == [True, None, None]
    results.save(tmp_path / "out")
    rows = pd.read_csv(tmp_path / "out" / "results.csv")
    assert set(rows["model"][rows["note"].str.contains("head was replaced", na=False)]) == {str(tuned)}
    assert str(results.table()).count("head was replaced") == 1


def test_a_save_that_fails_leaves_nothing_and_can_be_repeated(tiny, sample, tmp_path, monkeypatch):
    model, folder = ch.finetune(tiny(), sample, recipe={"epochs": 1}), tmp_path / "out" / "tagger"
    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk is full"):
        patch.setattr(
            model.encoder.tokenizer.stock, "save_pretrained", Mock(side_effect=OSError("disk is full"))
        )
        model.save(folder)
    assert not list(folder.parent.iterdir())
    model.save(folder)
    assert ch.load_model(folder).predict(TEXTS) == model.predict(TEXTS)

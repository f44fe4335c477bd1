"""BigBird and Longformer, against a freshly loaded stock model that reads one text."""

import numpy as np
import pytest
import torch
import transformers as tf
from conftest import SIZE, word_piece_tokenizer

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.weights import load_weights

LENGTHS = [60, 5, 29, 28, 57, 100, 12]  # Attention is sparse beyond 28 tokens, in blocks of 4.
SEQUENCES = [np.random.default_rng(length).integers(5, 200, length) for length in LENGTHS]


@pytest.fixture(scope="module")
def bigbird(tmp_path_factory):
    folder, tokenizer = tmp_path_factory.mktemp("bigbird"), word_piece_tokenizer()
    config = tf.BigBirdConfig(**SIZE, block_size=4, num_random_blocks=1, max_position_embeddings=128)
    config.update({"vocab_size": len(tokenizer), "initializer_range": 0.3, "classifier_dropout": 0.0})
    config.update({"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0})
    torch.manual_seed(0)
    tf.AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def open_encoder(folder, auto_class, **recipe):
    hardware = Hardware.choose("cpu", ch.Recipe(precision="fp32", **recipe))
    return Encoder(find_checkpoint(folder), auto_class, hardware)


def fresh(encoder):
    stock = type(encoder.model)(encoder.checkpoint.config).eval()
    stock.load_state_dict(encoder.model.state_dict())
    return stock


def alone(stock, ids):
    return stock(torch.tensor(ids)[None])[0].flatten(0, -2)


@pytest.mark.parametrize("auto_class", [tf.AutoModel, tf.AutoModelForSequenceClassification])
def test_bigbirds_output_depends_neither_on_earlier_texts_nor_on_the_batch(bigbird, auto_class):
    encoder = open_encoder(bigbird, auto_class)
    expected = [alone(fresh(encoder), ids) for ids in SEQUENCES]
    torch.testing.assert_close(encoder(SEQUENCES), torch.cat(expected), atol=1e-4, rtol=0)
    for ids, output in zip(SEQUENCES, expected, strict=True):
        torch.testing.assert_close(encoder([ids]), output, atol=1e-4, rtol=0)
    if not encoder.per_sequence:
        picked = [np.arange(row % 3) for row in range(len(SEQUENCES))]
        rows = torch.cat([output[positions] for output, positions in zip(expected, picked, strict=True)])
        torch.testing.assert_close(encoder.run(Part(SEQUENCES, picked=picked)), rows, atol=1e-4, rtol=0)


def test_the_bigbird_that_is_timed_stays_sparse_after_a_short_batch(bigbird):
    model, _ = load_weights(find_checkpoint(bigbird), tf.AutoModel)
    alone(model, SEQUENCES[1])
    expected = alone(tf.AutoModel.from_pretrained(bigbird), SEQUENCES[0])
    torch.testing.assert_close(alone(model, SEQUENCES[0]), expected)


def test_bigbird_trains_on_short_and_long_texts_with_gradient_checkpointing(bigbird):
    encoder = open_encoder(bigbird, tf.AutoModelForSequenceClassification)
    name, expected = "bert.encoder.layer.0.attention.self.query.weight", 0
    for ids in SEQUENCES:
        alone(stock := fresh(encoder).train(), ids).sum().backward()
        expected += stock.get_parameter(name).grad
    encoder._memory._budget = 0
    with encoder.training():
        encoder(SEQUENCES).sum().backward()
        torch.testing.assert_close(encoder.model.get_parameter(name).grad, expected, atol=1e-3, rtol=1e-3)
    assert encoder.describe()["recomputed_activations"]


def test_a_saved_bigbird_is_sparse_in_plain_transformers(bigbird, sample, tmp_path):
    (model := ch.finetune(bigbird, sample, recipe={"epochs": 1})).save(tmp_path / "tagger")
    stock = tf.AutoModelForTokenClassification.from_pretrained(tmp_path / "tagger")
    assert stock.config.attention_type == "block_sparse"
    torch.testing.assert_close(model.encoder(SEQUENCES[:1]), alone(stock, SEQUENCES[0]), atol=1e-4, rtol=0)


def test_a_pack_counts_the_padding_that_longformer_adds(tiny):
    encoder, computed = open_encoder(tiny("longformer"), tf.AutoModel, pack_tokens=32), []
    encoder.model.embeddings.register_forward_hook(lambda *call: computed.append(call[-1].shape[:2].numel()))
    part = Part([SEQUENCES[1][:3]] * 10)  # Each is padded to the window of 8.
    list(encoder.infer(part))
    encoder.run(part)
    assert computed == [32, 32, 16] * 2

"""Vectors of sentence-transformers checkpoints, against that library."""

import json
import shutil

import numpy as np
import pytest
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.tasks.embedding import Embedder
from clinhelpers.tasks.retrieval import Retriever

TEXTS = ["No Fever.", "", "She has a History of asthma and gout.", "x", "No Fever."]
LONG = "She has a history of asthma and takes aspirin for pain in the left knee. " * 4
PROMPTS = {"query": "find: ", "document": "note: ", "topic": "what is it about? "}


@pytest.fixture
def saved(tiny, tmp_path):
    """Saves a checkpoint with the library, and returns its folder."""

    def save(*layers, pooling="mean", family="bert", length=64, include_prompt=True, safe=True, **options):
        encoder = modules.Transformer(tiny(family), max_seq_length=length)
        steps = [encoder, modules.Pooling(32, pooling, include_prompt), *layers]
        model = SentenceTransformer(modules=steps, device="cpu", **options)
        model.save(str(folder := tmp_path / "encoder"), create_model_card=False, safe_serialization=safe)
        return folder

    return save


def library(folder):
    return SentenceTransformer(str(folder), device="cpu")


def assert_same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, atol=2e-5)


def edit(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


@pytest.mark.parametrize("pooling", [*modules.Pooling.POOLING_MODES, ("max", "cls", "mean")])
def test_each_pooling_is_followed(saved, pooling):
    folder = saved(pooling=pooling)
    assert_same(ch.embed(folder, TEXTS), library(folder).encode(TEXTS))


@pytest.mark.parametrize("safe", [True, False])
def test_further_layers_are_followed(saved, safe):
    norm = modules.LayerNorm(12)
    torch.nn.init.normal_(norm.norm.weight)
    folder = saved(
        modules.Dense(32, 20),
        modules.Normalize(),
        modules.Dropout(),
        modules.Dense(20, 12, False, torch.nn.GELU(), use_residual=True),
        norm,
        modules.Normalize(),
        pooling="cls",
        safe=safe,
        truncate_dim=8,
    )
    assert_same(ch.embed(folder, TEXTS), library(folder).encode(TEXTS))


def test_the_files_of_older_versions_are_followed(saved):
    folder = saved(modules.Normalize())
    listed = json.loads((folder / "modules.json").read_text())
    for module in listed:
        module["type"] = "sentence_transformers.models." + module["type"].rpartition(".")[2]
    flags = {
        "pooling_mode_mean_tokens": True,
        "pooling_mode_cls_token": True,
        "pooling_mode_max_tokens": False,
    }
    for name, content in {
        "modules.json": listed,
        "1_Pooling/config.json": {"word_embedding_dimension": 32, **flags},
        "sentence_bert_config.json": {"max_seq_length": 20, "do_lower_case": True},
        "config_sentence_transformers.json": {"__version__": {"sentence_transformers": "2.0.0"}},
    }.items():
        (folder / name).write_text(json.dumps(content))
    shutil.rmtree(folder / "2_Normalize")
    texts = [*TEXTS, LONG]
    assert_same(ch.embed(folder, texts, truncate=True), library(folder).encode(texts))


@pytest.mark.parametrize("family", ["bert", "roberta"])
@pytest.mark.parametrize("include_prompt", [True, False])
def test_prompts_are_followed(saved, family, include_prompt):
    options = {"prompts": PROMPTS, "default_prompt_name": "topic", "include_prompt": include_prompt}
    folder, texts = saved(pooling=modules.Pooling.POOLING_MODES, family=family, **options), [*TEXTS, LONG]
    model = library(folder)
    for choice in ({}, {"prompt_name": "query"}, {"prompt": "other"}, {"prompt": ""}):
        assert_same(ch.embed(folder, texts, truncate=True, **choice), model.encode(texts, **choice))
    with pytest.raises(SettingError, match="one of: document, query, topic"):
        ch.embed(folder, texts, prompt_name="querry")
    with pytest.raises(SettingError, match="prompt fills the whole window"):
        ch.embed(folder, texts, prompt=LONG * 2)


def test_a_long_text_goes_by_windows_of_the_trained_length_and_each_has_the_prompt(saved):
    folder = saved(modules.Dense(32, 8), length=20, prompts={"query": "? !"}, default_prompt_name="query")
    model, signs = library(folder), "#$%&()*+,-./:;<=>@[]^_{|"  # A token each.
    # 16 tokens fit beside the prompt. The first window owns 14, and the second starts 2 before that.
    pooled = SentenceTransformer(modules=list(model)[:2]).encode([signs[:16], signs[12:]], prompt="? !")
    features = {"sentence_embedding": torch.tensor(np.average(pooled, 0, [14, 10]), dtype=torch.float32)}
    assert_same(ch.embed(folder, signs), model[2](features)["sentence_embedding"].detach())


def test_what_the_caller_sets_wins(saved, tiny):
    folder = saved(modules.Dense(32, 8), modules.Normalize(), pooling="cls", length=16)
    model = library(folder)
    assert_same(ch.embed(folder, LONG, "first", truncate=True), model.encode(LONG))
    assert_same(ch.embed(folder, LONG, "mean", window=128, normalize=False), ch.embed(tiny(), LONG))
    del model[3]
    assert_same(ch.embed(folder, LONG, truncate=True, normalize=False), model.encode(LONG))


@pytest.mark.parametrize("similarity", ["cosine", "dot"])
def test_retrieval_takes_the_checkpoints_prompts_and_similarity(saved, similarity):
    folder = saved(modules.Dense(32, 16), pooling="max", prompts=PROMPTS, similarity_fn_name=similarity)
    corpus, model = ch.load("sample-patients"), library(folder)
    queries = corpus.documents("test")[:3]
    texts = [text for block in corpus.problem.collection.blocks() for text in block]
    expected = model.similarity(
        model.encode_query([row.text for row in queries]), model.encode_document(texts)
    )
    embedder = Embedder(find_checkpoint(folder), ch.Recipe(truncate=True), "cpu")
    rankings = Retriever(embedder, corpus.problem, [], []).annotate(queries)
    for (rows, scores), row in zip(rankings, expected.numpy(), strict=True):
        assert_same(scores, row[rows])


def test_a_changed_sub_folder_is_a_new_run(saved):
    folder = saved(modules.Dense(32, 8))
    identities = {find_checkpoint(folder).identity}
    edit(folder / "1_Pooling" / "config.json", pooling_mode="cls")
    identities.add(find_checkpoint(folder).identity)
    modules.Dense(32, 8).save(str(folder / "2_Dense"))
    assert len(identities | {find_checkpoint(folder).identity}) == 3
    results = ch.evaluate("sample-rct", folder, recipe={"frozen": True}, train_documents=20)
    vectors = results.outcomes[0].record["settings"]["vectors"]
    assert (vectors["pooling"], vectors["window"]) == ("first", 64)


def test_code_that_a_checkpoint_names_is_never_run(saved, tiny, monkeypatch):
    folder = saved(modules.Dense(32, 8))
    (folder / "custom.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(folder)
    edit(folder / "2_Dense" / "config.json", activation_function="custom.Tanh")
    with pytest.raises(Unavailable, match=r"custom\.Tanh, is not one of torch\.nn's"):
        ch.embed(folder, TEXTS)
    listed = json.loads((folder / "modules.json").read_text())
    listed[2]["type"] = "custom.Dense"
    (folder / "modules.json").write_text(json.dumps(listed))
    with pytest.raises(Unavailable, match=r"custom\.Dense, which clinhelpers cannot follow"):
        ch.embed(folder, TEXTS)
    assert_same(ch.embed(folder, TEXTS, "mean"), ch.embed(tiny(), TEXTS))
    listed[2]["path"] = "../elsewhere"
    (folder / "modules.json").write_text(json.dumps(listed))
    with pytest.raises(Unavailable, match="a sub-folder as its path"):
        ch.embed(folder, TEXTS)


def test_a_folder_without_its_sub_folders_gives_no_vectors_but_tags_words(saved, sample):
    shutil.rmtree((folder := saved()) / "1_Pooling")
    with pytest.raises(Unavailable, match=r"lacks 1_Pooling/config\.json.*Copy its sub-folders"):
        ch.embed(folder, TEXTS)
    results = ch.evaluate(sample, folder, recipe={"frozen": True}, train_documents=20)
    assert results.outcomes[0].record["settings"]["vectors"]["window"] == 128

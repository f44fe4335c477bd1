"""The training loop and the tagger."""

import shutil

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.errors import SettingError, TrainingError
from clinhelpers.problem import Problem
from clinhelpers.scoring.entities import entity_f1
from clinhelpers.tags import find_chunks
from clinhelpers.tasks.tagging import Tagger
from clinhelpers.training.loop import fit, train_epochs


def untrained(folder, seed=0, labels=("disease",), **recipe):
    return Tagger.untrained(
        find_checkpoint(folder), Problem("tagging", labels, "f1"), ch.Recipe(**recipe), seed, "cpu"
    )


def weights(tagger):
    return torch.cat([parameter.detach().flatten() for parameter in tagger.encoder.model.parameters()])


def trained(folder, documents, seed=0, head_seed=None, **recipe):
    tagger = untrained(folder, seed if head_seed is None else head_seed, **recipe)
    fit(tagger, tagger.encode(documents), seed)
    return tagger


@pytest.mark.parametrize("pieces", ["first", "all"])
@pytest.mark.parametrize("pack_tokens", [None, 40])
@pytest.mark.parametrize("side_by_side", [False, True])
def test_the_loop_equals_a_plain_padded_loop(side_by_side, request, tiny, sample, pieces, pack_tokens):
    if side_by_side:
        request.getfixturevalue("three_cores")
    folder, documents = tiny(dropout=False), sample.documents("train")[:24]
    settings = {"epochs": 2, "batch_size": 8, "learning_rate": 1e-2, "warmup": 0.3, "adam_epsilon": 1e-4}
    settings["precision"] = "fp32"
    tagger = untrained(folder, pieces=pieces, pack_tokens=pack_tokens, weight_decay=0.5, **settings)
    tokenizer = AutoTokenizer.from_pretrained(folder)
    stock = AutoModelForTokenClassification.from_pretrained(folder, num_labels=3).train()
    stock.load_state_dict(tagger.encoder.model.state_dict())
    exempt = {name for name, _ in stock.named_parameters() if "bias" in name or "LayerNorm" in name}
    groups = [
        {"params": p, "weight_decay": 0 if name in exempt else 0.5} for name, p in stock.named_parameters()
    ]
    optimizer = torch.optim.AdamW(groups, lr=1e-2, eps=1e-4)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, [0.5, 1, 1, 0.75, 0.5, 0.25, 0].__getitem__)
    for epoch in (1, 2):
        for rows in np.random.default_rng([0, epoch]).permutation(24).reshape(3, 8):
            batch = tokenizer([documents[row].text for row in rows], padding=True, return_tensors="pt")
            labels = torch.full_like(batch["input_ids"], -100)
            for line, row in enumerate(rows):
                for start, _ in documents[row].words.tolist():
                    tags = [
                        1 if start == s.start else 2 for s in documents[row].spans if s.start <= start < s.end
                    ]
                    first, stop = batch.word_to_tokens(line, batch.char_to_word(line, start))
                    if pieces == "all":
                        labels[line, first:stop] = 2 if tags else 0
                    labels[line, first] = tags[0] if tags else 0
            stock(**batch, labels=labels).loss.backward()
            torch.nn.utils.clip_grad_norm_(stock.parameters(), 1.0)
            optimizer.step(), schedule.step(), optimizer.zero_grad()
    fit(tagger, tagger.encode(documents), seed=0)
    torch.testing.assert_close(tagger.encoder.model.state_dict(), stock.state_dict(), atol=2e-5, rtol=1e-3)


def test_a_seed_repeats_exactly_and_leaves_the_callers_randomness_alone(tiny, sample):
    folder, documents = tiny(), sample.documents("train")[:16]
    first = weights(trained(folder, documents, 1, batch_size=4))
    torch.manual_seed(123)
    state = torch.get_rng_state()
    assert weights(trained(folder, documents, 1, batch_size=4)).equal(first)
    assert torch.get_rng_state().equal(state)


def test_the_seed_varies_the_head_the_order_and_the_dropout(tiny, sample):
    documents = sample.documents("train")[:16]

    def differ(build):
        return (weights(build(0)) - weights(build(1))).abs().max() > 1e-5

    assert differ(lambda seed: untrained(tiny(), seed))
    assert differ(lambda seed: trained(tiny(dropout=False), documents, seed, head_seed=0, batch_size=4))
    assert differ(lambda seed: trained(tiny(), documents[:1], seed, head_seed=0))
    assert not differ(lambda seed: trained(tiny(dropout=False), documents[:1], seed, head_seed=0))


def test_the_best_epoch_is_kept_and_patience_stops_the_run(tiny, sample):
    documents = sample.documents("train")[:8]
    twin = untrained(tiny(), epochs=9)
    after_each = [weights(twin) for _ in train_epochs(twin, twin.encode(documents), 0)]
    tagger, scores = untrained(tiny(), epochs=9, patience=2), iter([0.2, 0.1, 0.6, 0.5, 0.4, 0.9])
    history = fit(tagger, tagger.encode(documents), 0, lambda: next(scores))
    assert [epoch.validation for epoch in history] == [0.2, 0.1, 0.6, 0.5, 0.4]
    assert weights(tagger).equal(after_each[2])


def test_numbers_that_are_not_finite_stop_training_and_prediction(tiny, sample):
    with pytest.raises(TrainingError, match=r"not finite at step \d+ of 21"):
        ch.finetune(tiny(), sample, recipe=ch.Recipe(learning_rate=1e30))
    tagger = untrained(tiny())
    tagger.encoder.model.classifier.bias.data[0] = torch.nan
    with pytest.raises(TrainingError, match="not finite"):
        tagger.predict(["gout"])


@pytest.mark.parametrize("precision", ["bf16", "fp16"])
def test_half_precision_lowers_the_loss(tiny, sample, precision):
    tagger = untrained(tiny(), precision=precision, learning_rate=5e-3, batch_size=8)
    history = fit(tagger, tagger.encode(sample.documents("train")[:32]), 0)
    assert history[-1].loss < 0.7 * history[0].loss


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "modernbert", "deberta"])
def test_a_saved_tagger_gives_the_same_tags_in_plain_transformers(tiny, sample, quick, family, tmp_path):
    tagger, test = ch.finetune(tiny(family), sample, recipe=quick), sample.documents("test")
    assert entity_f1(test, tagger.annotate(test)) > 0.4
    tagger.save(tmp_path / "tagger")
    stock = AutoModelForTokenClassification.from_pretrained(tmp_path / "tagger")
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "tagger")
    sentences = [document.text.split() for document in test]
    for words, tags in zip(sentences, tagger.tag(sentences), strict=True):
        inputs = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        best = stock(**inputs).logits[0].argmax(-1).tolist()
        expected = [stock.config.id2label[best[inputs.word_to_tokens(n).start]] for n in range(len(words))]
        assert find_chunks(tags) == find_chunks(expected)
    texts = [document.text for document in test]
    assert ch.load_model(tmp_path / "tagger").predict(texts) == tagger.predict(texts)


def test_saving_never_overwrites(tiny, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(SettingError, match="already exists"):
        untrained(tiny()).save(tmp_path)


def test_windows_find_an_entity_beyond_the_context_and_truncation_is_charged_for_it(tiny, marked):
    notes = [marked("the visit was normal " * (5 + n % 7) + "with [gout] .", "disease") for n in range(24)]
    settings = {"window": 16, "epochs": 8, "learning_rate": 1e-2, "batch_size": 4}
    test = [marked("the visit was normal " * 200 + "with [gout] .", "disease")]
    whole, cut = trained(tiny(), notes, **settings), trained(tiny(), notes, truncate=True, **settings)
    assert entity_f1(test, whole.annotate(test)) == entity_f1(test, whole.reachable(test)) == 1
    assert entity_f1(test, cut.annotate(test)) == entity_f1(test, cut.reachable(test)) == 0


def test_each_piece_is_trained_once_whatever_the_window(tiny, sample):
    documents = sample.documents("train")[:20]
    narrow, wide = untrained(tiny(), window=8), untrained(tiny())
    pieces = sum(len(example.ids) for example in wide.encode(documents))
    assert narrow.parts(narrow.encode(documents))[0] == wide.parts(wide.encode(documents))[0] == pieces


def test_words_without_pieces_keep_their_place(tiny):
    tagger = untrained(tiny())
    tagger.encoder.model.classifier.bias.data[2] = 100
    sentences = [["\u200b", "heart", "\ufffd", "failure", "\u00ad"], ["\u200b"], [], ["a", "", "b"]]
    b, i = "B-disease", "I-disease"
    assert tagger.tag(sentences) == [["O", b, i, i, "O"], ["O"], [], [b, i, i]]
    assert tagger.predict(["", " \n"]) == [[], []]
    assert [(e["start"], e["end"], e["text"]) for e in tagger.predict(" 😀 gout\n")] == [(1, 7, "😀 gout")]


def test_by_sentence_reads_lines_and_sentences_apart(tiny):
    tagger, note = untrained(tiny()), "gout\r\n\nS. aureus grew. Seen today"
    tagger.encoder.model.classifier.bias.data[2] = 100
    found = tagger.predict(note, by_sentence=True)
    assert [entity["text"] for entity in found] == ["gout", "S. aureus grew.", "Seen today"]
    assert all(note[entity["start"] : entity["end"]] == entity["text"] for entity in found)


def test_a_tagger_without_its_head_is_refused(tiny, tmp_path):
    untrained(tiny()).save(tmp_path / "tagger")
    shutil.copy(f"{tiny()}/model.safetensors", tmp_path / "tagger")
    with pytest.raises(SettingError, match="no tagger"):
        ch.load_model(tmp_path / "tagger")


def test_the_ceiling_counts_what_flat_tags_on_words_cannot_reach(tiny, marked):
    documents = [marked("[gout] and pseudo[gout]", "disease")]
    assert entity_f1(documents, untrained(tiny()).reachable(documents)) == 0.5


def test_a_tagger_used_as_a_checkpoint_gets_a_new_head(tiny, tmp_path):
    untrained(tiny()).save(tmp_path / "old")
    old = ch.load_model(tmp_path / "old").encoder.model.classifier.weight
    assert not untrained(tmp_path / "old", seed=1, labels=["drug"]).encoder.model.classifier.weight.equal(old)
    assert untrained(tmp_path / "old", labels=["a", "b"]).outputs == ["O", "B-a", "I-a", "B-b", "I-b"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda folder: ch.Recipe(epoch=3), "Did you mean epochs"),
        (lambda folder: ch.Recipe(learning_rate=0), "learning_rate=0"),
        (lambda folder: untrained(folder, window=129), "more than the 128 tokens"),
        (lambda folder: untrained(folder).predict(["a", None]), "Item 1 is a NoneType"),
        (lambda folder: untrained(folder).tag(["a b"]), "lists of words"),
        (lambda folder: untrained(folder).predict(pd.DataFrame({"text": ["a"]})), "not a DataFrame"),
        (lambda folder: untrained(folder).predict("a\udce9"), "not valid Unicode"),
        (lambda folder: ch.finetune(folder, "sample-conll", recipe={"epochs": 1}, seed=-1), "seed=-1"),
        (lambda folder: ch.finetune(untrained(folder), "sample-conll"), "not as a Tagger"),
        (lambda folder: ch.highlight("a", [[]]), "one text"),
        (ch.load_model, "no tagger"),
    ],
)
def test_misuse_gets_a_clear_error(tiny, call, message):
    with pytest.raises(SettingError, match=message):
        call(tiny())


def test_updating_only_the_used_embeddings_changes_nothing(tiny, sample, monkeypatch):
    recipe = {"epochs": 2, "learning_rate": 1e-3, "batch_size": 16, "weight_decay": 5.0, "adam_epsilon": 1e-4}
    ours = ch.finetune(tiny(), sample, recipe=recipe).encoder
    assert ours.lookup_table is not None
    monkeypatch.setattr(type(ours), "lookup_table", None)
    whole = ch.finetune(tiny(), sample, recipe=recipe).encoder
    torch.testing.assert_close(ours.model.state_dict(), whole.model.state_dict(), atol=1e-5, rtol=1e-4)

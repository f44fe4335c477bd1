"""The masked-language probe and continued pre-training, against stock transformers."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers as tf
from conftest import CONFIGS
from hypothesis import given
from hypothesis import strategies as st

import clinhelpers as ch
from clinhelpers.document import Document, Span
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.probes.masked import Masking, rank_masked
from clinhelpers.tasks.masked import MaskedModel
from clinhelpers.training.splits import make_splits
from clinhelpers.training.texts import training_texts

LEARN = {"epochs": 6, "learning_rate": 8e-3, "batch_size": 8}


@pytest.fixture(scope="module")
def texts(sample):
    return list(sample["test"]["text"])[:40]


@pytest.fixture(scope="module")
def models(tiny):
    return {family: load(tiny(family, head=True)) for family in ("bert", "roberta")}


def load(folder, **recipe):
    return MaskedModel.pretrained(find_checkpoint(folder), ch.Recipe(**recipe), "cpu")


def mask_of(model, text, scheme="tokens", rate=0.15, seed=0, spans=None):
    (pieces,) = model.encoder.tokenizer.split([text])
    return pieces, model.masker.mask(Document("", text, spans), pieces, scheme, rate, seed)


def naive_hits(folder, model, texts, k, scheme, rate):
    """Full logits from the stock model and tokenizer, one text at a time."""
    stock, tokenizer = (
        tf.AutoModelForMaskedLM.from_pretrained(folder),
        tf.AutoTokenizer.from_pretrained(folder),
    )
    hits = []
    for text in texts:
        _, mask = mask_of(model, text, scheme, rate)
        gold = tokenizer(text, return_tensors="pt")["input_ids"]
        shown = gold.clone()
        shown[0, 1:-1] = torch.from_numpy(mask.shown)
        best = stock(shown).logits[0].topk(k).indices
        hits += (best == gold.T).any(1)[mask.positions + 1].tolist()
    return hits


@pytest.mark.parametrize("scheme", ["tokens", "80-10-10", "words"])
@pytest.mark.parametrize("family", CONFIGS)
def test_top_k_equals_full_logits_on_the_same_masks(tiny, texts, family, scheme):
    folder = tiny(family, head=True)
    found = ch.mlm_topk(folder, texts, ks=(25, 200), masking=scheme, rate=0.3, device="cpu")
    for row in found.to_dict("records"):
        hits = naive_hits(folder, load(folder), texts, row["k"], scheme, 0.3)
        assert (row["accuracy"], row["masked"]) == (pytest.approx(np.mean(hits)), len(hits))
        assert row["low"] <= row["accuracy"] < row["high"]


def test_a_real_checkpoint_equals_stock_and_fills_a_blank(from_hub, texts):
    checkpoint = from_hub("distilbert/distilbert-base-uncased")
    found = ch.mlm_topk(checkpoint.name, texts[:12], ks=5, rate=0.3, device="cpu")
    hits = naive_hits(checkpoint.folder, load(checkpoint.name), texts[:12], 5, "tokens", 0.3)
    assert found["accuracy"].item() == pytest.approx(np.mean(hits))
    assert np.mean(hits) > 0.3
    text = "She broke her left [MASK] in a fall."
    theirs = tf.pipeline("fill-mask", str(checkpoint.folder), device="cpu")(text)
    ours = ch.fill_mask(checkpoint.name, text, device="cpu")
    assert ours["piece"].tolist() == [guess["token_str"] for guess in theirs]
    assert ours["probability"].tolist() == pytest.approx([guess["score"] for guess in theirs], abs=1e-4)


def test_masks_and_ranks_ignore_order_and_batching(tiny, texts):
    folder, documents = tiny(head=True), [Document("", text, group=text) for text in dict.fromkeys(texts)]
    together = rank_masked(load(folder), documents, Masking())
    apart = [rank_masked(load(folder, pack_tokens=8), [row], Masking())["rank"] for row in documents[:10]]
    assert pd.concat(apart).tolist() == together.query("group < 10")["rank"].tolist()
    assert sorted(rank_masked(load(folder), documents[::-1], Masking())["rank"]) == sorted(together["rank"])
    assert not rank_masked(load(folder), documents, Masking(seed=1)).equals(together)


@given(
    st.text("ab [MASK]<s>\n.é中", max_size=60),
    st.sampled_from(["tokens", "80-10-10", "words"]),
    st.integers(0, 9),
)
def test_special_tokens_are_never_masked_and_higher_rates_hide_more(models, text, scheme, seed):
    for model in models.values():
        (pieces, low), (_, high) = (mask_of(model, text, scheme, rate, seed) for rate in (0.3, 1))
        assert not set(pieces.ids[high.positions]) & set(model.encoder.tokenizer.stock.all_special_ids)
        assert set(low.positions) <= set(high.positions)
        assert set(np.flatnonzero(low.shown != pieces.ids)) <= set(low.positions)


def test_the_authors_masking_keeps_a_tenth_and_swaps_a_tenth(models, texts):
    pieces, mask = mask_of(models["bert"], " ".join(texts * 20), "80-10-10", 0.3)
    shown = mask.shown[mask.positions]
    assert len(shown) / len(pieces.ids) == pytest.approx(0.3, abs=0.01)
    assert np.mean(shown == models["bert"].encoder.tokenizer.stock.mask_token_id) == pytest.approx(
        0.8, abs=0.02
    )
    assert np.mean(shown == pieces.ids[mask.positions]) == pytest.approx(0.1, abs=0.02)


def test_every_vocabulary_has_the_same_words_hidden(models, texts):
    text, hidden = " ".join(texts), []
    for model in models.values():
        pieces, mask = mask_of(model, text, "words")
        edges = [(pieces.offsets[first, 0], pieces.offsets[stop - 1, 1]) for ((first, stop),) in mask.wholes]
        hidden.append([text[start:end].strip() for start, end in edges])
    assert hidden[0] == hidden[1]
    assert len(hidden[0]) > 30


def test_a_span_is_right_only_with_all_its_pieces_and_an_unknown_word_is_missed(tiny, models):
    text = "zebras and 中 graze"
    pieces, mask = mask_of(models["bert"], text, "spans", 1, spans=[Span(0, 6, "x")])
    assert pieces.offsets[mask.positions].tolist() == [[n, n + 1] for n in range(6)]
    found = ch.mlm_topk(tiny(head=True), [text], ks=10**6, spans=[[(0, 6), {"start": 11, "end": 12}]])
    assert found[["accuracy", "masked", "whole_accuracy", "whole_masked"]].to_numpy().tolist() == [
        [1, 6, 0.5, 2]
    ]
    ranks = rank_masked(
        models["bert"], [Document("", text, [Span(0, 6, "x")])], Masking(masking="spans", rate=1)
    )
    assert ranks.query("whole")["rank"].item() == ranks.query("not whole")["rank"].max()


@pytest.mark.parametrize("family", ["bert", "modernbert", "deberta"])
def test_a_long_text_has_each_masked_piece_scored_once_in_its_own_window(tiny, texts, family):
    folder, text = tiny(family, head=True), " ".join(texts)
    model, stock = load(folder, window=32), tf.AutoModelForMaskedLM.from_pretrained(folder)
    pieces, mask = mask_of(model, text)
    expected = []
    for start, end, own_start, own_end in model.example(pieces).windows:
        logits = stock(
            torch.from_numpy(model.encoder.tokenizer.single.ids(mask.shown[start:end]))[None]
        ).logits
        for position in (p for p in mask.positions if own_start <= p < own_end):
            row = logits[0, position - start + 1]
            expected.append(int((row > row[pieces.ids[position]]).sum()))
    assert len(expected) == len(mask.positions) > 50
    ranks = rank_masked(model, [Document("", ""), Document("", text)], Masking())["rank"]
    assert ranks.tolist() == pytest.approx(expected, abs=1)


def test_the_head_runs_only_at_masked_positions(tiny, texts):
    model, rows = load(tiny(head=True)), []
    model.encoder.model.cls.register_forward_hook(lambda _, inputs, __: rows.append(inputs[0].shape[1]))
    assert len(rank_masked(model, [Document("", text) for text in texts], Masking())) == sum(rows)


def test_a_checkpoint_without_a_head_is_refused(tiny, from_hub):
    for call in (ch.mlm_topk, ch.pretrain, lambda name, _: ch.fill_mask(name, "a [MASK]")):
        with pytest.raises(Unavailable, match="no pretrained masked-language head"):
            call(tiny(), ["some text"])
    with pytest.raises(Unavailable, match="no pretrained masked-language head"):
        ch.mlm_topk(from_hub("sentence-transformers/all-MiniLM-L6-v2").name, ["some text"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rate": 15}, "less than or equal to 1"),
        ({"ks": [0]}, "greater than 0"),
        ({"masking": "word"}, "'words'"),
        ({"masking": "spans"}, "no span to mask"),
        ({"spans": [[(0, 99)]]}, "lie inside it"),
        ({"spans": [(0, 2)]}, "pairs"),
        ({"spans": [[(1, 2)]]}, "Nothing was masked"),
        ({"spans": []}, "1 texts, but 0"),
        ({"rate": 1e-9}, "Nothing was masked"),
    ],
)
def test_bad_arguments_are_named(tiny, arguments, message):
    with pytest.raises(SettingError, match=message):
        ch.mlm_topk(tiny(head=True), ["a short text"], **arguments)


@pytest.mark.parametrize("pack_tokens", [None, 24])
@pytest.mark.parametrize("family", ["bert", "modernbert", "deberta"])
def test_the_training_gradient_is_the_stock_one(tiny, texts, family, pack_tokens):
    folder = tiny(family, dropout=False, head=True)
    model = load(folder, pack_tokens=pack_tokens, precision="fp32")
    stock = tf.AutoModelForMaskedLM.from_pretrained(folder)
    batch = model.vary(model.encode([Document("", text) for text in texts[:6]]), 0, np.random.default_rng(0))
    count, parts = model.parts(batch)
    for example in batch:
        labels = torch.full((1, len(example.ids) + 2), -100)
        labels[0, example.mask.positions + 1] = torch.from_numpy(example.ids[example.mask.positions])
        shown = torch.from_numpy(model.encoder.tokenizer.single.ids(example.mask.shown))[None]
        (stock(shown, labels=labels).loss.nan_to_num() * len(example.mask.positions) / count).backward()
    with model.encoder.training():
        for part in parts:
            (model.loss(model.encoder.run(part), part) / count).backward()
        for ours, theirs in zip(model.encoder.model.parameters(), stock.parameters(), strict=True):
            if theirs.grad is not None:
                torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize(("rate", "expected"), [((0.3, 0.15), [0.3, 0.25, 0.2, 0.15]), (0.2, [0.2] * 4)])
def test_the_masking_rate_falls_or_stays(tiny, texts, monkeypatch, rate, expected):
    shares, parts = [], MaskedModel.parts

    def watched(self, batch):
        shares.append(sum(len(row.mask.positions) for row in batch) / sum(len(row.ids) for row in batch))
        return parts(self, batch)

    monkeypatch.setattr(MaskedModel, "parts", watched)
    ch.pretrain(tiny(head=True), [" ".join(texts * 8)] * 2, recipe={"epochs": 2, "batch_size": 1}, rate=rate)
    assert shares == pytest.approx(expected, abs=0.015)


def test_an_adapted_checkpoint_guesses_better_and_can_be_evaluated(tiny, sample, quick, tmp_path):
    folder = tiny(head=True)
    ch.pretrain(folder, sample, recipe=LEARN).save(tmp_path / "adapted")
    before, after = (
        ch.mlm_topk(name, sample)["accuracy"].iloc[-1] for name in (folder, tmp_path / "adapted")
    )
    assert after > before + 0.3
    assert not tf.AutoModelForMaskedLM.from_pretrained(tmp_path / "adapted", output_loading_info=True)[1][
        "missing_keys"
    ]
    scores = ch.evaluate(sample, tmp_path / "adapted", recipe=quick, seeds=1).main_scores
    assert scores["value"].iloc[0] > 0.3


def test_pretraining_reads_no_held_out_patient_or_text():
    rows = [
        Document("", f"note {n}", group=str(n // 2), labels=None if n % 2 else ["ab"[n % 4 // 2]])
        for n in range(80)
    ]
    corpus = ch.Corpus.from_documents("notes", {"all": rows})
    splits, read = make_splits(corpus), training_texts(corpus)
    assert {row.group for row in read} == {row.group for row in splits.train}
    assert len(read) == 2 * len(splits.train)
    copied = ch.Corpus.from_documents(
        "notes", {"train": [*rows, Document("", "same")], "test": [Document("", "same")]}
    )
    assert "same" not in {row.text for row in training_texts(copied)}


def test_a_model_is_never_scored_on_texts_that_it_was_adapted_on(tiny, tmp_path):
    corpus = ch.load("sample-pubtator")
    ch.pretrain(tiny(head=True), corpus["test"]["text"], recipe={"epochs": 1}).save(tmp_path / "once")
    ch.pretrain(tmp_path / "once", ["other text"], recipe={"epochs": 1}).save(tmp_path / "twice")
    with pytest.raises(SettingError, match=r"adapted on \d+ of the texts"):
        ch.evaluate(corpus, tmp_path / "twice")
    with pytest.raises(SettingError, match=r"adapted on \d+ of the texts"):
        ch.mlm_topk(tmp_path / "once", [text.upper() for text in corpus["test"]["text"]])
    ch.finetune(tmp_path / "once", corpus, recipe={"epochs": 1}).save(tmp_path / "tagger")
    with pytest.raises(SettingError, match=r"adapted on \d+ of the texts"):
        ch.evaluate(corpus, tmp_path / "tagger")


def test_the_interval_of_a_list_hardly_depends_on_its_order(tiny, texts):
    first, second = (ch.mlm_topk(tiny(head=True), own, ks=100) for own in (texts, sorted(texts)))
    assert first["low"].item() == pytest.approx(second["low"].item(), abs=0.01)


@pytest.mark.parametrize(
    "note", ["Zyx has a cough", "Zyx\u54b3\u55fd\u4e09\u5929\u3002", "Zyx, BP 120/80. " * 99]
)
def test_a_note_in_the_wrong_place_is_refused_and_not_repeated(tiny, note):
    for call in (
        lambda: ch.mlm_topk(tiny(head=True), note),
        lambda: ch.embed(note, tiny()),
        lambda: ch.embed(tiny(), "text", note),
        lambda: ch.Settings("clinical_modernbert", texts=[note]),
        lambda: ch.Settings("clinical_modernbert", texts=pd.DataFrame({"text": [note]})),
    ):
        with pytest.raises(ch.ClinhelpersError) as error:
            call()
        assert "Zyx" not in str(error.value)


def test_paths_and_corpora_are_never_taken_for_texts(tiny, sample):
    for call in (
        lambda: ch.pretrain(tiny(head=True), "My Notes/discharge notes.csv"),
        lambda: ch.mlm_topk(tiny(head=True), [__file__]),
        lambda: ch.embed(tiny(), sample),
    ):
        with pytest.raises(ch.ClinhelpersError, match=r"is no file|names of files|not a Corpus"):
            call()

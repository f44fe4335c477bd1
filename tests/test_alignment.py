"""Tokenizer traps, words to pieces, and windows."""

import json
import shutil
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from clinhelpers.document import Document, join_words
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.encoder.windows import plan_windows
from clinhelpers.tasks.alignment import align
from clinhelpers.words import find_words

WORDS = st.lists(st.text("abXY19-.)é病😀", min_size=1, max_size=6), min_size=1, max_size=12)


@cache
def open_tokenizer(name):
    return Tokenizer(find_checkpoint(name))


def pieces_of(tokenizer, text):
    return next(tokenizer.split([text]))


def assert_heads_follow_word_ids(tokenizer, words):
    text, offsets = join_words(words)
    pieces = pieces_of(tokenizer, text)
    units, heads = align(offsets, pieces)
    stock = tokenizer.stock(words, is_split_into_words=True, add_special_tokens=False)
    assert pieces.ids.tolist() == stock["input_ids"]
    assert units.tolist() == offsets.tolist()
    assert heads.tolist() == [stock.word_ids().index(word) for word in range(len(words))]


@pytest.mark.parametrize("family", ["bert", "roberta", "modernbert"])
@given(words=WORDS)
def test_first_pieces_are_those_of_stock_word_ids(tiny, family, words):
    assert_heads_follow_word_ids(open_tokenizer(tiny(family)), words)


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "answerdotai/ModernBERT-base"])
@given(words=WORDS)
def test_real_byte_level_tokenizers_give_every_word_its_space(from_hub, name, words):
    tokenizer = open_tokenizer(from_hub(name).name)
    assert_heads_follow_word_ids(tokenizer, words)
    first, second = tokenizer.stock.convert_ids_to_tokens(pieces_of(tokenizer, "pain pain").ids.tolist())
    assert first == second == "Ġpain"


@pytest.mark.parametrize("family", ["bert", "modernbert"])
@given(text=st.text(max_size=40) | st.text("a1 \n\t.)(\u200b\u00a0\u0301\ufffd病", max_size=20))
def test_any_text_gives_ordered_words_with_distinct_pieces(tiny, family, text):
    pieces = pieces_of(open_tokenizer(tiny(family)), text)
    units, heads = align(find_words(Document("", text)), pieces)
    assert heads.tolist() == sorted(set(heads.tolist()))
    assert all(0 <= head < len(pieces.ids) for head in heads)
    assert units.ravel().tolist() == sorted(units.ravel().tolist())
    assert all(0 <= start < end <= len(text) for start, end in units)


def test_words_that_share_a_piece_are_merged(tiny):
    text = "(gout)."
    units, _ = align(find_words(Document("", text)), pieces_of(open_tokenizer(tiny("modernbert")), text))
    assert [text[start:end] for start, end in units] == ["(", "gout", ")."]


def test_a_cased_checkpoint_without_a_tokenizer_config_keeps_its_case(tiny, tmp_path):
    folder = shutil.copytree(tiny(), tmp_path / "like-biobert")
    vocabulary = json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"]
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)))
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").unlink()
    stock, ours = AutoTokenizer.from_pretrained(folder), open_tokenizer(folder)
    assert stock("BRCA1")["input_ids"] == stock("brca1")["input_ids"]
    assert pieces_of(ours, "BRCA1").ids.tolist() != pieces_of(ours, "brca1").ids.tolist()
    assert ours.repairs == {"do_lower_case": False}


def test_a_tokenizer_file_that_truncates_does_not_cut(from_hub):
    tokenizer = open_tokenizer(from_hub("sentence-transformers/all-MiniLM-L6-v2").name)
    assert [len(pieces_of(tokenizer, "pain " * words).ids) for words in (3, 900)] == [3, 900]
    assert tokenizer.repairs == {}


@pytest.mark.parametrize(("family", "text"), [("bert", "a [SEP] b [PAD]"), ("roberta", "a </s> b <pad>")])
def test_special_tokens_in_a_note_stay_text(tiny, family, text):
    tokenizer = open_tokenizer(tiny(family))
    assert not {tokenizer.stock.sep_token_id, tokenizer.stock.pad_token_id} & set(
        pieces_of(tokenizer, text).ids
    )


@given(words=st.lists(st.integers(1, 30), max_size=60), size=st.integers(1, 64))
def test_every_token_has_exactly_one_owner(words, size):
    breaks = [sum(words[:count]) for count in range(len(words))]
    windows = plan_windows(sum(words), size, breaks)
    assert [token for w in windows for token in range(w.own_start, w.own_end)] == list(range(sum(words)))
    assert all(0 <= w.start <= w.own_start < w.own_end <= w.end <= w.start + size for w in windows)
    assert len(windows) <= 1 or sum(words) > size


@given(words=st.lists(st.integers(1, 4), min_size=40, max_size=200))
def test_windows_break_between_words_and_keep_context_on_both_sides(words):
    breaks, length = [sum(words[:count]) for count in range(len(words))], sum(words)
    for window in plan_windows(length, 64, breaks):
        assert set(window) <= {*breaks, length}
        assert window.own_start == 0 or window.own_start - window.start >= 5
        assert window.own_end == length or window.end - window.own_end >= 5

"""The search for duplicates against brute force. How fast it is belongs in benchmarks/."""

import json
from itertools import product

import numpy as np
import pytest
from duplicates import KINDS, all_pairs, clustered, near_total, reports, split, true_clusters, true_counts
from hypothesis import given, settings
from hypothesis import strategies as st

from clinhelpers.corpora.duplicates import _Index, clusters, count_duplicates
from clinhelpers.document import Document


def words(start, end):
    return " ".join(f"w{number}" for number in range(start, end))


def count(**splits):
    return count_duplicates({name: [Document("", text) for text in own] for name, own in splits.items()})


def together(*texts):
    return len(set(clusters(texts))) == 1


def assert_nothing_false(texts, splits):
    found, true = count_duplicates(splits), true_counts(splits)
    for name, other in product(splits, splits):
        assert found[name]["exact"][other] == true[name]["exact"][other]
        assert found[name]["near"][other] <= true[name]["near"][other]
    numbers, true_numbers = clusters(texts), true_clusters(texts)
    assert len(set(zip(numbers, true_numbers, strict=True))) == len(set(numbers))
    return (near_total(found), near_total(true)), (clustered(numbers), clustered(true_numbers))


@pytest.mark.parametrize("kind", ["40 templates", "one template, 10 fields"])
def test_nearly_all_that_brute_force_finds_is_found(kind):
    texts = reports(500, *KINDS[kind])
    for found, true in assert_nothing_false(texts, split(texts)):
        assert found >= 0.97 * true > 30


@settings(max_examples=15)
@given(st.lists(st.text("aAb 肺.\n", max_size=8), min_size=2, max_size=8), st.integers(0, 16))
def test_no_false_duplicate_is_reported(endings, shared):
    texts = [f"{words(0, shared)} {ending}" for ending in endings]
    rows = [Document("", text) for text in texts]
    assert_nothing_false(texts, {"train": rows[::2], "test": rows[1::2]})


def test_documents_are_counted_within_and_across_splits():
    report, edited = words(0, 40), words(0, 41)
    counts = count(train=[report, report, edited, "No fracture."], test=[report, "Clear lungs."])
    assert json.loads(json.dumps(counts)) == {
        "train": {"exact": {"train": 2, "test": 2}, "near": {"train": 1, "test": 1}},
        "test": {"exact": {"train": 1, "test": 0}, "near": {"train": 0, "test": 0}},
    }


def test_a_chain_joins_a_cluster_but_is_not_counted():
    first, middle, last = words(0, 42), words(3, 45), words(6, 48)
    assert together(first, middle, last) and not together(first, last)
    near = count(train=[first], validation=[middle], test=[last])["test"]["near"]
    assert near == {"train": 0, "validation": 1, "test": 0}


def test_the_threshold_itself_is_near():
    assert together(words(0, 82), words(0, 102))
    assert not together(words(0, 81), words(0, 102))


def test_reports_that_are_near_only_their_blank_form_are_found():
    form = words(0, 42)
    filled = [f"{form} {words(100 * number, 100 * number + 8)}" for number in range(1, 300)]
    assert not all_pairs(filled[:2])[1].any()
    assert together(*filled, form)


def test_a_crowded_bucket_proposes_a_bounded_number_of_pairs():
    texts = [f"{words(0, 30)} x{number}" for number in range(1500)]
    assert sum(len(left) for left, _ in _Index(texts).candidates(np.arange(1500))) <= 512 * len(texts)


def test_the_order_of_the_texts_does_not_matter():
    texts = reports(100, *KINDS["one template, 10 fields"])
    assert clusters(texts).tolist() == clusters(texts[::-1])[::-1].tolist()


def test_case_white_space_and_composition_are_ignored():
    assert count(all=["Große  Läsion\n", " GROSSE\u00a0la\u0308sion"])["all"]["exact"] == {"all": 2}


def test_chinese_goes_by_character():
    report = "双肺纹理清晰未见明显实变影心影大小形态正常纵隔居中两侧膈面光滑肋膈角锐利"
    assert together(report, report[:-2] + "变钝")
    assert not together(report, report[:12] + "右下叶可见斑片状高密度灶")


def test_a_second_text_is_part_of_the_document():
    rows = [Document("", "Any effusion?", text_pair=pair) for pair in ("None.", "none.", "A large one.")]
    assert count_duplicates({"all": rows}) == {"all": {"exact": {"all": 2}, "near": {"all": 0}}}


def test_short_and_empty_texts_are_one_shingle():
    assert together("", " \n") and together("normal.", "normal .")
    assert len(set(clusters(["", "no", "no change", "change no", "no change seen", "\ud800"]))) == 6


def test_nothing_to_compare():
    assert clusters([]).tolist() == [] and clusters(["one"]).tolist() == [0]
    assert count() == {}
    assert count(all=[]) == {"all": {"exact": {"all": 0}, "near": {"all": 0}}}
    none = {"train": 0, "test": 0}
    assert count(train=["one"], test=[]) == {name: {"exact": none, "near": none} for name in none}


def test_a_text_of_a_megabyte():
    text = " ".join(f"{number:020}" for number in range(50_000))
    assert count(train=[text, "short"], test=[f"{text} addendum"])["test"]["near"]["train"] == 1

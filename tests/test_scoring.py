"""Scores against seqeval, and intervals against simulation and scipy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2, IOBES

from clinhelpers.document import Span, join_words
from clinhelpers.report.scores import holm
from clinhelpers.scoring.intervals import Scores, difference, estimate, group_ordinals, resample
from clinhelpers.scoring.mistakes import classify
from clinhelpers.scoring.tagged import score_tags
from clinhelpers.tags import spans_to_tags, tags_to_spans
from clinhelpers.tasks.dictionary import Dictionary


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(("prefixes", "scheme"), [("BI", IOB2), ("BIES", IOBES)])
def test_scores_equal_seqevals_on_random_tags(seed, strict, prefixes, scheme):
    random = np.random.default_rng(seed)
    names = ["O", "O", *(f"{prefix}-{label}" for prefix in prefixes for label in ("gene", "cell-line"))]
    gold = [random.choice(names, random.integers(1, 15)).tolist() for _ in range(60)]
    predicted = [
        [tag if random.random() < 0.7 else str(random.choice(names)) for tag in tags] for tags in gold
    ]
    options = {"mode": "strict", "scheme": scheme} if strict else {}
    report = classification_report(gold, predicted, output_dict=True, zero_division=0, **options)
    ours = score_tags(gold, predicted, strict=strict)
    for label, own in {"micro avg": ours, **ours["types"]}.items():
        expected = [report[label][name] for name in ("precision", "recall", "f1-score", "support")]
        assert [own[name] for name in ("precision", "recall", "f1", "gold")] == pytest.approx(expected)


def test_nothing_to_find_scores_zero_and_has_no_interval():
    found = score_tags([["O"]], [["O"]])
    assert (found["f1"], found["f1_interval"], found["types"]) == (0, None, {})


@given(st.lists(st.sampled_from(["O", "B-a", "I-a", "B-b", "I-b", "E-a", "S-b"]), max_size=20))
def test_spans_survive_a_round_trip_through_tags(tags):
    _, words = join_words(["word"] * len(tags))
    spans = tags_to_spans(tags, words)
    assert tags_to_spans(spans_to_tags(spans, words), words) == spans


def test_of_two_overlapping_spans_the_longer_is_tagged():
    _, words = join_words(["a", "b", "c"])
    assert spans_to_tags([Span(0, 1, "x"), Span(0, 3, "y"), Span(4, 5, "x")], words) == ["B-y", "I-y", "B-x"]


def test_rows_without_groups_are_resampled_in_contiguous_blocks():
    assert group_ordinals([None] * 10).tolist() == [0, 0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert group_ordinals(["p7", "p2", None, "p7", None]).tolist() == [0, 1, 2, 0, 3]


def mean_scores(per_group, seeded=True):
    return Scores(resample(per_group) / len(per_group), len(per_group), seeded)


def test_without_seeds_the_paired_test_is_students():
    first, second = np.random.default_rng(0).normal([[[0.62]], [[0.6]]], 0.05, (2, 30, 1))
    ours = difference(mean_scores(first, False), mean_scores(second, False))
    expected = stats.ttest_rel(first[:, 0], second[:, 0])
    assert (ours.low, ours.high) == pytest.approx(expected.confidence_interval(), abs=0.002)
    assert ours.p == pytest.approx(expected.pvalue, abs=0.02)


def test_without_test_noise_the_paired_test_is_welchs():
    first, second = [0.8, 0.83, 0.81], [0.78, 0.7, 0.75, 0.77]
    ours = difference(mean_scores(np.tile(first, (20, 1))), mean_scores(np.tile(second, (20, 1))))
    expected = stats.ttest_ind(first, second, equal_var=False)
    assert (ours.low, ours.high, ours.p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))


def test_intervals_cover_the_truth_and_the_paired_test_keeps_its_level():
    random, covered, rejected = np.random.default_rng(0), [], []
    for _ in range(600):
        difficulty = random.normal(0, 0.08, (30, 1))
        first, second = (
            mean_scores(0.5 + difficulty + random.normal(0, 0.04, (30, 1)) + random.normal(0, 0.015, 3))
            for _ in range(2)
        )
        found = estimate(first)
        covered.append(found.low < 0.5 < found.high)
        rejected.append(difference(first, second).p < 0.05)
    assert 0.93 < np.mean(covered) < 0.97
    assert 0.02 < np.mean(rejected) < 0.07


def test_an_interval_stays_inside_the_scale_and_a_perfect_score_has_one():
    nearly = estimate(mean_scores(np.array([[0.0]] + [[1.0]] * 29), seeded=False))
    assert 0.7 < nearly.low < 0.85 < nearly.value < nearly.high < 1
    for hits in (0, 30):
        found = estimate(mean_scores(np.full((30, 1), hits / 30), seeded=False))
        assert (found.low, found.high) == pytest.approx(stats.binomtest(hits, 30).proportion_ci())


def test_one_seed_gives_an_interval_but_no_p_value():
    first, second = np.random.default_rng(0).normal([[[0.9]], [[0.1]]], 0.01, (2, 30, 1))
    found = difference(mean_scores(first), mean_scores(second, seeded=False))
    assert 0.7 < found.low < found.high
    assert np.isnan(found.p)


def test_holms_correction_leaves_out_untested_pairs():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03]), [0.06, np.nan, 0.03, 0.06])


def test_each_kind_of_mistake_is_named():
    gold = [Span(0, 2, "a"), Span(3, 8, "a"), Span(10, 12, "a"), Span(14, 16, "a")]
    predicted = [Span(0, 2, "a"), Span(3, 5, "a"), Span(6, 8, "a"), Span(10, 12, "b"), Span(16, 18, "a")]
    kinds = [kind for kind, _, _ in classify(gold, predicted)]
    assert kinds == ["correct", "boundary", "type", "missed", "spurious"]


def test_the_dictionary_takes_the_longest_match_and_drops_unreliable_phrases(marked):
    train = ["[colon cancer] or [cancer]", "[WAS] was [a rash]", "a [cold] , a cold day , a cold room"]
    test = marked("[Colon cancer], [cancer] and [WAS] was cold; cancers. [A rash]")
    (found,) = Dictionary(None, [marked(text) for text in train], []).annotate([test])
    assert [entity.span for entity in found] == test.spans

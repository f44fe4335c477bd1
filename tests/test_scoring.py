"""Entity scores against seqeval."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2, IOBES

from clinhelpers.document import Span, join_words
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

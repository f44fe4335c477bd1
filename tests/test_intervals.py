"""Intervals and paired tests, against scipy and simulation, and as the tables show them."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from typer.testing import CliRunner

import clinhelpers as ch
from clinhelpers.cli import app
from clinhelpers.problem import Problem
from clinhelpers.report.cells import interval, interval_clause, with_interval
from clinhelpers.report.scores import holm
from clinhelpers.scoring import classes, entities
from clinhelpers.scoring.intervals import Estimate, difference, estimate, group_ordinals, share
from clinhelpers.scoring.ratios import Counts
from clinhelpers.scoring.support import Support

THREE_POSITIVES = Path(__file__).parent / "inputs" / "three_positives.csv"


def mean_scores(per_group, seeded=False):
    return share(np.asarray(per_group), np.arange(len(per_group)), seeded)


def right_of(right, cases):
    return mean_scores(np.arange(cases) < right)


def entity_scores(by_group, metric="f1"):
    """From each group's correct, predicted and gold counts."""
    counts = np.array(by_group)[:, None, None, [0, 1, 2, 0, 1]]
    return Counts(counts, seeded=False).scores(partial(entities.ratio, metric=metric))


def limits(found):
    return found.low, found.high


def exact(right, cases):
    return tuple(stats.binomtest(right, cases).proportion_ci())


def test_rows_without_groups_are_resampled_in_contiguous_blocks():
    assert group_ordinals([None] * 10).tolist() == [0, 0, 0, 0, 1, 1, 1, 2, 2, 2]
    assert group_ordinals(["p7", "p2", None, "p7", None]).tolist() == [0, 1, 2, 0, 3]


@pytest.mark.parametrize("right", [0, 30])
def test_a_score_at_either_end_has_the_exact_interval(right):
    assert limits(estimate(right_of(right, 30))) == pytest.approx(exact(right, 30))


@pytest.mark.parametrize(("right", "cases"), [(60, 100), (380, 400)])
def test_independent_cases_have_wilsons_interval(right, cases):
    expected = stats.binomtest(right, cases).proportion_ci(method="wilson")
    assert limits(estimate(right_of(right, cases))) == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("positives", [3, 10, 25])
def test_recall_of_few_positives_among_many_patients_is_covered(positives):
    found = [
        estimate(entity_scores([[n < right, n < right, n < positives] for n in range(200)], "recall"))
        for right in range(positives + 1)
    ]
    coverage = [
        stats.binom.pmf(range(positives + 1), positives, true)
        @ [own.low <= true <= own.high for own in found]
        for true in np.linspace(0.01, 0.99, 99)
    ]
    assert np.mean(coverage) >= 0.95
    assert min(coverage) >= 0.92  # Counts are whole numbers, so Wilson's coverage swings around its level.


def test_a_perfect_score_rests_on_the_patients_who_hold_its_cases():
    three_patients = entity_scores([[10, 10, 10]] * 3 + [[0, 0, 0]] * 197, "recall")
    assert limits(estimate(three_patients)) == pytest.approx(exact(3, 3))


def test_many_cases_in_few_documents_are_not_held_to_the_number_of_documents():
    correct = np.random.default_rng(0).binomial(120, 0.6, 40)
    found = estimate(entity_scores([[own, 120, 120] for own in correct]))
    assert limits(found) == pytest.approx(
        stats.ttest_1samp(correct / 120, 0).confidence_interval(), abs=0.003
    )


def test_groups_that_agree_by_chance_are_no_surer_than_independent_cases():
    found = estimate(share(np.arange(24) % 3 > 0, np.arange(24) // 6))
    low, high = exact(16, 24)
    assert 0.3 < found.low < low < high < found.high < 1


def test_two_seeds_one_document_apart_give_a_usable_interval():
    found = estimate(mean_scores(np.arange(31)[:, None] < [30, 31], seeded=True))
    assert found.value == pytest.approx(0.984, abs=1e-3)
    assert 0.7 < found.low < exact(30, 31)[0]


@pytest.mark.parametrize(
    ("hits", "cell"),
    [
        (np.arange(200)[:, None] < [120, 160], "70.00 [too few seeds]"),
        ([True], "100.00 [too few cases]"),
        ([True, False], "50.00 [too few cases]"),
    ],
)
def test_a_cell_says_why_it_has_no_interval(hits, cell):
    assert with_interval(estimate(mean_scores(hits, seeded=True))) == cell


@given(
    st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=12), st.sampled_from(["f1", "recall"])
)
def test_an_interval_has_width_and_holds_its_score_or_else_there_is_a_reason(groups, metric):
    scores = entity_scores([[hit, hit + spurious, hit + missed] for hit, spurious, missed in groups], metric)
    for found in (estimate(scores), difference(scores, scores)):
        assert found.why_no_interval or found.low <= found.value <= found.high > found.low + 0.01


def test_a_narrow_interval_is_printed_with_enough_decimals():
    assert interval(estimate(right_of(9000, 9000))) == "[99.96, 100.00]"


def test_a_sentence_says_what_one_seeds_interval_covers():
    assert "not other seeds" in interval_clause(Estimate(0.5, 0.4, 0.6), test_noise_only=True)
    assert interval_clause(Estimate(0.5, 0.4, 0.6), test_noise_only=False) == "(95% interval 40.0 to 60.0)"


def test_unseen_cases_are_spread_over_labels_in_the_worst_way():
    weights, cases = np.array([0.5, 0.3, 0.2]), np.array([6.0, 4.0, 90.0])
    worst = optimize.minimize(
        lambda unseen: -weights @ unseen,
        np.full(3, 0.01),
        bounds=[(0, 0.99)] * 3,
        constraints={"type": "ineq", "fun": lambda unseen: cases @ np.log1p(-unseen) - np.log(0.025)},
    )
    support = Support("share", weights, np.ones(3), cases, cases, cases.sum())
    assert support.unseen_shift(0, 0.025) == pytest.approx(-worst.fun, abs=1e-4)


def test_labels_that_share_their_patients_do_not_count_them_again():
    five_labels = Counts(np.ones((10, 1, 5, 3)), seeded=False)
    problem = Problem("classification", tuple("abcde"), "macro_f1")
    found = estimate(five_labels.scores(partial(classes.ratio, problem, metric="macro_recall")))
    assert limits(found) == pytest.approx(exact(10, 10))


def test_without_seeds_the_paired_test_is_students():
    first, second = np.random.default_rng(0).normal([[0.53], [0.5]], 0.15, (2, 100))
    ours, expected = difference(mean_scores(first), mean_scores(second)), stats.ttest_rel(first, second)
    assert limits(ours) == pytest.approx(expected.confidence_interval(), abs=0.002)
    assert ours.p == pytest.approx(expected.pvalue, abs=0.02)


def test_without_test_noise_the_paired_test_is_welchs():
    first, second = [0.8, 0.83, 0.81], [0.78, 0.7, 0.75, 0.77]
    ours = difference(*(mean_scores(np.tile(by_seed, (200, 1)), seeded=True) for by_seed in (first, second)))
    expected = stats.ttest_ind(first, second, equal_var=False)
    assert (*limits(ours), ours.p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))


@pytest.mark.parametrize("cases", [3, 5, 6, 20])
def test_winning_every_case_has_the_sign_tests_p(cases):
    found = difference(right_of(cases, cases), right_of(0, cases))
    assert found.p == pytest.approx(stats.binomtest(cases, cases).pvalue, rel=1e-4)
    assert (found.low > 0) == (found.p < 0.05)


def test_two_perfect_models_may_differ_by_what_the_cases_cannot_show():
    found, reach = difference(right_of(10, 10), right_of(10, 10)), exact(0, 10)[1]
    assert (*limits(found), found.p) == pytest.approx((-reach, reach, 1))


def test_intervals_cover_the_truth_and_the_paired_test_keeps_its_level():
    random, covered, rejected = np.random.default_rng(0), [], []
    for _ in range(400):
        difficulty = random.normal(0.5, 0.08, (100, 1))
        first, second = (
            mean_scores(difficulty + random.normal(0, 0.04, (100, 1)) + random.normal(0, 0.015, 3), True)
            for _ in range(2)
        )
        found = estimate(first)
        covered.append(found.low < 0.5 < found.high)
        rejected.append(difference(first, second).p < 0.05)
    assert 0.93 < np.mean(covered) < 0.99
    assert 0.01 < np.mean(rejected) < 0.07


def test_one_seed_gives_an_interval_but_no_p_value():
    first, second = np.random.default_rng(0).normal([[0.9], [0.1]], 0.01, (2, 100))
    found = difference(mean_scores(first, seeded=True), mean_scores(second))
    assert 0.7 < found.low < found.high
    assert np.isnan(found.p)


def test_holms_correction_leaves_out_untested_pairs():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03]), [0.06, np.nan, 0.03, 0.06])


@pytest.mark.parametrize("dropped", [[], ["patient_id"]], ids=["patients", "no patients"])
def test_three_positives_give_one_interval_in_every_table(tmp_path, dropped):
    notes = pd.read_csv(THREE_POSITIVES).drop(columns=dropped)
    notes.to_csv(tmp_path / "notes.csv", index=False)
    results = ch.evaluate(tmp_path / "notes.csv", [])
    scores = results.scores.query("model == 'tf-idf'").set_index("metric")
    low = exact(3, 3)[0]
    assert scores["low"][["auroc", "auprc"]].tolist() == pytest.approx([low, low])
    assert scores["low"]["positive_f1"] == pytest.approx(2 * low / (1 + low))
    assert scores["low"]["accuracy"] == pytest.approx(exact(200, 200)[0])
    main, thresholds, classes, types = (
        table.frame.query("Model == 'tf-idf'")
        for table in (results.table(), results.thresholds(), results.classes(), results.types())
    )
    areas = {*main["AUROC"], *main["AUPRC"], thresholds["AUROC"].iloc[0], *classes["AUROC"]}
    assert areas == {"100.00 [29.2, 100.0]"}
    of_positives = "100.00 " + types.query("Type == '1'")["95% interval"].item()
    assert {*main["Positive F1"], *classes.query("Class == '1'")["F1"], of_positives} == {
        "100.00 [45.2, 100.0]"
    }
    for metric in ("macro_f1", "positive_f1", "auroc", "auprc"):
        assert results.compare(metric)["verdict"].item() == "cannot be told apart"


def test_one_positive_is_too_few_in_every_table(tmp_path):
    notes = pd.read_csv(THREE_POSITIVES)
    notes.drop(notes.query("split == 'test' and label == 1").index[1:]).to_csv(
        tmp_path / "one.csv", index=False
    )
    results = ch.evaluate(tmp_path / "one.csv", [])
    row = results.scores.query("model == 'tf-idf' and metric == 'auroc'").iloc[0]
    assert np.isnan(row["low"])
    assert "too few cases" in row["note"]
    for table in (results.table(), results.classes()):
        assert set(table.frame.query("Model == 'tf-idf'")["AUROC"]) == {"100.00 [too few cases]"}
    gain = results.gains("auroc").frame.iloc[0]
    assert (gain["95% interval"], gain["Verdict"]) == ("[too few cases]", "none: too few cases")


def test_the_score_command_rests_on_the_entities(tmp_path):
    lines = ["fever B-sign B-sign"] * 3 + ["aspirin B-drug B-drug"] + ["and O O"] * 196
    (tmp_path / "tags.txt").write_text("\n\n".join(lines))
    printed, as_json = (
        CliRunner().invoke(app, ["score", str(tmp_path / "tags.txt"), *flags]).stdout
        for flags in ([], ["--json"])
    )
    types, low = json.loads(as_json)["types"], exact(3, 3)[0]
    assert types["sign"]["f1_interval"] == pytest.approx([2 * low / (1 + low), 1])
    assert types["drug"]["f1_interval"] is None
    assert "too few cases" in next(line for line in printed.splitlines() if line.startswith("drug"))

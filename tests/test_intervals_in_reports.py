"""A comparison with one seed shows one interval for its score, and says what that covers."""

import random
from pathlib import Path

import clinhelpers as ch
from clinhelpers.report import answer, calibration, learning, standing, survey

THREE_POSITIVES = Path(__file__).parent / "inputs" / "three_positives.csv"


def test_the_answer_and_every_table_show_the_same_interval(tiny, tmp_path):
    given = {"models": [tiny()], "folds": 1, "seeds": 1, "epochs": 1, "out_dir": tmp_path / "out"}
    comparison = ch.Comparison(ch.Settings("your_notes", path=THREE_POSITIVES, **given))
    comparison.curve = [comparison.results]
    model = comparison.chosen.entry.model
    row = comparison.results.main_scores.set_index("model").loc[model]
    low, high = (f"{100 * row[limit]:.1f}" for limit in ("low", "high"))
    assert row["high"] - row["low"] > 0.25
    for table in (comparison.results.table(), standing.table(comparison), learning.table(comparison)):
        cells = " ".join(map(str, table.frame.set_index("Model").loc[model]))
        assert f"[{low}, {high}]" in cells
        assert "test noise only" in cells
    assert "test noise only" in str(calibration.table(comparison.results))
    assert f"(95% interval {low} to {high}; with one seed" in " ".join(answer.answer_sentences(comparison))


def test_one_seed_is_not_recommended_far_below_a_baseline_and_shows_what_labels_gained(tiny, tmp_path):
    dice, path = random.Random(0), tmp_path / "notes.csv"
    rows = (f"{dice.randrange(10**20)} {('ab', 'cd')[n % 2]},{n % 2}\n" for n in range(400))
    path.write_text("text,label\n" + "".join(rows))
    given = {"path": path, "models": [tiny()], "metric": "auroc", "folds": 1, "seeds": 1}
    caps = {"train_documents": 20, "validation_documents": 10}
    poor = ch.Comparison(ch.Settings("your_notes", epochs=1, learning_rate=1e-9, **given, **caps))
    poor.curve = []
    _, choice, untested, no_gain, *_ = answer.answer_sentences(poor)
    assert choice.startswith("No encoder can be recommended from this run: a method without any encoder")
    assert untested.endswith("a test needs several seeds.")
    assert no_gain.startswith("So these notes do not show")
    assert "learnt from 20 documents and was scored on 10" in survey.ranking_table(poor).caption
    good = ch.Comparison(ch.Settings("your_notes", epochs=5, learning_rate=3e-3, batch_size=16, **given))
    good.curve = [poor.results, good.results]
    assert learning.sentence(good).startswith("More labels helped this seed: from 20 to 280")

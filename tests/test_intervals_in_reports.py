"""A comparison with one seed shows one interval for its score, and says what that covers."""

from pathlib import Path

import clinhelpers as ch
from clinhelpers.report import answer, calibration, learning, standing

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

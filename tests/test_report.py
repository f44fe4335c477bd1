"""Tables, published numbers and private text."""

from dataclasses import replace

import pandas as pd
import pytest

import clinhelpers as ch
from clinhelpers.report import papers, worked
from clinhelpers.report.outcome import Outcome
from clinhelpers.report.table import Table

HOSTILE = ["=1+1", "<script>x</script>", r"$\frac{a$ & 5%_|", "@SUM(A1)", "[a](http://b)"]


@pytest.fixture
def two_corpora(marked):
    """The dictionary finds 9 of 10 entities in one and 1 of 2 in the other, with no false alarm."""

    def corpus(name, known, unknown):
        train = [marked("[gout]")]
        test = [*[marked("[gout]")] * known, *[marked("[lupus]")] * unknown]
        return ch.Corpus.from_documents(name, {"train": train, "validation": train, "test": test})

    return [corpus("large", 9, 1), corpus("small", 1, 1)]


def test_both_averages_are_given_by_name(two_corpora):
    table = ch.evaluate(two_corpora, []).table().frame.set_index("Corpus")
    assert table["R"].to_dict() == {
        "large": "90.00",
        "small": "50.00",
        "plain mean": "70.00",
        "micro average": "83.33",
    }
    assert table.loc["plain mean", "Note"] == "over 2 of 2 corpora"


def test_an_average_names_a_failure_on_any_of_its_corpora(two_corpora, monkeypatch):
    monkeypatch.setattr(Outcome, "failure", property(lambda own: "it failed" * (own.entry.corpus == "small")))
    table = ch.evaluate(two_corpora, []).table().frame.set_index("Corpus")
    assert table.loc["plain mean", "Note"] == "over 2 of 2 corpora; it failed"


def test_errors_are_counted_by_kind_and_by_seen(two_corpora):
    results = ch.evaluate(two_corpora[0], [])
    (row,) = results.error_counts().frame.to_dict("records")
    assert [row[name] for name in ("Correct", "Missed", "Recall, seen", "Recall, unseen")] == [
        "9",
        "1",
        "100.00",
        "0.00",
    ]
    (error,) = results.errors(show_text=True).to_dict("records")
    assert (error["kind"], error["document"], error["gold_text"], error["seen"]) == (
        "missed",
        9,
        "lupus",
        False,
    )


def test_text_of_a_users_corpus_is_shown_only_on_request(two_corpora):
    results = ch.evaluate(two_corpora[0], [])
    for shown in (False, True):
        assert ("lupus" in results.errors(show_text=shown).to_csv()) == shown
        assert ("lupus" in results.show_errors(show_text=shown)._repr_html_()) == shown
    assert "lupus" not in repr(two_corpora[0]) + repr(two_corpora[0].documents("test")) + repr(results)


def test_a_verdict_needs_several_seeds_that_learned_something(tiny, sample, quick):
    def verdict(seeds, recipe=quick):
        return ch.evaluate(sample, tiny(), recipe=recipe, seeds=seeds).compare()["verdict"].item()

    assert verdict(1) == "none: one seed, test noise only"
    assert verdict(2) in ("better", "cannot be told apart")
    assert verdict(2, {"epochs": 1, "learning_rate": 3e-3}).startswith("none: a run found no entity")


def test_a_model_cannot_be_told_from_itself(tiny, sample, quick):
    pairs = ch.evaluate(sample, [tiny(), tiny() + "/"], recipe=quick, seeds=2).compare()
    (row,) = pairs.query("model != 'dictionary' and against != 'dictionary'").to_dict("records")
    assert (row["gain"], row["verdict"]) == (0, "cannot be told apart")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({}, 0.8563),
        ({"model": "google-bert/bert-base-uncased"}, None),
        ({"corpus": "ncbi-disease-pubtator"}, None),
        (
            {
                "corpus": "cos-authors",
                "model": "answerdotai/ModernBERT-base",
                "protocol": "authors' protocol",
            },
            0.94,
        ),
        ({"corpus": "cos", "model": "answerdotai/ModernBERT-base"}, None),
        ({"registered": False}, None),
        ({"protocol": "official split, test set of another size"}, None),
    ],
)
def test_published_is_filled_only_for_the_same_model_corpus_and_protocol(sample, change, expected):
    manifest = ch.evaluate(sample, []).manifest
    same = {"corpus": "ncbi-disease", "model": "google-bert/bert-base-cased", "invented": False}
    results = ch.Results(replace(manifest, entries=[replace(manifest.entries[0], **same | change)]))
    (row,) = results.scores.query("metric == 'f1'").to_dict("records")
    assert (None if pd.isna(row["published"]) else row["published"]) == expected
    assert ("published is" in row["note"]) == bool(expected)
    assert results.validation_scores["published"].isna().all()


def test_the_plain_mean_reverses_the_papers_margin():
    mean = papers.published_table("biobert").frame.set_index("Corpus").loc["plain mean"]
    assert (mean["Prior best (other architectures)"], mean["BioBERT v1.1 (+ PubMed)"]) == ("86.10", "85.99")


def test_the_worked_metric():
    (row,) = worked.worked_metric("B I O B", {"short": "O I O B"}).frame.to_dict("records")
    assert list(row.values())[2:] == ["2 x 1 / (2 + 2)", "50.00", "50.00", "66.67", "80.00"]
    (row,) = worked.worked_tokens("B I O B", {"short": "O I O B"}).frame.to_dict("records")
    assert (row["Token macro F1"], row["Without O"]) == ("73.33", "80.00")


def test_cells_stay_text_in_every_format(tmp_path):
    table = Table("t", pd.DataFrame({"label": [*HOSTILE, "-1.50"]}), "<b>")
    table.save(tmp_path)
    assert pd.read_csv(tmp_path / "t.csv")["label"].tolist() == [
        "'=1+1",
        *HOSTILE[1:3],
        "'@SUM(A1)",
        HOSTILE[4],
        "-1.50",
    ]
    assert "<script>" not in table._repr_html_() + (tmp_path / "t.md").read_text()
    assert r"[a\](http://b)" in (tmp_path / "t.md").read_text()
    assert r"\$\textbackslash{}frac\{a\$ \& 5\%\_\textbar{}" in (tmp_path / "t.tex").read_text()


def test_names_stay_text_in_the_figure(two_corpora, tmp_path):
    ch.evaluate(replace(two_corpora[0], name=HOSTILE[2]), []).save(tmp_path / "out")
    assert (tmp_path / "out" / "scores.png").read_bytes().startswith(b"\x89PNG")


def test_highlighting_escapes_text_and_labels():
    page = ch.highlight("a <b> c", [{"start": 2, "end": 5, "label": "<i>"}])._repr_html_()
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert "<i>" not in page


def test_the_worked_averages():
    (row,) = worked.worked_classes("no no no a", {"quiet": "no no no no"}, "no").frame.to_dict("records")
    assert list(row.values())[2:] == ["75.00", "64.29", "42.86", "0.00"]


def test_the_figures_caption_gives_each_models_range_of_seeds(tiny, two_corpora):
    few, many = (ch.evaluate(corpus, tiny(), seeds=n).manifest for n, corpus in enumerate(two_corpora, 1))
    results = ch.Results(replace(few, entries=[*few.entries, *many.entries]))
    assert "bert: 1 training documents, 1 to 2 seeds." in results.caption(results.main_scores)

"""clinhelpers predict."""

import json
import shutil
from itertools import count, islice

import pandas as pd
import pytest
from shell import MARKER

import clinhelpers as ch
from clinhelpers import prediction
from clinhelpers.cli.predict import predict
from clinhelpers.encoder.checkpoint import REVISION
from clinhelpers.formats.new_notes import Note
from clinhelpers.paths import SAMPLE, models_folder


@pytest.fixture(scope="module")
def tagger(tiny, sample, quick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagger")
    ch.finetune(tiny(), sample, recipe=quick).save(folder)
    return folder


@pytest.fixture(scope="module")
def classifier(tiny, quick, tmp_path_factory):
    frame = pd.read_csv(SAMPLE / "sample-smoking" / "letters.csv").replace({"label": {"never": "=never"}})
    corpus = ch.load(frame.rename(columns={"text": "letter"}), text="letter")
    ch.finetune(tiny(), corpus, recipe=quick).save(folder := tmp_path_factory.mktemp("classifier"))
    return folder


def test_offsets_point_into_the_note_as_it_is_in_the_file(command, tmp_path, tagger, sample):
    sentences = [row.text for row in sample.documents("train") if row.spans][:12]
    notes = ["  " + "\r\n".join(sentences[:6]), "", "\n".join(sentences[6:])]
    pd.DataFrame({"note_id": ["007", "8", "9"], "mrn": MARKER, "Text": notes}).to_csv(
        tmp_path / "new.csv", index=False
    )
    rows = list(map(json.loads, command("predict", tagger, "new.csv")[1].splitlines()))
    assert (rows[0]["row"], rows[0]["id"], list(rows[0])) == (1, "007", ["row", "id", "entities"])
    expected = [
        (own["text"], round(own["score"], 4))
        for row in ch.load_model(tagger).predict(sentences)
        for own in row
    ]
    found = [
        (note[e["start"] : e["end"]], round(e["score"], 4))
        for note, row in zip(notes, rows, strict=True)
        for e in row["entities"]
    ]
    assert found == expected
    assert len(found) > 8

    assert not command("predict", tagger, "new.csv", "--out", "out.csv", "--show-text", "--keep", "mrn")[0]
    table = pd.read_csv(tmp_path / "out.csv")
    assert table["text"].dropna().tolist() == [text for text, _ in expected]
    assert (list(table), table["start"].isna().sum()) == (
        ["row", "id", "mrn", "start", "end", "label", "score", "text"],
        1,
    )
    assert (tmp_path / "out.csv").stat().st_mode & 0o077 == 0
    assert "already exists" in command("predict", tagger, "new.csv", "--out", "new.csv")[0]


@pytest.mark.parametrize("name", ["new.csv", "new.txt", "new.xlsx", "new.jsonl", "folder"])
def test_a_classifier_reads_any_source_and_its_labels_stay_text(command, tmp_path, classifier, name):
    texts = ["Has never smoked.", "Smokes 12 a day."]
    pd.DataFrame({"letter": texts}).to_csv(tmp_path / "new.csv")
    pd.DataFrame({"letter": texts}).to_csv(tmp_path / "new.txt", sep="\t", encoding="utf-16")
    pd.DataFrame({"Letter": texts}).to_excel(tmp_path / "new.xlsx")
    pd.DataFrame({"text": texts}).to_json(tmp_path / "new.jsonl", orient="records", lines=True)
    (tmp_path / "folder").mkdir()
    for number, text in enumerate(texts):
        (tmp_path / "folder" / f"{number}.txt").write_text(text, encoding="utf-16")
    assert not command("predict", classifier, name, "--out", "out.csv")[0]
    table, expected = pd.read_csv(tmp_path / "out.csv"), ch.load_model(classifier).predict(texts)
    assert table["label"].tolist() == [own["label"].replace("=", "'=") for own in expected]
    assert table["score_=never"].tolist() == pytest.approx(
        [own["scores"]["=never"] for own in expected], abs=1e-6
    )


def test_a_users_own_label_is_kept_beside_the_models(command, tmp_path, classifier):
    (tmp_path / "new.csv").write_text("letter,label\nEx-smoker.,mine\n")
    answer = json.loads(command("predict", classifier, "new.csv", "--keep", "label")[1])
    assert answer["input_label"] == "mine" != answer["label"]
    assert "no column nope to keep" in command("predict", classifier, "new.csv", "--keep", "nope")[0]


def test_an_endless_stream_is_answered_as_it_comes(classifier):
    notes = (Note({"row": row}, "Ex-smoker." * (row % 2)) for row in count())
    first, second = islice(prediction.answer_notes(ch.load_model(classifier), notes), 2)
    assert (first["label"], first["score"]) == (None, None)
    assert second["score"] == max(second["scores"].values())


def test_a_file_that_breaks_off_leaves_no_output(command, tmp_path, classifier):
    (tmp_path / "new.csv").write_text("text\n" + "Ex-smoker.\n" * 5000 + f'"{MARKER}')
    message, _ = command("predict", classifier, "new.csv", "--out", "out.csv")
    assert "line 5002: a quotation mark is not closed" in message
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_a_hub_id_is_a_model_and_the_command_says_what_it_skipped(tmp_path, classifier, no_network, capsys):
    fetched = shutil.copytree(classifier, models_folder() / "owner" / "smoking")
    (fetched / REVISION).write_text("0" * 40)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.csv").write_text("letter\nKouří denně.\n\nEx-smoker.\n", "cp1250")
    (tmp_path / "notes" / "scan.pdf").touch()
    predict("owner/smoking", tmp_path / "notes", encoding="cp1250")
    printed = capsys.readouterr()
    rows = list(map(json.loads, printed.out.splitlines()))
    first, third = ch.load_model(classifier).predict(["Kouří denně.", "Ex-smoker."])
    assert [row["score"] for row in rows] == pytest.approx([first["score"], None, third["score"]], abs=1e-6)
    assert all(
        said in printed.err for said in ("scan.pdf", "files read as cp1250: 1", "rows without text: 1")
    )

"""A trained model reads new notes as it read its training documents, in Python and in the command."""

import json
import shutil

import pandas as pd
import pytest

import clinhelpers as ch
from clinhelpers.document import Document, Span
from clinhelpers.paths import SAMPLE


@pytest.fixture(scope="module")
def sentences(sample):
    return [row.text for row in sample.documents("train") if row.spans][:8]


def described(entities):
    return [(entity["start"], entity["end"], round(entity["score"], 4)) for entity in entities]


def by_command(command, folder, note):
    pd.DataFrame({"text": [note]}).to_csv("new.csv", index=False)
    return json.loads(command("predict", folder, "new.csv")[1])


@pytest.mark.parametrize(("family", "head"), [("roberta", "flat"), ("bert", "spans")])
def test_a_model_that_learnt_from_sentences_reads_notes_by_sentence(
    tiny, sample, quick, sentences, command, tmp_path, family, head
):
    recipe = quick.model_copy(update={"head": head})
    tuned = ch.finetune(tiny(family), sample, recipe=recipe)
    tuned.save(tmp_path / "saved")
    results = ch.evaluate(sample, tiny(family), recipe=recipe, seeds=1, keep_weights=True)
    shutil.copytree(results.outcomes[0].runs[0].weights, tmp_path / "compared" / "model")
    note = "\r\n".join(sentences)
    for model, folder in [(tuned, "saved"), (results.model(), "compared")]:
        expected = [
            (start + note.index(sentence), end + note.index(sentence), score)
            for sentence in sentences
            for start, end, score in described(model.predict(f"{sentence}\n", by_sentence=False))
        ]
        assert expected
        found = model.predict(note + "\r\n")
        assert described(found) == expected != described(model.predict(note, by_sentence=False))
        assert all(note[entity["start"] : entity["end"]] == entity["text"] for entity in found)
        assert ch.load_model(folder).predict(note + "\r\n") == found
        from_command = by_command(command, folder, note + "\r\n")["entities"]
        assert [(entity["start"], entity["end"]) for entity in from_command] == [row[:2] for row in expected]


@pytest.mark.parametrize(
    ("text", "by_sentence"), [("Gout is back.\n", True), ("Gout is back. See me.", False)]
)
def test_only_a_corpus_of_single_sentences_makes_it_so(tiny, text, by_sentence):
    documents = [Document(str(number), text, [Span(0, 4, "disease")]) for number in range(4)]
    model = ch.finetune(tiny(), ch.Corpus.from_documents("notes", {"train": documents}), recipe={"epochs": 1})
    model.encoder.model.classifier.bias.data[2] = 100  # Each reading is then one entity.
    assert len(model.predict("No fever. No cough.")) == (2 if by_sentence else 1)


def test_a_classifier_ignores_the_kind_of_line_end_as_the_command_does(tiny, command, tmp_path):
    corpus = ch.load(SAMPLE / "sample-smoking" / "letters.csv")
    (model := ch.finetune(tiny("roberta"), corpus, recipe={"epochs": 1})).save(tmp_path / "saved")
    scores = model.predict(note := " Smokes daily.\r\nNo fever.\r\n")["scores"]
    assert scores == model.predict("Smokes daily.\nNo fever.")["scores"]
    assert scores == pytest.approx(by_command(command, "saved", note)["scores"], abs=1e-6)

"""Sentence roles, the ICD-9 list, and notes without annotations."""

import shutil
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinhelpers as ch
from clinhelpers.corpora.loading import load_notes
from clinhelpers.errors import FormatError, SettingError, Unavailable
from clinhelpers.formats.icd import read_icd
from clinhelpers.formats.rct import read_rct
from clinhelpers.paths import SAMPLE
from clinhelpers.training.splits import make_splits
from clinhelpers.training.texts import probe_texts, training_texts

SENTENCES = st.text('ab #@"é.', min_size=1, max_size=20).map(str.strip).filter(bool)
ABSTRACTS = st.lists(
    st.lists(st.tuples(st.sampled_from(["RESULTS", "study design"]), SENTENCES), min_size=1), min_size=1
)


@given(ABSTRACTS, st.sampled_from(["\n", "\r\n"]))
def test_roles_survive_a_round_trip(tmp_path_factory, abstracts, line_end):
    path = tmp_path_factory.getbasetemp() / "roles.txt"
    blocks = (
        f"###{n}\n" + "".join(f"{role}\t{text}\n" for role, text in own) for n, own in enumerate(abstracts)
    )
    path.write_text("\n".join(blocks), encoding="utf-8-sig", newline=line_end)
    expected = [(str(n), [role], text) for n, own in enumerate(abstracts) for role, text in own]
    assert [(row.group, row.labels, row.text) for row in read_rct(path, Counter())] == expected


def test_roles_load_by_path_and_a_line_without_one_is_an_error(tmp_path):
    assert ch.load(SAMPLE / "sample-rct")["test"].to_list() == ch.load("sample-rct")["test"].to_list()
    (tmp_path / "bad.txt").write_text("###1\nRESULTS\tFine.\nSecret words, and no role.\tMore\n")
    with pytest.raises(
        FormatError, match=r"line 3: expected a role, a tab and a sentence, and no other column$"
    ):
        ch.load(tmp_path / "bad.txt")


def test_the_authors_take_a_tenth_of_the_training_sentences(tmp_path):
    (tmp_path / "pubmed-200k-rct").mkdir()
    (tmp_path / "pubmed-200k-rct" / "train.txt").write_text(
        "".join(f"###{n}\nA\tx\nB\ty\n\n" for n in range(500))
    )
    corpus = ch.load("pubmed-nct-authors", data_dir=tmp_path)
    assert {split: len(corpus[split]) for split in corpus} == {"train": 80, "test": 20}


def test_codes_get_their_chapters_at_the_edges(tmp_path):
    (tmp_path / "codes.txt").write_text(
        "0010  First\n1398  Last\n140   Next\n999.9 Dotted\nE8000 Cause\nV010  Visit\n"
    )
    notes = Counter()
    found = [(row.group, *row.labels, row.text) for row in read_icd(tmp_path / "codes.txt", notes)]
    assert found == [
        ("001", "001 infections", "First"),
        ("139", "001 infections", "Last"),
        ("140", "140 neoplasms", "Next"),
        ("999", "800 injury", "Dotted"),
    ]
    assert notes == {"V and E codes skipped": 2}


def test_medner_reads_the_users_files_and_says_so(tmp_path):
    with pytest.raises(Unavailable, match="not known, so any files with entities are read"):
        ch.load("medner", data_dir=tmp_path)
    shutil.copytree(SAMPLE / "sample-conll", tmp_path / "medner")
    corpus = ch.load("medner", data_dir=tmp_path)
    assert (corpus.access, make_splits(corpus).protocol) == (
        "restricted",
        "your own files, not the paper's MedNER",
    )
    assert "own" in ch.Settings("clinical_modernbert", profile="laptop", data_dir=tmp_path).out_folder.parts


@pytest.mark.parametrize(
    "content",
    [
        'patient_id,text\n7,"One, two.\nThree."\n7,Four.\n8,\n',
        '\r\nText;Subject ID\r\n"One, two.\r\nThree.";7\r\nFour.;7\r\n;8\r\n',
    ],
)
def test_a_table_of_notes_keeps_its_patients(tmp_path, content):
    (tmp_path / "notes.csv").write_bytes(content.encode("utf-8-sig"))
    corpus = load_notes(tmp_path / "notes.csv")
    assert [(row.text, row.group) for row in corpus.documents("all")] == [
        ("One, two.\nThree.", "7"),
        ("Four.", "7"),
        ("", "8"),
    ]
    assert (corpus.task, corpus.access) == ("text", "restricted")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,note\n1,Secret", "There is no column text.* The columns are: id, note"),
        ("1,Secret\n2,Secret too", "names a column text"),
        ("id,text\n1,Secret, unquoted", "line 2"),
        ("mrn,text\n1,a\n,Secret", "mrn must be filled"),
    ],
)
def test_a_doubtful_table_is_refused_without_its_text(tmp_path, content, message):
    (tmp_path / "notes.csv").write_text(content)
    with pytest.raises(FormatError, match=message) as error:
        load_notes(tmp_path / "notes.csv")
    assert "Secret" not in str(error.value)


def test_the_users_own_test_notes_are_probed_and_never_trained_on(tmp_path):
    frame = pd.DataFrame({"text": [f"note {n}" for n in range(20)], "split": ["train", "test"] * 10})
    frame.to_csv(tmp_path / "notes.csv")
    for row, (text, split) in enumerate(frame.to_numpy()):
        (tmp_path / "notes" / split).mkdir(parents=True, exist_ok=True)
        (tmp_path / "notes" / split / f"{row}.txt").write_text(text)
    for source in (frame, tmp_path / "notes.csv", tmp_path / "notes"):
        assert {row.text for row in probe_texts(source)} == set(frame["text"][1::2])
        assert set() < {row.text for row in training_texts(source)} < set(frame["text"][::2])
    (tmp_path / "notes" / "stray.txt").write_text("a note")
    with pytest.raises(FormatError, match="put every note into one of the folders"):
        load_notes(tmp_path / "notes")


@pytest.mark.parametrize("name", ["sample-i2b2-2006", "sample-i2b2-2012", "sample-i2b2-2014"])
def test_an_i2b2_folder_keeps_its_splits_when_it_is_loaded_by_path(name):
    found = ch.load(SAMPLE / name)
    assert (found.summary(), found.access, found.registered) == (ch.load(name).summary(), "restricted", False)


def test_a_note_with_tabs_is_no_table_and_doubtful_labels_do_not_block_notes(tmp_path):
    (tmp_path / "a.txt").write_text("Report:\tChest film\nDate:\tnot given")
    assert load_notes(tmp_path)["all"]["text"] == ["Report:\tChest film\nDate:\tnot given"]
    assert load_notes(pd.DataFrame({"text": ["a", "b"], "label": ["x; y", "x"]}))["all"]["text"] == ["a", "b"]


def test_plain_files_are_notes_and_annotated_ones_are_not(tmp_path, tiny):
    for number in range(6):
        (tmp_path / f"{number}.txt").write_text(f"Note {number}.\r\nBlood group O\r\nNo fever.")
    assert load_notes(tmp_path)["all"]["text"][0] == "Note 0.\nBlood group O\nNo fever."
    for name in ("conll", "conll/train.tsv", "pubtator", "rct", "i2b2", "social-history", "i2b2-2012"):
        assert load_notes(SAMPLE / f"sample-{name}").task != "text"
    with pytest.raises(SettingError, match="nothing to score"):
        ch.evaluate(load_notes(tmp_path), tiny())

"""A table is read where its meaning is certain. Elsewhere the reader asks, and an argument settles it."""

import gzip
import json
import pickle
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from shell import MARKER
from test_tables import mentions, saved

import clinhelpers as ch
from clinhelpers.errors import FormatError
from clinhelpers.paths import SAMPLE
from clinhelpers.report.survey import split_sentence
from clinhelpers.training.splits import make_folds, make_splits

INPUTS = Path(__file__).parent / "inputs"


def label_counts(corpus):
    return Counter(label for row in corpus.documents("all") for label in row.labels)


def checked(command, *arguments):
    return json.loads(command("data", "check", *arguments, "--json")[1])


def test_a_columns_name_may_hold_a_comma(command):
    found = checked(command, INPUTS / "comma_in_column.csv", "--label", "Finding (rash, itch)")
    assert found["splits"]["all"]["labels"] == {"no": 1, "yes": 1}


def test_columns_of_0_and_1_beside_another_are_a_question():
    path = INPUTS / "flag_and_diagnosis.csv"
    with pytest.raises(
        FormatError, match=r"label=.* columns are: patient_id, text, diagnosis, deceased, icu"
    ):
        ch.load(path)
    assert label_counts(ch.load(path, label="diagnosis")) == {"pneumonia": 2, "normal": 2}
    assert label_counts(ch.load(path, label=["deceased", "icu"])) == {"deceased": 1, "icu": 1}
    with pytest.raises(FormatError, match="line 2: diagnosis must be 0 or 1"):
        ch.load(path, label=["diagnosis", "icu"])


def test_several_columns_of_0_and_1_are_a_question_and_a_single_one_is_the_label(tmp_path):
    content = "note,deceased,icu,pneumonia\na,0,1,1\nb,1,0,0\n"
    with pytest.raises(FormatError, match=r"label=.* columns are: note, deceased, icu, pneumonia"):
        saved(tmp_path, "a.csv", content, text="note")
    assert saved(tmp_path, "a.csv", content, text="note", label="icu")["all"]["labels"] == [["1"], ["0"]]
    assert saved(tmp_path, "a.csv", "id,text,gout\n5,a,1\n6,b,0\n")["all"]["labels"] == [["gout"], []]


def test_a_corpus_of_findings_takes_its_columns_of_0_and_1_if_there_is_nothing_else(tmp_path):
    def registered(name, cells="01"):
        (tmp_path / "chest-xray").mkdir(exist_ok=True)
        content = f"note_id,mrn,text,gout,{name}\n5,1,a,1,{cells[0]}\n6,2,b,0,{cells[1]}\n"
        (tmp_path / "chest-xray" / "a.csv").write_text(content)
        return ch.load("chest-xray", data_dir=tmp_path)

    corpus = registered("covid")
    assert corpus.notes == {"columns of 0 and 1 read as labels (gout, covid)": 2}
    assert corpus["all"]["labels"] == [["gout"], ["covid"]]
    for column in (["female"], ["reviewed"], ["remark", ["checked", "checked"]]):
        with pytest.raises(FormatError, match="Name the labels with label="):
            registered(*column)


def test_one_of_several_text_columns_may_be_empty_throughout(tmp_path):
    corpus = saved(tmp_path, "a.csv", "findings,addendum,label\na,,x\nb,,y\n", text=["findings", "addendum"])
    assert corpus["all"]["text"] == ["a", "b"]


@pytest.mark.parametrize("group", [["ward", "bed"], "ward,bed"])
def test_only_texts_and_labels_may_have_several_columns(group):
    with pytest.raises(ValueError, match="group= takes the name of one column"):
        ch.load(pd.DataFrame({"text": ["a"], "label": "x", "ward": 1, "bed": 2}), group=group)


def test_a_space_after_each_separator_moves_no_span(tmp_path):
    corpus = saved(tmp_path, "a.csv", "id, text, spans\n1, Has gout., \"[[4, 8, 'D']]\"\n")
    assert mentions(corpus) == [[("gout", "D")]]


@pytest.mark.parametrize(
    ("name", "line", "mark", "separator", "counts"),
    [
        ("doccano_hash.csv", 2, "#", "#", {"drug": 3, "lung": 2, "joint": 1, "skin": 1}),
        ("label_a_semicolon_b.csv", 3, ";", ";", {"gout": 5, "asthma": 2, "lupus": 1}),
        (
            "labels_code_with_comma.csv",
            2,
            ",",
            False,
            {
                "E11.90 Diabetes mellitus, Typ 2": 1,
                "I10.90 Hypertonie": 1,
                "E10.90 Diabetes mellitus, Typ 1": 1,
            },
        ),
    ],
)
def test_a_separator_in_doubt_is_a_question(command, name, line, mark, separator, counts):
    with pytest.raises(FormatError, match=rf'line {line}: the "{mark}" .* label_separator='):
        ch.load(INPUTS / name)
    corpus = ch.load(INPUTS / name, label_separator=separator)
    assert (label_counts(corpus), corpus.problem.multi_label) == (counts, bool(separator))
    assert pickle.loads(pickle.dumps(corpus.origin))().digest == corpus.digest
    option = ["--label-separator", separator] if separator else ["--no-label-separator"]
    assert checked(command, INPUTS / name, *option)["splits"]["all"]["labels"] == counts


@pytest.mark.parametrize(
    ("column", "cells", "labels"),
    [
        ("label", ["gout", "asthma", "Asthma; gout"], ("asthma", "gout")),
        ("labels", ["gout", "asthma;gout"], ("asthma", "gout")),
        ("label", ["Pneumonia, viral", "gout"], ("Pneumonia, viral", "gout")),
        ("label", ["1,0", "0,0"], ("0", "1")),
        ("label", ["['a, b', 'c']", "c"], ("a, b", "c")),
        ("label", ["Pneumonia, viral", "Pneumonia, bacterial"], None),
        ("labels", ["Pleurisy; pneumothorax", "gout"], None),
        ("label", ["1", "5", "1,5"], None),
    ],
)
def test_a_cell_is_divided_or_kept_whole_only_where_that_is_certain(column, cells, labels):
    frame = pd.DataFrame({"text": list("abc")[: len(cells)], column: cells})
    if labels:
        assert ch.load(frame).labels == labels
    else:
        with pytest.raises(ValueError, match="label_separator="):
            ch.load(frame)


def test_a_range_of_codes_is_one_label():
    corpus = ch.load(INPUTS / "label_icd_chapter_ranges.csv")
    assert label_counts(corpus) == {"I00-I99": 2, "J00-J99": 1, "C00-D49": 1}
    assert not corpus.problem.multi_label


def test_a_redcap_form_that_nobody_filled_in_is_no_negative(tmp_path):
    path, findings = INPUTS / "redcap_labels.csv", ["Finding (choice=Effusion)", "Finding (choice=Pneumonia)"]
    with pytest.raises(FormatError, match="Name the labels with label="):
        ch.load(path)
    with pytest.raises(FormatError, match=r"line 4: .* say which with empty="):
        ch.load(path, label=findings)
    found = ch.load(path, label=findings, empty="unlabelled")["all"]["labels"]
    assert found == [findings[:1], findings[1:], None, []]
    raw = "text,finding___1,review_complete\na,1,0\nb,0,0\nc,0,2\n"
    assert saved(tmp_path, "a.csv", raw, label="finding___1")["all"]["labels"] == [["1"], None, ["0"]]


def test_minus_one_is_a_class_only_if_training_has_it():
    corpus = ch.load(INPUTS / "minus_one")
    assert (corpus.labels, corpus["test"]["labels"]) == (("0", "1"), [None, None])
    frame = pd.DataFrame({"text": list("abc"), "label": [-1, 1, -1], "split": ["train", "train", "test"]})
    assert ch.load(frame)["test"]["labels"] == [["-1"]]


@pytest.mark.parametrize("arguments", [{}, {"text": "span"}])
def test_mentions_without_their_texts_are_refused(arguments):
    with pytest.raises(FormatError, match="mentions cannot be learnt without their texts"):
        ch.load(INPUTS / "mentions_only.tsv", **arguments)


def test_a_text_file_with_tabs_is_asked_for_its_columns():
    with pytest.raises(FormatError, match=r"text=.* label=.* The columns are: Sentence, Negation\."):
        ch.load(INPUTS / "tab_table.txt")
    corpus = ch.load(INPUTS / "tab_table.txt", text="Sentence", label="Negation")
    assert corpus["all"]["labels"] == [["Negated"], ["Affirmed"]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"{MARKER} has gout.,urgent\nSlept well.,routine\n"),
        ("a.csv", f"{MARKER},urgent\nFever,urgent\n"),
        ("a.csv", f"17,{MARKER},urgent\n18,Fever,routine\n"),
        ("a.json", {f"{MARKER}1234": {"body": "a"}, f"{MARKER}1235": {"body": "b"}}),
    ],
)
def test_a_first_row_of_data_is_not_listed_as_columns(tmp_path, name, content):
    with pytest.raises(FormatError, match="text=") as error:
        saved(tmp_path, name, content)
    assert MARKER not in str(error.value)


@pytest.mark.parametrize(
    ("text", "group"),
    [
        ("note_text", "patient_num"),
        ("NOTE_TEXT", "PatientDurableKey"),
        ("Report", "participant_id"),
        ("report_text", "USUBJID"),
    ],
)
def test_the_usual_names_are_known(tmp_path, text, group):
    corpus = saved(tmp_path, "a.csv", f"Report\n\n{group},{text},label\n7,Has gout.,x\n8,report,y\n")
    assert (corpus["all"]["text"], corpus["all"]["group"]) == (["Has gout.", "report"], ["7", "8"])


def test_a_reports_number_is_not_taken_for_its_text(tmp_path):
    with pytest.raises(FormatError, match=r"text=.* report, findings, label"):
        saved(tmp_path, "a.csv", "report,findings,label\nR1,Small effusion.,x\n")
    assert saved(tmp_path, "a.csv", "report,text,label\nR1,a,x\n")["all"]["text"] == ["a"]


def test_a_quotation_mark_between_tabs_is_text(tmp_path):
    assert ch.load(INPUTS / "quote_leading.tsv")["all"]["text"][:] == [
        "Wheeze eased.",
        '"Dizzy" since noon.',
        "Gout flared.",
    ]
    texts = ch.load(INPUTS / "quote_opens.tsv")["all"]["text"][:]
    assert (len(texts), texts[1], texts[3]) == (5, '"Cannot breathe, she says.', 'Cut of 2"')
    assert saved(tmp_path, "a.tsv", 'text\tlabel\n"Said ""ouch""."\tx\n')["all"]["text"] == ['Said "ouch".']


def test_inclusive_ends_are_named_and_the_mentions_show_them(command):
    path = INPUTS / "spans_inclusive_zh.jsonl"
    assert "糖尿" not in command("data", "check", path)[1]
    assert '"糖尿" 1' in command("data", "check", path, "--show-text")[1]
    assert "糖尿病" in checked(command, path, "--show-text", "--inclusive-ends")["mentions"]["dis"]
    assert mentions(ch.load(path, inclusive_ends=True).origin())[0] == [("糖尿病", "dis"), ("高血压", "dis")]


def test_patients_001_and_1_in_two_files_are_shared():
    assert "of your own splits: 12." in split_sentence(ch.load(INPUTS / "ids_001_vs_1"))


@pytest.mark.parametrize("other", ["100000", "100000.0", "100000,00", "1e+05"])
@pytest.mark.parametrize("names", [("train.csv", "test.csv"), ("a.csv", "b.csv"), ("train.txt", "test.txt")])
def test_a_patient_is_one_however_each_file_writes_the_number(tmp_path, names, other):
    for name, patient in zip(names, ("00100000", other), strict=True):
        layout = "mrn;text;label\n{};{};x\n" if ".csv" in name else "patient_id\tword\ttag\n{}\t{}\tB-x\n"
        (tmp_path / name).write_text(layout.format(patient, name))
    corpus = ch.load(tmp_path)
    assert len({row.group for split in corpus for row in corpus.documents(split)}) == 1


def test_no_split_that_is_held_out_divides_007_and_7():
    ids = [spelling.format(n) for spelling in ("{:03}", "{}") for n in range(40)]
    frame = pd.DataFrame({"mrn": ids, "text": [f"note {n}" for n in range(80)], "label": ["x", "y"] * 40})
    for fold in make_folds(ch.load(frame), 5):
        assert not {int(row.group) for row in fold.train} & {int(row.group) for row in fold.test}


def test_a_patients_number_that_a_spreadsheet_rounded_is_refused(tmp_path):
    with pytest.raises(FormatError, match="line 2: a spreadsheet has rounded mrn"):
        saved(tmp_path, "a.csv", "mrn,text,label\n1.23457E+11,a,x\n")


def test_an_unlabelled_test_split_leaves_a_held_out_test():
    labels, splits = [0, 1] * 20 + [-1] * 5, ["train"] * 40 + ["test"] * 5
    made = make_splits(ch.load(pd.DataFrame({"text": map(str, range(45)), "label": labels, "split": splits})))
    assert (len(made.test), made.protocol) == (8, "held-out test, no patient column")


WORDS = pd.read_csv(INPUTS / "word_per_row.csv")
SENTENCES = [" ".join(own["words"]) for _, own in WORDS.groupby("sentence_id")]
BLANK_BETWEEN = ",\n".join(
    own.to_csv(header=False, index=False) for _, own in WORDS.iloc[:, 1:].groupby(WORDS["sentence_id"])
)
FIRST_ONLY = WORDS.assign(sentence_id=WORDS["sentence_id"].mask(WORDS["sentence_id"].duplicated()))
WORD_WRITERS = {
    "a.csv": lambda path: path.write_bytes((INPUTS / "word_per_row.csv").read_bytes()),
    "b.csv": lambda path: FIRST_ONLY.to_csv(path, header=["Sentence #", "Word", "Tag"], index=False),
    "c.csv": lambda path: path.write_text("token,ner_tag\n" + BLANK_BETWEEN),
    "a.tsv": lambda path: WORDS.to_csv(path, sep="\t", index=False),
    "a.xlsx": WORDS.to_excel,
    "a.jsonl": lambda path: WORDS.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WORD_WRITERS)
def test_a_row_per_word_gives_sentences(tmp_path, name):
    WORD_WRITERS[name](tmp_path / name)
    corpus = ch.load(tmp_path / name)
    assert (corpus["all"]["text"], len(SENTENCES)) == (SENTENCES, 4)
    expected = [[(word, "Symptom")] for word in ("Wheeze", "Gout", "Rash", "Nausea")]
    assert mentions(corpus) == mentions(ch.load(WORDS)) == expected


def test_rows_of_words_keep_their_patients_and_need_their_sentences(tmp_path):
    content = "mrn,sentence,word,tag\n7,1,NA,O\n7,1,gout,B-D\n8,1,text,O\n8,1,flare,{}\n"
    corpus = saved(tmp_path, "a.csv", content.format("B-D"))
    assert (corpus["all"]["text"], corpus["all"]["group"]) == (["NA gout", "text flare"], ["7", "8"])
    with pytest.raises(FormatError, match="line 5: the row needs a word, and a tag"):
        saved(tmp_path, "a.csv", content.format("Disease"))
    with pytest.raises(FormatError, match="Add a column sentence_id"):
        saved(tmp_path, "a.csv", WORDS.iloc[:, 1:].to_csv(index=False))


def test_gzip_is_unpacked(tmp_path):
    assert ch.load(INPUTS / "notes.csv.gz")["all"]["text"] == ["Chest pain.", "No complaints."]
    (tmp_path / "cut.csv.gz").write_bytes((INPUTS / "notes.csv.gz").read_bytes()[:-9])
    with pytest.raises(FormatError, match="damaged or cut short"):
        ch.load(tmp_path / "cut.csv.gz")


@pytest.mark.parametrize("name", ["conll", "pubtator", "rct", "chest-ct", "ggponc", "smoking"])
def test_a_folder_of_gzip_files_is_the_same_corpus(tmp_path, name):
    folder = SAMPLE / f"sample-{name}"
    for path in folder.iterdir():
        (tmp_path / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert ch.load(tmp_path, empty="negative").digest == ch.load(folder, empty="negative").digest

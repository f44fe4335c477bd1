"""A researcher's own files: spreadsheets, JSON, Parquet, Hub datasets, BioC and annotation tools' exports."""

import csv
import json
import zipfile
from collections import Counter
from functools import partial

import datasets
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from shell import MARKER

import clinhelpers as ch
from clinhelpers.errors import ClinhelpersError, FormatError, Unavailable
from clinhelpers.formats import records, table
from clinhelpers.formats.archive import File
from clinhelpers.paths import SAMPLE

NOTES = pd.DataFrame(
    {
        "Patient_ID": ["007", "007", "7", "8"],
        "Text": ['Größe "normal",\nkein Erguss', "a; b | c", "=1+1", "noch offen"],
        "LABEL": ["NA", "012", "NA", None],
    }
)
EXPECTED = [
    (p, text, label and [label])
    for p, text, label in NOTES.astype(object).where(NOTES.notna(), None).to_numpy()
]


def rows(corpus, split="all"):
    return [(row.group, row.text, row.labels) for row in corpus.documents(split)]


def mentions(corpus, split="all"):
    return [
        row.spans and [(row.text[a:b], kind) for a, b, kind, _ in row.spans]
        for row in corpus.documents(split)
    ]


def saved(tmp_path, name, content, **options):
    text = content if isinstance(content, str) else json.dumps(content)
    (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return ch.load(tmp_path / name, **options)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for row in content:
            sheet.append(row)
        for cell in (
            cell for row in sheet for cell in row if isinstance(cell.value, str) and cell.value[0] == "="
        ):
            cell.data_type = "s"
    book.save(path)
    return book


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("export/admin.csv", NOTES.to_csv(index=False))


WRITERS = {
    "a.csv": lambda path: NOTES.to_csv(path, index=False),
    "b.csv": lambda path: NOTES.to_csv(path, sep=";", encoding="cp1252", lineterminator="\r\n"),
    "c.csv": lambda path: NOTES.to_csv(path, sep="|", encoding="utf-8-sig", quoting=csv.QUOTE_ALL),
    "d.csv": lambda path: path.write_text("Export, 2024\n\n" + NOTES.to_csv(sep=";", index=False) + ";;\n"),
    "a.txt": lambda path: NOTES.to_csv(path, sep="\t", encoding="utf-16", index=False),
    "a.xlsx": lambda path: workbook(
        path, notes=[["Export"], [], list(NOTES), *([p, t, k and k[0]] for p, t, k in EXPECTED)]
    ),
    "a.parquet": NOTES.to_parquet,
    "a.jsonl": lambda path: NOTES.to_json(path, orient="records", lines=True),
    "a.json": lambda path: NOTES.to_json(path, orient="records", indent=2),
    "b.json": NOTES.to_json,
    "c.json": lambda path: NOTES.to_json(path, orient="table"),
    "d.json": lambda path: NOTES.to_json(path, orient="split"),
    "e.json": lambda path: NOTES.to_json(path, orient="index"),
    "a.zip": zipped,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_kind_of_table_gives_the_same_corpus(tmp_path, name, no_network):
    WRITERS[name](tmp_path / name)
    corpus = ch.load(tmp_path / name, encoding="cp1252")
    assert rows(corpus) == EXPECTED == rows(ch.load(NOTES.set_index("Patient_ID")))
    assert (corpus.labels, corpus.by_patient, corpus.notes["unlabelled rows"]) == (("012", "NA"), True, 1)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.lists(st.text("ab \n\"',;|\tä", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=5),
    st.sampled_from(",;|\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_note_survives_any_dialect(tmp_path, texts, separator, quoting):
    with (tmp_path / "notes.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator, quoting=quoting).writerows(
            [("text", "label"), *((t, "x") for t in texts)]
        )
    # With as many tabs or bars in every line, the file reads as well without quoting.
    lines = (tmp_path / "notes.csv").read_text().split("\n")
    assume(
        not any("\n" in text for text in texts) or {line.count(separator) for line in lines if line} != {1}
    )
    assert ch.load(tmp_path / "notes.csv")["all"]["text"] == texts


@given(
    st.lists(st.dictionaries(st.text("a]\n"), st.text('b"},[')), min_size=1), st.booleans(), st.integers(1, 9)
)
def test_json_is_the_same_in_chunks_of_any_size(tmp_path_factory, objects, as_lines, chunk):
    path = tmp_path_factory.getbasetemp() / "chunks.json"
    lines = [json.dumps(own) for own in objects]
    path.write_text("\n".join(lines) if as_lines else "[" + ",\n".join(lines) + "]")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_CHUNK", chunk)
        assert [(e.line, e.content) for e in records.read_entries(File(path))] == list(enumerate(objects, 1))


def test_labels_and_patients_that_differ_in_spaces_or_case_are_one(tmp_path):
    content = "mrn,text,label\nP1,a,heart failure\np1 ,b,Heart  Failure\nP2,c,heart\u00a0failure \n"
    assert {(group, *labels) for group, _, labels in rows(saved(tmp_path, "a.csv", content))} == {
        ("P1", "heart failure"),
        ("P2", "heart failure"),
    }


def test_a_sheet_shows_its_leading_zeros_and_several_sheets_need_a_name(tmp_path):
    body = [["text", "label"], ["a_x000D_\nb", 12], ["c", "#N/A"], ["d", 8.4]]
    book = workbook(tmp_path / "a.xlsx", legend=[["what", "means"]], old=body, new=body[:2])
    book["old"]["B2"].number_format, book["old"]["B4"].number_format = "000", "000.00"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(FormatError, match="the sheets old, new all hold notes; name one with sheet="):
        ch.load(tmp_path / "a.xlsx")
    found = rows(ch.load(tmp_path / "a.xlsx", sheet="Old"))
    assert [row[1:] for row in found] == [("a\nb", ["012"]), ("c", None), ("d", ["008.40"])]
    workbook(tmp_path / "b.xlsx", Train=body, Test=body[:2])
    assert list(ch.load(tmp_path / "b.xlsx")) == ["train", "test"]


def test_text_and_labels_may_span_several_columns(tmp_path):
    content = "Befund;Beurteilung;Sex;Erguss;ZVK;Notfall\na;b;1;ja;nein;1\n;c;0;Nein;JA;0\n"
    corpus = saved(tmp_path, "a.csv", content, text=["befund", "beurteilung"], label=["Erguss", "ZVK"])
    assert [row[1:] for row in rows(corpus)] == [("a\n\nb", ["Erguss"]), ("c", ["ZVK"])]
    typed = saved(tmp_path, "a.csv", content, text="Befund,Beurteilung", label="Erguss, ZVK")
    assert (rows(typed), typed.text_columns) == (rows(corpus), ("Befund", "Beurteilung"))


def test_a_comma_inside_a_label_stays_where_semicolons_divide(tmp_path):
    content = 'text,labels\na,"Pneumonie, viral; Gicht"\nb,Gicht;Asthma\nc,Asthma\n'
    assert saved(tmp_path, "a.csv", content, label_separator=";").labels == (
        "Asthma",
        "Gicht",
        "Pneumonie, viral",
    )


@pytest.mark.parametrize(
    ("name", "content", "negative"),
    [
        ("a.csv", "text,label\na,1\nb,\n", ["0"]),
        ("a.csv", "text,label\na,pneumonia\nb,\n", []),
        ("a.csv", "text,gout\na,yes\nb,NA\nc,no\n", []),
        (
            "a.jsonl",
            '{"text": "a", "label": ["x"]}\n{"text": "b", "label": []}\n{"text": "c", "label": ["y"]}',
            [],
        ),
        ("a.csv", "id,text,label,Comments\n1,a,x#y,[]\n2,b,,[]\n", []),
    ],
)
def test_an_empty_cell_that_could_be_either_stops_and_names_the_argument(tmp_path, name, content, negative):
    with pytest.raises(FormatError, match=r'"no finding" or "not labelled"; say which with empty='):
        saved(tmp_path, name, content)
    assert rows(saved(tmp_path, name, content, empty="negative"))[1][2] == negative
    corpus = saved(tmp_path, name, content, empty="unlabelled")
    assert (rows(corpus)[1][2], corpus.notes["unlabelled rows"]) == (None, 1)


def test_an_empty_cell_in_one_of_several_label_columns_is_a_question_too(tmp_path):
    read = partial(saved, tmp_path, "a.csv", "text,gout,asthma\na,yes,no\nb,NA,\n", label=["gout", "asthma"])
    with pytest.raises(FormatError, match=r"line 3: .* say which with empty="):
        read()
    assert [rows(read(empty=empty))[1][2] for empty in ("negative", "unlabelled")] == [[], None]


def test_a_hub_dataset_is_fetched_once_and_gets_its_label_names(tmp_path, monkeypatch, no_network):
    tags = datasets.Features(
        tokens=datasets.List(datasets.Value("string")),
        ner_tags=datasets.List(datasets.ClassLabel(names=["O", "B-D"])),
    )
    split = datasets.Dataset.from_dict({"tokens": [["has", "gout"]], "ner_tags": [[0, 1]]}, tags)
    asked = []
    monkeypatch.setattr(
        datasets, "load_dataset", lambda *names: asked.append(names) or {"train": split, "test": split}
    )
    with pytest.raises(Unavailable, match="data fetch hf:owner/name"):
        ch.load("hf:owner/name:part", data_dir=tmp_path, download=False)
    for _ in range(2):
        corpus = ch.load("hf:owner/name:part", data_dir=tmp_path)
        assert mentions(corpus, "train") == mentions(corpus, "test") == [[("gout", "D")]]
    assert asked == [("owner/name", "part")]
    classes = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["x", "y"]))
    hidden = datasets.Dataset.from_dict({"text": list("abc"), "label": [1, 0, -1]}, classes)
    assert ch.load(datasets.DatasetDict(train=hidden))["train"]["labels"] == [["y"], ["x"], None]


def test_what_is_past_a_limit_is_refused(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**30 + 1)
    with pytest.raises(FormatError, match="limit of 1 GiB"):
        ch.load(tmp_path / "huge.csv")
    assert len(saved(tmp_path, "a.csv", f"text,label\n{'a ' * 500_000},x\n")["all"]["text"][0]) == 999_999
    with pytest.raises(FormatError, match="limit is 2,000,000"):
        saved(tmp_path, "a.json", [{"text": "a" * 2_000_001, "label": "x"}])
    monkeypatch.setattr(table, "MAX_DOCUMENTS", 3)
    NOTES.to_parquet(tmp_path / "a.parquet")
    with pytest.raises(FormatError, match="over the limit of 3 rows"):
        ch.load(tmp_path / "a.parquet")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", MARKER, "save it again as .xlsx"),
        ("a.parquet", MARKER, "damaged"),
        ("a.jsonl", f'{{"text": "a", "label": "x"}}\n{{"text": "{MARKER}', "line 2: broken JSON"),
        ("a.json", [{"note": MARKER, "label": "x"}], "Name the right one with text="),
        (
            "a.json",
            [{"text": MARKER, "label": [{"start": 0, "end": 3, "text": "no", "labels": ["x"]}]}],
            "not at or near its offsets",
        ),
        ("a.json", [{"text": MARKER, "label": "x", "patient_id": MARKER, "mrn": 1}], "Name one with group="),
        (
            "a.json",
            [{"id": MARKER, "passages": [{"offset": 0, "text": MARKER, "annotations": [{}]}]}],
            "whole numbers as start and end",
        ),
        ("a.xml", f'<!DOCTYPE a [<!ENTITY b "{MARKER}">]><collection>&b;</collection>', "XML entity"),
        ("a.csv", f"{MARKER},x\n{MARKER},y\n", "names a column text"),
        ("a.csv", "text,label\n" + "".join(f"x,{MARKER} {n}\n" for n in range(30)), "free text"),
    ],
)
def test_a_bad_file_gets_its_cause_and_none_of_its_text(tmp_path, name, content, message):
    with pytest.raises(ClinhelpersError, match=message) as error:
        saved(tmp_path, name, content)
    assert MARKER not in str(error.value)


def test_data_check_takes_the_columns(command, tmp_path):
    (tmp_path / "a.csv").write_text("Nr,a,b,finding\n1,x,y,gout\n1,z,,asthma\n2,w,,\n")
    arguments = ["--text", "a", "--text", "b", "--label", "finding", "--group", "nr", "--json"]
    found = json.loads(command("data", "check", "a.csv", *arguments)[1])["splits"]["all"]
    assert (found["groups"], found["unlabelled"], Counter(found["labels"])) == (
        2,
        1,
        {"gout": 1, "asthma": 1},
    )


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("1 0 NA", 2),
        ("TRUE FALSE NA", 2),
        ("yes no NULL", 2),
        ("1.0 0.0 nan", 2),
        ("a b #N/A", 2),
        ("1 0 #DIV/0!", 2),
        ("yes no NA", 3),
    ],
)
def test_a_programs_mark_for_a_missing_value_is_no_class(tmp_path, cells, labels):
    corpus = saved(tmp_path, "a.csv", "text,label\n" + "".join(f"t{cell},{cell}\n" for cell in cells.split()))
    assert (len(corpus.labels), corpus.notes.get("unlabelled rows", 0)) == (labels, 3 - labels)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,diagnosis,reviewed\na,gout,1\nb,asthma,0\n", "The columns are: text, diagnosis, reviewed"),
        ("text,label,urgent\na,,1\nb,,0\n", "No row has a label"),
        ("text,entities\n" + "".join(f"t,\"['{MARKER}{n}', 'ward {n}']\"\n" for n in range(20)), "free text"),
        ("text,label\n" + "".join(f"t,\"[[0, 1, '{MARKER}{n}']]\"\n" for n in range(20)), "free text"),
    ],
)
def test_another_column_is_not_taken_for_the_labels(tmp_path, content, message):
    with pytest.raises(FormatError, match=message):
        saved(tmp_path, "a.csv", content)


def test_no_split_is_lost_for_its_place_or_its_kind(tmp_path):
    for split in ("train", "test"):
        (tmp_path / "nested" / split).mkdir(parents=True)
        NOTES.to_csv(tmp_path / "nested" / split / "data.csv")
    assert set(ch.load(tmp_path / "nested")) == {"train", "test"}
    NOTES.to_csv(tmp_path / "train.csv")
    NOTES.to_parquet(tmp_path / "test.parquet")
    with pytest.raises(FormatError, match=r"test\.parquet: it is of another kind than train\.csv"):
        ch.load(tmp_path)


def test_a_table_of_a_known_corpus_is_read_as_any_other_once_its_columns_are_named():
    corpus = ch.load(SAMPLE / "sample-ed" / "ed" / "triage.csv", text="chiefcomplaint", label="acuity")
    assert corpus.by_patient and set(corpus.labels) <= set("12345")

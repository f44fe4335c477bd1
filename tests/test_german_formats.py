"""Labelled tables, codes, GGPONC's files, GermEval and UIMA CAS."""

import csv
import json
import shutil
import zipfile
from collections import Counter

import cassis
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import clinhelpers as ch
from clinhelpers.errors import FormatError, SettingError
from clinhelpers.paths import SAMPLE
from clinhelpers.training.splits import make_splits


def table(tmp_path, content, name="reports.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return ch.load(tmp_path / name, **options)


def mentions(corpus, split="all"):
    return [[(row.text[a:b], label) for a, b, label, _ in row.spans] for row in corpus.documents(split)]


FINDINGS_IN_A_CELL = [
    'text,labels\nGröße a,"Erguss,ZVK"\nb,\nc,ZVK\n',
    "Befunde 2024\n\nText;Labels\r\nGröße a;Erguss,ZVK\r\n;\r\nb;\r\nc; zvk \r\n".encode("cp1252"),
    "text\tlabels\nGröße a\tErguss|ZVK\nb\t\nc\tZVK\n".encode("utf-16"),
    "text,labels\nGröße a,\"['Erguss', 'ZVK']\"\nb,[]\nc,['ZVK']\n",
]
FINDINGS_IN_COLUMNS = [
    ",text,Erguss,ZVK,note_id\n0,Größe a,1,1,71\n1,b,0,0,64\n2,c,0.0,1.0,58\n",
    "text;Erguss;ZVK\nGröße a;ja;WAHR\nb;nein;\nc;Nein;x\n;ja;ja\n",
    "text,Erguss,ZVK\nGröße a,1.00E+00,1\nb,0.00E+00,0\nc,0.00E+00,1\n",
]


@pytest.mark.parametrize("content", FINDINGS_IN_A_CELL + FINDINGS_IN_COLUMNS)
def test_every_layout_of_findings_gives_the_same_corpus(tmp_path, content):
    label = ["Erguss", "ZVK"] if content in FINDINGS_IN_COLUMNS else None
    corpus = table(tmp_path, content, label=label, empty="negative", encoding="cp1252")
    assert corpus.problem.multi_label
    assert corpus["all"]["text"] == ["Größe a", "b", "c"]
    assert corpus["all"]["labels"] == [["Erguss", "ZVK"], [], ["ZVK"]]


def test_an_empty_cell_is_no_finding_in_a_benchmark_and_is_asked_about_elsewhere(tmp_path):
    shutil.copytree(SAMPLE / "sample-chest-ct", tmp_path / "chest-ct")
    corpus = ch.load("chest-ct", data_dir=tmp_path)
    assert [list(corpus[split]["labels"]).count([]) for split in corpus] == [17, 6, 9]
    assert (corpus.access, corpus.registered, corpus.problem.metric) == ("restricted", False, "auroc")
    with pytest.raises(FormatError, match=r"train.csv, line \d+: an empty cell could mean"):
        ch.load(tmp_path / "chest-ct")
    assert ch.load(tmp_path / "chest-ct", empty="unlabelled").notes["unlabelled rows"] == 32


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,labels\nZyx,A,B\n", "line 2: the row has more cells"),
        ("text,A\nZyx,1\nb,0\nc,2\n", "The columns are: text, A"),
        ("text;labels\nZyx\nb;A\nc;B\n", "line 2: the row has fewer cells"),
        ("text;labels\na; Zyx hat Fieber;\nb;A\nc;\n", "line 2: the row has more cells"),
        ("text;ICD;Notfall\nZyx;I10.90;ja\n", "The columns are: text, ICD, Notfall"),
        ("text,A,B\nZyx,-1,0\nb,-1,1\n", "Name the labels with label="),
        ("text,age\nZyx,71\n", "No column is called label"),
        ("Befund,labels\nZyx,A\n", "Name the right one with text="),
        ("text,label,patient_id\nZyx,A,1\nb,B,\n", "line 3: patient_id must be filled"),
        ("text,label\nZyx,\"[[0, 9, 'A']]\"\n", "line 2: .* cover no text"),
        ('text,label\nZyx,"[[0, 2, Zyx]]"\n', "line 2: spans must be"),
    ],
)
def test_a_bad_table_names_the_line_and_no_text(tmp_path, content, message):
    with pytest.raises(FormatError, match=message) as error:
        table(tmp_path, content)
    assert "Zyx" not in str(error.value)


def test_columns_can_be_named_and_a_comma_in_one_label_stays(tmp_path):
    content = 'Nr;Befund;Diagnose\n007;a;"Pneumonie, viral"\n7;b;NA\n'
    corpus = table(tmp_path, content, text="befund", label="Diagnose", group="Nr")
    assert (corpus.labels, corpus["all"]["group"]) == (("NA", "Pneumonie, viral"), ["007", "7"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(st.sampled_from([" ", "\n", "\r\n", '" ', "ö, ", "😀 "]), min_size=2, max_size=6), st.booleans()
)
def test_spans_in_a_cell_stay_on_their_words(tmp_path, gaps, converted):
    text, spans = "", []
    for gap in gaps:
        text += gap.replace("\r", "") if converted else gap
        spans.append([len(text), len(text) + 6, "Knochen"])
        text += "Radius "
    with (tmp_path / "wrist.csv").open("w", encoding="utf-8", newline="\r\n" if converted else "") as file:
        csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_ALL).writerows(
            [["text", "label"], [text, spans]]
        )
    assert mentions(ch.load(tmp_path / "wrist.csv")) == [[("Radius", "Knochen")] * len(gaps)]


def test_spans_fit_a_text_whose_umlauts_were_decomposed(tmp_path):
    corpus = table(tmp_path, "text;label\nVerku\u0308rzung der Ulna;[[0, 10, 'A'], [15, 19, 'B']]\n")
    assert mentions(corpus) == [[("Verkürzung", "A"), ("Ulna", "B")]]


def test_an_unsplit_benchmark_goes_half_to_training_by_patient_and_stratified():
    splits = make_splits(ch.load("sample-icd-10"))
    parts = (splits.train, splits.validation, splits.test)
    patients = [{row.group for row in part} for part in parts]
    total = sum(map(len, patients))
    assert len(set.union(*patients)) == total
    assert [len(own) / total for own in patients] == pytest.approx([0.5, 0.25, 0.25], abs=0.02)
    assert all(len({code for row in part for code in row.labels}) == 10 for part in parts)


def test_codes_stay_strings_and_roll_up(tmp_path):
    content = "text;labels\na;I10.90,5-470.11\nb;I1000,G63.2*\nc;5-470.0x,008.40\nd;\n"

    def labels(**options):
        return table(tmp_path, content, empty="negative", **options)["all"]["labels"]

    assert labels()[2] == ["008.40", "5-470.0x"]
    assert labels(code_depth=4) == [["5-470", "I10.9"], ["G63.2", "I100"], ["008.4", "5-470"], []]
    assert labels(code_depth=3, top_codes=2) == [["5-47", "I10"], ["I10"], ["5-47"], []]
    with pytest.raises(SettingError, match="no codes"):
        ch.load("sample-chest-ct", code_depth=3)


@pytest.mark.parametrize(
    "rows",
    [
        *(f"1;a;E11.30{gap}H36.0\n2;b;NULL\n" for gap in (" ", "/", "† ", "+", " G, ", ",")),
        "1;a;{E11.30,H36.0}\n2;b;{}\n",
        "1;a;E11.30\n2;b;\n1;a;H36.0\n",
    ],
)
def test_no_code_of_a_note_is_lost(tmp_path, rows):
    corpus = table(tmp_path, f"PatientNr;text;label\n{rows}", empty="negative", code_depth=3)
    assert corpus["all"]["labels"] == [["E11", "H36"], []]


def test_spans_as_objects_give_no_mention_as_a_label(tmp_path):
    cell = '[{"start": 0, "end": 3, "text": "Zyx", "labels": ["NAME"]}]'
    assert mentions(table(tmp_path, f"text\tlabel\nZyx kam\t{cell}\n")) == [[("Zyx", "NAME")]]


def test_ggponc_is_the_same_from_json_lines_and_conll(tmp_path):
    (tmp_path / "ggponc").mkdir()
    for path in (SAMPLE / "sample-ggponc").iterdir():
        rows = map(json.loads, path.read_text().splitlines())
        sentences = ("".join(map("{}\t{}\n".format, row["tokens"], row["tags"])) for row in rows)
        (tmp_path / "ggponc" / path.name).with_suffix(".conll").write_text("\n".join(sentences))
    lines, columns = ch.load(SAMPLE / "sample-ggponc"), ch.load("ggponc", data_dir=tmp_path)
    assert all(
        mentions(lines, split) == mentions(columns, split) for split in ("train", "validation", "test")
    )
    assert 1 < len(set(lines["test"]["group"])) < len(lines["test"])
    with pytest.raises(FormatError, match=r"line 2: a tag must be a name"):
        table(tmp_path, '{"tokens": ["a"], "tags": ["O"]}\n{"tokens": ["a"], "tags": [3]}', "x.jsonl")


def test_a_quotation_mark_joins_no_tweets(tmp_path):
    corpus = table(tmp_path, '"a\tOTHER\tOTHER\nb\tOFFENSE\tINSULT\nc"\tOTHER\tOTHER\n', "tweets.txt")
    assert corpus["all"]["text"] == ['"a', "b", 'c"']
    assert corpus.problem.negative == "OTHER"


def letter():
    types = cassis.TypeSystem()
    layer = types.create_type("webanno.custom.PHI", "uima.tcas.Annotation")
    types.create_feature(layer, "kind", "uima.cas.String")
    cas = cassis.Cas(types)
    cas.sofa_string = text = "\ufeff😀 Frau Müller,\r\n am 3.4.2020 & 71"
    for mention, kind in (("Müller", "NAME"), ("3.4.2020", "DATE"), ("71", None)):
        cas.add(layer(begin=text.index(mention), end=text.index(mention) + len(mention), kind=kind))
    return cas


@pytest.mark.parametrize("form", ["json", "xmi", "xmi alone", "zip", "both"])
def test_a_cas_keeps_its_offsets_after_a_mark_and_an_emoji(tmp_path, form):
    cas = letter()
    if form in ("json", "both"):
        cas.to_json(tmp_path / "a.json")
    if form.startswith("xmi"):
        cas.to_xmi(tmp_path / "a.xmi")
    if form == "xmi":
        cas.typesystem.to_xml(tmp_path / "TypeSystem.xml")
    if form == "zip":
        with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
            archive.writestr("a.xmi", cas.to_xmi())
            archive.writestr("TypeSystem.xml", cas.typesystem.to_xml())
    if form == "both":
        cas.to_xmi(tmp_path / "a.xmi")
    corpus = ch.load(tmp_path)
    assert mentions(corpus) == [[("Müller", "NAME"), ("3.4.2020", "DATE"), ("71", "UNSPECIFIED")]]
    assert corpus.notes["spans without a kind, labelled UNSPECIFIED"] == 1


def test_the_type_system_beside_a_cas_is_read_whatever_the_path(tmp_path, monkeypatch):
    letter().to_xmi(tmp_path / "a.xmi")
    (tmp_path / "TypeSystem.xml").write_text("<typeSystemDescription>")
    monkeypatch.chdir(tmp_path)
    for path in (tmp_path / "a.xmi", "a.xmi", "."):
        with pytest.raises(FormatError):
            ch.load(path)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("a.json", lambda cas: cas.to_json()[:-30], "cannot read it"),
        ("a.xmi", lambda cas: cas.to_xmi()[:-30], "broken XML"),
        ("a.xmi", lambda cas: cas.to_xmi().replace('end="', 'end="9'), "cover no text"),
        ("a.xmi", lambda cas: '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "XML entity"),
    ],
)
def test_a_broken_cas_is_refused_without_its_text(tmp_path, name, spoil, message):
    with pytest.raises(FormatError, match=message) as error:
        table(tmp_path, spoil(letter()), name)
    assert "Müller" not in str(error.value)


def test_a_projects_curated_files_win(tmp_path):
    for folder in ("curation/a.txt", "annotation/a.txt"):
        (tmp_path / folder).mkdir(parents=True)
        shutil.copy(SAMPLE / "sample-letters" / f"Brief0{len(folder) - 13}.txt_phi.json", tmp_path / folder)
    (tmp_path / "exportedproject.json").write_text("{}")
    corpus = ch.load(tmp_path)
    assert Counter(corpus.notes) == {"files outside the folder curation skipped": 1}
    assert corpus["all"]["text"] == ch.load("sample-letters")["all"]["text"][:1]

"""brat, BLUE, ChemProt, Phenotype and DEID, on invented files with the real ones' oddities."""

import gzip
import re
import shutil

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_formats import counted

import clinhelpers as ch
from clinhelpers.errors import FormatError
from clinhelpers.formats import phenotype
from clinhelpers.paths import SAMPLE
from clinhelpers.training.splits import make_splits

MARKER = "Zyxwoqua"
CHEMPROT = "chemprot-biocreative-vi"


def write(folder, files, encoding="utf-8"):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode(encoding))
    return folder


def mentions(corpus):
    return sorted(
        (" ".join(row.text[a:b] for a, b in span.fragments or [span[:2]]), span.label)
        for split in corpus
        for row in corpus.documents(split)
        for span in row.spans
    )


@given(
    st.lists(
        st.tuples(st.text("abé😀.", min_size=1, max_size=4), st.sampled_from(" \n"), st.booleans()),
        max_size=12,
    ),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_brat_offsets_however_they_were_counted_and_saved(
    tmp_path_factory, words, counted, saved, utf16_units
):
    text, lines, expected = "", [], []
    for number, (letters, gap, is_entity) in enumerate(words):
        word, before = f"{number}{letters}", text.replace("\n", counted)
        start, end = (
            len(part.encode("utf-16-le")) // 2 if utf16_units else len(part)
            for part in (before, before + word)
        )
        if is_entity:
            lines.append(f"T{number}\tx {start} {end}\t{word}{saved}")
            expected.append((word, "x"))
        text += word + gap
    folder = write(
        tmp_path_factory.mktemp("brat"), {"a.txt": text.replace("\n", saved), "a.ann": "".join(lines)}
    )
    corpus = ch.load(folder)
    assert (mentions(corpus), corpus["all"][0]["text"]) == (sorted(expected), text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_brat_keeps_discontinuous_and_overlapping_spans(tmp_path, encoding):
    annotations = (
        "T1\tSite 0 4;15 19\tleft knee\nT2\tSite 9 19\tright knee\n"
        "T3\tSide 9 15\tright \nT4\tSite 9 19\tright knee\n"
        "R1\tNear Arg1:T1 Arg2:T2\nE1\tSite:T1\nA1\tNegated E1\n"
        "#1\tAnnotatorNotes T1\tsure?\n*\tEquiv T1 T2\n"
        "T5\tSign 20 25;26 31\tZoë's ankle\n"
    )
    files = {"a.txt": "left and right knee\nZoë's\nankle", "a.ann": annotations, "unread.txt": "later"}
    corpus = ch.load(write(tmp_path, files, encoding), encoding=encoding)
    (row,) = corpus.labelled("all")
    assert [(span.start, span.end, span.fragments) for span in row.spans] == [
        (0, 19, ((0, 4), (15, 19))), (9, 14, ()), (9, 19, ()), (20, 31, ()),
    ]  # fmt: skip
    assert counted(corpus) == {
        "texts without an .ann file, left unlabelled": 1,
        "relations skipped": 2,
        "events skipped (their triggers stay as spans)": 1,
        "attributes skipped": 1,
        "annotators' comments skipped": 1,
        "mentions trimmed of spaces": 1,
        "repeated annotations skipped": 1,
    }


def test_social_history_as_the_authors_convert_it_and_intact(tmp_path):
    files = {
        f"{report}_Note_{n}.{kind}": content
        for report in range(10)
        for n in (1, 2)
        for kind, content in {
            "txt": f"smokes two packs daily, no wine. {report}",
            "ann": "T1\tAmount 7 16\ttwo packs\nT2\tFrequency 17 22\tdaily\nT3\tType 11 16\tpacks\n",
        }.items()
    }
    write(tmp_path / "social-history" / "SocialHistoryMTSamples", files)
    theirs, ours = (ch.load(name, data_dir=tmp_path) for name in ("social-history-authors", "social-history"))
    assert set(mentions(theirs)) == {("two", "Amount"), ("packs", "Type")}
    assert [len(theirs[split]) for split in theirs] == [14, 3, 3]
    assert set(mentions(ours)) == {("two packs", "Amount"), ("daily", "Frequency"), ("packs", "Type")}
    assert len(set(ours["all"]["group"])) == 10


def test_cos_has_a_document_per_snippet(tmp_path):
    annotations = "".join(f"T{n}\tSnippet {14 * n} {14 * n + 13}\tOedema, {n} up.\n" for n in range(9))
    annotations += "T10\tAttr 14 21\tOedema,\nT11\tVal 20 23\t, 1\n"
    text = "".join(f"Oedema, {n} up.\n" for n in range(9))
    write(tmp_path / "cos" / "release" / "data", {"snippet1_100.txt": text, "snippet1_100.ann": annotations})
    assert len(ch.load("cos", data_dir=tmp_path)["all"]) == 9
    assert mentions(ch.load("cos", data_dir=tmp_path)) == [(", 1", "Val"), ("Oedema,", "Attr")]
    assert mentions(ch.load("cos-authors", data_dir=tmp_path)) == [(", 1", "Val"), ("Oedema", "Attr")]


BLUE = (
    'index\tsentence\tlabel\n7.T1.T2\t"A ""weak"" @CHEMICAL$ hit @GENE$ (é)."\tCPR:4\n'
    "8.T1.T3\t@CHEM-GENE$\tfalse\n"
)


@pytest.mark.parametrize(
    "content",
    [
        BLUE,
        BLUE.replace("\n", "\t\r\n"),
        BLUE.replace("false", "FALSE") + "\n",
        BLUE[21:],
        BLUE.replace("\t", ";"),
        re.sub(r"(.*)\t(.*)\t(.*)", r"\3,x,\2,\1", BLUE),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_blue_as_people_save_it(tmp_path, content, encoding):
    corpus = ch.load(write(tmp_path, {"dev.tsv": content}, encoding), encoding=encoding)
    assert [(row["group"], row["text"], row["labels"]) for row in corpus["validation"]] == [
        ("7", 'A "weak" @CHEMICAL$ hit @GENE$ (é).', ["CPR:4"]),
        ("8", "@CHEM-GENE$", ["false"]),
    ]
    assert corpus.problem.negative == "false"


def test_chemprot_pairs_within_sentences_with_placeholders_by_type(tmp_path):
    title, abstract = 'KRX2 and "velastin".', "Olverine, e.g. Oral, hit MABP1. The zinc pump rested."
    names = [("GENE-Y", "KRX2"), ("CHEMICAL", "velastin"), ("CHEMICAL", "Olverine"), ("GENE-N", "MABP1")]
    entities = ""
    for number, (kind, name) in enumerate([*names, ("CHEMICAL", "zinc"), ("GENE-N", "zinc pump")], 1):
        start = f"{title} {abstract}".index(name)
        entities += f"9\tT{number}\t{kind}\t{start}\t{start + len(name)}\t{name}\n"
    gold = "9\tCPR:4\tArg1:T3\tArg2:T4\n9\tCPR:6\tArg1:T3\tArg2:T4\n9\tCPR:3\tArg1:T2\tArg2:T4\n"
    files = {"abstracts": f"9\t{title}\t{abstract}\n", "entities": entities, "gold_standard": gold}
    for name in ("training_{}", "development_{}", "test_{}_gs"):
        write(
            tmp_path / "chemprot-biocreative-vi",
            {f"chemprot_{name.format(kind)}.tsv": own for kind, own in files.items()},
        )
    corpus = ch.load("chemprot-biocreative-vi", data_dir=tmp_path, download=False)
    assert [(row["text"], *row["labels"]) for row in corpus["test"]] == [
        ('@GENE$ and "@CHEMICAL$".', "false"),
        ("@CHEMICAL$, e.g. Oral, hit @GENE$.", "CPR:4"),
        ("@CHEMICAL$, e.g. Oral, hit @GENE$.", "CPR:6"),
        ("The @CHEM-GENE$ rested.", "false"),
    ]
    assert corpus.notes["relations across sentences left out"] == 3


@pytest.fixture
def mimic(tmp_path):
    return shutil.copytree(SAMPLE / "sample-phenotype", tmp_path / "phenotype")


def test_phenotype_equals_a_join_in_pandas_when_read_in_small_blocks(mimic, monkeypatch):
    rows = pd.read_csv(mimic / "ACTdb102003.csv").merge(pd.read_csv(mimic / "NOTEEVENTS.csv"), on="ROW_ID")
    flags = rows[list(phenotype.LABELS)].astype(bool)
    kept = rows[~(rows["NONE"].astype(bool) & flags.any(axis=1))]
    expected = sorted((row["TEXT"], list(flags.columns[flags.loc[n]])) for n, row in kept.iterrows())
    assert len(kept) < len(rows)
    (mimic / "NOTEEVENTS.csv.gz").write_bytes(gzip.compress((mimic / "NOTEEVENTS.csv").read_bytes()))
    (mimic / "NOTEEVENTS.csv").unlink()
    monkeypatch.setattr(phenotype, "_BLOCK_BYTES", 1024)
    theirs = ch.load("phenotype-authors", data_dir=mimic.parent)
    assert sorted((row["text"], row["labels"]) for split in theirs for row in theirs[split]) == expected
    assert theirs.notes["patients or source documents found in more than one split"]

    ours = ch.load("phenotype", data_dir=mimic.parent)
    assert (len(ours["all"]), "UNSURE" in ours.labels) == (kept["ROW_ID"].nunique(), False)
    splits = make_splits(ours)
    patients = [{row.group for row in part} for part in (splits.train, splits.validation, splits.test)]
    assert sum(map(len, patients)) == kept["SUBJECT_ID_x"].nunique()


def test_phenotype_annotations_saved_by_a_spreadsheet(mimic):
    clean = ch.load("phenotype", data_dir=mimic.parent)["all"].to_list()
    rows = pd.read_csv(mimic / "ACTdb102003.csv").iloc[:, ::-1].rename(columns=str.lower)
    rows.to_csv(mimic / "ACTdb102003.csv", sep=";", encoding="utf-8-sig", lineterminator="\r\n")
    assert ch.load("phenotype", data_dir=mimic.parent)["all"].to_list() == clean


def records(*bodies):
    return "".join(
        f"START_OF_RECORD={n // 2}||||{n}||||\n{body}\n||||END_OF_RECORD\n\n" for n, body in enumerate(bodies)
    )


@pytest.mark.parametrize(
    ("text", "scrubbed", "expected"),
    [
        ("Dr Oke came.", "Dr [**Last Name (un) 1**] came.", [("Oke", "name")]),
        ("Al Oke\nrang", "[**First Name 1**] [**Last Name 2**] rang", [("Al", "name"), ("Oke", "name")]),
        (
            "on 3/4/99, at Elder Fen",
            "on [**1999-3-4**], at [**Hospital 4**]",
            [("3/4/99", "date"), ("Elder Fen", "location")],
        ),
        ("7/22/2004", "[**7-22**]/[**2004**]", [("2004", "date"), ("7/22", "date")]),
        ("Oke7/2 left", "[**Name 1**][**7-2**] left", [("Oke7/2", "name")]),
        (
            "aged 93, #555",
            "aged [**Age over 90 **], #[**Pager number 2**]",
            [("555", "phone_nb"), ("93", "age")],
        ),
        ("ref Q7 sent", "ref [**Job Number 3**] sent", [("Q7", "other")]),
        ("no change", "no  change", []),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_deid_placeholders_become_spans(tmp_path, text, scrubbed, expected, newline):
    files = {"id.text": records(text).replace("\n", newline), "id.res": records(scrubbed)}
    write(tmp_path / "deid", files)
    assert mentions(ch.load("deid", data_dir=tmp_path)) == expected


def test_deid_with_the_experts_spans_and_as_the_authors_split_it(tmp_path):
    files = {"id.text": records(*["Dr Oke, seen."] * 20), "id.res": records(*["Dr [**Name 1**], seen."] * 20)}
    write(tmp_path / "deid", files | {"id-phi.phrase": "0 1 3 6 HCPName Oke\n"})
    assert mentions(ch.load("deid-expert", data_dir=tmp_path)) == [("Oke", "HCPName")]
    theirs = ch.load("deid-authors", data_dir=tmp_path)
    assert ([len(theirs[split]) for split in theirs], theirs.variant) == (
        [14, 3, 3],
        "test set of another size",
    )
    assert (theirs["test"][0]["text"], set(mentions(theirs))) == ("Dr Oke , seen.", {("Oke", "name")})


@pytest.mark.parametrize(
    ("source", "files", "message"),
    [
        (
            "",
            {"a.txt": "Someone has gout", "a.ann": f"\nT1\tx 3 11\t{MARKER}"},
            "a.ann, line 2: .* its text is not at",
        ),
        (
            "",
            {"a.txt": MARKER, "a.ann": f"T1\tx 40 48\t{MARKER}"},
            "a.ann, line 1: .* its offsets cover no text",
        ),
        ("", {"a.txt": MARKER, "a.ann": f"T1\tx\t{MARKER}"}, "a.ann, line 1: .* it needs a type"),
        ("", {"a.ann": f"T1\tx 0 8\t{MARKER}"}, "a.ann: no .txt file"),
        ("", {"dev.tsv": f'{BLUE}9.T1.T2\t"{MARKER}\tfalse\n'}, "line 4: a quotation mark"),
        ("deid", {"id.text": records(MARKER), "id.res": records("other")}, "id.res, line 1: outside its"),
        (
            "deid",
            {"id.text": records(MARKER, "b"), "id.res": records(MARKER)},
            "id.text, line 5: the other file",
        ),
        (
            "deid",
            {"id.text": records(MARKER)[:-20], "id.res": ""},
            "id.text, line 1: this record does not end",
        ),
        (
            "phenotype",
            {"NOTEEVENTS.csv": f'ROW_ID,SUBJECT_ID,TEXT\n1,"{MARKER}'},
            "NOTEEVENTS.csv: not whole",
        ),
        (
            "phenotype",
            {"NOTEEVENTS.csv": f"ROW_ID,SUBJECT_ID,TEXT\n1,5,{MARKER}"},
            "line 2: its ROW_ID is another",
        ),
        ("", {"dev.tsv": f'{BLUE}9.T1.T2\t"a\tfalse\n9.T1.T3\tb"\tfalse\n'}, "line 4: a quotation mark"),
        ("", {"dev.tsv": f"{BLUE}9.T1.T2\tName:\t{MARKER} is ill\n"}, "line 4: a label is one word"),
        ("", {"id.text": records(MARKER)}, "files of deid, so load that name"),
        (CHEMPROT, {"chemprot_training_gold_standard.tsv": "\n"}, "holds no relations"),
        (
            CHEMPROT,
            {"chemprot_training_gold_standard.tsv": "1000\tY\tArg1:T1\tArg2:T2"},
            "line 1: expected a class",
        ),
        (
            CHEMPROT,
            {
                "chemprot_training_abstracts.tsv": "1\ta\tb",
                "chemprot_training_entities.tsv": "1\tT1\tDRUG\t0\t1\ta",
            },
            "line 1: the type must be",
        ),
        ("phenotype", {"ACTdb102003.csv": f"ROW_ID,{MARKER}\n"}, "line 1: these columns are missing"),
    ],
)
def test_a_broken_file_gets_its_place_and_cause_but_no_text(tmp_path, mimic, source, files, message):
    shutil.copytree(SAMPLE / "sample-chemprot", tmp_path / CHEMPROT)
    folder = write(tmp_path / (source or "own"), files)
    with pytest.raises(FormatError, match=message) as raised:
        ch.load(source or folder, data_dir=tmp_path)
    assert MARKER not in str(raised.value)

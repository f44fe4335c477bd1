"""The readers, on files as people really save them and on broken ones."""

import re
import runpy
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import clinhelpers as ch
from clinhelpers.errors import FormatError, SettingError, Unavailable
from clinhelpers.formats import text as text_module
from clinhelpers.paths import SAMPLE

CONLL = 'Ménière\tB-disease\nattack\tI-disease\n"\tO\nNA\tO\n\n#\tO\ngout\tB-disease\n'
CONLL_READ = [('Ménière attack " NA', [("Ménière attack", "disease")]), ("# gout", [("gout", "disease")])]
PUBTATOR = (
    "7|t|Gout again.\n7|a|Lithium helped Zoë.\n7\t0\t4\tGout\tDisease\tD1\n7\t12\t19\tLithium\tChemical\tD2\n"
)
NOTE = 'Seen today .\nShe has a " sore " left\nknee .\n\n Gave Aspirin .\n'


def write(folder, name, content, encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding))
    return path


def read(corpus, split="all"):
    return [
        (row["text"], [(row["text"][span["start"] : span["end"]], span["label"]) for span in row["spans"]])
        for row in corpus[split]
    ]


def counted(corpus):
    """Its notes, apart from the one on encodings."""
    return {note: count for note, count in corpus.notes.items() if not note.startswith("files read as")}


@pytest.mark.parametrize(
    "content",
    [
        CONLL,
        CONLL.replace("\n", "\r\n"),
        CONLL.replace("\n", "\r"),
        CONLL.replace("\t", "  "),
        CONLL.replace("\t", " \t "),
        CONLL.replace("\t", "\tNN\t"),
        CONLL.replace("\n", " \t\n"),
        CONLL.replace('"', '""""'),
        CONLL.replace("I-disease", "i-Disease"),
        CONLL.rstrip(),
        f"\n\n{CONLL}\n\n",
        f"token\ttag\n{CONLL}",
        f"# text = hepatitis B\n{CONLL}",
        "n\tTag\tWord\tpred\n" + re.sub(r"(.+)\t(.+)", r"1\t\2\t\1\tO", CONLL),
        f"-DOCSTART- -X- -X- O\n\n{CONLL}",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_conll_as_people_save_it(tmp_path, content, encoding):
    assert read(ch.load(write(tmp_path, "a.tsv", content, encoding), encoding=encoding)) == CONLL_READ


@pytest.mark.parametrize(
    "tags",
    ["B I B O B", "B-x I-x B-x O B-x", "I-x I-x B-x O I-x", "B-x E-x S-x O S-x", "B-x L-x U-x O-MISC U-x"],
)
def test_every_scheme_gives_the_same_entities(tmp_path, tags):
    content = "".join(f"{word} {tag}\n" for word, tag in zip("abcde", tags.split(), strict=True))
    [(_, entities)] = read(ch.load(write(tmp_path, "a.conll", content)))
    assert [mention for mention, _ in entities] == ["a b", "c", "e"]


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        ("TNF-\u03b1 and β-blockers ≥ 5", "utf-8"),
        ("5 µg at 37 °C", "cp1252"),
        ("患 者 出 现 发 热", "gb18030"),
    ],
)
def test_short_files_keep_their_letters(tmp_path, words, encoding):
    content = "".join(f"{word}\tO\n" for word in words.split())
    assert read(ch.load(write(tmp_path, "a.tsv", content, encoding), encoding=encoding)) == [(words, [])]


WORD = st.text(
    st.characters(exclude_categories=["Cs", "Cc"], exclude_characters=' "\ufeff'), min_size=1, max_size=5
)


@given(st.lists(st.lists(st.tuples(WORD, st.booleans()), min_size=1, max_size=6), min_size=1, max_size=4))
def test_any_words_come_back_from_conll(tmp_path_factory, sentences):
    blocks = [
        "".join(f"{word}\t{'S-x' if inside else 'O'}\n" for word, inside in words) for words in sentences
    ]
    corpus = ch.load(write(tmp_path_factory.getbasetemp(), "any.tsv", "\n".join(blocks), "utf-8-sig"))
    assert read(corpus) == [
        (" ".join(word for word, _ in words), [(word, "x") for word, inside in words if inside])
        for words in sentences
    ]


def test_document_markers_become_groups(tmp_path):
    corpus = ch.load(write(tmp_path, "a.txt", "-DOCSTART- O\n\na O\n\nb O\n-DOCSTART- O\nc O\n"))
    first, second, third = corpus["all"]["group"]
    assert first == second != third


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_pubtator_counts_what_it_skips(tmp_path, encoding, newline):
    extra = "7\t11\t20\tLithium \tChemical\tD2\n7\tCID\tD2\tD1\n"
    corpus = ch.load(
        write(tmp_path, "a.txt", f"\n{PUBTATOR}{extra}\n{PUBTATOR}".replace("\n", newline), encoding),
        encoding=encoding,
    )
    assert read(corpus) == [
        ("Gout again. Lithium helped Zoë.", [("Gout", "Disease"), ("Lithium", "Chemical")])
    ]
    skipped = ["mentions trimmed of spaces", "relations skipped", "repeated documents skipped"]
    assert counted(corpus) == dict.fromkeys([*skipped, "repeated annotations skipped"], 1)


@pytest.mark.parametrize("offsets", ["12\t19", "14\t21"])
def test_the_mentions_settle_whether_spaces_after_a_title_count(tmp_path, offsets):
    content = PUBTATOR.replace("\n", "  \n").replace("12\t19", offsets)
    [(_, entities)] = read(ch.load(write(tmp_path, "a.txt", content)))
    assert entities == [("Gout", "Disease"), ("Lithium", "Chemical")]


@pytest.mark.parametrize("aspirin", ["5:1 5:1", "5:2 5:2"])
def test_i2b2_oddities(tmp_path, aspirin):
    knee = 'c="" sore " left knee" 2:3 3:0||t="problem"\n'
    write(tmp_path, "txt/n1.txt", NOTE)
    write(tmp_path, "txt/n2.txt", NOTE)
    path = write(tmp_path, "concept/n1.con", f'c="aspirin" {aspirin}||t="treatment"\r\n{knee}{knee}\n')
    corpus = ch.load(tmp_path)
    assert (
        read(corpus)
        == read(ch.load(path))
        == [
            ("Seen today .", []),
            ('She has a " sore " left\nknee .', [('" sore " left\nknee', "problem")]),
            ("Gave Aspirin .", [("Aspirin", "treatment")]),
        ]
    )
    assert set(corpus["all"]["group"]) == {"n1"}
    assert corpus.notes == {
        "lines joined because a concept crosses them": 1,
        "notes without a .con file skipped": 1,
        "repeated annotations skipped": 1,
    }


def test_i2b2_reports_a_concept_whose_text_differs(tmp_path):
    write(tmp_path, "n1.txt", NOTE)
    corpus = ch.load(write(tmp_path, "n1.con", 'c="to-day" 1:1 1:1||t="test"\nc="knee" 3:0 3:0||t="test"'))
    assert list(corpus.notes.values()) == [1]
    assert read(corpus)[0] == ("Seen today .", [("today", "test")])


def test_the_i2b2_layout_loads_the_same_by_path_and_by_name():
    by_name, by_path = ch.load("sample-i2b2"), ch.load(SAMPLE / "sample-i2b2")
    assert by_name.summary()["splits"] == by_path.summary()["splits"]
    assert [own["groups"] for own in by_name.summary()["splits"].values()] == [8, 6]
    problems = ch.load("sample-i2b2", labels=["problem"]).summary()["splits"]["test"]
    assert problems["labels"] == {"problem": by_name.summary()["splits"]["test"]["labels"]["problem"]}


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.tsv", "a\tO\nSECRET\n", 2, "found 1 column"),
        ("a.tsv", "a\tO\n\nO\tSECRET\n", 3, "not a tag"),
        ("a.tsv", "a\tO\nSECRET\tB-\n", 2, "not a tag"),
        ("a.tsv", "a\tO\n\n#\tSECRET\nb\tO\n", 3, "not a tag"),
        ("a.tsv", "a\tO\nb\tSECRET\tO\n", 2, "3 columns, where the lines before have 2"),
        ("a.tsv", "a\tO\n\tO\n", 2, "word is empty"),
        ("a.tsv", "1\tSECRET\tO\n2\tb\tO\n", 1, "numbers or ids"),
        ("a.tsv", "SECRET\ta\tO\nSECRET\tb\tO\n", 1, "numbers or ids"),
        ("a.tsv", "a\tB-x\nSECRET\tI\n", 2, "without a type"),
        ("a.tsv", "a\tO\nSECRET\tB-x|B-y\n", 2, "several tags"),
        ("a.tsv", "\n\n", None, "no tagged words"),
        ("a.tsv", "PK\3\4\0\0\0\0\0\0\0", None, "not a text file"),
        ("a.txt", "7|t|Gout.\n7\t1\t5\tSECRET\tDisease\n", 2, "not at or near"),
        ("a.txt", "7|t|Gout.\n7\t1\t99\tSECRET\tDisease\n", 2, "cover no text"),
        ("a.txt", "7|t|Gout.\n7\t0.5\t4\tSECRET\tDisease\n", 2, "whole numbers"),
        ("a.txt", "7|t|Gout.\n7\tO\t4\tSECRET\tDisease\n", 2, "whole numbers"),
        ("a.txt", "7|t|Gout.\n7\t0\t4\tSECRET\n", 2, "needs a type"),
        ("a.txt", PUBTATOR + "SECRET\t0\t4\tGout\tDisease\n", 5, "not its document's"),
        ("a.txt", "7|a|SECRET\n", 1, "must open with its title"),
        ("n1.con", '\nc="SECRET" 1:0||t="test"', 2, "expected c="),
        ("n1.con", 'c="SECRET" 1:0 1:9||t="test"', 1, "cover no text"),
        ("n1.con", 'c="SECRET" 0:0 0:0||t="test"', 1, "cover no text"),
        ("n1.con", 'c="SECRET" 1:0 1:0||t="test"', 1, "not the note's text"),
        ("n2.con", 'c="SECRET" 1:0 1:0||t="test"', None, "no .txt file"),
    ],
)
def test_a_malformed_file_gets_file_line_and_cause_but_no_text(tmp_path, name, content, line, cause):
    write(tmp_path, "n1.txt", NOTE)
    with pytest.raises(FormatError, match=cause) as caught:
        ch.load(write(tmp_path, name, content))
    assert (caught.value.path.name, caught.value.line) == (name, line)
    assert "SECRET" not in str(caught.value).replace(str(tmp_path), "")


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "huge.tsv").open("wb") as file:
        file.truncate(text_module.MAX_FILE_BYTES + 1)
    with pytest.raises(FormatError, match="limit of 1 GiB"):
        ch.load(tmp_path / "huge.tsv")


@pytest.mark.parametrize(
    "names",
    [
        ("train.tsv", "devel.tsv", "test.tsv", "train_dev.tsv", "README.txt"),
        ("Train.conll", "VALID.conll", "Test.conll"),
        ("NCBItrainset_corpus.txt", "NCBIdevelopset_corpus.txt", "NCBItestset_corpus.txt"),
        ("eng.train", "eng.testa", "eng.testb"),
    ],
)
def test_a_folder_is_split_by_its_file_names(tmp_path, names):
    for count, name in enumerate(names, 1):
        write(tmp_path, name, "a O\n\n" * count)
    assert {split: len(rows) for split, rows in ch.load(tmp_path).splits.items()} == {
        "train": 1,
        "validation": 2,
        "test": 3,
    }


@pytest.mark.parametrize(
    ("name", "cause"), [("extra.tsv", "does not say"), ("train2.tsv", "train split too")]
)
def test_an_ambiguous_folder_is_refused(tmp_path, name, cause):
    for file in ("train.tsv", name):
        write(tmp_path, file, CONLL)
    with pytest.raises(FormatError, match=cause):
        ch.load(tmp_path)


def test_a_file_per_note_or_an_id_column_gives_the_groups(tmp_path):
    for name in ("ankle_strain.tsv", "latest.tsv"):
        write(tmp_path, f"notes/{name}", f"-DOCSTART-\n\n{CONLL}")
    assert ch.load(tmp_path / "notes")["all"]["group"] == ["ankle_strain.tsv"] * 2 + ["latest.tsv"] * 2
    for name in ("train.tsv", "test.tsv"):
        write(tmp_path, f"ids/{name}", "patient_id word tag\n7 a O\n7 b O\n8 c O\n")
    corpus = ch.load(tmp_path / "ids")
    assert (corpus["test"]["text"], corpus["test"]["group"]) == (["a b", "c"], ["7", "8"])
    assert corpus.notes["patients or source documents found in more than one split"] == 2


@pytest.mark.parametrize(
    ("notes", "cause"), [(["old/a"], "one format"), (["x/train/a", "x/test/b"], "folder of its own")]
)
def test_notes_whose_splits_are_unclear_are_refused(tmp_path, notes, cause):
    for note in notes:
        for suffix in (".txt", ".con"):
            write(tmp_path, f"corpus/{note}{suffix}", "")
    if cause == "one format":
        write(tmp_path, "corpus/train.tsv", CONLL)
    with pytest.raises(FormatError, match=cause):
        ch.load(tmp_path / "corpus")


def test_jupyters_copies_of_notes_are_not_read(tmp_path):
    for note in ("a", ".ipynb_checkpoints/a-checkpoint"):
        write(tmp_path, f"{note}.txt", "gout")
        write(tmp_path, f"{note}.con", "")
    assert read(ch.load(tmp_path)) == [("gout", [])]


@pytest.mark.parametrize("text", ["SECRET has gout.\nSeen today.", "SECRET " * 100])
def test_a_note_given_as_a_path_is_not_quoted(text):
    with pytest.raises(SettingError) as caught:
        ch.load(text)
    assert "SECRET" not in str(caught.value)


def test_a_label_has_one_spelling_across_splits(tmp_path):
    write(tmp_path, "train.tsv", CONLL)
    write(tmp_path, "test.tsv", "gout\tB-DISEASE\n")
    assert ch.load(tmp_path).labels == ("disease",)


def test_a_wrong_name_or_label_gets_a_suggestion(no_network):
    with pytest.raises(Unavailable, match="Did you mean ncbi-disease"):
        ch.load("ncbi_disease")
    with pytest.raises(SettingError, match="Did you mean problem"):
        ch.load("sample-i2b2", labels=["problems"])


def test_the_sample_is_what_its_generator_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["generate.py", str(tmp_path)])
    monkeypatch.syspath_prepend(SAMPLE)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    for script in SAMPLE.glob("generate*.py"):
        runpy.run_path(str(script), run_name="__main__")
    written = [path.relative_to(tmp_path) for path in tmp_path.rglob("*.*") if path.is_file()]
    kept = [path.relative_to(SAMPLE) for path in SAMPLE.glob("sample-*/**/*.*") if path.is_file()]
    assert sorted(written) == sorted(kept)
    assert all((tmp_path / path).read_bytes() == (SAMPLE / path).read_bytes() for path in written)


@pytest.mark.parametrize("name", ["sample-conll", "sample-pubtator", "sample-i2b2"])
def test_the_samples_test_part_has_seen_and_unseen_entities(name):
    corpus = ch.load(name)
    train, test = (
        {m.lower() for _, found in read(corpus, split) for m, _ in found} for split in ("train", "test")
    )
    assert len(test - train) >= 8
    assert len(test & train) >= 8


def test_a_csv_file_is_conll_columns_or_a_table(tmp_path):
    assert read(ch.load(write(tmp_path, "tags.csv", CONLL))) == CONLL_READ
    assert ch.load(write(tmp_path, "notes.csv", "text,label\nShe has gout,yes\n")).labels == ("yes",)

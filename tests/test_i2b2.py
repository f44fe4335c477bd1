"""The i2b2 corpora as distributed, with every known fault, on invented notes."""

import re
import shutil
import tarfile
import traceback
import zipfile
from collections import Counter
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_formats import counted, read, write

import clinhelpers as ch
from clinhelpers.corpora import biobert
from clinhelpers.corpus import fingerprint
from clinhelpers.errors import FormatError, Unavailable
from clinhelpers.formats.detect import READERS
from clinhelpers.paths import SAMPLE

SAMPLES = {
    "i2b2-2006": "sample-i2b2-2006",
    "i2b2-2010": "sample-i2b2",
    "i2b2-2012": "sample-i2b2-2012",
    "i2b2-2014": "sample-i2b2-2014",
}
ARCHIVE_NAMES = {
    "ground_truth": "2012-08-23.test-data.groundtruth",
    "training-PHI-Gold-Set1": "2014_training-PHI-Gold-Set1",
}
SLIPPED = "slipped offsets moved to the nearest match"


def inline(*texts):
    records = (f'<RECORD ID="{n}">\n<TEXT>{text}</TEXT>\n</RECORD>\n' for n, text in enumerate(texts, 1))
    return f"<ROOT>\n{''.join(records)}</ROOT>\n"


def tagged(text, *tags, root="deIdi2b2"):
    lines = [f"<{root}>", f"<TEXT><![CDATA[{text}]]></TEXT>", "<TAGS>", *tags, "</TAGS>", f"</{root}>"]
    return '<?xml version="1.0" encoding="UTF-8" ?>\n' + "\n".join(lines)


def temporal(text, *tags):
    return tagged(text, *tags, root="ClinicalNarrativeTemporalAnnotation")


def phi(start, end, quoted, label="DOCTOR"):
    return f'<NAME id="P0" start="{start}" end="{end}" text="{quoted}" TYPE="{label}" comment="" />'


def event(start, end, quoted, label="PROBLEM"):
    return f'<EVENT id="E0" start="{start}" end="{end}" text="{quoted}" polarity="POS" type="{label}" />'


def pack(path, files):
    """Members are given by name, as text."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
            for name, content in files.items():
                packed.writestr(name, content)
    else:
        with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as packed:
            for name, content in files.items():
                packed.add(member := write(path.parent, "member", content), name)
                member.unlink()
    return path


def as_distributed(name, data_dir):
    """The sample in the real corpus's folder, each part as its archive and unpacked."""
    folder, pairs = shutil.copytree(SAMPLE / SAMPLES[name], data_dir / name), []
    for part in sorted(folder.iterdir()):
        packed = f"{part.stem}.zip" if part.is_file() else f"{ARCHIVE_NAMES.get(part.name, part.name)}.tar.gz"
        paths = filter(lambda path: path.is_file(), [part, *part.rglob("*")])
        files = {path.relative_to(folder).as_posix(): path.read_text() for path in paths}
        pairs.append((pack(folder / packed, files), part))
    return pairs


def remove(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def contents(corpus):
    splits = {split: corpus.documents(split) for split in corpus}
    return {
        s: ([(r.id, r.group) for r in rows], fingerprint(rows)) for s, rows in splits.items()
    }, corpus.notes


def offsets(corpus):
    return [(span.start, span.end) for row in corpus.documents("all") for span in row.spans]


NOTE_2006 = inline(
    '\nSeen by Dr.<PHI TYPE="DOCTOR">Zoë O&apos;Quorn</PHI> on <PHI TYPE="DATE">04/09</PHI>/1998 .\n',
    'Pulse &lt; 50 , &gt; 40 , &quot; R&D &quot; on <PHI TYPE="DATE">5th of May<PHI TYPE="DOCTOR"> at '
    '<PHI TYPE="HOSPITAL">Elderfen\nInfirmary </PHI><PHI TYPE="ID"></PHI>.',
)
TEXT_2012 = "\nA D&C for Zoë&apos;s &quot; ache &quot;\nwas done today .\n"
NOTE_2012 = temporal(
    TEXT_2012,
    event(1, 6, "A D&C", "TREATMENT"),
    event(11, 40, "Zoë&apos;s &quot; ache &quot;"),
    event(45, 49, "done", ""),
    '<TIMEX3 id="T0" start="50" end="55" text="today" type="DATE" val="2001-02-03" mod="NA" />',
    '<SECTIME id="S0" start="50" end="55" text="today" type="ADMISSION" dvalue="2001-02-03" />',
    '<TLINK id="TL0" fromID="E0" fromText="A D&C" toID="T0" toText="today" type="OVERLAP" />',
)
NOTE_2014 = tagged(
    "\n\nZoë, 64yo, of Pell & Wicket.\nSeen at Elderfen\nInfirmary by Quorn.",
    phi(7, 9, "64", "AGE"),
    phi(16, 29, "Pell and Wicket", "ORGANIZATION"),
    phi(39, 57, "Elderfen\nInfirmary", "hospital"),
    phi(65, 70, "Quorn"),
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
class TestEveryKnownFault:
    @pytest.fixture
    def load(self, tmp_path, encoding, newline):
        return lambda name, content: ch.load(write(tmp_path, name, content.replace("\n", newline), encoding))

    def test_2006(self, load):
        corpus = load("a.xml", NOTE_2006)
        assert read(corpus) == [
            ("\nSeen by Dr.Zoë O'Quorn on 04/09/1998 .\n", [("Zoë O'Quorn", "DOCTOR"), ("04/09", "DATE")]),
            (
                'Pulse < 50 , > 40 , " R&D " on 5th of May at Elderfen\nInfirmary .',
                [("5th of May", "DATE"), ("Elderfen\nInfirmary", "HOSPITAL")],
            ),
        ]
        assert [(row.group, row.words) for row in corpus.documents("all")] == [("1", None), ("2", None)]
        assert counted(corpus) == {
            "opening tags read as closing tags": 1,
            "bare ampersands escaped": 1,
            "mentions trimmed of spaces": 1,
            "empty annotations skipped": 1,
        }

    def test_2012(self, load):
        corpus = load("23.xml", NOTE_2012)
        events = [("A D&C", "TREATMENT"), ("Zoë&apos;s &quot; ache &quot;", "PROBLEM")]
        assert (read(corpus), offsets(corpus)) == ([(TEXT_2012, events)], [(1, 6), (11, 40)])
        assert [(row.group, row.words) for row in corpus.documents("all")] == [("23", None)]
        assert counted(corpus) == {
            "bare ampersands escaped": 2,
            "annotations without a type skipped": 1,
            "annotations other than events skipped": 3,
        }

    def test_2014(self, load):
        corpus = load("188-05.xml", NOTE_2014)
        assert read(corpus)[0][1] == [
            ("64", "AGE"),
            ("Pell & Wicket", "ORGANIZATION"),
            ("Elderfen\nInfirmary", "HOSPITAL"),
            ("Quorn", "DOCTOR"),
        ]
        assert [(row.id, row.group, row.words) for row in corpus.documents("all")] == [
            ("188-05", "188", None)
        ]
        assert counted(corpus) == {SLIPPED: 1}

    def test_2010_as_a_whole_note(self, tmp_path, encoding, newline):
        text = 'Zoë came .\n\nA  " sore "  left\nknee , mild edema .\n'
        knee = 'c="" sore " left knee" 3:1  4:0||t="problem"\n'
        concepts = f'{knee}{knee}c="oedema" 4:3 4:3||t="problem"\nc="zoë" 1:0 1:0||t="test"\n'
        files = {"txt/n.txt": text, "concept/n.con": concepts, "ast/n.ast": "?", "rel/n.rel": "?"}
        for name, content in (files | {"unannotated/u.txt": text, "unannotated/u.con": "?"}).items():
            write(tmp_path, f"beth/{name}", content.replace("\n", newline), encoding)
        [note] = READERS["i2b2-notes"](tmp_path, notes := Counter())
        assert (note.id, note.group, note.text) == ("n", "n", text.rstrip())
        assert [note.text[a:b] for a, b in note.words] == text.split()
        assert [note.text[s.start : s.end] for s in note.spans] == [
            *['" sore "  left\nknee'] * 2,
            "edema",
            "Zoë",
        ]
        assert notes == {
            "unannotated files skipped": 2,
            "annotations whose text differs from the note's (position kept)": 1,
        }


@pytest.mark.parametrize("slip", [-4, 4])
def test_slipped_offsets_move_to_the_nearest_whole_word(tmp_path, slip):
    text = "Home: Ashfen, Ta   Tamar, Ta."
    tags = [
        phi(6 + slip, 12 + slip, "Ashfen"),
        phi(14 + slip, 16 + slip, "Ta"),
        phi(26 + slip, 28 + slip, "Ta"),
    ]
    corpus = ch.load(write(tmp_path, "a.xml", tagged(text, *tags)))
    assert (offsets(corpus), corpus.notes) == ([(6, 12), (14, 16), (26, 28)], {SLIPPED: 3})


def test_offsets_that_counted_two_characters_per_line_end_are_followed(tmp_path):
    names = [f"Ob{line:03}" for line in range(60)]
    tags = [phi(11 * line + 4, 11 * line + 9, name) for line, name in enumerate(names)]
    corpus = ch.load(write(tmp_path, "a.xml", tagged("".join(f"Dr. {name}\r\n" for name in names), *tags)))
    assert offsets(corpus) == [(10 * line + 4, 10 * line + 9) for line in range(60)]


def test_a_lone_span_without_a_match_nearby_is_skipped_and_counted(tmp_path):
    content = tagged(f"Quorn{' and so on' * 9} Okrent", phi(0, 5, "Quorn"), phi(6, 12, "Okrent"))
    corpus = ch.load(write(tmp_path, "a.xml", content))
    assert offsets(corpus) == [(0, 5)]
    assert corpus.notes == {"annotations whose text is not at or near their offsets skipped": 1}


def test_a_note_without_tags_is_unlabelled_and_one_with_none_is_not(tmp_path):
    write(tmp_path, "note-1.xml", "<deIdi2b2><TEXT>Well.</TEXT></deIdi2b2>")
    write(tmp_path, "note-2.xml", tagged("Well."))
    rows = ch.load(tmp_path).documents("all")
    assert [(row.group, row.spans) for row in rows] == [("note-1", None), ("note-2", [])]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("kept", ["archives", "folders", "both", "odd", "even"])
def test_archives_and_folders_in_any_mix_give_the_same_corpus(tmp_path, name, kept):
    for number, (packed, unpacked) in enumerate(as_distributed(name, tmp_path)):
        if kept != "both":
            keep_packed = {"archives": True, "folders": False, "odd": number % 2, "even": not number % 2}[
                kept
            ]
            remove(unpacked if keep_packed else packed)
    before = sorted(tmp_path.rglob("*"))
    corpus = ch.load(name, data_dir=tmp_path)
    assert contents(corpus) == contents(ch.load(SAMPLES[name]))
    assert corpus.access == "restricted"
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("name", SAMPLES)
def test_no_part_may_be_missing(tmp_path, name):
    for number in range(len(list((SAMPLE / SAMPLES[name]).iterdir()))):
        packed, unpacked = as_distributed(name, tmp_path / str(number))[number]
        remove(packed)
        remove(unpacked)
        with pytest.raises(Unavailable, match=rf"Apply at .*{re.escape(packed.name)}.* into {name}/"):
            ch.load(name, data_dir=tmp_path / str(number))


def test_the_whole_notes_of_2010_hold_the_concepts_of_its_lines(tmp_path):
    for _, unpacked in as_distributed("i2b2-2010", tmp_path):
        remove(unpacked)
    lines, whole = (ch.load(name, data_dir=tmp_path) for name in ("i2b2-2010", "i2b2-2010-notes"))
    for split, size in {"train": 8, "test": 6}.items():
        assert len(whole[split]) == size
        assert [m for _, own in read(whole, split) for m in own] == [
            m for _, own in read(lines, split) for m in own
        ]
    assert list(biobert.PAPER.corpora)[:3] == ["ncbi-disease", "i2b2-2010", "bc5cdr-disease"]


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize(
    ("stem", "folder"),
    [
        ("2012-08-23.test-data.groundtruth", "ground_truth/merged_xml"),
        ("2012-08-08.test-data.event-timex-groundtruth", "2012-08-08.test-data.event-timex-groundtruth/xml"),
    ],
)
def test_either_test_set_of_2012_is_read(tmp_path, stem, folder, packed):
    files = {f"{folder}/53.xml": NOTE_2012, f"{folder}/53.xml.txt": "?"}
    if "merged" in folder:
        files["ground_truth/unmerged_xml/53.xml"] = temporal("Other.")
    write(tmp_path, "i2b2-2012/2012-07-15.original-annotation.release/1.xml", NOTE_2012)
    if packed:
        pack(tmp_path / "i2b2-2012" / f"{stem}.tar.gz", files)
    else:
        for name, content in files.items():
            write(tmp_path / "i2b2-2012", name, content)
    assert ch.load("i2b2-2012", data_dir=tmp_path)["test"]["text"] == [TEXT_2012]


@pytest.mark.parametrize(("year", "groups"), [(2006, [24, 8]), (2012, [24, 8]), (2014, [6, 2])])
def test_the_samples_have_the_real_splits_and_faults(year, groups):
    corpus = ch.load(f"sample-i2b2-{year}")
    splits = corpus.summary()["splits"].values()
    assert ([own["documents"] for own in splits], [own["groups"] for own in splits]) == ([24, 8], groups)
    faults = {
        2006: {"opening tags read as closing tags"},
        2012: {"bare ampersands escaped", "annotations without a type skipped"},
        2014: {SLIPPED},
    }
    assert set(corpus.notes) - {"annotations other than events skipped"} == faults[year]


@pytest.mark.parametrize("ending", [".zip", ".tar.gz", ".tar"])
@pytest.mark.parametrize(
    "files",
    [
        {"x/1.xml": NOTE_2006},
        {"x/2.XML": NOTE_2012, "x/1.xml": NOTE_2012, "x/1.xml.txt": "?"},
        {"./x/1-01.xml": NOTE_2014, "./y/1-01.xml": NOTE_2014, "./z/1-01.xml": tagged("Other.")},
        {"txt/1.txt": "gout", "concept/1.con": 'c="gout" 1:0 1:0||t="problem"'},
    ],
)
def test_a_users_archive_equals_their_folder_and_junk_is_skipped(tmp_path, ending, files):
    suffix = list(files)[-1][-4:]
    junk = dict.fromkeys([f"__MACOSX/x/1{suffix}", f"x/._1{suffix}", ".old/1.xml", "._1.xml"], "\0\5\26")
    for name, content in (files | junk).items():
        write(tmp_path / "notes", name, content)
    corpus = ch.load(pack(tmp_path / f"notes{ending}", files | junk))
    assert contents(corpus) == contents(ch.load(tmp_path / "notes"))
    assert len(set(corpus["all"]["id"])) == len(corpus["all"]) == (1 if suffix == ".con" else 2)


@pytest.mark.parametrize("names", [("train.xml", "test.xml"), ("train/1.xml", "test/2.xml")])
def test_a_users_xml_files_are_split_by_their_names(tmp_path, names):
    for count, name in enumerate(names, 1):
        write(tmp_path, name, inline(*["Well ."] * count))
    assert {split: len(rows) for split, rows in ch.load(tmp_path).splits.items()} == {"train": 1, "test": 2}


def test_other_xml_does_not_hide_a_corpus_beside_it(tmp_path):
    write(tmp_path, "about.xml", "<about/>")
    write(tmp_path, "a.tsv", "gout\tO\n")
    assert read(ch.load(tmp_path)) == [("gout", [])]


def test_xml_of_another_format_is_refused(tmp_path):
    with pytest.raises(FormatError, match="no known layout"):
        ch.load(write(tmp_path, "a.xml", ""))


DECLARED = "<!DOCTYPE x [\n<!ENTITY a {}>]>\n<deIdi2b2><TEXT>&a;</TEXT><TAGS/></deIdi2b2>"


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (inline('\n<PHI TYPE="ID">SECRET'), 4, "mismatched tag"),
        (inline('<PHI TYPE="ID">SECRET\n<PHI TYPE="ID">a</PHI>'), 4, "mismatched tag"),
        (inline("\n<PHI>SECRET</PHI>"), 4, "only markup"),
        (inline('<SECRET TYPE="ID">a</SECRET>'), 3, "only markup"),
        (inline("a < SECRET"), 3, "not well-formed"),
        (inline("SECRET").replace(' ID="1"', ""), 2, "needs an ID"),
        (inline("SECRET").replace("TEXT", "BODY"), 2, "one TEXT element"),
        (inline("SECRET")[:-8], 5, "no element found"),
        (tagged("SECRET", phi(0, 3, "SECRETS")), 5, "not at or near"),
        (tagged("SECRET", phi(90, 96, "SECRET")), 5, "cover no text"),
        (tagged("SECRET", phi(6, 0, "")), 5, "cover no text"),
        (tagged("SECRET", phi("SECRET", 6, "SECRET")), 5, "whole numbers"),
        (tagged("SECRET", event(0, 6, "SECRET")), 5, "needs a type"),
        (tagged("SECRET", phi(0, 6, 'a "SECRET"')), 5, "not well-formed"),
        (tagged("SECRET").replace("]]>", ""), 6, "unclosed CDATA"),
        (tagged("SECRET").replace("<TEXT>", "<TEXT><SECRET/>"), 3, "holds markup"),
        (
            temporal("SECRET", event(0, 2, "a"), event(0, 6, "SECRET"), event(0, 2, "b")),
            5,
            "2 of 3 annotations",
        ),
        (DECLARED.format('"SECRET"'), 2, "declares an XML entity"),
        (DECLARED.format('SYSTEM "SECRET.txt"'), 2, "declares an XML entity"),
    ],
    ids=lambda value: str(value)[-24:].replace("SECRET", ""),
)
def test_a_malformed_file_gets_file_line_and_cause_but_no_text(tmp_path, packed, content, line, cause):
    source = (
        pack(tmp_path / "a.tar.gz", {"x/1.xml": content}) if packed else write(tmp_path, "1.xml", content)
    )
    with pytest.raises(FormatError, match=cause) as caught:
        ch.load(source)
    assert (caught.value.path, caught.value.line) == (source / "x/1.xml" if packed else source, line)
    assert "SECRET" not in "".join(traceback.format_exception(caught.value))
    assert "SECRET" not in repr(caught.value.__context__)


@pytest.mark.parametrize(
    ("year", "content"), [(2006, NOTE_2014), (2012, NOTE_2014), (2014, NOTE_2012), (2014, NOTE_2006)]
)
def test_a_file_of_another_year_is_refused(tmp_path, year, content):
    with pytest.raises(FormatError):
        READERS[f"i2b2-{year}"](write(tmp_path, "1.xml", content), Counter())


def written_as(year, pieces):
    """A file whose note is these pieces, each a text and whether it is an entity."""
    if year == 2006:
        return inline(
            "".join(f'<PHI TYPE="X">{escape(p)}</PHI>' if inside else escape(p) for p, inside in pieces)
        )
    text, tags = "", []
    for piece, inside in pieces:
        if inside:
            place = f'start="{len(text)}" end="{len(text) + len(piece)}" text={quoteattr(piece)}'
            tags.append(f'<EVENT {place} type="X"/>' if year == 2012 else f'<ID {place} TYPE="X"/>')
        text += piece
    return (temporal if year == 2012 else tagged)(text.replace("]]>", "]]]]><![CDATA[>"), *tags)


PIECE = st.lists(
    st.sampled_from([*"&<>\"' \n\t", "&apos;", "&amp;", "]]>", "<!--", "and", "<PHI>"])
    | st.characters(categories=["L", "N", "P", "S"]),
    max_size=5,
).map("".join)
ENTITY = PIECE.map(str.strip).filter(bool)


@pytest.mark.parametrize("year", [2006, 2012, 2014])
@given(
    pieces=st.lists(st.tuples(PIECE, st.just(False)) | st.tuples(ENTITY, st.just(True)), max_size=8),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8-sig", "utf-16"]),
)
def test_any_note_comes_back(tmp_path_factory, year, pieces, newline, encoding):
    content = written_as(year, pieces).replace("\n", newline)
    [note] = READERS[f"i2b2-{year}"](
        write(tmp_path_factory.getbasetemp(), "any.xml", content, encoding), Counter()
    )
    assert note.text == "".join(piece for piece, _ in pieces)
    assert [(span.start, note.text[span.start : span.end]) for span in note.spans] == [
        (sum(len(before) for before, _ in pieces[:n]), piece)
        for n, (piece, inside) in enumerate(pieces)
        if inside
    ]


@pytest.mark.parametrize("year", [2006, 2010, 2012, 2014])
def test_a_note_of_15000_tokens_is_read_whole(tmp_path, year):
    pieces = [("\nShe was seen by ", False), ("Quorn", True)] * 3000
    text = "".join(piece for piece, _ in pieces)
    concepts = "".join(f'c="quorn" {line}:4 {line}:4||t="X"\n' for line in range(2, 3002))
    files = {"1.txt": text, "1.con": concepts} if year == 2010 else {"1.xml": written_as(year, pieces)}
    [note] = READERS["i2b2-notes" if year == 2010 else f"i2b2-{year}"](
        pack(tmp_path / "a.zip", files), Counter()
    )
    assert (note.text, len(note.text.split()), len(note.spans)) == (text, 15000, 3000)
    assert note.spans[-1][:2] == (len(text) - 5, len(text))

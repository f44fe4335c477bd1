"""The rule for odd annotations, the same in every format, and the formats of clinical annotation tools."""

import gzip
import json
import shutil
import unicodedata
from pathlib import Path
from xml.sax.saxutils import quoteattr

import pandas as pd
import pytest
from test_formats import write

import clinhelpers as ch
from clinhelpers.errors import FormatError
from clinhelpers.formats.standoff import ELSEWHERE, MOSTLY_WRONG, MOVED, NO_TEXT, RESPELT, UNREADABLE
from clinhelpers.output.record import Record

INPUTS = Path(__file__).parent / "inputs"
GOUT, COLCHICINE, WHEEZE = ("Gout", "Symptom"), ("colchicine", "Drug"), ("Wheeze", "Symptom")


def gold(corpus):
    """Each document's labels, or its mentions with theirs. None where it is unlabelled."""
    return [
        row.labels
        if row.spans is None
        else [("|".join(row.text[a:b] for a, b in s.fragments or [s[:2]]), s.label) for s in row.spans]
        for row in corpus.documents("all")
    ]


def json_lines(folder, *rows):
    return write(folder, "export.jsonl", "\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize(
    ("name", "expected", "notes"),
    [
        ("bioc_ellipsis.json", [[("Knee|pain", "Symptom")]], {}),
        ("bioc_no_suffix", [[("Colchicine", "Chemical")]], {}),
        ("bioc_normalised_mention.json", [[("IL-1β", "Gene"), ("gout", "Disease")]], {RESPELT: 1}),
        ("brat_one_slip", [[GOUT, COLCHICINE], [WHEEZE, ("salbutamol", "Drug")]], {MOVED: 1}),
        ("cas_link_feature.xmi", [[GOUT, COLCHICINE]], {"attributes skipped": 1}),
        ("cas_named_xml", [[GOUT, COLCHICINE]], {}),
        ("cas_nfd", [[("Übelkeit", "sym"), ("Ödeme", "sym")]], {}),
        ("conll_bmes.conll", [[("左 下 腹", "Site"), ("痛", "Symptom")]], {}),
        ("doccano_blank_span.jsonl", [[GOUT]], {NO_TEXT.note: 1}),
        ("doccano_trailing_space.jsonl", [[GOUT, COLCHICINE]], {"mentions trimmed of spaces": 2}),
        ("ehost", [[GOUT]], {}),
        ("ls_completions.json", [[WHEEZE], [GOUT], [("Rash", "Symptom")], [("Nausea", "Symptom")]], {}),
        (
            "ls_duplicate_tasks.json",
            [["urgent"], ["routine"], ["routine"], ["urgent"]],
            {"further annotations of a task skipped": 4},
        ),
        ("ls_per_region.json", [[("rash", "Symptom")]], {"attributes skipped": 1}),
        ("medcat_export.json", [[("Gout", "X1")]], {"rejected annotations skipped": 1}),
        ("medtator.xml", [[GOUT]], {}),
        ("passages_share_id.pubtator", [[("Gout", "Disease")], [("Colchicine", "Chemical")]], {}),
        (
            "prodigy_accept_no_spans.jsonl",
            [[WHEEZE], [], [], None],
            {"rejected or ignored tasks skipped": 1, "unlabelled rows": 1},
        ),
        (
            "prodigy_ner.jsonl",
            [[WHEEZE], [GOUT], None, None],
            {"rejected or ignored tasks skipped": 2, "unlabelled rows": 2},
        ),
        (
            "prodigy_textcat.jsonl",
            [["LUNG"], ["JOINT"], [], None],
            {
                "labels never asked about a text, taken as absent": 3,
                "ignored tasks skipped": 1,
                "unlabelled rows": 1,
            },
        ),
    ],
)
def test_each_input_gives_its_gold_also_when_gzipped(tmp_path, name, expected, notes):
    corpus = ch.load(INPUTS / name)
    assert (gold(corpus), corpus.notes) == (expected, notes)
    if (INPUTS / name).is_file():
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress((INPUTS / name).read_bytes()))
        assert gold(ch.load(tmp_path / f"{name}.gz")) == expected
    else:
        assert gold(ch.load(shutil.make_archive(tmp_path / name, "zip", INPUTS, name))) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("ls_hypertext.json", "offsets point into HTML"),
        ("ls_url_choices.json", "paths or URLs of files in place of their texts"),
        ("webanno.tsv", "export the documents as UIMA CAS"),
    ],
)
def test_an_export_that_cannot_be_used_says_why(name, message):
    with pytest.raises(FormatError, match=message):
        ch.load(INPUTS / name)


def test_passages_with_one_id_are_one_group():
    rows = ch.load(INPUTS / "passages_share_id.pubtator").documents("all")
    assert [(row.id, row.group) for row in rows] == [("7", "7"), ("7:2", "7")]


def test_ends_can_be_inclusive(tmp_path):
    corpus = ch.load(INPUTS / "spans_inclusive_zh.jsonl", inclusive_ends=True)
    assert gold(corpus) == [[("糖尿病", "dis"), ("高血压", "dis")]]
    path = json_lines(tmp_path, {"text": "头痛", "label": [[1, 1, "x"]]})
    assert gold(ch.load(path, inclusive_ends=True)) == [[("痛", "x")]]
    with pytest.raises(FormatError, match="say so with inclusive_ends="):
        ch.load(path)


def test_spans_that_mostly_cut_words_are_refused_unless_they_quote_their_mentions(tmp_path):
    rows = [{"text": f"Gout on day {day}", "label": [[0, 3, "Symptom"]]} for day in range(4)]
    with pytest.raises(FormatError, match=r"4 of 4 spans .* inside a word.* inclusive_ends="):
        ch.load(json_lines(tmp_path, *rows))
    assert gold(ch.load(json_lines(tmp_path, *rows), inclusive_ends=True)) == [[GOUT]] * 4
    for mention in ("Gou", "Gout"):
        quoted = [row | {"label": [{"start": 0, "end": 3, "label": "x", "text": mention}]} for row in rows]
        assert gold(ch.load(json_lines(tmp_path, *quoted))) == [[(mention, "x")]] * 4


# Each writer saves notes, given as a text and its (start, end, mention), in a file per note if it can.
def as_brat(folder, notes):
    for number, (text, spans) in enumerate(notes):
        write(folder, f"{number:02}.txt", text)
        write(folder, f"{number:02}.ann", "".join(f"T1\tX {a} {b}\t{m}\n" for a, b, m in spans))


def as_pubtator(folder, notes):
    for number, (text, spans) in enumerate(notes):
        lines = "".join(f"{number}\t{a}\t{b}\t{m}\tX\n" for a, b, m in spans)
        write(folder, f"{number:02}.txt", f"{number}|t|{text}\n{lines}")


def as_bioc(folder, notes):
    for number, (text, spans) in enumerate(notes):
        found = [
            {"infons": {"type": "X"}, "text": m, "locations": [{"offset": a, "length": len(m)}]}
            for a, _, m in spans
        ]
        document = {"id": number + 1, "passages": [{"offset": 0, "text": text, "annotations": found}]}
        write(folder, f"{number:02}.json", json.dumps({"documents": [document]}, ensure_ascii=False))


def as_tags(root, tag):
    def save(folder, notes):
        for number, (text, spans) in enumerate(notes):
            tags = "".join(tag.format(a, b, quoteattr(m)) for a, b, m in spans)
            write(folder, f"{number:02}.xml", f"<{root}><TEXT>{text}</TEXT><TAGS>{tags}</TAGS></{root}>")

    return save


def knowtator(spans, extra=""):
    found = (
        f'<annotation><mention id="m{n}"/><span start="{a}" end="{b}"/><spannedText>{m}</spannedText>'
        f'</annotation><classMention id="m{n}"><mentionClass id="X"/></classMention>'
        for n, (a, b, m) in enumerate(spans)
    )
    return f'<annotations textSource="a.txt">{"".join(found)}{extra}</annotations>'


def as_ehost(folder, notes):
    for number, (text, spans) in enumerate(notes):
        write(folder, f"corpus/{number:02}.txt", text)
        write(folder, f"saved/{number:02}.txt.knowtator.xml", knowtator(spans))


def as_medcat(folder, notes):
    for number, (text, spans) in enumerate(notes):
        found = [{"cui": "X", "start": a, "end": b, "value": m} for a, b, m in spans]
        export = {"projects": [{"documents": [{"name": f"n{number}", "text": text, "annotations": found}]}]}
        write(folder, f"{number:02}.json", json.dumps(export, ensure_ascii=False))


def as_table(folder, notes):
    rows = [
        {"text": text, "spans": [{"start": a, "end": b, "text": m, "label": "X"} for a, b, m in spans]}
        for text, spans in notes
    ]
    write(folder, "a.jsonl", "\n".join(json.dumps(row, ensure_ascii=False) for row in rows))


as_medtator = as_tags("WARD", '<X spans="{}~{}" text={}/>')
as_i2b2 = as_tags("deIdi2b2", '<ID start="{}" end="{}" text={} TYPE="X"/>')
WRITERS = [as_brat, as_pubtator, as_bioc, as_medtator, as_i2b2, as_ehost, as_medcat, as_table]
every_format = pytest.mark.parametrize(
    "save", WRITERS, ids=["brat", "pubtator", "bioc", "medtator", "i2b2", "ehost", "medcat", "table"]
)
TEXT = "Gout flared, so colchicine was begun for the oedema of the knee."
SOUND = [(0, 4, "Gout"), (45, 51, "oedema")]


@every_format
@pytest.mark.parametrize(
    ("odd", "repaired", "note"),
    [
        ((13, 23, "colchicine"), "colchicine", MOVED),
        ((16, 26, "colchicina"), "colchicine", RESPELT),
        ((16, 26, "prednisone"), None, ELSEWHERE.note),
        ((0, 4, "knee"), None, ELSEWHERE.note),
        ((200, 204, "Gout"), None, NO_TEXT.note),
        (("?", "?", "Gout"), None, UNREADABLE.note),
    ],
)
def test_one_odd_annotation_is_repaired_or_skipped_and_counted(tmp_path, save, odd, repaired, note):
    save(tmp_path, [(TEXT, [*SOUND, odd])])
    corpus = ch.load(tmp_path)
    mentions = [(mention, "X") for mention in ("Gout", repaired, "oedema") if mention]
    assert (gold(corpus), corpus.notes) == ([mentions], {note: 1})


@every_format
def test_a_replaced_note_is_unlabelled_and_many_are_refused(tmp_path, save):
    sound = [(f"{TEXT} Day {day}.", SOUND) for day in range(38)]
    replaced = [(f"Zyx slept well for {hours} hours. " * 3, SOUND) for hours in range(3)]
    save(tmp_path, sound + replaced[:2])  # 4 of 80 is 5%.
    corpus = ch.load(tmp_path)
    assert gold(corpus) == [[("Gout", "X"), ("oedema", "X")]] * 38 + [None] * 2
    assert (corpus.notes[ELSEWHERE.note], corpus.notes[MOSTLY_WRONG]) == (4, 2)
    save(tmp_path, sound + replaced)
    with pytest.raises(FormatError, match="6 of 82 annotations cannot be used") as caught:
        ch.load(tmp_path)
    assert "Zyx" not in str(caught.value)
    assert caught.value.path.name.startswith("38.") or caught.value.line == 39


@every_format
def test_offsets_that_count_an_emoji_twice_or_an_umlaut_once(tmp_path, save):
    text = unicodedata.normalize("NFD", "😀" * 25 + "ü" * 60 + " Ödem")
    save(tmp_path, [(text, [(111, 115, "Ödem")])])
    assert gold(ch.load(tmp_path)) == [[("Ödem", "X")]]


@every_format
def test_the_encoding_can_be_named(tmp_path, save):
    save(tmp_path, [("Ból głowy i gorączka", [(12, 20, "gorączka")])])
    for path in tmp_path.rglob("*.*"):
        path.write_bytes(path.read_text("utf-8").encode("cp1250"))
    assert gold(ch.load(tmp_path, encoding="cp1250")) == [[("gorączka", "X")]]


def test_unquoted_spans_of_a_text_that_lost_its_carriage_returns(tmp_path):
    path = json_lines(tmp_path, {"text": "Day 1\nGout\nand\nWheeze", "label": [[7, 11, "x"], [18, 24, "x"]]})
    assert gold(ch.load(path)) == [[("Gout", "x"), ("Wheeze", "x")]]


def test_a_note_whose_unquoted_spans_are_all_shifted_is_unlabelled(tmp_path):
    spans = [[7 * n, 7 * n + 6, "x"] for n in range(4)]
    rows = [{"text": "Wheeze " * 4 + str(day), "label": spans} for day in range(19)]
    corpus = ch.load(json_lines(tmp_path, *rows, {"text": "<p>" + "Wheeze " * 4, "label": spans}))
    assert gold(corpus) == [[("Wheeze", "x")] * 4] * 19 + [None]


def test_i2b2_concepts_follow_the_same_limits(tmp_path):
    write(tmp_path, "a.txt", "gout and rash")
    write(tmp_path, "a.con", 'c="gout" 1:0 1:0||t="x"\nc="rash" 1:2 1:2||t="x"\nc="itch" 9:0 9:0||t="x"')
    corpus = ch.load(tmp_path)
    assert (gold(corpus), corpus.notes) == ([[("gout", "x"), ("rash", "x")]], {NO_TEXT.note: 1})


@pytest.mark.parametrize("out", ["result", "train"])
def test_a_report_in_the_corpus_folder_is_not_read_and_notes_beside_it_are(tmp_path, out):
    for split in ("train", "test"):
        as_brat(tmp_path / split, [(f"{TEXT} {split}", SOUND)])
    before = ch.load(tmp_path)
    write(tmp_path / out, "model/vocab.txt", "[PAD]")
    Record(tmp_path / out, {"model/vocab.txt": ["0"]}).write()
    after = ch.load(tmp_path)
    assert (after.digest, after.notes) == (before.digest, before.notes)


@pytest.mark.parametrize("out", ["result", "."])
def test_a_report_beside_a_table_is_not_read(tmp_path, out):
    write(tmp_path, "notes.csv", "text,label\na,x\nb,y\n")
    write(tmp_path / out, "errors.csv", "text,label\nc,z\n")
    Record(tmp_path / out, {"errors.csv": ["0"]}).write()
    corpus = ch.load(tmp_path)
    assert (gold(corpus), corpus.notes) == ([["x"], ["y"]], {})


def prodigy(text, answer="accept", **task):
    return {"text": text, "answer": answer, "_input_hash": 1, **task}


def test_prodigys_decisions_about_one_text_are_joined(tmp_path):
    decisions = [("a", "accept", "X"), ("a", "accept", "Y"), ("b", "accept", "X"), ("b", "reject", "X")]
    rows = [
        prodigy(text, answer, label=label, spans=[{"start": 0, "end": 1}], meta={"patient_id": f"p{text}"})
        for text, answer, label in [*decisions, ("b", "accept", "Y"), ("b", "ignore", "Y")]
    ]
    corpus = ch.load(json_lines(tmp_path, *rows))
    assert (gold(corpus), corpus["all"]["group"]) == ([["X", "Y"], ["Y"]], ["pa", "pb"])


def test_prodigys_choices(tmp_path):
    options = {"options": [{"id": "X"}, {"id": "Y"}], "_view_id": "choice"}
    answers = [("a", "accept", ["X"]), ("b", "accept", ["Y"]), ("c", "reject", ["X"])]
    rows = [prodigy(text, answer, accept=chosen, **options) for text, answer, chosen in answers]
    corpus = ch.load(json_lines(tmp_path, *rows))
    assert (gold(corpus), corpus.problem.multi_label) == ([["X"], ["Y"], None], False)
    assert gold(ch.load(json_lines(tmp_path, *rows, prodigy("d", accept=[], **options))))[3] == []


def test_prodigys_answer_counts_in_a_dataframe_and_a_csv_file(tmp_path):
    frame = pd.read_json(INPUTS / "prodigy_ner.jsonl", lines=True)
    frame.to_csv(tmp_path / "a.csv")
    for source in (frame, tmp_path / "a.csv"):
        assert gold(ch.load(source)) == [[WHEEZE], [GOUT], None, None]


def test_prodigys_answer_is_never_passed_over_for_its_spelling(tmp_path):
    rows = [prodigy("a", " Accept", label="X"), prodigy("b", "REJECT", label="X")]
    assert gold(ch.load(json_lines(tmp_path, *rows))) == [["X"], []]
    with pytest.raises(FormatError, match="line 3: Prodigy's answer must be"):
        ch.load(json_lines(tmp_path, *rows, prodigy("c", "no", label="X")))


def test_prodigys_datasets_of_two_kinds_are_not_mixed(tmp_path):
    rows = [prodigy("a", accept=["X"], _view_id="choice"), prodigy("b", spans=[], _view_id="ner_manual")]
    with pytest.raises(FormatError, match="mixes kinds of task"):
        ch.load(json_lines(tmp_path, *rows))


def test_prodigys_binary_questions_about_spans_are_no_complete_annotation(tmp_path):
    path = json_lines(tmp_path, prodigy(TEXT, spans=[{"start": 0, "end": 4, "label": "X"}], _view_id="ner"))
    with pytest.raises(FormatError, match="other entities of each text are unmarked"):
        ch.load(path)
    assert ch.load(path, label=False)["all"]["text"] == [TEXT]


def test_medcats_gold_is_what_a_person_confirmed_added_or_linked_again(tmp_path):
    flags = [
        {"correct": True, "meta_anns": {"Status": {"value": "Affirmed"}}},
        {"manually_created": True},
        {"alternative": True},
        {"deleted": True},
        {"irrelevant": True},
        {"validated": False},
    ]
    found = [
        {"cui": f"C{n}", "start": n, "end": n + 1, "value": "痛", "validated": True, "correct": False} | own
        for n, own in enumerate(flags)
    ]
    project = {"documents": [{"name": "n", "text": "痛" * 6, "annotations": found, "relations": [{}]}]}
    corpus = ch.load(write(tmp_path, "a.json", json.dumps({"projects": [project]})))
    assert corpus.labels == ("C0", "C1", "C2")
    assert corpus.notes == {
        "relations skipped": 1,
        "attributes skipped": 1,
        "rejected annotations skipped": 2,
        "suggestions that nobody checked skipped": 1,
    }
    del project["documents"][0]["text"]
    with pytest.raises(FormatError, match="download it again with text"):
        ch.load(write(tmp_path, "a.json", json.dumps({"projects": [project]})))


def medtator(text, *tags):
    return f"<WARD><TEXT><![CDATA[{text}]]></TEXT><TAGS>{''.join(tags)}</TAGS></WARD>"


def test_medtators_fragments_relations_and_annotators(tmp_path):
    pain = '<Symptom id="S0" spans="0~4,13~17" text="Knee...pain" certainty="sure" comment="NA"/>'
    write(tmp_path, "0.txt.xml", medtator("Well."))
    write(tmp_path, "A_1.txt.xml", medtator("Knee and hip pain", pain, '<Link id="L0" fromID="S0"/>'))
    write(tmp_path, "B_1.txt.xml", medtator("Knee and hip pain"))
    corpus = ch.load(tmp_path)
    assert gold(corpus) == [[], [("Knee|pain", "Symptom")], []]
    assert corpus["all"]["group"] == ["0.txt.xml", "A_1.txt.xml", "A_1.txt.xml"]
    assert not corpus.by_patient
    assert corpus.notes == {
        "attributes skipped": 1,
        "relations skipped": 1,
        "further annotations of the same document, kept in its split": 1,
    }


def test_medtators_tags_without_a_span_label_the_note(tmp_path):
    write(tmp_path, "1.xml", medtator("Hot.", '<Fever spans="-1~-1" text=""/><Chill spans="-1~-1" text=""/>'))
    write(tmp_path, "2.xml", medtator("Well."))
    assert gold(ch.load(tmp_path)) == [["Chill", "Fever"], []]


def test_ehosts_adjudication_replaces_what_was_saved(tmp_path):
    as_ehost(tmp_path, [(TEXT, SOUND), ("Day 1\r\nRash", [(6, 10, "Rash")])])
    extra = "<adjudicating/><stringSlotMention/><complexSlotMention/>"
    write(tmp_path, "adjudication/00.txt.knowtator.xml", knowtator(SOUND[:1], extra))
    write(tmp_path, "corpus/02.txt", "Unread.")
    write(tmp_path, "config/projectschema.xml", "<eHOST_Project_Configure/>")
    corpus = ch.load(tmp_path)
    assert gold(corpus) == [[("Gout", "X")], [("Rash", "X")], None]
    assert set(corpus.notes.values()) == {1}
    assert len(corpus.notes) == 5
    assert gold(ch.load(tmp_path / "saved")) == [[("Gout", "X"), ("oedema", "X")], [("Rash", "X")]]
    assert gold(ch.load(tmp_path / "saved" / "01.txt.knowtator.xml")) == [[("Rash", "X")]]
    (tmp_path / "corpus" / "01.txt").unlink()
    with pytest.raises(FormatError, match="needs its note"):
        ch.load(tmp_path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", "<ClinicalDocument>Zyx has gout.</ClinicalDocument>"),
        ("a.docx", "PK\3\4\0\0"),
        ("a.spacy", "x\0\0"),
        ("a.hl7", "MSH|^~\\&|Zyx\nPID|1"),
        ("a.txt", "Zyx has gout, and I saw her today."),
        ("folder/a.png", "\0"),
    ],
)
def test_an_unknown_format_gets_the_list_and_a_route_that_works(tmp_path, name, content):
    write(tmp_path, name, content)
    with pytest.raises(FormatError, match=r"reads tables .* Prodigy, MedCATtrainer") as caught:
        ch.load(tmp_path / Path(name).parts[0])
    assert "Zyx" not in str(caught.value)
    calls = [line.strip() for line in str(caught.value).splitlines() if "ch.load(" in line]
    assert [gold(eval(call, {"ch": ch, "pd": pd})) for call in calls] == [[["joint"]], [[GOUT]]]

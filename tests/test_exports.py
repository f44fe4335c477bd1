"""The exports of annotation tools: Label Studio, doccano and BioC."""

import json

import pandas as pd
import pytest
from test_tables import mentions, saved

import clinhelpers as ch
from clinhelpers.errors import FormatError
from clinhelpers.paths import SAMPLE


def task(text, *annotations, **data):
    return {"id": 1, "data": {"note": text, **data}, "annotations": list(annotations), "predictions": []}


def result(kind, control="label", **value):
    return {"from_name": control, "to_name": "text", "type": kind, "value": value}


@pytest.mark.parametrize("emoji", [1, 2])
def test_label_studios_spans_with_either_way_of_counting_an_emoji(tmp_path, emoji):
    gout = result("labels", start=emoji + 1, end=emoji + 5, text="gout", labels=["Disease"])
    tasks = [
        task(
            "😀 gout",
            {"result": [], "updated_at": "1"},
            {"result": [gout, {"type": "relation"}], "updated_at": "2"},
            mrn=1,
        ),
        task("well", {"result": []}, mrn=1),
        task("skipped", {"result": [], "was_cancelled": True}, mrn=2),
    ]
    corpus = saved(tmp_path, "a.json", tasks)
    assert (mentions(corpus), corpus["all"]["group"]) == ([[("gout", "Disease")], [], None], ["1", "1", "2"])


def test_label_studios_choices_need_a_name_if_the_form_asks_several_things(tmp_path):
    answers = [
        [result("choices", "smoker", choices=[own]), result("choices", "sure", choices=["yes"])]
        for own in "xy"
    ]
    tasks = [task("a", {"result": answers[0]}), task("b", {"result": answers[1]}), task("c")]
    with pytest.raises(FormatError, match="several questions: smoker, sure"):
        saved(tmp_path, "a.json", tasks)
    corpus = saved(tmp_path, "a.json", tasks, label="smoker")
    assert (corpus["all"]["labels"], corpus.problem.multi_label) == ([["x"], ["y"], None], False)
    short = [
        {"text": "a", "annotator": 1, "topic": {"choices": ["x", "y"]}},
        {"text": "b", "annotator": 1, "topic": "x"},
    ]
    assert saved(tmp_path, "b.json", short, label="topic")["all"]["labels"] == [["x", "y"], ["x"]]
    pd.DataFrame(short).map(lambda cell: json.dumps(cell) if isinstance(cell, dict) else cell).to_csv(
        tmp_path / "c.csv"
    )
    assert ch.load(tmp_path / "c.csv", label="topic")["all"]["labels"] == [["x", "y"], ["x"]]


@pytest.mark.parametrize(
    "row",
    [
        {"text": "😀 has gout", "label": [[7, 11, "D"]], "Comments": []},
        {"data": "😀 has gout", "label": [[6, 10, "D"]]},
        {
            "text": "😀 has gout",
            "entities": [{"id": 3, "label": "D", "start_offset": 7, "end_offset": 11}],
            "relations": [],
        },
    ],
)
def test_doccanos_spans(tmp_path, row):
    corpus = saved(tmp_path, "admin.jsonl", {"id": 1, "meta": {"patient_id": "p"}, **row})
    assert (mentions(corpus), corpus["all"]["group"]) == ([[("gout", "D")]], ["p"])


def test_bioc_in_xml_and_json_equals_pubtator(tmp_path):
    source, documents = ch.load(SAMPLE / "sample-pubtator" / "test.txt"), []
    for row in source.documents("all"):
        cut = row.text.index(". ") + 1
        notes = [
            {"infons": {"type": kind}, "text": row.text[a:b], "locations": [{"offset": a, "length": b - a}]}
            for a, b, kind, _ in row.spans
        ]
        passages = [
            {"offset": 0, "text": row.text[:cut]},
            {"offset": cut + 1, "text": row.text[cut + 1 :], "annotations": notes},
        ]
        documents.append({"id": row.id, "passages": passages})
    annotation = (
        '<annotation><infon key="type">{infons[type]}</infon><location offset="{locations[0][offset]}" '
    )
    annotation += 'length="{locations[0][length]}"/><text>{text}</text></annotation>'
    xml = '<?xml version="1.0"?><!DOCTYPE collection SYSTEM "BioC.dtd"><collection>'
    for document in documents:
        xml += f"<document><id>{document['id']}</id>"
        for own in document["passages"]:
            inner = "".join(annotation.format(**one) for one in own.get("annotations", ()))
            xml += f"<passage><offset>{own['offset']}</offset><text>{own['text']}</text>{inner}</passage>"
        xml += "</document>"
    for name, content in (("a.xml", xml + "</collection>"), ("a.json", {"documents": documents})):
        assert saved(tmp_path, name, content)["all"].to_list() == source["all"].to_list()


@pytest.mark.parametrize("offset", [103, 105])
def test_bioc_offsets_in_characters_or_bytes(tmp_path, offset):
    found = {"text": "gout", "locations": [{"offset": offset, "length": 4}]}
    document = {
        "id": "1",
        "passages": [
            {"offset": 100, "sentences": [{"offset": 100, "text": "μμ gout", "annotations": [found]}]}
        ],
    }
    assert mentions(saved(tmp_path, "a.json", [document])) == [[("gout", "entity")]]


@pytest.mark.parametrize("returns", [0, 1])
def test_chinese_spans_whether_or_not_a_line_end_counted_twice(tmp_path, returns):
    texts = ["主诉\r\n" * lines + f"{who}发热三天" for lines, who in ((1, "患者"), (2, "昨日起"))]
    starts = [(text if returns else text.replace("\r", "")).index("发热") for text in texts]
    notes = [{"text": text, "label": [[at, at + 2, "S"]]} for text, at in zip(texts, starts, strict=True)]
    assert mentions(saved(tmp_path, "a.json", notes)) == [[("发热", "S")]] * 2


def test_a_note_counts_once_however_many_annotators_have_it(tmp_path):
    for name, labels in (("admin", (["x"], [])), ("nurse", ([], ["y"]))):
        notes = [{"id": n, "text": f"t{n}", "label": own, "Comments": []} for n, own in enumerate(labels)]
        (tmp_path / f"{name}.jsonl").write_text("\n".join(map(json.dumps, notes)))
    assert ch.load(tmp_path)["all"]["labels"] == [["x"], ["y"]]


def test_a_task_that_nobody_opened_is_never_a_negative(tmp_path):
    tasks = [
        task("a", {"result": [result("choices", choices=["x, y"])]}),
        task("b", {"result": []}),
        task("c"),
    ]
    assert saved(tmp_path, "a.json", tasks, empty="negative")["all"]["labels"] == [["x, y"], [], None]
    assert saved(tmp_path, "a.json", tasks, empty="unlabelled")["all"]["labels"] == [["x, y"], None, None]

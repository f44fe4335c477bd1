"""Counts on the real corpora. Each test skips where its files are not in the data folder."""

import hashlib
import json

import pytest
from typer.testing import CliRunner

import clinhelpers as ch
from clinhelpers.cli import app
from clinhelpers.corpora.agreement import blue_agreement
from clinhelpers.corpora.registry import REGISTRY
from clinhelpers.paths import data_folder
from clinhelpers.scoring.metrics import measure
from clinhelpers.tasks.spans import SpanFinder
from clinhelpers.tasks.tagging import Tagger
from clinhelpers.tasks.triples import TripleFinder

COUNTS = {
    "ncbi-disease": ([5424, 923, 940], [5134, 787, 960]),
    "bc5cdr-disease": ([4560, 4581, 4797], [4182, 4246, 4424]),
    "bc5cdr-chem": ([4560, 4581, 4797], [5203, 5347, 5385]),
    "bc2gm": ([12574, 2519, 5038], [15197, 3061, 6325]),
    "jnlpba": ([14690, 3856, 3856], [32178, 8575, 6241]),
    "linnaeus": ([11935, 4078, 7142], [2119, 711, 1433]),
    "s800": ([5733, 830, 1630], [2557, 384, 767]),
    "ncbi-disease-pubtator": ([592, 100, 100], [5134, 787, 960]),
    "bc5cdr-pubtator": ([500, 500, 500], [9385, 9591, 9809]),
    "chemprot-biocreative-vi": ([18062, 11311, 15713], [0, 0, 0]),
    "social-history": ([364], [3792]),
    "social-history-authors": ([254, 55, 55], [1813, 380, 303]),
    "maccrobat": ([200], [25189]),
    "nicta-piboso": ([6979, 801, 1991], [0, 0, 0]),
    "scifact-beir": ([809, 300], [0, 0]),
    "icd-9-cm": ([12167], [0]),
    "pmc-patients-sample": ([500], [0]),
    "germeval-2018": ([5009, 3532], [0, 0]),
    "grascco-phi": ([63], [1439]),
    "cmeee": ([15000, 5000], [61794, 20300]),
    "cmeie": ([14339, 3585], [0, 0]),
    "chip-cdn": ([6000, 2000], [0, 0]),
    "chip-ctc": ([22962, 7682], [0, 0]),
    "chip-sts": ([16000, 4000], [0, 0]),
    "kuake-qic": ([6931, 1955], [0, 0]),
    "kuake-qtr": ([24174, 2913], [0, 0]),
    "kuake-qqr": ([15000, 1600], [0, 0]),
}


@pytest.mark.parametrize("name", COUNTS)
def test_counts_and_checksums(name):
    record = REGISTRY[name]
    if not record.is_present():
        pytest.skip(f"{name} is not in the data folder")
    corpus = ch.load(name)
    splits = corpus.summary()["splits"].values()
    assert ([own["documents"] for own in splits], [own["spans"] for own in splits]) == COUNTS[name]
    assert not corpus.variant
    for file, download in record.downloads.items():
        assert hashlib.sha256(next(record.folder().rglob(file)).read_bytes()).hexdigest() == download.sha256


@pytest.mark.parametrize(
    ("options", "expected"), [([], (71.50, 572, 833)), (["--strict"], (72.46, 571, 809))]
)
def test_the_species_800_prediction_file(options, expected):
    path = data_folder() / "s800-predictions" / "NER_result_conll.txt"
    if not path.exists():
        pytest.skip("s800-predictions is not in the data folder")
    found = json.loads(CliRunner().invoke(app, ["score", str(path), "--json", *options]).stdout)
    assert (round(100 * found["f1"], 2), found["correct"], found["predicted"], found["gold"]) == (
        *expected,
        767,
    )


def test_our_chemprot_has_every_relation_of_blues():
    counts = blue_agreement()
    if counts is None:
        pytest.skip("the two copies of ChemProt are not in the data folder")
    assert counts["with a relation, in both"] == counts["with a relation, in BLUE's"] == 2416
    assert counts["in both, with the same pair and label"] > 0.95 * counts["in BLUE's file"]


def at_hand(name):
    if not REGISTRY[name].is_present():
        pytest.skip(f"{name} is not in the data folder")
    return ch.load(name)


def test_grascco_has_the_spans_of_its_files_also_after_a_byte_order_mark():
    corpus, wanted = at_hand("grascco-phi"), {}
    for path in REGISTRY["grascco-phi"].folder().rglob("*.json"):
        found = json.loads(path.read_bytes())["%FEATURE_STRUCTURES"]
        text = next(own["sofaString"] for own in found if "sofaString" in own)
        spans = (own for own in found if own["%TYPE"].endswith(".PHI"))
        wanted[text] = sorted(text[own["begin"] : own["end"]].strip() for own in spans)
    rows = corpus.documents("all")
    assert {row.text: sorted(row.text[a:b] for a, b, *_ in row.spans) for row in rows} == wanted
    marked = [row for row in rows if row.text[0] == "\ufeff"]
    assert len(marked) == 5
    assert all(
        row.text[b - 1].isdigit() or row.text[b - 1] == "."
        for row in marked
        for _, b, kind, _ in row.spans
        if kind == "DATE"
    )
    assert corpus.summary()["splits"]["all"]["labels"]["DATE"] == 694
    assert corpus.notes == {
        "spans without a kind, labelled UNSPECIFIED": 1,
        "spans that begin or end inside a word": 5,
    }


@pytest.mark.parametrize(
    ("name", "kind", "low", "high"),
    [("cmeee", SpanFinder, 0.995, 1), ("cmeee", Tagger, 0.96, 0.97), ("cmeie", TripleFinder, 0.97, 1)],
)
def test_what_each_head_can_reach_on_cblue(from_hub, name, kind, low, high):
    corpus = at_hand(name)
    model = kind.untrained(from_hub("google-bert/bert-base-chinese"), corpus.problem, ch.Recipe(), 0)
    rows = corpus.documents("validation")[: 5000 if name == "cmeee" else 1000]
    assert low <= measure(corpus.problem, rows, model.reachable(rows)) <= high

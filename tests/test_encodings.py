"""A file's text is read rightly or refused, and any encoding other than UTF-8 is reported."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

import clinhelpers as ch
from clinhelpers.corpora.loading import load_notes
from clinhelpers.errors import FormatError, SettingError
from clinhelpers.formats import text

INPUTS = Path(__file__).parent / "inputs"
NOTES = {
    "en": "The patient\u2019s fever was 39 °C \u2013 “much better” today.",
    "de": "Größe 180 cm, Übelkeit und Ödeme, 5 µg täglich.",
    "fr": "Fièvre à 39, très fatiguée, début à l'hôpital.",
    "cs": "Pacient má léčbu, bez teploty, dýchá dobře.",
    "tr": "Hastan\u0131n göğüs ağr\u0131s\u0131 yok.",
    "ru": "Жалобы на кашель и одышку.",
    "zh": "患者出现发热和咳嗽三天。",
    "tw": "患者出現發熱和咳嗽三天。",
    "ja": "患者は三日前から発熱と咳があります。",
    "ko": "환자는 사흘 전부터 열과 기침이 있습니다.",
}
CERTAIN = [("zh", "gb18030"), ("ru", "utf-16")]
DOUBTFUL = [
    *(("en", "cp1252"), ("de", "cp1252"), ("fr", "cp1252")),
    *(("en", "mac_roman"), ("de", "mac_roman"), ("de", "cp850"), ("en", "gb18030"), ("cs", "cp1250")),
    *(("tr", "cp1254"), ("ru", "cp1251"), ("tw", "big5"), ("ja", "shift_jis"), ("ko", "euc_kr")),
]


def written(path, language, encoding):
    path.write_bytes(f"text\tlabel\n{NOTES[language]}\tx\n".encode(encoding))
    return path


@pytest.mark.parametrize(("language", "encoding"), CERTAIN)
def test_a_usual_encoding_is_read_and_reported(tmp_path, language, encoding):
    corpus = ch.load(written(tmp_path / "a.tsv", language, encoding))
    assert (corpus["all"]["text"], corpus.notes) == ([NOTES[language]], {f"files read as {encoding}": 1})


@pytest.mark.parametrize(("language", "encoding"), DOUBTFUL)
def test_any_other_encoding_must_be_named(tmp_path, language, encoding):
    path = written(tmp_path / "a.tsv", language, encoding)
    with pytest.raises(FormatError, match=r"line 2: .* encoding= \(--encoding"):
        ch.load(path)
    corpus = ch.load(path, encoding=encoding)
    assert (corpus["all"]["text"], corpus.notes) == ([NOTES[language]], {f"files read as {encoding}": 1})


def test_polish_needs_its_encoding_which_reaches_a_worker_and_the_command(command):
    path = INPUTS / "enc_cp1250.csv"
    with pytest.raises(FormatError, match=r"encoding=.* it may be windows-1250"):
        ch.load(path)
    again = pickle.loads(pickle.dumps(ch.load(path, encoding="cp1250").origin))()
    assert again["all"]["text"][0] == "Pacjent zgłasza ból w klatce piersiowej i duszność."
    assert "files read as cp1250: 1" in command("data", "check", path, "--encoding", "cp1250")[1]


def test_a_few_chinese_labels_need_their_encoding():
    with pytest.raises(FormatError, match="encoding="):
        ch.load(INPUTS / "enc_gb_mostly_english.csv")
    assert set(ch.load(INPUTS / "enc_gb_mostly_english.csv", encoding="gb18030").labels) == {"阳性", "阴性"}


@pytest.mark.parametrize("deciding", [2**20, 20])
@pytest.mark.parametrize(("name", "line"), [("enc_one_bad_byte.csv", 5), ("enc_one_bad_byte_spans.jsonl", 2)])
def test_one_bad_byte_in_utf_8_is_refused_with_its_line(monkeypatch, name, line, deciding):
    monkeypatch.setattr(text, "_DECIDING_BYTES", deciding if name.endswith("csv") else 2**20)
    with pytest.raises(FormatError, match=f"line {line}: a byte here is not UTF-8") as refusal:
        ch.load(INPUTS / name)
    assert "125" not in refusal.value.cause  # To follow such advice would garble every other letter.


def test_the_named_encoding_leaves_utf_8_files_alone(tmp_path):
    for encoding in ("utf-8", "cp1250"):
        (tmp_path / f"{encoding}.txt").write_text(NOTES["cs"], encoding)
    for corpus in (
        load_notes(tmp_path, encoding="cp1250"),
        ch.load(tmp_path, label=False, encoding="cp1250"),
    ):
        assert (corpus["all"]["text"], corpus.notes) == ([NOTES["cs"]] * 2, {"files read as cp1250": 1})


def test_the_named_encoding_reaches_annotated_files(tmp_path):
    (tmp_path / "a.txt").write_text("Má léčbu.", "cp1250")
    (tmp_path / "a.ann").write_text("T1\tTherapy 3 8\tléčbu\n", "cp1250")
    assert ch.load(tmp_path, encoding="cp1250").frequent_mentions() == {"Therapy": {"léčbu": 1}}


def test_bytes_in_a_column_must_be_utf_8():
    frame = pd.DataFrame({"text": [NOTES["de"].encode(), NOTES["de"].encode("cp1252")], "label": "x"})
    assert ch.load(frame[:1])["all"]["text"] == [NOTES["de"]]
    with pytest.raises(SettingError, match="bytes that are not UTF-8"):
        ch.load(frame)


@pytest.mark.parametrize("encoding", ["ansi-ish", "hex", 1252])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(SettingError, match="encoding must name a text encoding"):
        ch.load(INPUTS / "enc_cp1250.csv", encoding=encoding)

"""CBLUE's files, its protocol and its submission."""

import json
import shutil
import zipfile

import pytest
import transformers as tf

import clinhelpers as ch
from clinhelpers.corpora.cblue import RECORDS
from clinhelpers.corpus import fingerprint
from clinhelpers.errors import FormatError
from clinhelpers.formats.cblue import find_releases
from clinhelpers.formats.submission import check_submission
from clinhelpers.paths import SAMPLE
from clinhelpers.report import cases, classifiers, leaderboard
from clinhelpers.report.matrices import _drawable
from clinhelpers.training.splits import make_splits


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE / "sample-cblue", tmp_path / "cblue")


def digest(corpus):
    return {split: fingerprint(corpus.documents(split)) for split in corpus}


def rewrite(path, change):
    records = json.loads(path.read_text())
    change(records)
    path.write_text(json.dumps(records))


def make_exclusive(records):
    for entity in (entity for record in records for entity in record.get("entities", ())):
        entity["end_idx"] += 1


@pytest.mark.parametrize("one_zip", [False, True])
def test_zips_give_what_folders_give(folder, one_zip):
    for task in list(folder.iterdir()):
        with zipfile.ZipFile(folder / f"{'CBLUEDatasets' if one_zip else task.name}.zip", "a") as archive:
            for path in task.iterdir():
                archive.write(path, f"{task.name}/{path.name}")
        shutil.rmtree(task)
    for name in (record.name for record in RECORDS):
        assert digest(ch.load(name, data_dir=folder.parent)) == digest(ch.load(f"sample-{name}"))
    if not one_zip:
        own = ch.load(folder / "CHIP-CDN.zip")
        assert (own.task, own.access) == ("linking", "restricted")


def test_copies_are_never_mixed(folder):
    backup = shutil.copytree(folder / "KUAKE-QIC", folder / "A-backup")
    (folder / "CHIP-MDCFNPC.zip").write_bytes(b"PK")
    assert digest(ch.load("kuake-qic", data_dir=folder.parent)) == digest(ch.load("sample-kuake-qic"))
    rewrite(backup / "KUAKE-QIC_train.json", list.pop)
    with pytest.raises(FormatError, match="has other files of KUAKE-QIC"):
        ch.load("kuake-qic", data_dir=folder.parent)
    (backup / "KUAKE-QIC_dev.json").unlink()
    assert digest(ch.load("kuake-qic", data_dir=folder.parent)) == digest(ch.load("sample-kuake-qic"))


def test_v2_with_exclusive_ends_gives_the_same_spans_and_says_what_it_is(folder):
    for path in list((folder / "CMeEE").iterdir()):
        rewrite(path, make_exclusive)
        path.rename(path.with_name(path.name.replace("CMeEE", "CMeEE-V2")))
    corpus = ch.load("cmeee", data_dir=folder.parent)
    assert digest(corpus) == digest(ch.load("sample-cmeee"))
    assert "V2" in make_splits(corpus).protocol


def test_faults_name_the_file_and_the_cause(folder):
    rewrite(folder / "CMeEE" / "CMeEE_dev.json", lambda rows: rows[1]["entities"][0].update(start_idx=30))
    with pytest.raises(FormatError, match=r"CMeEE_dev.json, line 1: the entity that starts at 30"):
        ch.load("cmeee", data_dir=folder.parent)
    next(folder.glob("CHIP-CDN/*.xlsx")).unlink()
    with pytest.raises(FormatError, match="vocabulary"):
        ch.load("chip-cdn", data_dir=folder.parent)
    with pytest.raises(FormatError, match="several of CBLUE's tasks"):
        ch.load(folder)
    path = folder / "KUAKE-QQR" / "KUAKE-QQR_dev.json"
    rewrite(path, lambda rows: rows[0].update(label="NA"))
    assert ch.load(path.parent).summary()["splits"]["validation"]["unlabelled"] == 1
    path.write_text(path.read_text().rpartition("}")[0] + "}")
    with pytest.raises(FormatError, match="cut short"):
        ch.load(path.parent)


def test_the_development_set_is_scored_and_never_chooses():
    corpus = ch.load("sample-kuake-qic")
    splits = make_splits(corpus)
    assert fingerprint(splits.test) == fingerprint(corpus.documents("validation"))
    assert {row.text for row in splits.validation} < set(corpus["train"]["text"])
    results = ch.evaluate(corpus, [])
    assert set(results.scores["split"]) == {"validation"}
    assert "Official development set" in results.table().caption


def test_the_submission_answers_every_test_record_in_the_releases_convention(folder, tiny, tmp_path):
    for path in (folder / "CMeEE").iterdir():
        rewrite(path, make_exclusive)
    parameters = {"models": [tiny("roberta")], "data_dir": tmp_path, "out_dir": tmp_path, "seeds": 1}
    settings = ch.Settings("cblue", profile="paper", epochs=2, learning_rate=5e-3, batch_size=4, **parameters)
    results = ch.Results(ch.Study.from_settings(settings).run())
    assert len(leaderboard.submit(results, settings).frame) == 8
    path = settings.out_folder / "submission.zip"
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name).decode() for name in archive.namelist()}
    assert sorted(files) == sorted(f"{own.part}_test.json" + "l" * (own.name == "cmeie") for own in RECORDS)
    found = [(row["text"], one) for row in json.loads(files["CMeEE_test.json"]) for one in row["entities"]]
    assert found
    assert all(text[one["start_idx"] : one["end_idx"]] == one["entity"] for text, one in found)
    assert len([json.loads(line)["spo_list"] for line in files["CMeIE_test.jsonl"].splitlines()]) == 6

    wide = leaderboard.wide_table(results).frame.set_index("Model").iloc[0]
    assert float(wide["Average"]) == pytest.approx(wide.iloc[:8].astype(float).mean(), abs=0.01)
    assert set(classifiers.part_table(results).frame["Corpus"]) == {"chip-sts"}
    nested = cases.case_table(results).frame.query("`Kind of case` == 'overlaps another'")
    assert nested["Cases"].item() == "12"

    name, (release,) = "CHIP-STS_test.json", find_releases(folder, "CHIP-STS")
    rows = json.loads(files[name])
    for member, records, message in (
        (f"inner/{name}", rows, "top of the zip"),
        (name, rows[1:], "1 test records are missing"),
        (name, [{**row, "label": 1} for row in rows], "label must be there"),
        (name, [{**row, "label": "NA"} for row in rows], "not one of"),
    ):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(member, json.dumps(records))
        with pytest.raises(FormatError, match=message):
            check_submission(path, [(release, ["0", "1"])])


def test_a_checkpoint_off_the_hub_is_a_folder_or_a_row_that_says_so(tiny, no_network):
    settings = ch.Settings(
        "cblue", profile="paper", corpora="sample-cmeee", download=False, folders=f"ZEN={tiny()}"
    )
    found = ch.Study.from_settings(settings).checkpoints
    assert str(found["ZEN"].folder) == tiny()
    assert "not on the Hub" in str(found["PCL-MedBERT"])
    assert "own" in settings.out_folder.parts


@pytest.mark.parametrize("kind", ["roberta", "albert"])
def test_chinese_robertas_and_alberts_load_with_berts_vocabulary(tiny, tmp_path, kind):
    stock, folder = tf.AutoTokenizer.from_pretrained(tiny()), tmp_path / kind
    config = tf.AutoConfig.from_pretrained(tiny())
    if kind == "albert":
        config = tf.AlbertConfig(
            **{n: getattr(config, n) for n in ("vocab_size", "hidden_size", "num_attention_heads")}
        )
        config.update({"num_hidden_layers": 1, "intermediate_size": 32, "embedding_size": 16})
    tf.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(stock.convert_ids_to_tokens(range(len(stock)))))
    rewrite(folder / "config.json", lambda content: content.update(model_type=kind))
    model = ch.finetune(folder, "sample-cmeee", recipe={"epochs": 1})
    model.save(tmp_path / "saved")
    for own in (model, ch.load_model(tmp_path / "saved")):
        (ids,) = own.encoder.tokenizer.ids(["with Fever"])
        assert ids.tolist() == stock("with Fever", add_special_tokens=False).input_ids


def test_a_label_that_the_font_lacks_is_numbered():
    assert [_drawable(label, 3) for label in ("其他", "Größe")] == ["class 3", "Größe"]

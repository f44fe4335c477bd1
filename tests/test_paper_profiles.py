"""Every paper profile as it is written, with a tiny checkpoint and invented data under the real names.

Only sizes are changed: the documents to train on and to time and, unless WHOLE_SEARCHES is set, the trials.
"""

import os
import re
import shutil

import pandas as pd
import pytest
import transformers as tf
from shell import call, options

import clinhelpers as ch
from clinhelpers.paths import SAMPLE

FOLDERS = {
    "conll": "ncbi-disease bc5cdr-disease bc5cdr-chem bc4chemd bc2gm jnlpba linnaeus s800 medner",
    **{
        "i2b2": "i2b2-2010",
        "chemprot": "chemprot-biocreative-vi",
        "rct": "pubmed-200k-rct",
        "ed": "mimic-iv-ed",
    },
    **{"patients": "pmc-patients", "icd": "icd-9-cm", "icd-10": "icd-10-discharge", "wrist": "wrist-ner"},
    **{"ops": "ops-discharge ops-surgery", "germeval": "germeval-2018", "ggponc": "ggponc grascco"},
    **{"letters": "grascco-phi", "notes": "pmc-patients-sample", "pubtator": "ncbi-disease-pubtator"},
    **{
        name: name
        for name in ("phenotype", "cos", "social-history", "deid", "chest-ct", "chest-xray", "cblue")
    },
    **{f"i2b2-{year}": f"i2b2-{year}" for year in (2006, 2012, 2014)},
}
RENAMED = {
    "pmc-patients-sample/notes.csv": "pmc_patients_sample.csv",
    **{
        f"ncbi-disease-pubtator/{split[:5]}.txt": f"NCBI{split}set_corpus.txt"
        for split in ("train", "develop", "test")
    },
}
SIZES = {
    "biobert": {},
    "bioclinical_modernbert": {"timed_documents": 1},
    "clinical_modernbert": {"timed_counts": "1,2"},
    "medbert_de": {} if os.environ.get("WHOLE_SEARCHES") else {"trials": 2},
    "cblue": {},
}


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    for sample, names in FOLDERS.items():
        for name in names.split():
            shutil.copytree(SAMPLE / f"sample-{sample}", root / name)
    for old, new in RENAMED.items():
        (root / old).rename((root / old).with_name(new))
    sentences = root / "pubmed-200k-rct" / "train.txt"  # The authors take a tenth of them.
    sentences.write_text("".join(sentences.read_text().replace("###", f"###{n}") for n in range(4)))
    (root / "chemprot-blue").mkdir()
    for split, name in {"train": "train", "validation": "dev", "test": "test"}.items():
        rows = [
            (f"{n}.T1.T2", row.text, *row.labels)
            for n, row in enumerate(ch.load("sample-chemprot").documents(split))
        ]
        pd.DataFrame(rows, columns=["index", "sentence", "label"]).to_csv(
            root / "chemprot-blue" / f"{name}.tsv", sep="\t", index=False
        )
    (root / "deid" / "id-phi.phrase").write_text(
        "".join(
            f"{row.id.replace('.', ' ')} {start} {end} {label} {row.text[start:end]}\n"
            for corpus in [ch.load("sample-deid")]
            for split in corpus
            for row in corpus.documents(split)
            for start, end, label, _ in row.spans
        )
    )
    return root


@pytest.fixture(scope="module")
def long_model(tiny, tmp_path_factory):
    folder = shutil.copytree(tiny("modernbert", head=True), tmp_path_factory.mktemp("long") / "model")
    tf.AutoConfig.from_pretrained(folder, max_position_embeddings=8192).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("name", SIZES)
def test_a_paper_profile_runs_as_its_dry_run_says(name, data, long_model, tmp_path):
    settings = ch.Settings(name, profile="paper")
    models = [*settings.models, *(settings.probes.models if "probes" in settings.profile else ())]
    folders = ",".join(f"{model}={long_model}" for model in dict.fromkeys(models))
    given = {"folders": folders, "train_documents": 12, "validation_documents": 6, "download": "false"}

    def run(*more):
        done = call(
            "clinhelpers",
            "run",
            name,
            "--profile",
            "paper",
            "--data-dir",
            data,
            *options(given | SIZES[name]),
            *more,
            cwd=tmp_path,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    planned = re.search(r"([\d,]+) runs, of which 0 are stored", run("--dry-run"))[1]
    assert not list(tmp_path.iterdir())
    run("--out", "out")
    scores = pd.read_csv(tmp_path / "out" / "paper" / name / "results.csv").dropna(subset="value")
    assert set(zip(scores["corpus"], scores["model"], strict=True)) >= settings.plans.keys()
    assert f"{planned} runs, of which {planned} are stored" in run("--dry-run")


def test_a_dry_run_names_what_is_missing_and_downloads_nothing(command, tmp_path, no_network, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: None)
    code, said = command("run", "--profile", "paper", "--data-dir", "none", "--dry-run")
    assert not code
    assert re.findall(r"(?m)^([\d,]+) runs", said)[:2] == [str(9 * 2 * 5 * 2), f"{11 * 12 * (14 + 5):,}"]
    assert all(
        advice in said for advice in ("data fetch bc2gm", "Apply at", "models fetch dmis-lab/biobert-v1.1")
    )
    assert not list(tmp_path.iterdir())

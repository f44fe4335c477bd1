"""Corpora of Clinical ModernBERT (Lee, Wu and Chiang 2025), and open ones of the same kinds."""

from dataclasses import replace
from functools import partial

from clinhelpers.corpora.record import GITHUB, Download, Paper, Record

# Third parties' copies.
_SCIFACT = (
    f"{GITHUB}/Omar-Khattab-01/"
    "Vector_Space_Model_Based_Information_Retrieval_System_for_the_SciFact_Dataset/"
    "68759b82483dded82602b3f3a38e7bbcbbf8ce01/scifact"
)
_SCIFACT_CHECKSUMS = {
    "corpus.jsonl": "dec31c8182f3d744c7d2c09423756fd1d17cbef75808db13ba01cc0aab4d1ac6",
    "queries.jsonl": "8ff84a7c903f722981cd8d595c022660140c51867b27608a6d4910db86080313",
    "qrels/train.tsv": "a53f2114831916c096b6c37d9e54da68cef4efdcdbd5ed46533601af972acf1d",
    "qrels/test.tsv": "0864bb985e0ca2367ba217977e72004d549054b2b06666ed9d4825ac7c21284c",
}
_ICD = f"{GITHUB}/dhlee4/AcuteOrganFailureInterventionModel/6d8b1e55f35e42e0924150e70195344a584c8fab"
_ICD_FILE = "CMS32_DESC_LONG_DX.txt"

_roles = partial(
    Record,
    format="rct",
    task="classification",
    metric="accuracy",
    drawn_from="PubMed",
    access="manual",
    licence="No licence stated",
)
_RCT = _roles(
    "pubmed-200k-rct",
    "PubMed 200k RCT",
    splits={"train": "train.txt", "validation": "dev.txt", "test": "test.txt"},
    credit="Dernoncourt and Lee 2017",
    source="See PubMed_200k_RCT at https://github.com/Franck-Dernoncourt/pubmed-rct; unpack train.7z.",
)

RECORDS = (
    _RCT,
    replace(
        _RCT,
        name="pubmed-nct-authors",
        title="Pubmed-NCT: a tenth of its training sentences, authors' protocol",
        splits={"all": "train.txt"},
        conversion="pubmed_nct_authors",
        protocol="authors' protocol",
        stored_in=_RCT.name,
    ),
    _roles(
        "nicta-piboso",
        "NICTA-PIBOSO, one role per sentence",
        splits={"train": "train_clean.txt", "validation": "dev_clean.txt", "test": "test_clean.txt"},
        credit="Kim et al. 2011; Jin and Szolovits 2018",
        source="They are in data/nicta_piboso at https://github.com/jind11/HSLN-Joint-Sentence-Classification.",
    ),
    Record(
        "medner",
        "Your files in the place of MedNER",
        format="any",
        empty="negative",
        splits={"all": "[!.]*"},
        protocol="your own files, not the paper's MedNER",
        access="restricted",
        licence="That of your files",
        credit="Your files",
        source="The source of the paper's MedNER is not known, so any files with entities are read.",
    ),
    Record(
        "pmc-patients",
        "PMC-Patients, patient to patient",
        format="beir",
        task="retrieval",
        splits={"all": "**/PPR/PPR_corpus.jsonl"},
        needs=("**/PPR/PPR_test_qrels.tsv", "**/queries/test_queries.jsonl"),
        drawn_from="PubMed",
        access="manual",
        licence="CC BY-NC-SA 4.0",
        credit="Zhao et al. 2023",
        source="Unpack the benchmark from https://figshare.com/collections/PMC-Patients/6723465.",
    ),
    Record(
        "scifact-beir",
        "SciFact, as in BEIR",
        format="beir",
        task="retrieval",
        splits={"all": "corpus.jsonl"},
        needs=("queries.jsonl", "qrels/test.tsv"),
        drawn_from="PubMed",
        access="open",
        licence="Abstracts ODC-By 1.0; claims and judgements CC BY 4.0",
        credit="Wadden et al. 2020; Thakur et al. 2021",
        downloads={
            name: Download(f"{_SCIFACT}/{name}", sha256) for name, sha256 in _SCIFACT_CHECKSUMS.items()
        },
    ),
    Record(
        "pmc-patients-sample",
        "500 case reports of PMC-Patients",
        format="notes",
        task="text",
        splits={"all": "pmc_patients_sample.csv"},
        drawn_from="PubMed",
        access="manual",
        licence="CC BY-NC-SA 4.0",
        credit="Zhao et al. 2023; sample by Mikkelsen 2026",
        source="It is in data at https://github.com/yngvemikkelsen/clinical-rag-retrieval-benchmark.",
    ),
    Record(
        "icd-9-cm",
        "ICD-9-CM diagnoses by chapter",
        format="icd",
        task="classification",
        splits={"all": _ICD_FILE},
        access="open",
        licence="Public domain",
        credit="CMS and NCHS, version 32",
        downloads={
            _ICD_FILE: Download(
                f"{_ICD}/{_ICD_FILE}", "2075fa467f225eac2e1d2c2f74d8c03eb4723d9b50a20ed26eab573659cb1519"
            )
        },
    ),
)

# No split or protocol behind its scores is known for certain, so none of them stands beside one of ours.
PAPER = Paper("clinical-modernbert", corpora={}, models={}, recipe="from the authors' README")

"""The five corpora of BioClinical ModernBERT (Sounack et al. 2025), and one of longer texts.

A name that ends in -authors is prepared and split as their code does it, for comparison with their table.
"""

from dataclasses import replace
from functools import partial

from clinhelpers.corpora.record import PHYSIONET, Download, Paper, Record

_AUTHORS = "authors' protocol"
# Calculated from their rules for splitting.
_AUTHORS_TEST_SIZES = {"cos": (152,), "social-history": (55, 303), "deid": (366,)}
_BIONLP = "https://depts.washington.edu/bionlp/data/corpora/files"
# A third party's copy of BioCreative's files.
_CHEMPROT_COPY = (
    "https://raw.githubusercontent.com/jedison-github/"
    "BioCreative-V5-text-mining-chemical-protein-interactions-ChemProt-/"
    "0041bd90bfd108b1495444efe123d6c0a156e474/data"
)
_CHEMPROT_FILES = ("abstracts", "entities", "gold_standard")
_CHEMPROT_CHECKSUMS = {
    "training": (
        "2eef8782dc6c1474115ce5b780d6b4bc8f68d98e34fbf1619b9502fafc97685b",
        "ec01f954803d6854965b36b4c222001246b93b683a8fde4f4944132779161a7e",
        "dc1333bf582ecf67ca1a1fe05c27bfaa03969a5ef3d70543d0c7a90e2dd9896e",
    ),
    "development": (
        "186a45a6b604d602c3fcf2a04fe6cc9b5f5d6dbe5542babfc685d56db1fd617d",
        "7b75bd8e5397a72a29a387bb12f847487938b7469c84d04b289ccaa8009ec12a",
        "7fc258e29160c18807b12cb34e30fce6a4c26df835247febaafa21dc49e6ec60",
    ),
    "test_gs": (
        "9b7de664f0b4231d6e58992f091aa36bc577ca3f12f0565bc2d898af3982645b",
        "37a9addd54822a1fd8636cddca01dd9ddadc0776b76140271869bf9e02203d99",
        "3dc760bf88a0a9b3ef4b2374b97d67c89bb8f4309905729546bab10beccb236b",
    ),
}

_chemprot = partial(
    Record,
    task="classification",
    metric="weighted_f1",
    negative="false",
    drawn_from="PubMed",
    licence="Public Domain Mark 1.0 according to BigBio",
)
_PHENOTYPE = Record(
    "phenotype",
    "Phenotype, by patient",
    format="phenotype",
    splits={"all": "ACTdb102003.csv"},
    needs=("NOTEEVENTS.csv*",),
    conversion="phenotype",
    task="classification",
    metric="weighted_f1",
    multi_label=True,
    drawn_from="MIMIC-III",
    access="restricted",
    licence="PhysioNet's data use agreement",
    credit="Moseley et al. 2020; Johnson et al. 2016",
    source=f"Apply at {PHYSIONET}/phenotype-annotations-mimic and {PHYSIONET}/mimiciii/1.4.",
)
_COS = Record(
    "cos",
    "Change of state, spans intact",
    format="brat",
    splits={"all": "**/data"},
    conversion="cos",
    access="manual",
    licence="No licence known",
    credit="Klassen et al. 2014 (UW-BioNLP)",
    source=f"Unzip {_BIONLP}/events-COS-corpus.zip.",
)
_SOCIAL_HISTORY = Record(
    "social-history",
    "Social History, spans intact",
    format="brat",
    splits={"all": "**/SocialHistoryMTSamples"},
    conversion="social_history",
    drawn_from="MTSamples",
    access="manual",
    licence="No licence stated",
    credit="Yetisgen et al. 2016; Yetisgen and Vanderwende 2017 (UW-BioNLP)",
    source=f"Unzip {_BIONLP}/SocialHistoryMTSamples.zip.",
)
_DEID = Record(
    "deid",
    "DEID, by patient",
    format="deid",
    splits={"all": "id.text"},
    needs=("id.res",),
    drawn_from="MIMIC-III",  # The notes are from MIMIC-II, whose data MIMIC-III took over.
    access="restricted",
    licence="PhysioNet's data use agreement",
    credit="Neamatullah et al. 2008",
    source=f"Apply at {PHYSIONET}/deidentifiedmedicaltext/1.0.",
)


def _as_the_authors(record: Record) -> Record:
    return record.as_the_authors(
        _AUTHORS,
        conversion=f"{record.conversion or record.format}_authors",
        test_size=_AUTHORS_TEST_SIZES.get(record.name, ()),
    )


RECORDS = (
    _chemprot(
        "chemprot-blue",
        "ChemProt, BLUE's files",
        format="blue",
        splits={"train": "**/train.tsv", "validation": "**/dev.tsv", "test": "**/test.tsv"},
        reads_in_part=True,
        access="manual",
        credit="Krallinger et al. 2017; Peng, Yan and Lu 2019",
        source="They are in the ChemProt folder of "
        "https://github.com/ncbi-nlp/BLUE_Benchmark/releases/download/0.1/bert_data.zip.",
        test_size=(16943, 16943),
    ),
    _chemprot(
        "chemprot-biocreative-vi",
        "ChemProt, from the original files",
        format="chemprot",
        splits={
            "train": "**/chemprot_training_abstracts.tsv",
            "validation": "**/chemprot_development_abstracts.tsv",
            "test": "**/chemprot_test_*abstracts*.tsv",
        },
        needs=("**/chemprot_test*gold_standard*.tsv",),
        access="open",
        credit="Krallinger et al. 2017",
        downloads={
            (name := f"chemprot_{split}_{kind}.tsv"): Download(
                f"{_CHEMPROT_COPY}/chemprot_{split}/{name}", checksum
            )
            for split, checksums in _CHEMPROT_CHECKSUMS.items()
            for kind, checksum in zip(_CHEMPROT_FILES, checksums, strict=True)
        },
    ),
    *(
        own
        for record in (_PHENOTYPE, _COS, _SOCIAL_HISTORY, _DEID)
        for own in (record, _as_the_authors(record))
    ),
    replace(
        _DEID,
        name="deid-expert",
        title="DEID, experts' spans, by patient",
        format="deid-expert",
        needs=("id-phi.phrase",),
        stored_in="deid",
        source=f"{_DEID.source} The spans come with {PHYSIONET}/deid/1.1.",
    ),
    Record(
        "maccrobat",
        "MACCROBAT 2020, whole case reports",
        format="brat",
        splits={"all": "**/"},
        needs=("**/*.ann",),
        drawn_from="PubMed",
        access="manual",
        licence="CC BY 4.0 according to a redistribution",
        credit="Caufield et al. 2019",
        source="Unzip MACCROBAT2020 from record 9764942 at https://figshare.com.",
    ),
)

PAPER = Paper(
    "bioclinical-modernbert",
    corpora={
        "chemprot-blue": "ChemProt",
        "phenotype-authors": "Phenotype",
        "cos-authors": "COS",
        "social-history-authors": "Social History",
        "deid-authors": "DEID",
    },
    models={
        "dmis-lab/biobert-v1.1": "BioBERT",
        "emilyalsentzer/Bio_ClinicalBERT": "Clinical BERT",
        "allenai/biomed_roberta_base": "BioMed-RoBERTa",
        "yikuan8/Clinical-BigBird": "Clinical-BigBird",
        "yikuan8/Clinical-Longformer": "Clinical-Longformer",
        "Simonlee711/Clinical_ModernBERT": "Clinical ModernBERT",
        "answerdotai/ModernBERT-base": "ModernBERT-base",
        "answerdotai/ModernBERT-large": "ModernBERT-large",
        "thomas-sounack/BioClinical-ModernBERT-base": "BioClinical ModernBERT-base",
        "thomas-sounack/BioClinical-ModernBERT-large": "BioClinical ModernBERT-large",
    },
    # The model card says only F1. That it is the weighted one is inferred from the authors' code.
    metrics={"chemprot-blue": "weighted_f1", "phenotype-authors": "weighted_f1"},
    recipe="from the authors' model card; their code runs five seeds over a grid of learning rates",
)

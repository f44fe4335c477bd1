"""The eight tasks of CBLUE (Zhang et al. 2022). Its test answers are hidden."""

from typing import Any

from clinhelpers.corpora.record import Paper, Record
from clinhelpers.problem import HeldOut

_ANY_TASK = "**/*[Cc][Bb][Ll][Uu][Ee]*.zip"
_OWN_HEAD = "head unlike the official baseline's"


def _task(part: str, title: str, credit: str = "", **facts: Any) -> Record:
    files = f"**/{part}*_train.json*"
    return Record(
        part.lower(),
        f"{part}, {title}",
        format="cblue",
        part=part,
        splits={"all": files},
        stand_ins={files: (f"**/{part}*.zip", _ANY_TASK)},
        stored_in="cblue",
        hidden_test=True,
        held_out=HeldOut(validation=20),
        access="manual",
        licence="Reported as CC BY-NC-SA 4.0",
        credit="; ".join(filter(None, ["Zhang et al. 2022", credit])),
        source="Apply at https://tianchi.aliyun.com/dataset/95414. "
        "A task's zip needs no unpacking, but a zip of zips does.",
        **facts,
    )


RECORDS = (
    _task("CMeEE", "nested entities", "Zan et al. 2021", protocol=_OWN_HEAD),
    _task("CMeIE", "triples", "Guan et al. 2020", task="triples", protocol=_OWN_HEAD),
    _task("CHIP-CDN", "diagnoses to ICD-10 terms", task="linking", protocol=_OWN_HEAD),
    _task("CHIP-CTC", "eligibility criteria", "Zong et al. 2021", task="classification"),
    _task("CHIP-STS", "questions with the same meaning", task="classification"),
    _task("KUAKE-QIC", "the intent of a query", task="classification", metric="accuracy"),
    _task("KUAKE-QTR", "a query and a page's title", task="classification", metric="accuracy"),
    _task("KUAKE-QQR", "two queries", task="classification", metric="accuracy"),
)

_BASE, _ROBERTA = "google-bert/bert-base-chinese", "hfl/chinese-roberta-wwm-ext"
# Some ids are inferred from the paper's names; docs/cblue.md says which.
MODELS = {
    _BASE: "BERT-base",
    "hfl/chinese-bert-wwm-ext": "BERT-wwm-ext-base",
    "voidful/albert_chinese_tiny": "ALBERT-tiny",
    "voidful/albert_chinese_xxlarge": "ALBERT-xxlarge",
    "clue/roberta_chinese_large": "RoBERTa-large",
    _ROBERTA: "RoBERTa-wwm-ext-base",
    f"{_ROBERTA}-large": "RoBERTa-wwm-ext-large",
    "PCL-MedBERT": "PCL-MedBERT",
    "ZEN": "ZEN",
    "hfl/chinese-macbert-base": "MacBERT-base",
    "hfl/chinese-macbert-large": "MacBERT-large",
}
OFF_THE_HUB = {
    "PCL-MedBERT": "Its makers published it at code.ihub.org.cn/projects/1775.",
    "ZEN": "See https://github.com/sinovation/ZEN. Only its BERT part runs here, without the n-gram encoder.",
}
CLAIMS = {
    "Size helps": [
        (f"{_ROBERTA}-large", _ROBERTA),
        ("hfl/chinese-macbert-large", "hfl/chinese-macbert-base"),
        ("voidful/albert_chinese_xxlarge", "voidful/albert_chinese_tiny"),
    ],
    "A larger, Chinese model beats a small multilingual one": [
        (_BASE, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    ],
    "Whole-word masking helps": [
        ("hfl/chinese-bert-wwm-ext", _BASE),
        (f"{_ROBERTA}-large", "clue/roberta_chinese_large"),
    ],
    "Medical pre-training helps": [("PCL-MedBERT", _BASE)],
}
# KUAKE-QIC's labels, for figures.
ENGLISH = {
    "病情诊断": "diagnosis",
    "病因分析": "cause",
    "治疗方案": "treatment",
    "就医建议": "where to go",
    "指标解读": "test result",
    "疾病表述": "about a disease",
    "后果表述": "consequence",
    "注意事项": "precaution",
    "功效作用": "effect",
    "医疗费用": "cost",
    "其他": "other",
}

# Its scores are on the hidden test split, so none of them ever stands beside one of ours.
PAPER = Paper("cblue", corpora={}, models=MODELS, recipe="from the benchmark's README")

"""Encoders worth trying on notes in each language."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

import regex

Language = Literal["en", "de", "zh", "other"]
NAMES: dict[Language, str] = {"en": "English", "de": "German", "zh": "Chinese", "other": "another language"}
_COMMON_WORDS: dict[Language, set[str]] = {
    "en": {"the", "and", "with", "of", "is", "for", "to", "has", "not", "left", "right", "pain", "without"},
    "de": {
        "der",
        "die",
        "das",
        "und",
        "mit",
        "bei",
        "kein",
        "keine",
        "ohne",
        "nicht",
        "im",
        "links",
        "rechts",
    },
}


class Candidate(NamedTuple):
    """The licence is as its makers state it."""

    name: str
    why: str
    licence: str
    gated: bool = False


_MULTILINGUAL = Candidate("google-bert/bert-base-multilingual-cased", "General, 104 languages", "Apache-2.0")
_SMALL = Candidate(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "Small and fast", "Apache-2.0"
)
SHORTLISTS: dict[Language, tuple[Candidate, ...]] = {
    "en": (
        Candidate(
            "thomas-sounack/BioClinical-ModernBERT-base", "Papers and clinical notes; long notes", "MIT"
        ),
        Candidate("Simonlee711/Clinical_ModernBERT", "Abstracts, MIMIC-IV and codes; long notes", "MIT"),
        Candidate("emilyalsentzer/Bio_ClinicalBERT", "Papers and MIMIC-III", "MIT"),
        Candidate("answerdotai/ModernBERT-base", "General; long notes", "Apache-2.0"),
        Candidate("sentence-transformers/all-MiniLM-L6-v2", "Small and fast", "Apache-2.0"),
    ),
    "de": (
        Candidate(
            "GerMedBERT/medbert-512", "Clinical and medical text", "Apache-2.0, for research only", True
        ),
        Candidate("uklfr/gottbert-base", "General German", "MIT"),
        Candidate("google-bert/bert-base-german-cased", "General German", "MIT"),
        _MULTILINGUAL,
        _SMALL,
    ),
    "zh": (
        Candidate("hfl/chinese-macbert-base", "General Chinese", "Apache-2.0"),
        Candidate("hfl/chinese-roberta-wwm-ext", "General Chinese, whole-word masking", "Apache-2.0"),
        Candidate("google-bert/bert-base-chinese", "General Chinese", "Apache-2.0"),
        _SMALL,
    ),
    "other": (
        Candidate("FacebookAI/xlm-roberta-base", "General, 100 languages", "MIT"),
        _MULTILINGUAL,
        _SMALL,
    ),
}
CANDIDATES = {candidate.name: candidate for own in SHORTLISTS.values() for candidate in own}


def guess_language(texts: Iterable[str]) -> Language:
    text = " ".join(own[:2000] for own in texts).lower()
    words = Counter(re.findall(r"[^\W\d_]+", text))
    if 4 * len(regex.findall(r"\p{Han}", text)) > sum(map(str.isalpha, text)):
        return "other" if len(regex.findall(r"\p{Hiragana}", text)) > len(text) / 20 else "zh"
    counts = {language: sum(words[word] for word in own) for language, own in _COMMON_WORDS.items()}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] > words.total() / 50 else "other"

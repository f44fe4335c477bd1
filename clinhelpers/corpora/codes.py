"""Hierarchical codes such as ICD-10's and OPS's as labels: rolled up, and limited to the most frequent."""

import re
from collections import Counter
from numbers import Integral

from clinhelpers.corpus import Corpus
from clinhelpers.errors import SettingError
from clinhelpers.formats.label_cells import CODE

_CODE = re.compile(r"[A-Za-z]?\d[\w.-]+")


def has_codes(corpus: Corpus) -> bool:
    codes = sum(bool(_CODE.match(label)) for label in corpus.labels)
    return corpus.task == "classification" and 2 * codes > len(corpus.labels)


def simplify(corpus: Corpus, code_depth: int | None = None, top_codes: int | None = None) -> Corpus:
    """Rolls up first. Codes are counted in the training split, and a document that loses all of its stays."""
    for name, value in (("code_depth", code_depth), ("top_codes", top_codes)):
        if value is not None and (not isinstance(value, Integral) or value < 1):
            raise SettingError(f"{name} must be a whole number, 1 or more.")
    if code_depth:
        if not has_codes(corpus):
            raise SettingError(f"The labels of {corpus.name} are no codes, so they cannot be rolled up.")
        if any(len(CODE.findall(label)) > 1 for label in corpus.labels):
            raise SettingError(f"A label of {corpus.name} holds several codes. Give them as a list.")
        spellings: dict[str, str] = {}
        short = {code: _shorten(code, code_depth) for code in corpus.labels}
        names = {
            code: spellings.setdefault(re.sub(r"\W", "", own.lower()), own) for code, own in short.items()
        }
        corpus = corpus.relabelled(names).varied(f"codes cut to {code_depth} characters")
    if top_codes and top_codes < len(corpus.labels):
        counts = Counter(code for row in corpus.training_documents() for code in row.labels or ())
        commonest = sorted(corpus.labels, key=lambda code: -counts[code])[:top_codes]
        corpus = corpus.keep_labels(commonest, f"the {top_codes} most frequent codes")
    return corpus


def _shorten(label: str, depth: int) -> str:
    """Only letters and digits count: at 4, I10.90 is I10.9 and 5-470.11 is 5-470. Marks such as * go."""
    code = _CODE.match(label)
    start = code and re.match(rf"([.-]*\w){{1,{depth}}}", code[0])
    return start[0] if start else label

"""GermEval 2018: a tweet, a coarse label and a fine label. Quotation marks are part of the tweet."""

import re
from collections import Counter
from pathlib import Path

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.text import read_rows

INOFFENSIVE = "OTHER"
ROW = re.compile(rf"(?i)[^\t]+\t *(OFFENSE|{INOFFENSIVE}) *\t *\w+\s*")


def read_germeval(path: Path, notes: Counter[str]) -> list[Document]:
    """With the coarse label."""
    documents = []
    for line, cells in read_rows(path, verbatim=True):
        if not ROW.fullmatch("\t".join(cells)):
            raise FormatError(
                path, line, "expected a tweet, OFFENSE or OTHER, and a fine label, between tabs"
            )
        documents.append(Document(f"{path.name}:{line}", cells[0].strip(), labels=[cells[1].strip().upper()]))
    if not documents:
        raise FormatError(path, None, "the file holds no rows")
    return documents

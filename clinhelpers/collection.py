"""The documents that a retrieval corpus searches, or the terms of a vocabulary."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from clinhelpers.document import Document

_BLOCK = 8192


@dataclass(frozen=True, repr=False, eq=False)
class Collection:
    """Attributes:
    table: The columns id and text.
    own_rows: By a query's id, its own row, if it is one of the documents.
    """

    table: pa.Table
    own_rows: Mapping[str, int]

    def __len__(self) -> int:
        return self.table.num_rows

    def blocks(self) -> Iterator[list[str]]:
        """The texts in order, a few thousand at a time."""
        return (
            self.table["text"][first : first + _BLOCK].to_pylist() for first in range(0, len(self), _BLOCK)
        )

    def terms(self, answered: Sequence[Document]) -> list[str]:
        """A vocabulary's own, then the others that these documents have as answers."""
        others = (term for row in answered for term in row.terms or ())
        return list(dict.fromkeys([*self.table["text"].to_pylist(), *others]))

    def rows_of(self, queries: Sequence[Document]) -> NDArray[np.int64]:
        """-1 for a query that is not in the collection."""
        return np.array([self.own_rows.get(query.id, -1) for query in queries], np.int64)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(str(sorted(self.own_rows.items())).encode())
        for texts in self.blocks():
            digest.update("".join(f"{len(text)} {text}" for text in texts).encode())
        return digest.hexdigest()

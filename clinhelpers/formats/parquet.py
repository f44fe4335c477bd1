"""Parquet files and Arrow tables as rows. Classes that the datasets library numbered get their names back."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from datasets import ClassLabel, Features
from pyarrow import parquet

from clinhelpers.errors import FormatError
from clinhelpers.formats.text import MAX_FILE_BYTES

_ROWS_AT_ONCE = 128


def parquet_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    try:
        with parquet.ParquetFile(path) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if any(group.total_byte_size > 4 * MAX_FILE_BYTES for group in groups):
                raise FormatError(path, None, "unpacked, a group of its rows is over the limit of 4 GiB")
            features = Features.from_arrow_schema(file.schema_arrow)
            yield from enumerate(arrow_rows(file.iter_batches(_ROWS_AT_ONCE), features), 1)
    except (pa.ArrowException, OSError):
        raise FormatError(path, None, "the Parquet file is damaged or cut short") from None


def arrow_rows(batches: Iterable[Any], features: Features) -> Iterator[dict[str, Any]]:
    kinds = {name: getattr(kind, "feature", kind) for name, kind in features.items()}
    classes = {name: dict(enumerate(k.names)) for name, k in kinds.items() if isinstance(k, ClassLabel)}
    for row in (row for batch in batches for row in batch.to_pylist()):
        for name, names in classes.items():  # -1 stands for a hidden label.
            row[name] = (
                list(map(names.get, row[name])) if isinstance(row[name], list) else names.get(row[name])
            )
        yield row

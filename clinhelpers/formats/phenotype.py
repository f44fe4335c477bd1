"""PhysioNet's phenotype annotations, joined to the notes of MIMIC-III."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from pyarrow import compute, csv

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.text import LINE_END, read_rows

UNSURE = "UNSURE"
MISSING_NOTES = "annotations without a note skipped"
LABELS = (
    *("ADVANCED.CANCER", "ADVANCED.HEART.DISEASE", "ADVANCED.LUNG.DISEASE", "ALCOHOL.ABUSE"),
    *("CHRONIC.NEUROLOGICAL.DYSTROPHIES", "CHRONIC.PAIN.FIBROMYALGIA", "DEMENTIA", "DEPRESSION"),
    *("DEVELOPMENTAL.DELAY.RETARDATION", "NON.ADHERENCE", "OBESITY", "OTHER.SUBSTANCE.ABUSE"),
    *("SCHIZOPHRENIA.AND.OTHER.PSYCHIATRIC.DISORDERS", UNSURE),
)
_NOTE_COLUMNS = ("ROW_ID", "SUBJECT_ID", "TEXT")
_BLOCK_BYTES = 8 * 2**20


class _Annotation(NamedTuple):
    line: int
    note: int
    patient: int
    labels: list[str]


def read_phenotype(path: Path, notes: Counter[str]) -> list[Document]:
    """A document per annotation row, named by its note. NOTEEVENTS.csv or .csv.gz lies beside the file."""
    annotations = _read_annotations(path, notes)
    plain, packed = path.with_name("NOTEEVENTS.csv"), path.with_name("NOTEEVENTS.csv.gz")
    source = packed if packed.is_file() and not plain.is_file() else plain
    texts = _read_notes(source, {annotation.note for annotation in annotations})
    documents = []
    for line, note, patient, labels in annotations:
        if note not in texts:
            notes[MISSING_NOTES] += 1
        elif texts[note][0] != patient:
            raise FormatError(
                path, line, f"its ROW_ID is another patient's in {source.name}; use MIMIC-III 1.4"
            )
        else:
            documents.append(Document(str(note), texts[note][1], group=str(patient), labels=labels))
    if not documents:
        raise FormatError(path, None, f"none of its notes is in {source.name}; use MIMIC-III 1.4")
    return documents


def _read_annotations(path: Path, notes: Counter[str]) -> list[_Annotation]:
    rows = read_rows(path)
    header = [name.upper().replace("_", ".") for name in next(rows, (0, []))[1]]
    wanted = ("ROW.ID", "SUBJECT.ID", "NONE", *LABELS)
    if missing := [name.replace(".ID", "_ID") for name in wanted if name not in header]:
        raise FormatError(path, 1, f"these columns are missing: {', '.join(missing)}")
    annotations = []
    for line, cells in rows:
        values = dict(zip(header, cells, strict=False))
        note, patient, none, *flags = (
            _whole_number(path, line, name, values.get(name, "")) for name in wanted
        )
        if not {none, *flags} <= {0, 1}:
            raise FormatError(path, line, "a label must be 0 or 1")
        if none and any(flags):
            notes["annotations with both NONE and a label skipped"] += 1
        else:
            labels = [label for label, flag in zip(LABELS, flags, strict=True) if flag]
            annotations.append(_Annotation(line, note, patient, labels))
    return annotations


def _whole_number(path: Path, line: int, column: str, cell: str) -> int:
    try:
        if float(cell).is_integer():  # R writes 100000 as 1e+05.
            return int(float(cell))
    except ValueError:
        pass
    raise FormatError(path, line, f"{column.replace('.ID', '_ID')} must be a whole number")


def _read_notes(path: Path, wanted: set[int]) -> dict[int, tuple[int, str]]:
    """Patient and text by note. The file is 4 GB, so it is read in blocks and only these are kept."""
    found, keys = dict[int, tuple[int, str]](), pa.array(wanted, pa.int64())
    options = {
        "read_options": csv.ReadOptions(block_size=_BLOCK_BYTES),
        "parse_options": csv.ParseOptions(newlines_in_values=True),
    }
    try:
        with csv.open_csv(path, **options) as reader:
            names = {name.upper(): name for name in reader.schema.names}
        if missing := [name for name in _NOTE_COLUMNS if name not in names]:
            raise FormatError(path, 1, f"these columns are missing: {', '.join(missing)}")
        types = dict(zip(map(names.get, _NOTE_COLUMNS), (pa.int64(), pa.int64(), pa.string()), strict=True))
        convert = csv.ConvertOptions(include_columns=list(types), column_types=types)
        with csv.open_csv(path, convert_options=convert, **options) as reader:
            for block in reader:
                columns = block.filter(compute.is_in(block[0], keys)).to_pydict().values()
                found |= {
                    note: (patient, LINE_END.sub("\n", text))
                    for note, patient, text in zip(*columns, strict=True)
                }
    except FileNotFoundError:
        raise FormatError(path, None, "MIMIC-III's notes are needed here, beside the annotations") from None
    except (OSError, pa.ArrowException, UnicodeDecodeError):  # Arrow's message would quote the note.
        raise FormatError(path, None, "not whole, or not UTF-8 with commas as PhysioNet gives it") from None
    return found

"""Excel workbooks, with each cell as the sheet shows it."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from clinhelpers.errors import ClinhelpersError, FormatError
from clinhelpers.formats.columns import plain_cell
from clinhelpers.formats.text import MAX_FILE_BYTES

_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?")
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F)_")


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Any]]:
    """The visible sheets by name."""
    import openpyxl  # Only this format needs it.

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise FormatError(path, None, "unpacked, the workbook is larger than the limit of 1 GiB")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles, and they may quote a cell.
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                yield {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except ClinhelpersError:
        raise
    except Exception:  # openpyxl raises many kinds.
        cause = "the workbook is damaged, has a password or is of an older kind; save it again as .xlsx"
        raise FormatError(path, None, cause) from None


def sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row with its number, and without the empty cells at its end."""
    sheet.reset_dimensions()  # Some programs write wrong ones, and openpyxl would stop there.
    for number, row in enumerate(sheet.iter_rows(), 1):
        cells = list(map(_shown, row))
        while cells and not cells[-1].strip():
            cells.pop()
        yield number, cells


def _shown(cell: Any) -> str:
    if cell.value is None or cell.data_type == "e":  # Such as #N/A from a lookup that found nothing.
        return ""
    if isinstance(cell.value, str):
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), cell.value)
    if cell.data_type == "n" and (digits := _FIXED_DIGITS.fullmatch(cell.number_format or "")):
        return f"{cell.value:0{len(digits[0])}.{len(digits[2] or '')}f}"  # A code's leading zeros.
    return str(plain_cell(cell.value))

"""Which notes predict reads: each row once, and no file skipped without a word."""

from collections import Counter
from pathlib import Path

import pytest
from test_tables import workbook

from clinhelpers.errors import FormatError
from clinhelpers.formats.columns import Columns
from clinhelpers.formats.new_notes import new_notes

INPUTS = Path(__file__).parent / "inputs"


def read(path, keep=(), **columns):
    remarks = Counter()
    return [
        (*note.known_by.values(), note.text) for note in new_notes(path, Columns(**columns), keep, remarks)
    ], remarks


def test_an_empty_row_keeps_its_number():
    assert read(INPUTS / "predict_blank_row.csv") == (
        [(1, "Chest pain."), (2, ""), (3, "No complaints.")],
        {"rows without text": 1},
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "text\r\na\r\n\r\nb\r\n\r\n"),
        ("b.csv", "ward;text\n1;a\n;\n\n2;b\n"),
        ("a.jsonl", '{"text": "a"}\n{}\n{"text": "b"}\n'),
        ("a.xlsx", [["ward", "text"], [1, "a"], [], [2, "b"]]),
    ],
)
def test_every_kind_of_table_keeps_its_empty_rows(tmp_path, name, content):
    if isinstance(content, str):
        (tmp_path / name).write_text(content, newline="")
    else:
        workbook(tmp_path / name, notes=content)
    assert read(tmp_path / name)[0] == [(1, "a"), (2, ""), (3, "b")]


def test_commas_in_a_single_column_are_text():
    assert [text for _, text in read(INPUTS / "predict_one_column_german_excel.csv")[0]] == [
        "Patient reports chest pain, worse on exertion.",
        "No fever or cough today.",
        "Known asthma.",
    ]


def test_a_note_may_end_in_ctrl_z():
    first, second = read(INPUTS / "predict_ctrl_z_folder")[0]
    assert (first[:2], second) == ((1, "a.txt"), (2, "b.txt", "No fever. Discharged home."))


def test_a_folder_of_tables_is_read_and_its_readme_is_named():
    assert read(INPUTS / "predict_folder") == (
        [("a.csv", 1, None, "Chest pain."), ("a.csv", 2, None, "Cough."), ("b.csv", 1, None, "Fever.")],
        {"skipped, as it is no note or table (README.txt)": 1},
    )


def test_a_list_beside_text_files_is_named_and_a_bad_table_among_tables_is_refused(tmp_path):
    (tmp_path / "list.csv").write_text("file,ward\na.txt,north\n")
    (tmp_path / "scan.pdf").write_text("")
    (tmp_path / "a.txt").write_text("Report:\tChest\nDate:\ttoday\n")
    (tmp_path / "empty.txt").write_text("")
    found, remarks = read(tmp_path)
    assert found == [(1, "a.txt", "Report:\tChest\nDate:\ttoday\n"), (2, "empty.txt", "")]
    assert all(name in " ".join(remarks) for name in ("list.csv", "scan.pdf"))
    for path in tmp_path.glob("*.txt"):
        path.unlink()
    with pytest.raises(FormatError, match=r"list\.csv: There is no column text"):
        read(tmp_path)


def test_a_heading_does_not_make_a_report_a_table():
    path = INPUTS / "report_with_heading.txt"
    assert read(path, trained_on=["findings"])[0] == [(1, path.name, path.read_bytes().decode())]


def test_the_columns_of_training_are_read_if_the_table_has_them(tmp_path):
    (tmp_path / "a.csv").write_text('text,Findings,impression,"ward, bed"\na,b,c,d\n')
    assert read(tmp_path / "a.csv", ["ward, bed"], trained_on=["findings", "impression"])[0] == [
        (1, "d", "b\n\nc")
    ]
    assert read(tmp_path / "a.csv", trained_on=["findings", "history"])[0] == [(1, "a")]


def test_a_markdown_fence_is_no_note(tmp_path):
    (path := tmp_path / "notes.csv").write_text("```csv\ntext\nChest pain.\nNo complaints.\n```\n")
    assert read(path)[0] == [(1, "Chest pain."), (2, "No complaints.")]

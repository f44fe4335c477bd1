"""Archives of any format: damaged, too large, or with paths and links that lead outside."""

import gzip
import io
import random
import tarfile
import zipfile

import pytest
from test_formats import read, write
from test_i2b2 import NOTE_2014, pack, tagged

import clinhelpers as ch
from clinhelpers.errors import FormatError
from clinhelpers.formats import archive
from clinhelpers.formats.text import MAX_FILE_BYTES


def test_an_archive_of_another_format_is_read_as_that(tmp_path):
    assert read(ch.load(pack(tmp_path / "a.zip", {"a.tsv": "gout\tO\n"}))) == [("gout", [])]


def test_archives_in_a_folder_are_not_passed_over_in_silence(tmp_path):
    pack(tmp_path / "a.zip", {"1.xml": NOTE_2014})
    with pytest.raises(FormatError, match="path of one archive"):
        ch.load(tmp_path)
    write(tmp_path, "2.xml", tagged("Well."))
    assert ch.load(tmp_path).notes == {"archives in the folder not searched for annotations": 1}


@pytest.mark.parametrize("ending", [".zip", ".tar.gz"])
def test_a_damaged_archive_is_refused_or_still_gives_every_note(tmp_path, ending):
    path = pack(tmp_path / f"a{ending}", {f"{n}.xml": NOTE_2014 for n in range(3)})
    whole, expected, dice = path.read_bytes(), archive.files_in(path, ".xml"), random.Random(0)
    for size in range(0, len(whole), 7):
        path.write_bytes(whole[:size])
        with pytest.raises(FormatError, match="damaged"):
            archive.files_in(path, ".xml")
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ dice.randint(1, 255)]) + whole[at + 1 :])
        try:
            found = archive.files_in(path, ".xml")
        except FormatError:
            continue
        assert [(file.path, file.read()) for file in found] == [(file.path, file.read()) for file in expected]


def test_a_member_past_the_limit_is_refused_by_its_header(tmp_path):
    member = tarfile.TarInfo("x/huge.xml")
    member.size = MAX_FILE_BYTES + 1
    (tmp_path / "a.tar.gz").write_bytes(gzip.compress(member.tobuf()))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as packed:
        packed.writestr(member.name, "")
        packed.getinfo(member.name).file_size = member.size
    for name in ("a.tar.gz", "a.zip"):
        with pytest.raises(FormatError, match=rf"{name}.x.huge.xml: .* limit of 1 GiB"):
            ch.load(tmp_path / name)


def test_members_that_together_pass_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 15)
    with pytest.raises(FormatError, match="together"):
        ch.load(pack(tmp_path / "a.zip", {"1.xml": "a" * 10, "2.xml": "a" * 10}))


def test_a_link_in_an_archive_is_not_followed(tmp_path):
    link = tarfile.TarInfo("1.xml")
    link.type, link.linkname = tarfile.SYMTYPE, str(write(tmp_path, "real.xml", NOTE_2014))
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as packed:
        packed.addfile(link)
    with pytest.raises(FormatError, match="a link"):
        ch.load(tmp_path / "a.tar.gz")


def test_a_zipped_folder_of_splits_cannot_write_outside_itself(tmp_path):
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for name in ("../../train.csv", f"/{tmp_path}/../test.csv"[1:].replace(str(tmp_path), "")):
            member, content = tarfile.TarInfo(name), b"text,label\na,x\nb,y\n"
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    assert list(ch.load(tmp_path / "a.tar")) == ["train", "test"]
    assert [path.name for path in tmp_path.iterdir()] == ["a.tar"]
    assert not (tmp_path.parent / "train.csv").exists()


@pytest.mark.parametrize("name", ["a.xlsx", "a.zip"])
def test_an_archive_that_would_expand_past_the_limit_is_refused_unread(tmp_path, name):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("a.csv", "text")
        archive.infolist()[0].file_size = 2**31
    with pytest.raises(FormatError, match="limit of 1 GiB"):
        ch.load(tmp_path / name)


def test_a_file_that_is_missing_from_an_archive_is_named(tmp_path):
    files = {"PPR_corpus.jsonl": '{"_id": "1", "text": "a"}', "PPR_test_qrels.tsv": "1\t1\t1"}
    with pytest.raises(FormatError, match=r"a\.zip.test_queries\.jsonl"):
        ch.load(pack(tmp_path / "a.zip", files))

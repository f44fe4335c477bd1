"""The commands can name the column of the splits, or ignore one."""

import json

import pytest

from clinhelpers.cli import notebooks
from clinhelpers.study.finding import find_corpus


@pytest.mark.parametrize(
    ("option", "splits"), [(["--no-split"], {"all"}), (["--split", "part"], {"train", "test"})]
)
def test_data_check_and_compare_read_the_same_splits(command, monkeypatch, tmp_path, option, splits):
    (tmp_path / "a.csv").write_text("text,label,split,part\na,x,left,train\nb,y,right,train\nc,x,left,test\n")
    assert set(json.loads(command("data", "check", "a.csv", *option, "--json")[1])["splits"]) == splits
    asked = []
    monkeypatch.setattr(notebooks, "_carry_out", lambda every, *_: asked.extend(every))
    command("compare", "a.csv", *option)
    assert set(find_corpus(asked[0].corpora[0], asked[0])) == splits

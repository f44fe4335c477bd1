"""Datasets of the Hugging Face Hub. Each is fetched once into the data folder, as Parquet files."""

import re
import tempfile
from pathlib import Path

import datasets

from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.paths import PathLike, data_folder, private_folder

PREFIX = "hf:"
_NAME = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:[:/](\w[\w.-]*))?", re.ASCII)


def hub_folder(source: str, data_dir: PathLike | None, download: bool) -> Path:
    if not (match := _NAME.fullmatch(source.removeprefix(PREFIX))):
        raise SettingError("Give a dataset of the Hub as hf:owner/name, or hf:owner/name:configuration.")
    folder = data_folder(data_dir) / "hf" / "--".join(re.split("[:/]", match[0]))
    if folder.is_dir():
        return folder
    if not download:
        raise Unavailable(f"{source} is not in the data folder. Run: clinhelpers data fetch {source}")
    try:
        splits = datasets.load_dataset(match[1], match[2])
    except Exception as error:  # The library raises its HTTP client's errors as well as its own.
        raise Unavailable(
            f"{source} could not be fetched ({type(error).__name__}). Check its name and your access. If it "
            "has several configurations, add one after a colon. Datasets that need a script are not run."
        ) from None
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=private_folder(folder.parent)) as scratch:
        draft = Path(scratch) / folder.name
        for split, rows in splits.items():
            rows.to_parquet(draft / f"{split}.parquet")
        draft.rename(folder)
    return folder

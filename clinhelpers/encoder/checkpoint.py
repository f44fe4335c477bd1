"""Finding a checkpoint's files, without the network when they are already here."""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub.errors import GatedRepoError
from transformers import AutoConfig, BertConfig

from clinhelpers.errors import SettingError, Unavailable, is_quotable
from clinhelpers.paths import PathLike, models_folder

REVISION = "revision"  # The file that says which one a fetched copy is.
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
_SMALL_FILES = ("*.json", "*.txt", "*.model")
# These count positions from the padding token's id plus one.
_SHIFTED_POSITIONS = {"roberta", "xlm-roberta", "camembert", "longformer", "mpnet"}


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    revision: str | None = None  # None for a user's folder.

    @cached_property
    def identity(self) -> str:
        """The Hub revision, or a digest of a folder's content."""
        if self.revision:
            return self.revision
        digest = hashlib.sha256()
        patterns = (*_SMALL_FILES, "model*.safetensors", "pytorch_model*.bin")
        for path in sorted({path for pattern in patterns for path in self.folder.glob(pattern)}):
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    @cached_property
    def config(self) -> Any:
        try:
            config = AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise Unavailable(f"{self.name} cannot be loaded by stock transformers: {cause}") from None
        # Chinese "RoBERTa" checkpoints are BERTs that were trained like RoBERTa, whatever their file says.
        is_bert = not any(name.startswith("Roberta") for name in config.architectures or ())
        if config.model_type == "roberta" and self.has_word_pieces_only and is_bert:
            return BertConfig(
                **{**json.loads((self.folder / "config.json").read_bytes()), "model_type": "bert"}
            )
        return config

    @property
    def has_word_pieces_only(self) -> bool:
        return [name for name in _VOCABULARIES if any(self.folder.glob(name))] == ["vocab.txt"]

    @property
    def first_position(self) -> int:
        return self.config.pad_token_id + 1 if self.config.model_type in _SHIFTED_POSITIONS else 0

    def window(self, wanted: int | None) -> int:
        """The window to use: `wanted`, or all the tokens that the model takes at once."""
        context = getattr(self.config, "max_position_embeddings", 512) - self.first_position
        if wanted and wanted > context:
            raise SettingError(f"window={wanted} is more than the {context} tokens that {self.name} takes.")
        return wanted or context


def find_checkpoints(names: PathLike | Iterable[PathLike]) -> list[Checkpoint]:
    several = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return [find_checkpoint(name) for name in several]


def find_checkpoint(name: PathLike, download: bool = True) -> Checkpoint:
    """A folder, or a Hub id of the form owner/name. What looks like a path is never sent to the Hub."""
    if not isinstance(name, str | os.PathLike):
        raise SettingError(f"A model is given by its Hub id or folder, not as a {type(name).__name__}.")
    given, folder = os.fspath(name), Path(name).expanduser()
    if os.path.isdir(folder):  # noqa: PTH112  Path.is_dir raises on a name that is too long.
        if missing := _missing_file(folder):
            raise Unavailable(f"{given} is not a checkpoint in transformers' format: it has no {missing}.")
        return Checkpoint(given, folder)
    if not is_quotable(name):
        raise SettingError(
            "A model is given by its Hub id or an existing folder, and comes before the texts."
        )
    if not isinstance(name, str) or not _HUB_ID.fullmatch(name):
        raise Unavailable(
            f"There is no folder {given}. Name a Hub model with its owner, as in google-bert/bert-base-cased."
        )
    if (fetched := models_folder() / name / REVISION).is_file() and not _missing_file(fetched.parent):
        return Checkpoint(name, fetched.parent, fetched.read_text().strip())
    cached = hub.try_to_load_from_cache(name, "config.json")
    if isinstance(cached, str) and not _missing_file(Path(cached).parent):
        snapshot = Path(cached).parent
    elif folder.parent.is_dir():
        raise Unavailable(
            f"There is no folder {given}. As {folder.parent} is a folder, the Hub was not asked."
        )
    elif download:
        snapshot = _download(name)
    else:
        raise Unavailable(f"{name} has not been downloaded. Run: clinhelpers models fetch {name}")
    return Checkpoint(name, snapshot, snapshot.name)


def _missing_file(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    if not any(_has_weights(folder, name) for name in _WEIGHTS):
        return " or ".join(_WEIGHTS)
    if not any(any(folder.glob(pattern)) for pattern in _VOCABULARIES):
        return "tokenizer files"
    return None


def _has_weights(folder: Path, name: str) -> bool:
    index = folder / f"{name}.index.json"
    files = json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else [name]
    return all((folder / file).is_file() for file in files)


def _download(name: str) -> Path:
    try:
        files = [file.rfilename for file in hub.model_info(name, timeout=30).siblings or []]
        safe = any(re.fullmatch(r"model[^/]*\.safetensors", file) for file in files)
        wanted = [*_SMALL_FILES, "model*.safetensors" if safe else "pytorch_model*.bin"]
        snapshot = Path(hub.snapshot_download(name, allow_patterns=wanted, ignore_patterns=["*/*"]))
    except Exception as error:  # The Hub's client raises its HTTP library's errors as well as its own.
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"HTTP {status}" if status else type(error).__name__
        page = f"https://huggingface.co/{name}"
        access = f"log in at {page}, accept its terms, and run `hf auth login` or set HF_TOKEN"
        if isinstance(error, GatedRepoError):
            problem = f"is gated: {access}"
        else:
            advice = f"If it is gated, {access}" if status in (401, 403) else f"Check the id at {page}"
            problem = f"could not be downloaded ({cause}). {advice}"
        raise Unavailable(f"{name} {problem}. Or give the folder of a copy.") from None
    if missing := _missing_file(snapshot):
        raise Unavailable(f"{name} is not a checkpoint in transformers' format: it has no {missing}.")
    return snapshot

"""Finding a checkpoint's files, without the network when they are already here."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import huggingface_hub
from transformers import AutoConfig, BertConfig

from clinhelpers.encoder import hub
from clinhelpers.encoder.module_files import MODULES, WEIGHTS, Module, list_modules, read_settings
from clinhelpers.errors import SettingError, Unavailable, is_quotable
from clinhelpers.paths import PathLike, models_folder

REVISION = "revision"  # The file that says which one a fetched copy is.
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_VOCABULARIES = ("tokenizer.json", "vocab.txt", "vocab.json", "*.model")
# These count positions from the padding token's id plus one.
_SHIFTED_POSITIONS = {"roberta", "xlm-roberta", "camembert", "longformer", "mpnet"}


@dataclass(frozen=True)
class Checkpoint:
    name: str
    folder: Path
    revision: str | None = None  # None for a user's folder.
    may_download: bool = field(default=True, compare=False)

    @cached_property
    def identity(self) -> str:
        """The Hub revision, or a digest of a folder's content."""
        if self.revision:
            return self.revision
        digest = hashlib.sha256()
        for name in _files_in(self.folder, [".", *self.module_folders]):
            with (self.folder / name).open("rb") as file:
                digest.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    @cached_property
    def config(self) -> Any:
        settings = read_settings(self.folder / "config.json")
        if self._is_misnamed_bert(settings):
            return BertConfig(**settings | {"model_type": "bert"})
        try:
            return AutoConfig.from_pretrained(self.folder, trust_remote_code=False)
        except (OSError, ValueError) as error:
            cause = str(error).splitlines()[0]
            raise Unavailable(f"{self.name} cannot be loaded by stock transformers: {cause}") from None

    def _is_misnamed_bert(self, settings: dict[str, Any]) -> bool:
        # BioBERT v1.1 and ZEN are older than model_type. If the weights are no BERT's, loading them fails.
        if "model_type" not in settings:
            is_plain = "type_vocab_size" in settings and "auto_map" not in settings
            return is_plain and (self.folder / "vocab.txt").is_file()
        # Chinese "RoBERTa" checkpoints are BERTs that were trained like RoBERTa, whatever their file says.
        is_roberta = any(name.startswith("Roberta") for name in settings.get("architectures") or ())
        return settings["model_type"] == "roberta" and self.has_word_pieces_only and not is_roberta

    @cached_property
    def modules(self) -> list[Module]:
        """The steps from a text to its vector, if this is a sentence-transformers checkpoint."""
        return list_modules(self.folder)

    @property
    def module_folders(self) -> list[str]:
        return [module.folder for module in self.modules if module.folder]

    def find_modules(self) -> Path:
        """The folder that holds the modules' sub-folders. They are downloaded if a copy lacks them.

        Only a text's vector needs them, so fine-tuning such a copy makes no connection.
        """
        if not (missing := self._missing_module_file(self.folder)):
            return self.folder
        lack = f"{self.name} lacks {missing}, which its vectors need"
        if self.revision is None:
            raise Unavailable(
                f"{lack}. Copy its sub-folders too, or remove {MODULES} to use the bare encoder."
            )
        cached = huggingface_hub.try_to_load_from_cache(self.name, missing, revision=self.revision)
        if isinstance(cached, str) and not self._missing_module_file(snapshot := Path(cached).parents[1]):
            return snapshot
        if not self.may_download:
            raise Unavailable(f"{lack}. Run: clinhelpers models fetch {self.name}")
        try:
            snapshot = hub.download(self.name, self.module_folders, self.revision)
        except Unavailable as error:
            raise Unavailable(f"{lack}. {error}") from None
        if missing := self._missing_module_file(snapshot):
            raise Unavailable(f"{self.name} has no {missing} on the Hub, and its vectors need that file.")
        return snapshot

    def copy_modules(self, target: Path) -> None:
        """Adds the modules' files that `target`, a copy of this checkpoint, does not have yet."""
        source = self.find_modules()
        for name in _files_in(source, self.module_folders):
            if not (path := target / name).exists():
                path.parent.mkdir(exist_ok=True)
                shutil.copyfile(source / name, draft := path.with_name(f".draft-{path.name}-part"))
                draft.rename(path)

    def _missing_module_file(self, root: Path) -> str | None:
        return next(filter(None, (module.missing_file(root) for module in self.modules)), None)

    @property
    def has_word_pieces_only(self) -> bool:
        return [name for name in _VOCABULARIES if any(self.folder.glob(name))] == ["vocab.txt"]

    @property
    def has_task_head(self) -> bool:
        """Whether it was already fine-tuned to tag or classify."""
        heads = ("ForTokenClassification", "ForSequenceClassification")
        return any(name.endswith(heads) for name in self.config.architectures or ())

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
        if _missing_file(folder) and not _missing_file(
            folder / "model"
        ):  # As `clinhelpers compare` saves it.
            folder /= "model"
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
        return Checkpoint(name, fetched.parent, fetched.read_text().strip(), download)
    cached = huggingface_hub.try_to_load_from_cache(name, "config.json")
    if isinstance(cached, str) and not _missing_file(Path(cached).parent):
        snapshot = Path(cached).parent
    elif folder.parent.is_dir():
        raise Unavailable(
            f"There is no folder {given}. As {folder.parent} is a folder, the Hub was not asked."
        )
    elif download:
        return _download(name)
    else:
        raise Unavailable(f"{name} has not been downloaded. Run: clinhelpers models fetch {name}")
    return Checkpoint(name, snapshot, snapshot.name, download)


def _download(name: str) -> Checkpoint:
    snapshot = hub.download(name)
    if missing := _missing_file(snapshot):
        raise Unavailable(f"{name} is not a checkpoint in transformers' format: it has no {missing}.")
    checkpoint = Checkpoint(name, snapshot, snapshot.name)
    if checkpoint.module_folders:
        hub.download(name, checkpoint.module_folders, checkpoint.revision)
    return checkpoint


def _missing_file(folder: Path) -> str | None:
    if not (folder / "config.json").is_file():
        return "config.json"
    if not any(_has_weights(folder, name) for name in WEIGHTS):
        return " or ".join(WEIGHTS)
    if not any(any(folder.glob(pattern)) for pattern in _VOCABULARIES):
        return "tokenizer files"
    return None


def _has_weights(folder: Path, name: str) -> bool:
    index = folder / f"{name}.index.json"
    files = read_settings(index)["weight_map"].values() if index.is_file() else [name]
    return all((folder / file).is_file() for file in files)


def _files_in(root: Path, folders: Iterable[str]) -> list[str]:
    """The settings, vocabularies and weights in these folders, relative to `root`."""
    patterns = (*hub.SMALL_FILES, hub.SAFETENSORS, hub.PICKLED)
    paths = {path for folder in folders for pattern in patterns for path in (root / folder).glob(pattern)}
    return [path.relative_to(root).as_posix() for path in sorted(paths)]

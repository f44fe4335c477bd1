"""The sub-folders in which a sentence-transformers checkpoint keeps its pooling and further layers."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from clinhelpers.errors import Unavailable

MODULES = "modules.json"
WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_CONFIG: tuple[str, ...] = ("config.json",)
# For each kind of module, the files that it needs, each with the names that it may have.
_NEEDED = {"Pooling": [_CONFIG], "Dense": [_CONFIG, WEIGHTS], "LayerNorm": [_CONFIG, WEIGHTS]}
_SUB_FOLDER = re.compile(r"\w[\w.-]*")


class Module(NamedTuple):
    kind: str  # The class's name if the library has it, and otherwise its whole import path.
    folder: str

    def missing_file(self, root: Path) -> str | None:
        for names in _NEEDED.get(self.kind, ()):
            if not any((root / self.folder / name).is_file() for name in names):
                return f"{self.folder}/{names[0]}"
        return None


def list_modules(folder: Path) -> list[Module]:
    """In the order in which they run. A checkpoint of any other kind has none."""
    kind = read_settings(folder / "config_sentence_transformers.json").get(
        "model_type", "SentenceTransformer"
    )
    if kind != "SentenceTransformer":  # Its modules give a pair's score, or a vector for each token.
        return []
    try:
        modules = [
            Module(re.sub(r"^sentence_transformers\.(\w+\.)*", "", entry["type"]), entry["path"])
            for entry in read_settings(folder / MODULES)
        ]
        if all(_SUB_FOLDER.fullmatch(module.folder) for module in modules if module.folder):
            return modules
    except (KeyError, TypeError):
        pass
    raise Unavailable(f"{folder / MODULES} must give each module a type, and a sub-folder as its path.")


def read_settings(path: Path) -> Any:
    """The content of a JSON file, or no settings if there is no such file."""
    try:
        return json.loads(path.read_bytes()) if path.is_file() else {}
    except ValueError:
        raise Unavailable(f"{path} is not valid JSON. Copy or download it again.") from None

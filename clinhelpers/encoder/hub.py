"""Downloading a checkpoint's files from the Hugging Face Hub, and saying why that failed."""

import glob
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import huggingface_hub as hub
from huggingface_hub.errors import (
    GatedRepoError,
    LocalEntryNotFoundError,
    OfflineModeIsEnabled,
    RepositoryNotFoundError,
)

from clinhelpers.errors import Unavailable

SMALL_FILES = ("*.json", "*.txt", "*.model")
SAFETENSORS, PICKLED = "model*.safetensors", "pytorch_model*.bin"
_LOG_IN = "run `hf auth login` or set HF_TOKEN"


def download(name: str, folders: Sequence[str] = (".",), revision: str | None = None) -> Path:
    """Fetches the settings, vocabularies and weights in these folders, and returns the snapshot."""
    try:
        listed = hub.model_info(name, revision=revision, timeout=30).siblings or []
        paths = [PurePosixPath(file.rfilename) for file in listed]
        wanted = [path for folder in folders for path in _needed(paths, folder)]
        patterns = [glob.escape(str(path)) for path in wanted]
        return Path(hub.snapshot_download(name, revision=revision, allow_patterns=patterns))
    except Exception as error:  # The Hub's client raises its HTTP library's errors as well as its own.
        raise Unavailable(f"{name} {_explain(name, error)}. Or give the folder of a copy.") from None


def _needed(paths: Sequence[PurePosixPath], folder: str) -> list[PurePosixPath]:
    inside = [path for path in paths if path.parent == PurePosixPath(folder)]
    weights = SAFETENSORS if any(path.match(SAFETENSORS) for path in inside) else PICKLED
    return [path for path in inside if any(map(path.match, (*SMALL_FILES, weights)))]


def _explain(name: str, error: BaseException) -> str:
    if isinstance(error, LocalEntryNotFoundError):  # The client looked in its cache after another error.
        error = error.__cause__ or error
    status, page = (
        getattr(getattr(error, "response", None), "status_code", None),
        f"https://huggingface.co/{name}",
    )
    if isinstance(error, OfflineModeIsEnabled):
        return (
            "has not been downloaded, and offline mode is on. Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE, "
            f"or run `clinhelpers models fetch {name}` on a machine that is online"
        )
    if isinstance(error, GatedRepoError):
        return f"is gated: log in at {page}, accept its terms, and {_LOG_IN}"
    # To a user who is not logged in, the Hub answers 401 for a model that does not exist.
    if isinstance(error, RepositoryNotFoundError) or status == 404:
        return f"was not found on the Hub. Check the id at {page}. If the model is private, {_LOG_IN}"
    if status:
        advice = {
            401: f"The Hub rejected your token. To give a valid one, {_LOG_IN}",
            403: "Your token may not read it, or a proxy refused the request",
            429: f"There were too many requests. Wait a few minutes, or {_LOG_IN} for a higher limit",
        }
        return f"could not be downloaded (HTTP {status}). {advice.get(status, 'Try again later')}"
    if isinstance(error, OSError) and error.filename:
        return (
            f"could not be stored ({error.strerror}). Set HF_HOME to a folder with room that you may write to"
        )
    return f"could not be downloaded ({type(error).__name__}). Check your connection, proxy and disk space"

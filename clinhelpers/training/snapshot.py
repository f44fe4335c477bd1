"""The state of a training after an epoch, from which it goes on as if it had never stopped."""

import json
import os
import shutil
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import Tensor

Tensors = dict[str, Tensor]
# Writing may take a tenth of the time, on a disk that takes 200 MB a second.
_BYTES_PER_SECOND_OF_TRAINING = 20e6


class Snapshot:
    def __init__(self, path: Path) -> None:
        self.path, self._last = path, time.monotonic()

    def load(self) -> tuple[Tensors, dict[str, Any]] | None:
        """None if there is none, or if it is damaged."""
        with suppress(OSError, safetensors.SafetensorError), safetensors.safe_open(self.path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            facts = file.metadata()["facts"]
            if file.metadata().get("checksum") == _checksum(tensors, facts):
                return tensors, json.loads(facts)
        return None

    def offer(self, tensors: Tensors, facts: dict[str, Any]) -> None:
        """Written if enough work has been done since the last one. A full disk does not stop the training."""
        size = sum(tensor.nbytes for tensor in tensors.values())
        if size > (time.monotonic() - self._last) * _BYTES_PER_SECOND_OF_TRAINING:
            return
        draft = self.path.with_name(f"{self.path.stem}-draft")
        try:
            draft.mkdir(exist_ok=True)
            own, text = (
                {name: t.detach().cpu().contiguous() for name, t in tensors.items()},
                json.dumps(facts),
            )
            metadata = {"facts": text, "checksum": _checksum(own, text)}
            safetensors.torch.save_file(own, draft / self.path.name, metadata)
            with (draft / self.path.name).open("r+b") as file:
                os.fsync(file.fileno())
            (draft / self.path.name).replace(self.path)
        except (OSError, safetensors.SafetensorError):
            pass
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        self._last = time.monotonic()


def _checksum(tensors: Tensors, facts: str) -> str:
    checksum = zlib.crc32(facts.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].numpy().reshape(-1).data, checksum)
    return str(checksum)


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def within(prefix: str, tensors: Tensors) -> Tensors:
    """The reverse of `under`."""
    start = f"{prefix}/"
    return {name.removeprefix(start): tensor for name, tensor in tensors.items() if name.startswith(start)}

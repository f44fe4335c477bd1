"""Choosing a device and a precision."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from clinhelpers.errors import SettingError
from clinhelpers.recipe import Precision

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str

    @classmethod
    def choose(cls, device: str = "auto", precision: Precision = "auto") -> "Hardware":
        found = find_device(device)
        return cls(found, _fastest_precision(found) if precision == "auto" else precision)

    def pack_tokens(self, training: bool) -> int:
        """Tokens per forward pass: enough to fill the device, with room for a base model's gradients."""
        if self.device.type == "cuda":
            return 8192
        # Larger activations go back to the system after each layer, and mapping them again is slow.
        return 2048 if training else 1024

    @property
    def segment_tokens(self) -> int:
        """Short sequences share one masked attention call up to this size. GPUs pay mostly per call."""
        return 0 if self.device.type == "cpu" else 2048

    def autocast(self) -> torch.autocast:
        half = self.precision != "fp32"
        return torch.autocast(self.device.type, _DTYPES[self.precision] if half else None, enabled=half)

    def loss_scaler(self) -> torch.amp.GradScaler:
        return torch.amp.GradScaler(self.device.type, enabled=self.precision == "fp16")

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """Seeds torch inside the block and leaves the caller's random state as it was."""
        devices = [] if self.device.type == "cpu" else [self.device.index or 0]
        with torch.random.fork_rng(devices, device_type=self.device.type if devices else "cuda"):
            torch.manual_seed(seed)
            yield

    def describe(self) -> dict[str, str | int]:
        on_cuda = self.device.type == "cuda"
        return {
            "device": self.device.type,
            "device_name": torch.cuda.get_device_name(self.device) if on_cuda else platform.machine(),
            "threads": torch.get_num_threads(),
            "precision": self.precision,
        }


def find_device(name: str) -> torch.device:
    """CUDA, then MPS, then the CPU for "auto". A device asked for by name must be there."""
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        name = next(kind for kind, count in counts.items() if count)
    kind, _, index = str(name).lower().partition(":")
    if kind not in counts or not (index or "0").isdecimal():
        raise SettingError(f"Unknown device {name!r}. Choose from: auto, cpu, cuda, cuda:N, mps.")
    if int(index or 0) >= counts[kind]:
        raise SettingError(
            f"Device {name} was asked for, but torch {torch.__version__} finds {counts[kind]} {kind} "
            "device(s) here. Use device='auto' to run on what there is."
        )
    return torch.device(kind, int(index or 0)) if kind == "cuda" else torch.device(kind)


def _fastest_precision(device: torch.device) -> str:
    if device.type != "cuda":
        return "fp32"
    # Tensor cores came with compute capability 7, and native bf16 with 8.
    major, _ = torch.cuda.get_device_capability(device)
    return "bf16" if major >= 8 else "fp16" if major == 7 else "fp32"

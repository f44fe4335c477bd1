"""Choosing a device and a precision, and what follows from them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import torch
from torch import Tensor

from clinhelpers.encoder.cpu import has_bf16
from clinhelpers.encoder.gpus import why_unusable
from clinhelpers.errors import SettingError
from clinhelpers.recipe import Recipe

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_HOST_ACTIVATION_BYTES = 4 * 10**9


@dataclass(frozen=True)
class Hardware:
    """Attributes:
    precision: That of prediction and embedding.
    training_precision: The same on a GPU. A CPU with bf16 trains in that, and still predicts in fp32.
    """

    device: torch.device
    precision: str
    training_precision: str
    flash: bool = False
    wanted_pack: int | None = None

    @classmethod
    def choose(cls, device: str = "auto", recipe: Recipe | None = None) -> "Hardware":
        found, recipe = find_device(device), recipe or Recipe()
        # Tensor cores came with compute capability 7; native bf16 and flash attention with 8.
        major = torch.cuda.get_device_capability(found)[0] if found.type == "cuda" else 0
        fastest = "bf16" if major >= 8 else "fp16" if major == 7 else "fp32"
        precision = fastest if recipe.precision == "auto" else recipe.precision
        flash = major >= 8 and precision != "fp32" and recipe.attention == "auto"
        trains_in_bf16 = recipe.precision == "auto" and found.type == "cpu" and has_bf16()
        return cls(found, precision, "bf16" if trains_in_bf16 else precision, flash, recipe.pack_tokens)

    def for_fine_tuning(self) -> "Hardware":
        """On a CPU the recipe sets the precision of training alone: a run scores as its saved model does."""
        return replace(self, precision="fp32") if self.on_cpu else self

    @property
    def on_cuda(self) -> bool:
        return self.device.type == "cuda"

    @property
    def on_cpu(self) -> bool:
        return self.device.type == "cpu"

    @property
    def dtype(self) -> torch.dtype:
        return _DTYPES[self.precision]

    def pack_tokens(self, training: bool) -> int:
        """Tokens per forward pass: enough to fill the device."""
        if self.on_cuda:
            return 32768
        # Larger activations go back to the system after each layer, and mapping them again is slow.
        return 2048 if training else 512

    @property
    def segment_tokens(self) -> int:
        """Short sequences share one masked attention call up to this size. GPUs pay mostly per call."""
        return 0 if self.on_cpu else 2048

    @property
    def steps_between_checks(self) -> int:
        """Reading a loss makes the host wait for the GPU, which then waits for the next batch."""
        return 1 if self.on_cpu else 50

    @property
    def optimizer_clips(self) -> bool:
        """Whether fused AdamW divides the gradient by `grad_scale`. On MPS it did not before torch 2.13."""
        return self.on_cpu or self.on_cuda

    def activation_budget(self, parameters: int) -> int:
        """Bytes for activations in training. It goes by the device's size, so that a run is repeatable."""
        if not self.on_cuda:
            return _HOST_ACTIVATION_BYTES
        size = torch.cuda.get_device_properties(self.device).total_memory
        allowed = size * torch.cuda.get_per_process_memory_fraction(self.device)
        # Weights, their half-precision copies, gradients and Adam's two moments.
        return max(int(0.7 * allowed) - 18 * parameters, 10**9 // 2)

    def send(self, array: np.ndarray) -> Tensor:
        """Copies to the device without waiting for the work that is queued there."""
        source = torch.from_numpy(array)
        source = source.pin_memory() if self.on_cuda else source
        return source.to(self.device, non_blocking=self.on_cuda)

    def wait(self) -> None:
        if not self.on_cpu:
            torch.accelerator.synchronize(self.device)

    def autocast(self) -> torch.autocast:
        half = self.precision != "fp32"
        return torch.autocast(self.device.type, self.dtype if half else None, enabled=half)

    def loss_scaler(self) -> torch.amp.GradScaler:
        return torch.amp.GradScaler(self.device.type, enabled=self.training_precision == "fp16")

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        """Seeds torch inside the block and leaves the caller's random state as it was."""
        devices = [] if self.on_cpu else [self.device.index or 0]
        with torch.random.fork_rng(devices, device_type=self.device.type if devices else "cuda"):
            torch.manual_seed(seed)
            yield

    def describe(self) -> dict[str, str | int]:
        return {
            "device": self.device.type,
            "device_name": torch.cuda.get_device_name(self.device)
            if self.on_cuda
            else torch.cpu.get_capabilities()["cpu_name"],
            "threads": torch.get_num_threads(),
            "precision": self.precision,
        }


def find_device(name: str) -> torch.device:
    """CUDA, then MPS, then the CPU for "auto". A device asked for by name must be there, and work."""
    counts = {"cuda": torch.cuda.device_count(), "mps": int(torch.backends.mps.is_available()), "cpu": 1}
    if name == "auto":
        faults = [why_unusable(index) for index in range(counts["cuda"])]
        if None in faults:
            return torch.device("cuda", faults.index(None))
        if faults:
            _say_once(f"The GPU cannot be used, so this runs on the CPU. {faults[0]}")
        return torch.device("mps" if counts["mps"] else "cpu")
    kind, _, index = str(name).lower().partition(":")
    if kind not in counts or not (index or "0").isdecimal():
        raise SettingError(f"Unknown device {name!r}. Choose from: auto, cpu, cuda, cuda:N, mps.")
    if int(index or 0) >= counts[kind]:
        raise SettingError(
            f"Device {name} was asked for, but torch {torch.__version__} finds {counts[kind]} {kind} "
            "device(s) here. Use device='auto' to run on what there is."
        )
    if kind == "cuda" and (fault := why_unusable(int(index or 0))):
        raise SettingError(f"Device {name} cannot be used. {fault}")
    return torch.device(kind, int(index or 0)) if kind == "cuda" else torch.device(kind)


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)

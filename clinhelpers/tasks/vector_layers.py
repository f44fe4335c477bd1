"""The poolings and further layers of sentence-transformers, rebuilt from their files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from clinhelpers.encoder.module_files import WEIGHTS, read_settings
from clinhelpers.errors import Unavailable


def pool(
    states: Tensor,
    lengths: np.ndarray,
    poolings: Sequence[str],
    skip: int,
    send: Callable[[np.ndarray], Tensor],
) -> Tensor:
    """A row for each of the sequences that lie end to end in `states`, without its first `skip` tokens."""
    owners = np.arange(len(lengths)).repeat(lengths)
    positions = np.arange(len(states)) - (lengths.cumsum() - lengths)[owners]
    kept = positions >= skip
    counts = np.bincount(owners, kept).clip(min=1)[owners]
    ranks = kept * (positions + 1)
    weights = {
        "first": positions == skip,
        "last": positions == lengths[owners] - 1,
        "mean": kept / counts,
        "mean-sqrt": kept / np.sqrt(counts),
        "weighted-mean": ranks / np.bincount(owners, ranks).clip(min=1)[owners],
    }
    zeros, index = states.new_zeros(len(lengths), states.shape[1]), send(owners)

    def pooled(name: str) -> Tensor:
        if name == "max":
            candidates = states.masked_fill(send(~kept)[:, None], -torch.inf)
            return zeros.scatter_reduce(
                0, index[:, None].expand_as(states), candidates, "amax", include_self=False
            )
        return zeros.index_add(0, index, states * send(weights[name].astype(np.float32))[:, None])

    return torch.cat(list(map(pooled, poolings)), 1)


def load_layers(layers: Sequence[tuple[str, Path]]) -> nn.Module:
    """Takes each layer's kind and folder, and returns them as one module on the CPU."""
    with torch.random.fork_rng(devices=[]):  # A new layer draws weights, which are then replaced.
        return nn.Sequential(*(_load_layer(kind, folder) for kind, folder in layers)).eval()


# The attributes of these classes are named as in the library's files of weights.
class _Dense(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        sizes = settings["in_features"], settings["out_features"]
        self.linear = nn.Linear(*sizes, bias=settings.get("bias", True))
        self.activation_function = _activation(settings.get("activation_function", "torch.nn.Tanh"))
        self.residual: nn.Module | None = None
        if settings.get("use_residual"):
            self.residual = nn.Identity() if sizes[0] == sizes[1] else nn.Linear(*sizes, bias=False)

    def forward(self, vectors: Tensor) -> Tensor:
        output = self.activation_function(self.linear(vectors))
        return output if self.residual is None else output + self.residual(vectors)


class _LayerNorm(nn.Module):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(settings["dimension"])

    def forward(self, vectors: Tensor) -> Tensor:
        return self.norm(vectors)


class _Normalize(nn.Module):
    def forward(self, vectors: Tensor) -> Tensor:
        return nn.functional.normalize(vectors)


def _load_layer(kind: str, folder: Path) -> nn.Module:
    if kind == "Normalize":
        return _Normalize()
    settings, (safe, pickled) = read_settings(folder / "config.json"), (folder / name for name in WEIGHTS)
    try:
        if {settings.get(f"module_{end}_name") for end in ("input", "output")} - {None, "sentence_embedding"}:
            raise ValueError("it works on something other than the text's vector")
        layer = _Dense(settings) if kind == "Dense" else _LayerNorm(settings)
        layer.load_state_dict(
            safetensors.torch.load_file(safe)
            if safe.is_file()
            else torch.load(pickled, "cpu", weights_only=True)
        )
    except Exception as error:  # Each weight format has error classes of its own.
        cause = str(error).partition("\n")[0]
        raise Unavailable(f"The {kind} layer in {folder} cannot be loaded: {cause}") from error
    return layer


def _activation(path: str) -> nn.Module:
    """Looks the name up in torch.nn. It never imports what a checkpoint names."""
    activation = getattr(nn, path.rpartition(".")[2], None) if path.startswith("torch.nn.") else None
    if not (isinstance(activation, type) and issubclass(activation, nn.Module)):
        raise ValueError(f"its activation, {path}, is not one of torch.nn's")
    return activation()

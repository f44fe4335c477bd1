"""Whether torch can run on a GPU that it counts, and if not, what to install."""

import re
import warnings

import torch

_WHERE = "pytorch.org/get-started lists the builds."


def why_unusable(index: int) -> str | None:
    """None if this CUDA device works with the installed torch."""
    build = f"torch {torch.__version__} (CUDA {torch.version.cuda})"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch warns of both faults at length.
        if not torch.cuda.is_available():
            return (
                f"{build} cannot start CUDA, most often because the NVIDIA driver is too old for it. Update "
                "the driver, or install a torch build for the CUDA version that nvidia-smi shows, or for "
                f"an earlier one. {_WHERE}"
            )
        card, name = torch.cuda.get_device_capability(index), torch.cuda.get_device_name(index)
    found = (re.match(r"(sm|compute)_(\d+)(\d)", own) for own in torch.cuda.get_arch_list())
    kernels = [(match[1], (int(match[2]), int(match[3]))) for match in found if match]
    # Machine code runs within its own generation, and PTX on every later one too. ROCm lists neither.
    if not kernels or any(
        made <= card and (kind == "compute" or made[0] == card[0]) for kind, made in kernels
    ):
        return None
    is_old = card < min(made for _, made in kernels)
    wanted = "torch's CUDA 12.6 build (cu126)" if is_old else "a torch build for a newer CUDA version"
    which = f"{name} (compute capability {card[0]}.{card[1]})"
    return f"{build} has no kernels for the {which}. Install {wanted}. {_WHERE}"

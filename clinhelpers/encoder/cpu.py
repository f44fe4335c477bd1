"""What this CPU is good at. Its features decide and never a timing, so that a run repeats exactly."""

import torch


def has_bf16() -> bool:
    """Whether it multiplies bf16 natively. Emulated bf16 is slower than fp32."""
    return _uses("avx512_bf16")


def has_vnni() -> bool:
    """Whether it adds up products of 8-bit integers in 32 bits, so that they cannot overflow."""
    return _uses("avx512_vnni")


def gains_from_onednn() -> bool:
    """True for AMD from Zen 4 on, where MKL, torch's usual library for fp32, leaves AVX-512 unused."""
    is_amd = _uses("sse4a")
    return is_amd and has_bf16() and not _uses("amx_bf16")


def _uses(feature: str) -> bool:
    is_enabled = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()
    return is_enabled and bool(torch.cpu.get_capabilities().get(feature))

"""Which matrix multiplication kernels suit this CPU. Its features decide, so that a run repeats exactly."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

_lock, _open_blocks, _earlier_setting = threading.Lock(), 0, "none"


def has_bf16() -> bool:
    """Whether the CPU multiplies bf16 natively. Emulated bf16 is slower than fp32."""
    uses_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.backends.mkldnn.is_available()
    return uses_avx512 and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def gains_from_onednn() -> bool:
    """True on AMD CPUs from Zen 4 on, where MKL, torch's default for fp32, leaves AVX-512 unused."""
    features = torch.cpu.get_capabilities()
    is_amd = bool(features.get("sse4a"))
    return has_bf16() and is_amd and not features.get("amx_bf16")


@contextmanager
def onednn_for_fp32() -> Iterator[None]:
    """Sends fp32 matrix multiplication to oneDNN.

    torch does that once bf16 arithmetic is allowed. oneDNN takes up the permission only on CPUs with AMX, so
    elsewhere the results stay fp32, which the check at load time confirms. The setting belongs to the whole
    process, so it is restored when the last block ends, in whichever thread.
    """
    global _open_blocks, _earlier_setting
    matmul = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    with _lock:
        if not _open_blocks:
            _earlier_setting, matmul.fp32_precision = matmul.fp32_precision, "bf16"
        _open_blocks += 1
    try:
        yield
    finally:
        with _lock:
            _open_blocks -= 1
            if not _open_blocks:
                matmul.fp32_precision = _earlier_setting

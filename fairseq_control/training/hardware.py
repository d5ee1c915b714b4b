"""Choices that depend on the machine."""

import ctypes
import platform
from functools import cache

import torch


@cache
def has_fast_bfloat16(device: torch.device) -> bool:
    """True only where instructions exist: emulated bfloat16 is up to ten times slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # oneDNN also says yes to plain AVX-512, on which it emulates. It says no if the user capped its ISA.
    return (
        device.type == "cpu"
        and torch.cpu._is_avx512_bf16_supported()
        and torch.backends.mkldnn.is_available()
        and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


@cache
def keep_freed_memory() -> None:
    """glibc returns large blocks to the system at once, so each step would fault all its pages in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        libc = ctypes.CDLL(None)
        libc.mallopt(trim_threshold, 1 << 30)
        libc.mallopt(mmap_threshold, 1 << 25)  # the largest that it accepts

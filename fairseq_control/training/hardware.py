"""Whether a device is fast in bfloat16."""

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

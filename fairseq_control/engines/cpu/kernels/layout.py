"""What the kernels and their callers agree on: the CPU's instructions, and the layout of a packed matrix."""

import os
from contextlib import suppress
from functools import cache

from llvmlite import binding

from data_prep.common.errors import InputError

# A matrix is packed in panels of 16 outputs. Each cache line of a panel holds one float32 weight of each
# output, or four consecutive int8 weights.
PANEL = 16
INPUT_MULTIPLE, OUTPUT_MULTIPLE = 8, 2 * PANEL  # a matrix is padded to these
LOGIT_BLOCK = 256  # logits are summed in blocks of this size, so the sum does not depend on the batch

ACTIVATIONS = ("relu", "gelu", "gelu_tanh", "silu")
INSTRUCTIONS_VARIABLE = "FAIRSEQ_CONTROL_INSTRUCTIONS"


@cache
def host_features() -> str:
    """In LLVM's notation. Empty on a system where LLVM knows only the CPU's name."""
    with suppress(RuntimeError):
        return binding.get_host_cpu_features().flatten()
    return ""


def supported_instructions() -> list[str]:
    """The ways to multiply bytes that this CPU has, fastest first."""
    features = host_features().split(",")
    has = {
        "avx512_vnni": "+avx512vnni" in features,
        "avx2": "+avx2" in features,
        "neon_dot": "+dotprod" in features or binding.get_host_cpu_name().startswith("apple-m"),
        "portable": True,
    }
    return [name for name, is_there in has.items() if is_there]


def chosen_instructions() -> str:
    supported = supported_instructions()
    chosen = os.environ.get(INSTRUCTIONS_VARIABLE) or supported[0]
    if chosen not in supported:
        raise InputError(f"{INSTRUCTIONS_VARIABLE} is {chosen!r}, and this CPU has: {', '.join(supported)}")
    return chosen

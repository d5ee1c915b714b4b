"""The kernels' decorator, and scalar functions in a form that the compiler can vectorise."""

from typing import Any

import numpy as np
from numba import float32, int32, njit, types, uint16, uint32
from numba.extending import overload

# Sums may be reordered, which vectorises them. Infinities stay meaningful, and nothing raises or allocates.
OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "nnan"},
    "error_model": "numpy",
    "boundscheck": False,
    "no_cpython_wrapper": True,
    "_nrt": False,
}
kernel = njit(forceinline=True, no_cfunc_wrapper=True, **OPTIONS)

# A polynomial for 2 ** x from -0.5 to 0.5, highest power first. Its relative error is under 3e-7.
POWERS_OF_TWO = tuple(np.float32(x) for x in (1.339086e-3, 9.676032e-3, 5.550357e-2, 0.2402211, 0.6931472, 1))


@kernel
def exp(x: float) -> float:
    """For x up to 88. The C library's version would be called for each element."""
    power = max(x, float32(-87)) * float32(1 / np.log(2))
    whole, result = np.rint(power), float32(0)
    for coefficient in POWERS_OF_TWO:
        result = result * (power - whole) + coefficient
    return result * np.int32((int32(whole) + 127) << 23).view(np.float32)


def widened(x: Any) -> float:
    """A stored key or value as float32. It is stored as float32, or as bfloat16 in a uint16."""
    raise NotImplementedError("only a kernel can call this")


def narrowed(x: float, like: Any) -> Any:
    """The inverse of `widened`, for the array `like`."""
    raise NotImplementedError("only a kernel can call this")


@overload(widened, jit_options={"forceinline": True})
def _widened(x):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202 (numba compares the signatures)
    return (lambda x: x) if x == types.float32 else (lambda x: np.uint32(uint32(x) << 16).view(np.float32))


@overload(narrowed, jit_options={"forceinline": True})
def _narrowed(x, like):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202
    if like.dtype == types.float32:
        return lambda x, like: x
    return lambda x, like: uint16(uint32(np.float32(x).view(np.uint32) + 0x8000) >> 16)

"""Single passes over long vectors, where numpy would take several."""

import numpy as np

from qcs.arrays import Array
from qcs.kernels.compiler import allocating_kernel, kernel


@allocating_kernel
def combine(p: float, a: Array, q: float, b: Array, s: float, c: Array) -> Array:
    """p·a + q·b + s·c."""
    out = np.empty(len(a))
    for i in range(len(a)):
        out[i] = p * a[i] + q * b[i] + s * c[i]
    return out


@kernel
def inner(a: Array, a0: Array, b: Array, b0: Array) -> float:
    """⟨a − a0, b − b0⟩."""
    total = 0.0
    for i in range(len(a)):
        total += (a[i] - a0[i]) * (b[i] - b0[i])
    return total

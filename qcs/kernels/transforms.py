"""The parts of a subsampled fast transform."""

import numpy as np

from qcs.arrays import Array, Indices
from qcs.kernels.compiler import allocating_kernel, kernel

_BLOCK = 2**12  # entries that stay in the first-level cache


@allocating_kernel
def scatter(x: Array, indices: Indices, signs: Array, size: int) -> Array:
    """Zeros, with signs·x at ``indices``."""
    filled = np.zeros(size)
    for i in range(len(x)):
        filled[np.uintp(indices[i])] = signs[i] * x[i]
    return filled


@allocating_kernel
def select(x: Array, indices: Indices, signs: Array) -> Array:
    """signs·x[indices]."""
    chosen = np.empty(len(signs))
    for i in range(len(signs)):
        chosen[i] = signs[i] * x[np.uintp(indices[i])]
    return chosen


@kernel
def hadamard(x: Array) -> None:
    """Multiply ``x``, whose length is a power of 2, by Sylvester's ±1 matrix in place."""
    block = min(len(x), _BLOCK)
    for start in range(0, len(x), block):
        _levels(x[start : start + block], 1)
    _levels(x, block)


@kernel
def _levels(x: Array, span: int) -> None:
    """The butterflies from ``span`` up, two levels in each pass."""
    n = len(x)
    while 4 * span <= n:
        if span < 8:  # too short to vectorise, so taking slices would not pay
            for start in range(0, n, 4 * span):
                for i in range(start, start + span):
                    j, k, last = i + span, i + 2 * span, i + 3 * span
                    x[i], x[j], x[k], x[last] = _butterfly(x[i], x[j], x[k], x[last])
        else:
            for start in range(0, n, 4 * span):
                a, b = x[start : start + span], x[start + span : start + 2 * span]
                c, d = x[start + 2 * span : start + 3 * span], x[start + 3 * span :]
                for i in range(span):
                    a[i], b[i], c[i], d[i] = _butterfly(a[i], b[i], c[i], d[i])
        span *= 4
    if span < n:
        a, b = x[:span], x[span:]
        for i in range(span):
            a[i], b[i] = a[i] + b[i], a[i] - b[i]


@kernel
def _butterfly(a: float, b: float, c: float, d: float) -> tuple[float, float, float, float]:
    return (a + b) + (c + d), (a - b) + (c - d), (a + b) - (c + d), (a - b) - (c - d)

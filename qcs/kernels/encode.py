"""The cell of each of many values: a uniform look-up grid, then a short exact search."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qcs.arrays import Array
from qcs.kernels.compiler import allocating_kernel, kernel

Codes = NDArray[np.unsignedinteger[Any]]

_BLOCK = 256  # values that pass through each stage together
_CALL = 2**22  # values in one call of a kernel
_FEW = 7  # thresholds; comparing a vector of values with them all beats looking each value up
_SLOTS = 8  # of the grid, for each threshold; Lloyd-Max then has at most one in a slot


def encode(thresholds: Array, values: Array, dtype: np.dtype[Any]) -> Codes | None:
    """How many ``thresholds`` are at or below each value; ``None`` if any value is NaN."""
    if values.ndim > 1 and values.T.flags.c_contiguous and not values.flags.c_contiguous:
        turned = encode(thresholds, values.T, dtype)
        return None if turned is None else turned.T
    # No value, not even infinity, is at or above the NaN that pads the thresholds.
    padded = np.r_[thresholds, np.full(2 * len(thresholds) + _FEW, np.nan)]
    function: Any = _compare
    grid: tuple[Any, ...] = ()
    if len(thresholds) > _FEW:
        function, grid = _look_up, _grid(thresholds)
    flat, codes = values.ravel(), np.empty(values.size, dtype)
    for start in range(0, len(flat), _CALL):
        if function(flat[start : start + _CALL], codes[start : start + _CALL], padded, *grid):
            return None
    return codes.reshape(values.shape)


def _grid(thresholds: Array) -> tuple[float, float, Codes, int]:
    """Its origin and density, the thresholds before each slot, and the search's first stride.

    Thresholds and values get their slots from one non-decreasing function. However that rounds,
    a threshold in an earlier slot is below the value, and one in a later slot is above it.
    """
    size, origin = _SLOTS * len(thresholds), float(thresholds[0])
    density = size / (float(thresholds[-1]) - origin)
    slots = np.empty(len(thresholds), np.uint32)
    _locate(thresholds.copy(), slots, origin, density, size)
    crowd = np.bincount(slots, minlength=size)
    first = (np.cumsum(crowd) - crowd).astype(np.uint32)
    return origin, density, first, 1 << (int(crowd.max()).bit_length() - 1)


@kernel
def _compare(values: Array, codes: Codes, thresholds: Array) -> bool:
    a, b, c, d, e, f, g = thresholds[:_FEW]
    missing = False
    for i in range(len(values)):
        x = values[i]
        codes[i] = (x >= a) + (x >= b) + (x >= c) + (x >= d) + (x >= e) + (x >= f) + (x >= g)
        missing |= x != x
    return missing


@kernel
def _locate(values: Array, slots: Codes, origin: float, density: float, size: int) -> bool:
    missing, last = False, size - 1.0
    for i in range(len(values)):
        place = (values[i] - origin) * density
        place = place if place > 0 else 0.0  # also where it is 0·∞
        slots[i] = np.int32(place if place < last else last)
        missing |= values[i] != values[i]
    return missing


@allocating_kernel
def _look_up(
    values: Array,
    codes: Codes,
    thresholds: Array,
    origin: float,
    density: float,
    first: Codes,
    longest: int,
) -> bool:
    found = np.empty(_BLOCK, np.uint32)
    for start in range(0, len(values), _BLOCK):
        block, out = values[start : start + _BLOCK], codes[start : start + _BLOCK]
        if _locate(block, found, origin, density, len(first)):
            return True
        if longest == 1:
            for i in range(len(block)):
                below = first[found[i]]
                out[i] = below + np.uint32(block[i] >= thresholds[below])
            continue
        for i in range(len(block)):
            found[i] = first[found[i]]
        stride = longest
        while stride:
            ahead = thresholds[stride - 1 :]
            for i in range(len(block)):
                found[i] += stride * (block[i] >= ahead[found[i]])
            stride //= 2
        for i in range(len(block)):
            out[i] = found[i]
    return False

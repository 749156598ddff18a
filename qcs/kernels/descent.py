"""Block coordinate descent on the squared and the square-root LASSO."""

import math

import numpy as np

from qcs.arrays import Array, Indices
from qcs.kernels.compiler import kernel

_NEAR = 0.9  # a block at 0 is swept again if its correlation is this close to its threshold


@kernel
def sweeps(
    columns: Array,
    starts: Indices,
    weights: Array,
    curvatures: Array,
    x: Array,
    r: Array,
    lam: float,
    floor: float,
    tol: float,
    limit: int,
) -> int:
    """Update ``x`` and its residual ``r`` for ½‖r‖² + T·Σ weights[g]·‖x_g‖, T = max(lam‖r‖, floor).

    It stops when no block is further than ``tol``·T from optimal, and returns the number of
    sweeps, at most ``limit``. ``curvatures`` holds a guess for each block, raised where too low.
    """
    count = len(weights)
    awake = np.empty(count, np.intp)
    step, image = np.empty(len(x)), np.empty(len(r))
    survey, size, relaxation = True, count, 1.0
    for sweep in range(limit):
        level = max(lam * math.sqrt(_dot(r, r)), floor)
        worst, kept, live = 0.0, 0, 0
        for position in range(count if survey else size):
            g = position if survey else awake[position]
            first, last = starts[g], starts[g + 1]
            rate = relaxation / curvatures[g]
            length = 0.0
            for j in range(first, last):
                step[j] = x[j] + rate * _dot(columns[j], r)
                length += step[j] * step[j]
            length, threshold = math.sqrt(length), rate * level * weights[g]
            if length > _NEAR * threshold:
                awake[kept] = g
                kept += 1
            shrink = 1 - threshold / length if length > threshold else 0.0
            live += last - first if shrink else 0
            moved = 0.0
            for j in range(first, last):
                step[j] = shrink * step[j] - x[j]
                moved += step[j] * step[j]
            if moved == 0:
                continue
            worst = max(worst, math.sqrt(moved) / (threshold or rate * level))
            if last - first == 1:
                _add(r, -step[first], columns[first])
            else:
                for i in range(len(r)):
                    image[i] = 0.0
                for j in range(first, last):
                    _add(image, step[j], columns[j])
                curvature = _dot(image, image) / moved
                if curvature * rate > 1.9:
                    curvatures[g] = curvature
                    continue
                _add(r, -1.0, image)
            for j in range(first, last):
                x[j] += step[j]
        if worst <= tol:
            return sweep + 1
        size, survey = kept, sweep % 8 == 7
        # Over-relaxation pays as the non-zeros near the number of measurements.
        relaxation = 1 + 0.7 * min(live / len(r), 1.0)
    return limit


@kernel
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def _add(target: Array, factor: float, source: Array) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]

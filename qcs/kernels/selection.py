"""Which blocks of columns join a working set."""

import math

import numpy as np

from qcs.arrays import Array, Indices
from qcs.kernels.compiler import allocating_kernel, kernel

_NEAR = 0.9  # blocks this close to the level are taken along, to save rounds


@kernel
def score(z: Array, members: Indices, starts: Indices, weights: Array, scores: Array) -> float:
    """Give each block the weight T below which ``z`` would move it from 0; return the largest.

    A block without a penalty gets a huge score, which does not count as the largest.
    """
    top = 0.0
    for g in range(len(weights)):
        size = abs(z[members[starts[g]]])
        if starts[g + 1] - starts[g] > 1:
            size = 0.0
            for j in range(starts[g], starts[g + 1]):
                size += z[members[j]] * z[members[j]]
            size = math.sqrt(size)
        scores[g] = size / max(weights[g], 1e-100)
        if weights[g] > 0:
            top = max(top, scores[g])
    return top


@allocating_kernel
def admit(
    scores: Array,
    level: float,
    most: int,
    members: Indices,
    starts: Indices,
    outside: Array,
    chosen: Indices,
    entries: Indices,
    count: int,
    size: int,
) -> tuple[float, int, int]:
    """If a block outside scores above ``level``, append up to ``most`` of the best to ``chosen``.

    Their members go to ``entries``. Returns that best score, and the two new lengths.
    """
    best, wanting = 0.0, np.empty(len(scores))
    for g in range(len(scores)):
        wanting[g] = scores[g] * outside[g]
        best = max(best, wanting[g])
    if best <= level:
        return best, count, size
    low, high, bar = max(_NEAR * level, 1e-30 * best), best, _NEAR * level
    for attempt in range(12):
        above = 0
        for g in range(len(scores)):
            above += wanting[g] > bar
        if above <= most and (attempt == 0 or 8 * above > 7 * most):
            break
        low, high = (max(bar, low), high) if above > most else (low, bar)
        bar = min(math.sqrt(low) * math.sqrt(high), best * (1 - 1e-15))
    last = count + 2 * most  # however many tie
    for g in range(len(scores)):
        if wanting[g] > bar and count < last:
            outside[g], chosen[count] = 0.0, g
            count += 1
            for j in range(starts[g], starts[g + 1]):
                entries[size] = members[j]
                size += 1
    return best, count, size

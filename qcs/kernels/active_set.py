"""An active-set method for the three forms of the ℓ1 LASSO, on a Gram matrix G.

The active columns ``order[:k]`` have fixed signs and the upper Cholesky factor R of G + εD, with
D the diagonal of G. That small ridge is a proximal term: it leaves the answer alone, and along
dependent columns it gives a long step that ends where an entry reaches 0, which is the simplex
method's pivot. The weight T of the squared form stays above a positive floor, so each round
lowers a convex objective, and ties cannot make it cycle.
"""

import math

import numpy as np

from qcs.arrays import Array, Indices
from qcs.kernels.compiler import kernel

SQUARED, SQUARE_ROOT, CONSTRAINED = 0, 1, 2
_BATCH = 32  # the most columns that enter in one round


def scratch_for(size: int) -> Array:
    """The room that `pivots` works in."""
    return np.empty((_BATCH + 6, max(size, _BATCH)))


@kernel
def pivots(
    gram: Array,
    factor: Array,
    order: Indices,
    k: int,
    signs: Array,
    weights: Array,
    slack: Array,
    x: Array,
    moved: Array,
    c: Array,
    energy: float,
    form: int,
    lam: float,
    floor: float,
    ridge: float,
    rank: int,
    limit: int,
    scratch: Array,
) -> tuple[int, int, float, bool]:
    """Pivot until ``x`` is optimal, or about ``limit`` times.

    ``c`` holds the correlations with the residual, and ``energy`` its squared norm. ``signs`` is
    0 off the active set. The change of x is added to ``moved``, free of x's rounding. Returns
    the new k, the number of pivots, T, and whether x is optimal.
    """
    size = len(x)
    direction, change, scores, carry = scratch[0], scratch[1, :size], scratch[2], scratch[3]
    rows, a, b = scratch[4:], scratch[4], scratch[5]
    entering, count, level = 0, 0, floor
    while True:
        # a = R⁻ᵀc and b = R⁻ᵀ(signed weights), so that the face's optimum at T is R⁻¹(a − Tb) away.
        for i in range(k + entering):
            j = order[i]
            a[i], b[i] = c[j], signs[j] * weights[j]
        _extend(gram, factor, order, k, entering, ridge, rows)
        k, count = k + entering, count + entering
        outside = max(energy - _dot(a[:k], a), 0.0)  # the part of ‖r‖² that this face cannot fit
        for j in range(size):
            change[j] = 0.0
        while True:
            norm = 0.0
            for i in range(k):
                norm += weights[order[i]] * abs(x[order[i]])
            level = _level(form, lam, floor, a[:k], b[:k], outside, norm)
            for i in range(k):
                direction[i] = a[i] - level * b[i]
            backward(factor, k, direction)
            reach, blocker = 1.0, -1
            for i in range(k):
                j = order[i]
                if weights[j] * signs[j] * direction[i] < 0 and abs(x[j]) < reach * abs(
                    direction[i]
                ):
                    reach, blocker = abs(x[j] / direction[i]), i
            for i in range(k - 1, -1, -1):
                a[i] -= reach * (a[i] - level * b[i])
            for i in range(k - 1, -1, -1):
                j, step = order[i], reach * direction[i]
                outward = weights[j] * signs[j] * direction[i] < 0
                if i == blocker or (outward and signs[j] * (x[j] + step) <= 0):
                    step, signs[j] = -x[j], 0.0
                    _remove(factor, order, k, i, a, b, carry)
                    k, count = k - 1, count + 1
                    outside += a[k] * a[k]
                x[j] += step
                change[j] += step
            if blocker < 0 or count >= limit:
                break
        for j in range(size):
            moved[j] += change[j]
        if count >= limit:
            return k, count, level, False

        energy = outside + _dot(a[:k], a)
        room = min(_BATCH, 4 + max(rank - k, 0) // 4)
        entering = 0
        for j in range(size):
            if signs[j]:
                c[j] = level * signs[j] * weights[j] + ridge * gram[j, j] * change[j]
                continue
            c[j] -= _dot(change, gram[j])
            excess = abs(c[j]) - level * weights[j] * (1 + 1e-12) - slack[j]
            if excess > 0:
                # Keep the steepest few, in descending order.
                score, i = excess / math.sqrt(gram[j, j]), entering
                entering = min(entering + 1, room)
                while i and scores[i - 1] < score:
                    if i < room:
                        scores[i], order[k + i] = scores[i - 1], order[k + i - 1]
                    i -= 1
                if i < room:
                    scores[i], order[k + i] = score, j
        if not entering:
            return k, count, level, True
        for i in range(k, k + entering):
            signs[order[i]] = math.copysign(1.0, c[order[i]])


@kernel
def _level(
    form: int, lam: float, floor: float, a: Array, b: Array, outside: float, norm: float
) -> float:
    """The T at which the squared form solves the given form on this face."""
    slope = _dot(b, b)
    if form == SQUARE_ROOT:
        # T = lam·‖r‖ with ‖r‖² = outside + T²·slope. Without a root, any rise in T descends.
        level = 4 * lam * math.sqrt(outside + _dot(a, a))
        if lam * lam * slope < 1:
            level = min(level, lam * math.sqrt(outside / (1 - lam * lam * slope)))
    elif form == CONSTRAINED:
        level = (norm + _dot(a, b) - lam) / slope if slope else 0.0
    else:
        level = lam
    return max(level, floor)


@kernel
def _extend(
    gram: Array, factor: Array, order: Indices, k: int, entering: int, ridge: float, rows: Array
) -> None:
    """Add columns to the factor, and apply its inverse transpose to the first two ``rows``."""
    for e in range(entering):
        source, row = gram[order[k + e]], rows[2 + e]
        for i in range(k + entering):
            row[i] = source[order[i]]
    forward(factor, k, rows[: 2 + entering])
    for e in range(entering):
        end, row = k + e, rows[2 + e]
        diagonal = row[end]
        pivot = math.sqrt(max(diagonal - _dot(row[:end], row), 0.0) + ridge * diagonal)
        for i in range(end):
            factor[i, end] = row[i]
        factor[end, end] = pivot
        for other in range(2 + entering):
            if other < 2 or other > 2 + e:
                rows[other, end] = (rows[other, end] - _dot(row[:end], rows[other])) / pivot


@kernel
def _remove(
    factor: Array, order: Indices, k: int, gone: int, a: Array, b: Array, carry: Array
) -> None:
    """Drop a column of the factor, and rotate it back to a triangle along with ``a`` and ``b``."""
    for i in range(gone + 1):
        row = factor[i, gone:k]
        for j in range(len(row) - 1):
            row[j] = row[j + 1]
    for j in range(gone + 1, k):
        carry[j] = factor[gone, j - 1]
    for i in range(gone + 1, k):
        upper, lower, target = carry[i:], factor[i, i:k], factor[i - 1, i - 1 :]
        length = math.sqrt(upper[0] * upper[0] + lower[0] * lower[0])
        cos, sin = upper[0] / length, lower[0] / length
        for j in range(len(lower)):
            target[j], upper[j] = cos * upper[j] + sin * lower[j], cos * lower[j] - sin * upper[j]
        a[i - 1], a[i] = cos * a[i - 1] + sin * a[i], cos * a[i] - sin * a[i - 1]
        b[i - 1], b[i] = cos * b[i - 1] + sin * b[i], cos * b[i] - sin * b[i - 1]
        order[i - 1] = order[i]


@kernel
def forward(factor: Array, k: int, rows: Array) -> None:
    """Overwrite the first ``k`` entries of each row with R⁻ᵀ times them."""
    for start in range(0, k, 4):
        stop = min(start + 4, k)
        for index in range(len(rows)):
            v = rows[index]
            for i in range(start, stop):
                for above in range(start, i):
                    v[i] -= v[above] * factor[above, i]
                v[i] /= factor[i, i]
            if stop < k:
                p, q, s, t, rest = v[start], v[start + 1], v[start + 2], v[start + 3], v[stop:k]
                one, two = factor[start, stop:], factor[start + 1, stop:]
                three, four = factor[start + 2, stop:], factor[start + 3, stop:]
                for j in range(len(rest)):
                    rest[j] -= p * one[j] + q * two[j] + s * three[j] + t * four[j]


@kernel
def backward(factor: Array, k: int, v: Array) -> None:
    """Overwrite the first ``k`` entries of ``v`` with R⁻¹ times them."""
    for stop in range(k, 0, -4):
        start = max(stop - 4, 0)
        # The top block may have under four rows; it then repeats its first.
        one, two = factor[stop - 1, stop:], factor[max(stop - 2, 0), stop:]
        three, four = factor[max(stop - 3, 0), stop:], factor[start, stop:]
        known = v[stop:k]
        p = q = s = t = 0.0
        for j in range(len(known)):
            p, q = p + one[j] * known[j], q + two[j] * known[j]
            s, t = s + three[j] * known[j], t + four[j] * known[j]
        for i in range(stop - 1, start - 1, -1):
            for below in range(i + 1, stop):
                p += factor[i, below] * v[below]
            v[i] = (v[i] - p) / factor[i, i]
            p, q, s = q, s, t


@kernel
def _dot(a: Array, b: Array) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total

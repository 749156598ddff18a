"""Choosing a weight by cross-validation, for any matrix and any decoder."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from qcs.arrays import Array, Indices

_HELD_OUT = 2048  # measurements that are enough to judge a fit
_FOLDS = 8
_RATIO = 1.3
_MOST_STEPS = 50

# Given the rows to use, a function from a weight to the values that its fit gives all the rows.
Fitter = Callable[[Indices], Callable[[float], Array]]


def cross_validate(fitter: Fitter, y: Array, start: float) -> tuple[float, Array]:
    """The weight whose fits best predict the measurements left out, and their squared misses."""
    m = len(y)
    if m < 2:
        raise ValueError("one measurement cannot choose a weight; give lam")
    order, count = np.random.default_rng(0).permutation(m), min(_FOLDS, m)
    folds = [order[i::count] for i in range(min(math.ceil(_HELD_OUT * count / m), count))]
    fits = [fitter(np.setdiff1d(order, fold)) for fold in folds]

    @cache
    def misses(step: int) -> Array:
        weight = start * _RATIO**step
        pairs = zip(fits, folds, strict=True)
        return np.concatenate([(fit(weight)[fold] - y[fold]) ** 2 for fit, fold in pairs])

    def loss(step: int) -> float:
        return float(misses(step).mean())

    # A weight that leaves the fit empty says nothing of the way on.
    best = 0
    while best > -_MOST_STEPS and np.allclose(misses(best), misses(best + 1), 1e-9, 0):
        if loss(best) < 0.9 * np.mean(y[np.concatenate(folds)] ** 2):
            break
        best -= 3
    while abs(best) < _MOST_STEPS:
        # One bad neighbour may be noise, unless it is clearly worse.
        sides = [side for side in (-1, 1) if loss(best + side) < 1.02 * loss(best)]
        near = [best - 1, best + 1, *(best + 2 * side for side in sides)]
        if loss(candidate := min(near, key=loss)) >= loss(best) * (1 - 1e-4):
            break
        best = candidate
    left, middle, right = loss(best - 1), loss(best), loss(best + 1)
    bend = left - 2 * middle + right
    offset = min(max((left - right) / (2 * bend), -0.5), 0.5) if bend > 0 else 0.0
    return start * _RATIO ** (best + offset), misses(best)

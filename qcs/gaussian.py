"""Integrals of the standard normal density, accurate in narrow cells and far tails."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from qcs.arrays import Array

_PEAK = 1 / math.sqrt(2 * math.pi)
_FAR = 1e100  # stands in for infinity: its square is finite and its density is 0
_TERMS = 26  # of the series in a narrow cell; the last is below rounding


def pdf(x: Array) -> Array:
    """The density φ(x)."""
    return _PEAK * np.exp(-0.5 * x * x)


def cdf(x: Array) -> Array:
    """The lower tail Φ(x)."""
    return np.asarray(special.ndtr(x))


class Cells(NamedTuple):
    """A standard normal variable, given that it falls in each cell of a partition."""

    mass: Array
    centroid: Array
    variance: Array
    below: Array  # centroid − lower edge, to full relative accuracy
    above: Array  # upper edge − centroid


def cells(thresholds: Array) -> Cells:
    """The moments of the cells into which ascending ``thresholds`` cut the real line."""
    edges = np.concatenate([[-2 * _FAR], np.clip(thresholds, -_FAR, _FAR), [2 * _FAR]])
    # Each cell is mirrored to the right of 0, so that a symmetric partition gives exactly
    # symmetric moments, and a tail's mass is taken from the tail's side.
    mirrored = edges[:-1] + edges[1:] < 0
    lower = np.where(mirrored, -edges[1:], edges[:-1])
    upper = np.where(mirrored, -edges[:-1], edges[1:])
    narrow = (upper - lower) * (1 + upper) < 1
    moments = np.empty((5, len(lower)))
    moments[:, narrow] = _narrow(lower[narrow], upper[narrow])
    moments[:, ~narrow] = _wide(lower[~narrow], upper[~narrow])
    mass, centroid, variance, below, above = moments
    return Cells(
        mass,
        np.where(mirrored, -centroid, centroid),
        variance,
        np.where(mirrored, above, below),
        np.where(mirrored, below, above),
    )


def _narrow(lower: Array, upper: Array) -> Cells:
    """Integrate φ(c + ht) = φ(c) Σ Heₖ(c)(−ht)ᵏ/k! about the centre c, where nothing cancels."""
    centre, half = (lower + upper) / 2, (upper - lower) / 2
    previous, term = np.zeros_like(centre), np.ones_like(centre)
    zeroth, first, second = np.zeros((3, len(centre)))
    for k in range(_TERMS):
        if k % 2:
            first += term / (k + 2)
        else:
            zeroth += term / (k + 1)
            second += term / (k + 3)
        previous, term = term, -half * (centre * term + half * previous) / (k + 1)
    offset = half * first / zeroth
    variance = half * half * second / zeroth - offset * offset
    mass = 2 * half * pdf(centre) * zeroth
    return Cells(mass, centre + offset, variance, half + offset, half - offset)


def _wide(lower: Array, upper: Array) -> Cells:
    """The textbook formulas, over the density at the cell's mode so that none underflows."""
    mode = np.maximum(lower, 0)
    at_lower, at_upper = (np.exp(-0.5 * (edge - mode) * (edge + mode)) for edge in (lower, upper))
    from_lower = np.where(lower >= 0, _mills(mode), cdf(-lower) / _PEAK)
    mass = from_lower - at_upper * _mills(upper)
    centroid = (at_lower - at_upper) / mass
    below, above = centroid - lower, upper - centroid
    variance = np.clip(1 - (at_lower * below + at_upper * above) / mass, 0, 1)
    return Cells(mass * pdf(mode), centroid, variance, below, above)


def _mills(x: Array) -> Array:
    """Mills' ratio Q(x)/φ(x)."""
    return np.asarray(math.sqrt(math.pi / 2) * special.erfcx(x / math.sqrt(2)))

"""Matrices with independent entries."""

import numpy as np

from qcs import checks
from qcs.arrays import Array, Seed


def gaussian_matrix(m: int, n: int, seed: Seed = 0) -> Array:
    """An m×n array of standard normal entries, in the column order that the solvers like best.

    Examples
    --------
    >>> qcs.gaussian_matrix(576, 768, seed=1).shape
    (576, 768)
    """
    return generator(seed).standard_normal(_storable(m, n)[::-1]).T


def rademacher_matrix(m: int, n: int, seed: Seed = 0) -> Array:
    """An m×n array of independent ±1.

    Examples
    --------
    >>> np.unique(qcs.rademacher_matrix(8, 8))
    array([-1.,  1.])
    """
    heads = generator(seed).integers(2, size=_storable(m, n)[::-1], dtype=bool)
    return np.where(heads, 1.0, -1.0).T


def generator(seed: Seed) -> np.random.Generator:
    """The random stream of a checked seed."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(
            f"seed must be an integer of at least 0 or a numpy Generator, got {seed!r}"
        ) from None


def _storable(m: int, n: int) -> tuple[int, int]:
    m, n = checks.integer("m", m), checks.integer("n", n)
    checks.memory(8 * m * n, f"a {m}×{n} matrix")
    return m, n

"""Sparse signals with non-zeros of one size."""

import numpy as np

from qcs.arrays import Array
from qcs.priors.base import Mixture, SparsePrior


class SparseTernary(SparsePrior):
    """⌈ρn⌉ entries of one size and random sign, and zeros elsewhere.

    Examples
    --------
    >>> np.unique(abs(qcs.SparseTernary(rho=0.1).sample(40, rng=0)))
    array([0. , 0.5])
    """

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return self.support(n, rng) * (2.0 * rng.integers(2, size=n) - 1)

    @property
    def law(self) -> Mixture:
        rho = self.rho
        return Mixture(np.array([1 - rho, rho]), np.array([0, rho**-0.5]), np.zeros(2))

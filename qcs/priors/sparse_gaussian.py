"""Sparse signals with Gaussian non-zeros."""

import numpy as np

from qcs.arrays import Array
from qcs.priors.base import Mixture, SparsePrior


class SparseGaussian(SparsePrior):
    """⌈ρn⌉ Gaussian entries at random places, and zeros elsewhere.

    Examples
    --------
    >>> int(np.count_nonzero(qcs.SparseGaussian(rho=0.15).sample(768, rng=0)))
    116
    """

    def draw(self, n: int, rng: np.random.Generator) -> Array:
        return self.support(n, rng) * rng.standard_normal(n)

    @property
    def law(self) -> Mixture:
        rho = self.rho
        return Mixture(np.array([1 - rho, rho]), np.zeros(2), np.array([0, 1 / rho]))

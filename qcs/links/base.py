"""What every link has in common."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from qcs import checks
from qcs.arrays import Array

_NO_GAIN = 1e-12  # a correlation of γ and g(γ) below this is rounding error


class Link(ABC):
    """A function g, random or not, applied to each entry of Ax₀.

    To the LASSO it is only a gain μ = E[γ g(γ)] and a noise of variance σ² = E[(g(γ) − μγ)²],
    for standard normal γ. The error depends on their ratio ``nsr`` alone.
    """

    @abstractmethod
    def apply(self, u: Array, rng: np.random.Generator) -> Array:
        """g at each entry of a finite array."""

    @property
    @abstractmethod
    def moments(self) -> tuple[float, float]:
        """μ and σ²."""

    def __call__(self, u: ArrayLike, rng: np.random.Generator | int | None = None) -> Array:
        """g(u). A random link draws from ``rng``, a generator or a seed."""
        return self.apply(checks.finite_array("u", u), np.random.default_rng(rng))

    @property
    def mu(self) -> float:
        """The gain μ."""
        return self.moments[0]

    @property
    def sigma2(self) -> float:
        """The variance σ² of what the gain leaves unexplained."""
        return self.moments[1]

    @property
    def nsr(self) -> float:
        """The noise-to-signal ratio σ²/μ²."""
        self.require_gain()
        return self.sigma2 / self.mu**2

    def require_gain(self) -> None:
        """Refuse a link that the LASSO cannot see through."""
        if self.mu**2 <= _NO_GAIN**2 * self.sigma2:
            raise ValueError(
                "mu is 0: the link's output is uncorrelated with a standard normal input, so the "
                "LASSO, which estimates mu·x₀, would return only noise"
            )

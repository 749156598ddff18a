"""The rectifier, or Tobit link."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qcs.arrays import Array
from qcs.links.base import Link


@dataclass(frozen=True)
class ReLU(Link):
    """g(u) = max(u, 0), as in censored regression.

    Examples
    --------
    >>> qcs.ReLU().mu, qcs.ReLU().sigma2
    (0.5, 0.25)
    """

    def apply(self, u: Array, rng: np.random.Generator) -> Array:
        return np.maximum(u, 0.0)

    @cached_property
    def moments(self) -> tuple[float, float]:
        return 0.5, 0.25  # g = u/2 + |u|/2, and the two parts are uncorrelated

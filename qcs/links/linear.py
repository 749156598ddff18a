"""The linear link."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qcs import checks
from qcs.arrays import Array
from qcs.links.base import Link


@dataclass(frozen=True)
class Linear(Link):
    """g(u) = gain·u + noise·z, for standard normal z.

    Examples
    --------
    >>> qcs.Linear(noise=0.5, gain=2).nsr
    0.0625
    """

    noise: float = 0.0
    gain: float = 1.0

    def __post_init__(self) -> None:
        checks.number("noise", self.noise, 0, 1e100)
        checks.number("gain", self.gain, -math.inf)
        self.require_gain()

    def apply(self, u: Array, rng: np.random.Generator) -> Array:
        return self.gain * u + self.noise * rng.standard_normal(u.shape)

    @cached_property
    def moments(self) -> tuple[float, float]:
        return float(self.gain), float(self.noise) ** 2

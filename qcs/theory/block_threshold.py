"""The group norm on Gaussian blocks, in closed form: a block's norm has a χ law."""

import math

import numpy as np
from scipy import special

from qcs.arrays import Array
from qcs.priors.base import Mixture
from qcs.theory.denoiser import Denoiser, Estimate, Shrinkage, rates


class BlockThreshold(Denoiser):
    """Blocks of ``size`` entries, each drawn whole from one centred component of ``law``."""

    def __init__(self, law: Mixture, size: int) -> None:
        self._weight, self._variance, self._size = law.weight, law.variance, size
        self._chi_mean = math.sqrt(2) * special.poch(size / 2, 0.5)

    def shrink(self, kappa: Array, a: Array) -> Shrinkage:
        spread, edge = self._standardised(kappa, a)
        b, t = self._size, edge * edge / 2
        # The divergence of a block that is kept is b − (b − 1)·threshold/‖v‖.
        turned = self._chi_mean * edge / b * special.gammaincc((b - 1) / 2, t) if b > 1 else 0
        lost = special.gammainc(b / 2, t) + turned
        removed = special.gammainc(b / 2 + 1, t) + edge * edge / b * special.gammaincc(b / 2, t)
        return Shrinkage(lost @ self._weight, (spread * spread * removed) @ self._weight)

    def describe(self, kappa: Array, a: Array) -> Estimate:
        spread, edge = self._standardised(kappa, a)
        b, size = self._size, spread * kappa[..., None]
        kept, first, second = (special.gammaincc((b + j) / 2, edge * edge / 2) for j in range(3))
        length = self._chi_mean * first - edge * kept
        power = b * second - edge * (self._chi_mean * first + length)
        return Estimate(
            (size * size * power / b) @ self._weight,
            (size * length / b) @ self._weight,
            *rates(self._weight, kept, np.sign(self._variance)),
        )

    @property
    def search(self) -> Array:
        root = math.sqrt(self._size)
        return np.log([1e-6, 1e-3, 0.03, *np.linspace(0.2, root + 4, 8 + 2 * int(root)), root + 8])

    def _standardised(self, kappa: Array, a: Array) -> tuple[Array, Array]:
        spread = np.sqrt(1 + self._variance / kappa[..., None] ** 2)
        return spread, a[..., None] / spread

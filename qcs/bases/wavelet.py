"""Orthogonal wavelets, from PyWavelets."""

import numpy as np

from qcs.arrays import Array
from qcs.bases.base import Basis


class Wavelet(Basis):
    """A periodized wavelet transform, to as many levels as the filter's length allows.

    Where a level has an odd length, its last entry passes through unchanged. That keeps the
    transform orthonormal at any size.
    """

    def __init__(self, name: str) -> None:
        try:
            import pywt
        except ImportError:
            raise ValueError(
                f"basis must be identity, dct or tv, got {name!r}; wavelets need the wavelets "
                "extra (pip install PyWavelets)"
            ) from None
        known = name in pywt.wavelist(kind="discrete") and name != "dmey"  # dmey is approximate
        if not (known and pywt.Wavelet(name).orthogonal):
            raise ValueError(
                "basis must be identity, dct, tv or an orthogonal wavelet such as haar, db4, sym8 "
                f"or coif3; got {name!r}"
            )
        self._pywt, self._wavelet = pywt, pywt.Wavelet(name)

    def analyse(self, signal: Array) -> Array:
        x = signal.copy()
        for band, axis in self._steps(x):
            halves = self._pywt.dwt(band, self._wavelet, "periodization", axis)
            np.concatenate(halves, axis, out=band)
        return x

    def synthesise(self, coefficients: Array) -> Array:
        x = coefficients.copy()
        for band, axis in reversed(self._steps(x)):
            band[...] = self._pywt.idwt(
                *np.split(band, 2, axis), self._wavelet, "periodization", axis
            )
        return x

    def _steps(self, x: Array) -> list[tuple[Array, int]]:
        """The views of ``x`` that are split in turn, each with its axis."""
        steps, sides = [], list(x.shape)
        depths = [self._pywt.dwt_max_level(side, self._wavelet) or side > 1 for side in sides]
        for level in range(max(depths)):
            axes = [axis for axis in range(x.ndim) if level < depths[axis]]
            for axis in axes:
                ends = [side - side % 2 * (i == axis) for i, side in enumerate(sides)]
                steps.append((x[tuple(map(slice, ends))], axis))
            sides = [side // 2 if axis in axes else side for axis, side in enumerate(sides)]
        return steps

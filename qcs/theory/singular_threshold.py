"""The nuclear norm on large square matrices, by free probability.

In units of κ√d, the singular values of v and their negatives have the Stieltjes transform
G(z) = G₀(ω), where z = ω + G₀(ω) and G₀ is the signal's. Their density is −Im G/π. Each mean is
therefore the imaginary part of an integral of a rational function of ω. Its path can leave the
real axis, and with it the square-root edges of the spectrum.
"""

from typing import Any

import numpy as np

from qcs.arrays import Array
from qcs.theory.denoiser import Denoiser, Estimate, Shrinkage

# The trapezoid rule in the logit of the path's parameter, which resolves every scale at its ends.
_STEP = 0.2
_LOGITS = np.arange(-34, 26, _STEP)
_ALONG, _LEFT = 1 / (1 + np.exp(-_LOGITS)), 1 / (1 + np.exp(_LOGITS))


def _beyond(atoms: Array, start: Any) -> Any:
    """Whether the threshold exceeds every singular value, so that the estimate is exactly 0."""
    return (start.imag == 0) & (start.real > atoms.max(-1))


class SingularThreshold(Denoiser):
    """A share ``rho`` of the singular values is spread evenly over ``spectrum``; the rest is 0."""

    def __init__(self, rho: float, spectrum: Array) -> None:
        each = np.full(2 * len(spectrum), rho / (2 * len(spectrum)))
        self._atoms, self._weights = np.r_[spectrum, -spectrum], each
        if rho < 1:
            self._atoms, self._weights = np.r_[self._atoms, 0], np.r_[each, 1 - rho]

    def shrink(self, kappa: Array, a: Array) -> Shrinkage:
        atoms, a, start = self._start(kappa, a)
        # Within the threshold the path runs to the imaginary axis, where nothing more is gained.
        z, G, dz = self._path(atoms, start, 1j * (abs(start) + 1), 0)
        inside, square = ((G * dz * term).sum(-1).imag * (2 / np.pi) for term in (1, z * z))
        z, G, dz = self._outward(atoms, start)
        share = ((z - a[..., None]) * G * G * dz).sum(-1).imag * (-2 / np.pi)
        removed = square + a * a * np.where(inside < 1 - 1e-12, 1 - inside, 0)
        empty = _beyond(atoms, start)
        return Shrinkage(np.where(empty, 1, 1 - share), np.where(empty, 1 + kappa**-2.0, removed))

    def describe(self, kappa: Array, a: Array) -> Estimate:
        atoms, a, start = self._start(kappa, a)
        z, G, dz = self._outward(atoms, start)
        kept = (z - a[..., None]) * kappa[..., None]
        factor = np.where(_beyond(atoms, start), 0, -2 / np.pi)
        power, penalty = (factor * (kept**j * G * dz).sum(-1).imag for j in (2, 1))
        return Estimate(power, penalty, *np.full((3, *power.shape), np.nan))

    @property
    def search(self) -> Array:
        return np.log([1e-6, 1e-3, 0.03, 0.2, 0.5, 0.9, 1.4, 2.2])

    def _start(self, kappa: Array, a: Array) -> tuple[Array, Array, Any]:
        """The atoms, the threshold (lowered to just beyond the spectrum), and its ω."""
        kappa, a = np.broadcast_arrays(kappa, a)
        atoms = self._atoms / kappa[..., None]
        a = np.minimum(a, 1.01 * atoms.max(-1) + 3)
        # The roots of ω + G₀(ω) = a are the eigenvalues of an arrowhead matrix.
        count = len(self._atoms)
        arrow = np.zeros((*a.shape, count + 1, count + 1))
        arrow[..., range(count), range(count)], arrow[..., -1, -1] = atoms, a
        arrow[..., -1, :-1], arrow[..., :-1, -1] = -np.sqrt(self._weights), np.sqrt(self._weights)
        roots = np.linalg.eigvals(arrow)
        roots = roots.real + 1j * abs(roots.imag)
        # The right one has Σ w/|ω − t|² at most 1, and all others more.
        distance = abs(roots[..., None] - atoms[..., None, :]) + 1e-100
        right = (distance**-2 @ self._weights).argmin(-1)
        return atoms, a, np.take_along_axis(roots, right[..., None], -1)[..., 0]

    def _outward(self, atoms: Array, start: Any) -> tuple[Any, Any, Any]:
        end = 2 * atoms.max(-1) + 6
        return self._path(atoms, start, end, 2 * end)

    def _path(self, atoms: Array, start: Any, end: Any, height: Any) -> tuple[Any, Any, Any]:
        """z, G and the weighted dz along an arch of ω."""
        chord, lift = (end - start)[..., None], 1j * np.asarray(height)[..., None]
        offset = _ALONG * (chord + lift * _LEFT)
        inverse = 1 / ((start[..., None] - atoms)[..., None, :] + offset[..., None])
        G, slope = inverse @ self._weights, 1 - (inverse * inverse) @ self._weights
        speed = (chord + lift * (_LEFT - _ALONG)) * (_STEP * _ALONG * _LEFT)
        return start[..., None] + offset + G, G, slope * speed

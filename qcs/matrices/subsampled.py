"""Random rows of a fast orthogonal transform, with random column signs."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from scipy import fft
from scipy.sparse.linalg import LinearOperator

from qcs import checks
from qcs.arrays import Array, Indices, Seed
from qcs.matrices.dense import generator


class Subsampled(LinearOperator, ABC):  # type: ignore[misc]
    """x ↦ (T·diag(signs)·x)[rows], for an n×n transform with TTᵀ = nI.

    The signs spread any signal over all the rows. Without them a smooth one would fall on a few.
    """

    def __init__(self, rows: Indices, signs: Array) -> None:
        self.check_shape(len(rows), len(signs))
        super().__init__(np.float64, (len(rows), len(signs)))
        self.rows, self.signs = rows, signs

    @classmethod
    def check_shape(cls, m: int, n: int) -> None:
        """Refuse a shape that the transform cannot give."""
        checks.integer("m, the number of orthogonal rows,", m, 1, checks.integer("n", n))
        checks.memory(40 * n, f"a transform of {n} entries")

    @classmethod
    def draw(cls, m: int, n: int, seed: Seed) -> Self:
        """Random rows and signs."""
        cls.check_shape(m, n)
        rng = generator(seed)
        return cls(np.flatnonzero(rng.permutation(n) < m), rng.choice([-1.0, 1.0], n))

    @abstractmethod
    def _transform(self, x: Array, transposed: bool) -> Array:
        """Tx or Tᵀx. It may overwrite ``x``."""

    def _matvec(self, x: Array) -> Array:
        signed = checks.real_array("x", x).ravel() * self.signs
        return self._transform(signed, False).take(self.rows)

    def _rmatvec(self, y: Array) -> Array:
        filled = np.zeros(self.shape[1])
        filled[self.rows] = checks.real_array("y", y).ravel()
        x = self._transform(filled, True)
        return np.multiply(x, self.signs, out=x)


class SubsampledDCT(Subsampled):
    """Rows of the DCT-II."""

    def _transform(self, x: Array, transposed: bool) -> Array:
        x = (fft.idct if transposed else fft.dct)(x, norm="ortho", overwrite_x=True)
        x *= len(x) ** 0.5
        return x


class SubsampledHadamard(Subsampled):
    """Rows of Sylvester's Hadamard matrix."""

    @classmethod
    def check_shape(cls, m: int, n: int) -> None:
        super().check_shape(m, n)
        if n & (n - 1):
            nearest = 1 << int(n).bit_length()
            raise ValueError(
                f"n must be a power of 2 for a Hadamard matrix, such as {nearest}; got {n}. "
                "The DCT takes any n"
            )

    def _transform(self, x: Array, transposed: bool) -> Array:
        from qcs.kernels.hadamard import transform

        transform(x)
        return x


def dct_matrix(m: int, n: int, seed: Seed = 0) -> Subsampled:
    """A subsampled DCT with random column signs and AAᵀ = nI, as a ``LinearOperator``.

    Examples
    --------
    >>> A = qcs.dct_matrix(3, 5)
    >>> (A @ (A.T @ np.ones(3))).round(12)
    array([5., 5., 5.])
    """
    return SubsampledDCT.draw(m, n, seed)


def hadamard_matrix(m: int, n: int, seed: Seed = 0) -> Subsampled:
    """As `dct_matrix`, with entries ±1 and a faster transform. n must be a power of 2.

    Examples
    --------
    >>> abs(qcs.hadamard_matrix(2, 4) @ np.eye(4))
    array([[1., 1., 1., 1.],
           [1., 1., 1., 1.]])
    """
    return SubsampledHadamard.draw(m, n, seed)

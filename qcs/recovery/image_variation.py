"""Total variation of an image, through that of a vector.

Two copies of the image are laid end to end, one snaking along the rows and one along the columns.
The 1-D variation of that is the image's, and its prox is exact. Extra rows of the matrix, with
zeros for data, hold the copies together; the estimate is their mean.
"""

import math

import numpy as np

from qcs.arrays import Array, Indices
from qcs.recovery.sensing import Product
from qcs.solvers.matrix import Matrix


class Snakes:
    """The two orders of the pixels of an image."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        pixels = np.arange(math.prod(shape)).reshape(shape)
        self._along = _snake(pixels)
        # The second snake starts at the pixel where the first ends.
        turned = pixels[::-1, :: -1 if shape[0] % 2 else 1].T
        self._down = _snake(turned)

    def image(self, both: Array) -> Array:
        """The mean of the two copies."""
        first, second = self._copies(both)
        return (first + second) / 2

    def lifted(self, A: Matrix) -> Matrix:
        """A applied to that mean, above a multiple of the copies' difference."""
        m, n = A.shape
        tie = math.sqrt(max(m, n)) / 2  # so that both parts have a like norm

        def dot(both: Array) -> Array:
            first, second = self._copies(both)
            return np.concatenate([A.dot((first + second) / 2), tie * (first - second)])

        def tdot(u: Array) -> Array:
            shared, pull = A.tdot(u[:m]) / 2, tie * u[m:]
            return np.concatenate([(shared + pull)[self._along], (shared - pull)[self._down]])

        return Product((m + n, 2 * n), dot, tdot)

    def _copies(self, both: Array) -> Array:
        copies = np.empty((2, len(self._along)))
        copies[0, self._along], copies[1, self._down] = both.reshape(2, -1)
        return copies


def _snake(pixels: Indices) -> Indices:
    order = pixels.copy()
    order[1::2] = order[1::2, ::-1]
    return order.ravel()

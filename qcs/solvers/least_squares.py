"""Least squares."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, lsmr

from qcs import checks
from qcs.arrays import Array, MatrixLike
from qcs.solvers.matrix import Dense, Matrix, as_matrix, length, magnitude
from qcs.solvers.settings import TOL, Settings
from qcs.solvers.solution import Solution


def least_squares(
    A: MatrixLike, y: ArrayLike, *, tol: float = TOL, max_iter: int | None = None
) -> Solution:
    """Minimise ½‖y − Ax‖², and among equally good x take the shortest.

    The result's ``gap`` is a backward error: x is exact for data that differ from A and y by
    that share.

    Examples
    --------
    >>> qcs.least_squares([[1.0, 1.0]], [2.0]).x
    array([1., 1.])
    """
    matrix, (_, tol, limit) = as_matrix("A", A), Settings.of(None, tol, max_iter)
    data = checks.vector("y", y, matrix.shape[0], "one for each row of A")
    a_unit, y_unit = matrix.scale or 1.0, magnitude(data) or 1.0
    matrix, data = matrix.divided(a_unit), data / y_unit
    if isinstance(matrix, Dense):
        x, iterations = _direct(matrix, data), 1
    else:
        operator = LinearOperator(matrix.shape, matrix.dot, matrix.tdot, dtype=np.float64)
        steps = int(min(limit, 1000 + 100 * min(matrix.shape)))
        x, _, iterations, *_ = lsmr(operator, data, atol=1e-15, btol=1e-15, conlim=0, maxiter=steps)
    r = data - matrix.dot(x)
    objective = length(r) ** 2 / 2 * y_unit * y_unit
    gap = _backward_error(matrix, data, r)
    result = Solution(
        x * (y_unit / a_unit), 0.0, objective, gap, iterations, gap <= tol, r * y_unit
    )
    return result.certified(tol, limit)


def _direct(A: Dense, y: Array) -> Array:
    """The shortest x, unless finding it drops columns that are merely small."""
    x, _, rank, _ = np.linalg.lstsq(A.array, y)
    if rank < min(A.shape):
        norms = np.where(A.norms > 0, A.norms, 1.0)
        scaled, _, true_rank, _ = np.linalg.lstsq(A.array / norms, y)
        x = scaled / norms if true_rank > rank else x
    return np.asarray(x)


def _backward_error(A: Matrix, y: Array, r: Array) -> float:
    """Either y moves by r, or each column by its part along r."""
    if not r.any():
        return 0.0
    tilt = abs(A.tdot(r)) / np.where(A.norms > 0, A.norms, 1.0)
    return min(length(r) / length(y), float(tilt.max()) / length(r))

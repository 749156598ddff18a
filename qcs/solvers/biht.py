"""Binary iterative hard thresholding, in its form for any number of bits."""

from collections.abc import Callable

import numpy as np

from qcs import interrupt
from qcs.arrays import Array
from qcs.solvers.matrix import Matrix, length

_PATIENCE = 60  # steps without a better fit
_STEPS = 1000


def biht(A: Matrix, y: Array, quantize: Callable[[Array], Array], k: int, unit: bool) -> Array:
    """Repeat x ← H(x + step·Aᵀ(y − quantize(Ax))), where H keeps the ``k`` largest entries.

    It ends when x explains y exactly, and otherwise returns the x that came nearest. If ``unit``,
    x is held at norm 1, which one bit cannot tell.
    """
    m, n = A.shape
    x = best = np.zeros(n)
    misfit, record, idle = y, np.inf, 0
    step = 1 / (m * (1 + np.sqrt(k / m)))
    for _ in range(_STEPS):
        interrupt.check()
        x = x + step * A.tdot(misfit)
        x[abs(x).argpartition(n - k)[: n - k]] = 0
        if unit and x.any():
            x /= length(x)
        misfit = y - quantize(A.dot(x))
        idle += 1
        if (size := length(misfit)) < record * (1 - 1e-9):
            best, record, idle = x, size, 0
        elif size > 2 * record + 0.1 * length(y):  # the step is too long for this matrix
            x, step, misfit = best, step / 2, y - quantize(A.dot(best))
        if idle > _PATIENCE or record <= 1e-12 * length(y):
            break
    return best

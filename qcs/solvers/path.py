"""A convex program along a path of weights, in any units."""

import numpy as np

from qcs import checks
from qcs.arrays import Array
from qcs.regularizers.base import Norm
from qcs.regularizers.l1_ball import L1Ball
from qcs.solvers.driver import Driver
from qcs.solvers.losses import Loss
from qcs.solvers.matrix import Matrix, magnitude
from qcs.solvers.program import Program
from qcs.solvers.settings import Settings
from qcs.solvers.solution import Solution

_SAFE = 1e25  # data within this factor of 1 is solved as it is; beyond, its powers could overflow


def solve_path(
    A: Matrix, y: Array, loss: Loss, lams: Array, x0: Array | None, settings: Settings
) -> Solution:
    """Solve at each weight, from the largest down. The result says whether all converged."""
    f, tol, limit = settings
    (m, n), count = A.shape, len(lams)
    if not f.convex:
        raise ValueError(f"regularizer must be convex here, got {f!r}; sr3 takes any")
    f.check_size(n)
    a_unit, y_unit = A.scale or 1.0, float(abs(y).max()) or 1.0
    if not (1 / _SAFE < a_unit < _SAFE and 1 / _SAFE < y_unit < _SAFE):
        return _rescaled(A, y, loss, lams, x0, settings)
    checks.memory(8 * count * (m + n), f"a path of {count} weights")
    driver = Driver(Program(A, y.copy(), loss, f), x0, tol, limit)
    x, dual = np.empty((count, n)), np.empty((count, m))
    objective, gap, iterations = np.empty(count), np.empty(count), np.empty(count, np.intp)
    for i in lams.argsort()[::-1]:
        run = driver.solve(float(lams[i]))
        point, scale, gap[i] = run.best
        x[i], dual[i], iterations[i] = point.x, scale * point.u, run.iterations
        objective[i] = run.program.objective(lams[i], point)
    return Solution(x, lams.copy(), objective, gap, iterations, bool(gap.max() <= tol), dual)


def _rescaled(
    A: Matrix, y: Array, loss: Loss, lams: Array, x0: Array | None, settings: Settings
) -> Solution:
    a_unit, y_unit, f = A.scale or 1.0, magnitude(y) or 1.0, settings.f
    x_unit, u_unit = y_unit / a_unit, y_unit ** (loss.degree - 1)
    if isinstance(f, L1Ball):
        settings, weights = settings._replace(f=L1Ball(f.radius / x_unit)), lams
    elif isinstance(f, Norm):
        weights = lams / a_unit / u_unit
    else:
        raise ValueError(
            f"with {f!r}, the sizes of A and y must be within a factor {_SAFE:g} of 1; "
            f"got {a_unit:g} and {y_unit:g}"
        )
    start = None if x0 is None else x0 / x_unit
    unit = solve_path(A.divided(a_unit), y / y_unit, loss, weights, start, settings)
    with np.errstate(over="ignore"):
        x, objective = unit.x * x_unit, unit.objective * y_unit * u_unit
    checks.finite_array("the answer, at these sizes of A and y,", x)
    return Solution(
        x, lams.copy(), objective, unit.gap, unit.iterations, unit.converged, unit.dual * u_unit
    )

"""Coordinate descent on a working set: the first stage for a dense matrix and a block norm."""

import numpy as np

from qcs.kernels import descent
from qcs.solvers.losses import SQUARE_ROOT
from qcs.solvers.program import Point
from qcs.solvers.run import Run
from qcs.solvers.working_set import WorkingSet

_CONTINUATION = 0.3  # the most that the weight falls in one round
_CALL = 2e8  # entries that one call of the kernel may read


def descend(run: Run, point: Point, working: WorkingSet, patience: float) -> Point:
    """Descend from ``point`` until the run is done, or a second-order stage would be quicker."""
    program, lam = run.program, run.lam
    m = len(program.y)
    root = program.loss is SQUARE_ROOT
    x, goal, spent = working.cover(point.x), run.tol / 4, 0
    while True:
        scores = working.scores(point.z)
        floor, level = _CONTINUATION * working.top(scores), program.loss.level(lam, point.r)
        support = int(np.count_nonzero(x))
        target = max(level, floor)
        best = working.admit(scores, target, max(support, m // 2, 32))
        budget = patience * (24 + support / 4) - spent
        if best <= target and floor <= level and spent and run.offer(point):
            return point
        if budget < 1 or not target or not len(working.members):
            return point
        # There is no use in solving much more exactly than the last newcomers were violated.
        tol = 0.2 if floor > level else max(goal, 0.1 * min(max(best / target - 1, 0), 1) ** 2)
        x, r = point.x[working.members], point.r.copy()
        sweeps = descent.sweeps(
            working.columns,
            working.starts,
            working.weights,
            working.curvatures,
            x,
            r,
            lam if root else 0.0,
            floor if root else target,
            tol,
            run.allowance(min(budget, _CALL / working.columns.size)),
        )
        run.iterations += sweeps
        spent += sweeps
        if tol == goal and sweeps == 1:
            goal /= 4
        point = program.point(working.spread(x), working.residual(x) if tol <= run.tol else r)

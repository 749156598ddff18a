"""Coordinate descent on a working set: the first stage for a dense matrix and a block norm."""

import numpy as np

from qcs.kernels import descent
from qcs.regularizers.base import Blocks
from qcs.solvers.losses import SQUARE_ROOT
from qcs.solvers.program import Point, Program
from qcs.solvers.run import Run
from qcs.solvers.working_set import WorkingSet

_CONTINUATION = 0.3  # the most that the weight falls in one round
_CALL = 5e8  # entries that one call of the kernel may read
_TINY = 2**14  # entries of A
_SINGLE = 1e-6  # the most that one round in single precision can cut the error by


class Descent:
    """The stage, with the columns that it keeps from one λ of a path to the next."""

    def __init__(self, program: Program, blocks: Blocks) -> None:
        A = program.A
        self._working = WorkingSet(A, blocks, np.float32, A.scale or 1.0)
        self._grams = np.zeros((A.shape[1], blocks.widest))
        self._scratch = descent.scratch_for(*A.shape)

    def descend(self, run: Run, point: Point, patience: float) -> Point:
        """From ``point`` until the run is done, or a second-order stage would be quicker."""
        program, working, lam = run.program, self._working, run.lam
        m, root, width = len(program.y), program.loss is SQUARE_ROOT, self._grams.shape[1]
        working.cover(point.x)
        goal, spent, support, tol = run.tol / 3, 0, int(np.count_nonzero(point.x)), 1.0
        while True:
            top, level = working.score(point.z), program.loss.level(lam, point.r)
            target = max(level, floor := _CONTINUATION * top)
            best = working.admit(target, max(support, m // 2, 32) // width + 1)
            budget = 30 + patience * (support + 8) / 3 - spent
            # A tiny problem gets a last round for free, which clears single precision's traces.
            clean = tol == goal or not spent or m * len(point.x) > _TINY
            if clean and top <= level * (1 + 30 * run.tol) and run.offer(point):
                return point
            if budget < 1 or not target or not len(working.entries):
                return point
            # There is no use in solving much more exactly than the last newcomers were violated.
            reachable = _SINGLE * min(max(top / target - 1, tol), 1)
            goal /= 4 if tol == goal else 1
            wanted = 0.1 * min(max(best / target - 1, 0), 1) ** 2
            tol = 0.2 if floor > level else max(goal, wanted, reachable)
            x = point.x.copy()
            sweeps, support = descent.sweeps(
                working.columns,
                working.unit,
                working.chosen,
                working.entries,
                working.blocks.starts,
                working.blocks.weights,
                self._grams,
                x,
                point.r,
                point.z,
                lam if root else 0.0,
                floor if root else target,
                tol,
                run.allowance(min(budget, _CALL / working.columns.size)),
                self._scratch,
            )
            run.iterations += sweeps
            spent += sweeps
            point = program.point(x)

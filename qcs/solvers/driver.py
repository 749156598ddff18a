"""Which stages solve a program, and in what order."""

import math
from contextlib import suppress

import numpy as np

from qcs.regularizers.base import Norm
from qcs.regularizers.l1 import L1
from qcs.regularizers.l1_ball import L1Ball
from qcs.solvers import newton
from qcs.solvers.active_set import ActiveSet
from qcs.solvers.descent import descend
from qcs.solvers.fista import accelerate
from qcs.solvers.matrix import Dense, length
from qcs.solvers.primal_dual import alternate
from qcs.solvers.program import HUGE, Point, Program
from qcs.solvers.run import OutOfIterationsError, Run
from qcs.solvers.working_set import WorkingSet

_GATHERED = 2**23  # the most entries that the working set of a matrix-free problem may take


class Driver:
    """Solves one program at falling weights, each from the answer before it.

    A first-order stage solves most problems. Where it slows, a second-order stage takes over.
    """

    def __init__(self, program: Program, start: Point, tol: float, limit: float) -> None:
        self._program, self._point, self._tol, self._limit = program, start, tol, limit
        A, f = program.A, program.f
        blocks = f.blocks(A.shape[1]) if isinstance(A, Dense) and isinstance(f, Norm) else None
        self._working = WorkingSet(program, blocks) if blocks else None
        self._active: ActiveSet | None = None
        self._u_size = program.y_norm ** (program.loss.degree - 1)

    def solve(self, lam: float) -> Run:
        """The run at ``lam``, done or not."""
        program = self._program
        weight = lam if lam > 1e-20 * program.A.scale * self._u_size else self._vanishing(lam)
        run = Run(program, min(weight, HUGE), self._point, self._tol, self._limit)
        with suppress(OutOfIterationsError):
            if not run.offer(self._point):
                self._stages(run, self._point)
        self._point = run.best.point
        x, r = self._point[:2]
        if (
            not (lam or run.done)
            and length(r) <= program.noise(x)
            and program.f.value(x) < math.inf
        ):
            run.best = run.best._replace(scale=0.0, gap=0.0)  # an exact fit, if not the limit's
        return run

    def _stages(self, run: Run, point: Point) -> None:
        program, f, (m, n) = self._program, self._program.f, self._program.A.shape
        if not self._active:
            if point.u is not point.r:
                point = program.point(point.x, point.r)
            if self._working:
                point = descend(run, point, self._working, 1 if isinstance(f, L1) else 8)
            else:
                point = accelerate(run, point, 150)
            if run.done:
                return
            columns = min(n, max(2 * m, int(np.count_nonzero(point.x))))
            fits = isinstance(program.A, Dense) or columns * max(m, columns) <= _GATHERED
            if isinstance(f, L1 | L1Ball) and fits:
                blocks = (f if isinstance(f, L1) else L1()).blocks(n)
                self._active = ActiveSet(
                    program, self._working or WorkingSet(program, blocks), point
                )
        if self._active:
            self._active.finish(run)
            return
        if m > 200:
            point = alternate(run, point, 3 * m if m <= newton.DIRECT else 1e5)
        if not run.done:
            newton.Newton(run).finish(point)

    def _vanishing(self, lam: float) -> float:
        """At least a weight too small to change the objective, which picks the limit λ → 0⁺."""
        A, f = self._program.A, self._program.f
        if not isinstance(f, Norm):
            return lam
        least = float(A.norms.min(where=A.norms > 0, initial=A.scale)) or 1.0
        steepness = f.value(np.resize([1.0, -1.0], A.shape[1])) / A.shape[1] or 1.0
        return max(lam, 1e-30 * least * self._u_size / steepness)

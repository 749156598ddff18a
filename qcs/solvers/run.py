"""The state of one solve, which its stages hand on."""

import math

from qcs import interrupt
from qcs.solvers.program import Certificate, Point, Program

_UNPROVEN = 1 - 1e-6  # from this gap up, only the objective tells which of two points is better


class OutOfIterationsError(Exception):
    """``max_iter`` is spent."""


class Run:
    """The best certificate so far at one λ, and the work that it took."""

    def __init__(
        self, program: Program, lam: float, start: Point, tol: float, limit: float
    ) -> None:
        self.program, self.lam, self.tol, self.limit = program, lam, tol, limit
        self.iterations = 0
        self.best = self.latest = Certificate(start, 0.0, math.inf)

    def offer(self, point: Point) -> bool:
        """Certify a candidate, and say whether the solve is done."""
        self.latest = self.program.certify(self.lam, point)
        if min(self.latest.gap, self.best.gap) < _UNPROVEN:
            better = self.latest.gap <= self.best.gap
        else:
            new, old = (self.program.objective(self.lam, c.point) for c in (self.latest, self.best))
            better = new <= old or not old < math.inf
        if better:
            self.best = self.latest
        return self.done

    @property
    def done(self) -> bool:
        """Whether the gap is within the tolerance."""
        return self.best.gap <= self.tol

    def allowance(self, wanted: float) -> int:
        """As many of the ``wanted`` iterations as are left, and at least one."""
        interrupt.check()
        if self.iterations >= self.limit:
            raise OutOfIterationsError
        return max(int(min(wanted, self.limit - self.iterations)), 1)

    def tick(self) -> None:
        """Count one iteration."""
        self.iterations += self.allowance(1)


class Pace:
    """Tells a first-order stage when to stop: it is done, or needs over ``patience`` more steps."""

    def __init__(self, run: Run, patience: float, window: int) -> None:
        self._run, self._patience, self._window = run, patience, window
        self._since, self._record = run.iterations, min(run.best.gap, 1.0)
        self._start = self._due = run.iterations
        self._last = self._since, self._record

    def ends(self, point: Point) -> bool:
        """Count a step to ``point``. A certificate costs as much, so most steps go without."""
        run = self._run
        run.tick()
        if run.iterations < min(self._due, run.limit):
            return False
        if run.offer(point):
            return True
        steps, gap = run.iterations - self._since, min(run.best.gap, 1.0)
        way, rate = math.log(gap / run.tol), math.log(self._record / gap) / steps
        lately = math.log(self._last[1] / gap) / (run.iterations - self._last[0])
        left, self._last = way / rate if rate > 0 else math.inf, (run.iterations, gap)
        spent = run.iterations - self._start
        self._due = run.iterations + int(
            min(0.7 * way / max(rate, lately, 1e-9), spent, self._window / 2)
        )
        if steps < max(self._window, spent / 3):
            return False
        self._since, self._record = run.iterations, gap
        return left > self._patience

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
        self.latest = self.program.certify(self.lam, point, self.tol)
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
        self._start = self._reviewed = self._certified = run.iterations
        self._record, self._promising, self._first = min(run.best.gap, 1.0), math.inf, 0.0

    def ends(self, point: Point, stride: float) -> bool:
        """Count a step to ``point``. A certificate costs as much, so most steps go without.

        The gap falls about as the ``stride`` does, which shows when one is worth taking.
        """
        run = self._run
        run.tick()
        now, self._first = run.iterations, self._first or stride
        steps, spent = now - self._reviewed, now - self._start
        review = steps >= max(self._window, spent / 3)
        rested = now > self._certified + spent // 16 and (spent > 2 or not stride)
        if not (review or now >= run.limit or (rested and stride <= self._promising)):
            return False
        if run.offer(point):
            return True
        self._certified = now
        self._promising = 1.1 * stride * (run.tol / min(run.latest.gap, 1.0)) ** 0.8
        if not review:
            return False
        gap = min(run.best.gap, 1.0)
        rate, self._reviewed, self._record = math.log(self._record / gap) / steps, now, gap
        settling = steps == spent and stride < self._first / 10  # the gap is slow to start falling
        return not (settling or rate * self._patience > math.log(gap / run.tol))

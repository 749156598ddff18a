"""Least squares."""

import math
from dataclasses import dataclass

from qcs.arrays import Array, MatrixLike
from qcs.decoders.base import Decoded, Decoder, Measurement, Solver
from qcs.priors.base import Prior
from qcs.problem import Problem
from qcs.theory.prediction import Prediction, angle
from qcs.theory.sampled import Sampling


@dataclass(frozen=True)
class LeastSquares(Decoder):
    """The best fit to y, and the shortest if there are several. It ignores the prior.

    Its error is nsr/(δ − 1) above δ = 1, and 1 − δ + nsr·δ/(1 − δ) below. With orthogonal rows
    it is 1 − δ + nsr·δ.

    Examples
    --------
    >>> problem = qcs.Problem(qcs.Linear(noise=0.5), qcs.SparseGaussian(rho=1), delta=2)
    >>> qcs.predict(problem, decoder=qcs.LeastSquares()).error
    0.25
    """

    weighted = False

    @property
    def label(self) -> str:
        return "least squares"

    def solver(self, A: MatrixLike, prior: Prior | None) -> Solver:
        from qcs.solvers.least_squares import least_squares

        def solve(data: Measurement, lams: Array) -> Decoded:
            fit = least_squares(A, data.y)
            return Decoded(fit.x[None] / data.link.mu, fit.gap)

        return solve

    def predict(self, problem: Problem, lam: Array | None, sampling: Sampling) -> Prediction:
        seen, nsr = min(problem.delta, 1), problem.link.nsr
        room = 1 if problem.orthogonal else abs(problem.delta - 1)
        noise = nsr * seen / room if room else math.inf if nsr else 0.0
        error = 1 - seen + noise
        return Prediction(error, angle=float(angle(error, seen + noise)))

"""Predictions for the square-root LASSO, the squared LASSO and SR3."""

import math
from dataclasses import replace

import numpy as np

from qcs.arrays import Array, unwrap
from qcs.problem import Problem
from qcs.roots import find_minimum
from qcs.theory.denoiser import Denoiser
from qcs.theory.fixed_point import FixedPoint, State
from qcs.theory.prediction import Prediction, angle

_LOG_COUPLINGS = np.log(np.geomspace(1e-3, 1e4, 8))


def equation_for(problem: Problem, denoiser: Denoiser) -> FixedPoint:
    """That of the square-root LASSO."""
    return FixedPoint(
        denoiser, problem.link.nsr, np.array(float(problem.delta)), problem.orthogonal
    )


def predict_from(equation: FixedPoint, mu: float, lam: Array | None) -> Prediction:
    """Everything at ``lam``, or at the best weight."""
    unit = abs(mu) if equation.squared else 1.0  # the squared form's weight has the units of y
    state = equation.best() if lam is None else equation.at_weight(lam / unit)
    lam = unit * equation.weight(state) if lam is None else lam
    error = reported_error(equation, state, lam)
    power, penalty, *support = equation.denoiser.describe(state.kappa, state.a)
    if not equation.relaxed:
        pull, noise, (_lost, removed) = state.pull, state.kappa**2, state.shrinkage
        power = (1 - pull) * (1 + noise - pull * noise * removed) + pull * power
        support = [np.where(np.isnan(rate), rate, 1.0) for rate in support]
    parts = [replace(equation, denoiser=part) for part in equation.denoiser.batches()]
    errors = [part.error(part.at_weight(lam / unit)) for part in parts]
    stderr = np.std(errors, axis=0, ddof=1) / math.sqrt(len(parts)) if parts else 0 * lam
    lam_crit, cost = 0.0, np.full(np.shape(error), np.nan)
    if not equation.squared:
        cost = abs(mu) * (equation.residual(state) + lam * penalty)
        if equation.delta < 1 or equation.orthogonal:
            lam_crit = float(equation.weight(equation.at(equation.critical)))
    kappa = np.nan if equation.coupling is None else equation.coupling
    values = error, lam, lam_crit, stderr, angle(error, power), *support, cost, kappa
    return Prediction(*(unwrap(np.array(value, dtype=np.float64)) for value in values))


def reported_error(equation: FixedPoint, state: State, lam: Array) -> Array:
    """The error, with the two limits that the equation can only approach."""
    error = equation.error(state)
    if not equation.nsr:
        return np.where(error < 1e-15, 0.0, error)
    square = (equation.delta == 1) & (lam == 0) & (state.shrinkage.lost < 1e-9)
    return error if equation.orthogonal else np.where(square, np.inf, error)


def with_best_coupling(equation: FixedPoint, mu: float, lam: Array | None) -> FixedPoint:
    """SR3's equation at the coupling, from 1e-3 to 1e4, with the least error."""

    def log_error(log_coupling: Array) -> Array:
        trial = replace(equation, coupling=np.exp(log_coupling))
        vars(trial)["critical"] = equation.critical  # which does not depend on the coupling
        state = trial.best() if lam is None else trial.at_weight(lam / abs(mu))
        return np.log(trial.error(state) + 1e-300)

    grid = _LOG_COUPLINGS.reshape(-1, *[1] * (0 if lam is None else lam.ndim))
    return replace(equation, coupling=np.exp(find_minimum(log_error, grid, tol=1e-3)))

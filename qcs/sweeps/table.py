"""The tidy table of a sweep: a row for each point and weight."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from qcs.decoders.predict import predict
from qcs.errors import NoTheoryError
from qcs.simulation.plan import Request
from qcs.simulation.result import Simulation
from qcs.simulation.trial import METRICS, Case
from qcs.sweeps.grid import Grid
from qcs.sweeps.plan import AXES
from qcs.sweeps.result import Row
from qcs.theory.prediction import Prediction

_ALWAYS = {"bits", "noise", "rho", "n", "lam"}
_LARGEST_SAMPLE = 8192  # the n up to which a sampled prediction is made at the simulation's size


def prediction_for(request: Request, case: Case) -> Prediction | None:
    """At the weights that are simulated; ``None`` where no theory applies."""
    lam = case.lams if case.decoder.weighted else None
    n = request.n if request.n and request.n <= _LARGEST_SAMPLE else None
    try:
        return predict(request.problem, lam, case.decoder, n=n)
    except NoTheoryError:
        return None


def rows_of(
    grid: Grid,
    cases: Sequence[Case],
    predictions: Sequence[Prediction | None],
    runs: Sequence[Simulation | None],
) -> list[Row]:
    """All rows have the same columns: the settings, then the theory, then the simulation."""
    used = _ALWAYS.union(*grid.points)
    keys, rows = [key for key in AXES if key in used], []
    for point, request, case, theory, run in zip(
        grid.points, grid.requests, cases, predictions, runs, strict=True
    ):
        columns = {key: point.get(key) for key in keys} | {"n": request.n, "lam": case.lams}
        if "kappa" in point:
            columns["kappa"] = getattr(case.decoder, "kappa", None)
        columns |= {
            "tuned": " ".join(key for key in ("lam", "kappa") if point.get(key) == "best") or None,
            **{name: getattr(case.link, name) for name in ("mu", "sigma2", "nsr")},
            "predicted": theory and theory.error,
            "predicted_stderr": theory and theory.stderr,
            "bound": theory and theory.bound,
            "lam_crit": theory and theory.lam_crit,
            "simulated": run and run.error,
            **{name: run and getattr(run, name) for name in ("stderr", *METRICS[1:])},
            "m": run and run.m,
            "method": run and run.method,
            "trials": grid.plan.trials,
            "seed": grid.plan.seed,
        }
        rows += [{name: _cell(v, i) for name, v in columns.items()} for i in range(case.lams.size)]
    return rows


def _cell(value: Any, index: int) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = np.asarray(value).item(index if value.ndim else 0)
    return None if isinstance(value, float) and math.isnan(value) else value

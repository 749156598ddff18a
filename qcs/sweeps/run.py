"""The way in to sweeps."""

import os
import platform
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import numpy as np

from qcs import checks
from qcs.arrays import Array
from qcs.io.atomic import write_files
from qcs.io.reports import csv_bytes
from qcs.simulation import plan as planning
from qcs.simulation.pool import run_trials, worker_count
from qcs.simulation.result import Simulation
from qcs.simulation.simulate import Progress
from qcs.simulation.trial import METRICS, Experiment
from qcs.sweeps.folder import JOURNAL, TABLE, claimed, inspect, plot_name, restore
from qcs.sweeps.grid import Grid
from qcs.sweeps.journal import Journal
from qcs.sweeps.plan import PlanLike, read_plan
from qcs.sweeps.result import RECORD, Sweep
from qcs.sweeps.table import prediction_for, rows_of

_PACKAGES = {"qcs": "qcs-toolkit", "numpy": "numpy", "scipy": "scipy", "numba": "numba"}


def sweep(
    plan: PlanLike,
    folder: str | os.PathLike[str],
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Predict and simulate every point of a grid, saving each trial as it completes.

    The same call resumes a sweep that was cut short. The numbers are those of `simulate`.

    Parameters
    ----------
    plan
        A TOML file or a mapping. Its keys are the options of ``qcs simulate``, and any but
        ``trials`` and ``seed`` may hold a list. In a mapping, ``quantizer``, ``prior`` and
        ``regularizer`` also take your own objects, alone or as ``{name: object}``.
    folder
        It receives ``results.csv``, ``results.png``, ``sweep.json`` and ``trials.log``.
    workers, executor, progress
        As for `simulate`.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     result = qcs.sweep({"bits": [1, 3], "n": 100, "trials": 2}, folder)
    >>> [(row["bits"], round(row["predicted"], 4)) for row in result.rows]
    [(1, 0.3457), (3, 0.0385)]
    """
    return run_grid(Grid(read_plan(plan)), Path(folder), workers, executor, progress)


def run_grid(
    grid: Grid,
    folder: Path,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """`sweep`, for a plan that has been checked."""
    versions = {name: metadata.version(package) for name, package in _PACKAGES.items()}
    versions["python"] = platform.python_version()
    wanted, trials = Sweep([], grid.plan.data, grid.contents, versions), grid.plan.trials
    if (earlier := inspect(folder, wanted)) and earlier.rows:
        with claimed(folder, wanted):
            return _published(earlier, folder)
    # Whatever can be refused is refused before the folder is touched.
    planned = planning.plan(grid.requests, grid.plan.seed)
    experiments = [experiment for experiment, _ in planned]
    columns = sum(case.lams.size for experiment in experiments for case in experiment.cases)
    checks.memory(24 * trials * len(METRICS) * columns, f"the results of {trials} trials")
    largest = max(experiments, key=lambda each: each.bytes)
    pool = executor or (worker_count(workers, largest) if trials else 1)
    places = sorted((at, i, j) for i, (_, own) in enumerate(planned) for j, at in enumerate(own))
    cases = [experiments[i].cases[j] for _, i, j in places]
    predictions = list(map(prediction_for, grid.requests, cases))
    with claimed(folder, wanted):
        tables = _tables(experiments, trials, Journal(folder / JOURNAL, wanted), pool, progress)
        runs = [
            Simulation.of(experiments[i], case, tables[i][j]) if trials else None
            for case, (_, i, j) in zip(cases, places, strict=True)
        ]
        return _published(replace(wanted, rows=rows_of(grid, cases, predictions, runs)), folder)


def _tables(
    experiments: Sequence[Experiment],
    trials: int,
    journal: Journal,
    pool: Executor | int,
    progress: Progress | None,
) -> list[list[Array]]:
    """For each case of each experiment, the table of every trial: read back, or else run."""
    tables = [
        [np.empty((trials, len(METRICS), case.lams.size)) for case in experiment.cases]
        for experiment in experiments
    ]
    missing = np.ones((len(experiments), trials), dtype=bool)

    def store(i: int, trial: int, values: Array) -> None:
        ends = np.cumsum([table[trial].size for table in tables[i]])
        for table, part in zip(tables[i], np.split(values, ends[:-1]), strict=True):
            table[trial] = part.reshape(len(METRICS), -1)
        missing[i, trial] = False

    for saved in journal.read():
        store(*saved)
    report, before = progress or (lambda *_: None), missing.size - int(missing.sum())
    if before:
        report(before, missing.size)
    jobs = (
        ((i, t), each, t)
        for i, each in enumerate(experiments)
        for t in range(trials)
        if missing[i, t]
    )
    with closing(run_trials(jobs, pool)) as results:
        for done, (key, found) in enumerate(results, before + 1):
            values = np.concatenate(found, axis=None)
            journal.append(*key, values)
            store(*key, values)
            report(done, missing.size)
    return tables


def _published(result: Sweep, folder: Path) -> Sweep:
    """Write the record first, since it is what marks the other files as this sweep's."""
    from qcs.figures.style import figure_bytes
    from qcs.sweeps.plot import pages

    write_files({folder / RECORD: result.record()})
    restore(folder / TABLE, csv_bytes(result.rows))
    for number, figure in enumerate(pages(result), 1):
        restore(folder / plot_name(number), figure_bytes(figure, "png"))
    return result

"""The trials of some requests, and their results as they arrive."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import closing

import numpy as np

from qcs import checks
from qcs.arrays import Array
from qcs.simulation.plan import Request, plan
from qcs.simulation.pool import run_trials, worker_count
from qcs.simulation.result import Simulation
from qcs.simulation.trial import METRICS

Progress = Callable[[int, int], None]


class Batch:
    """So many trials of each experiment that the requests need. ``cases`` has one per request."""

    def __init__(self, requests: Sequence[Request], trials: int, seed: int) -> None:
        planned = plan(requests, seed)
        self._experiments = [experiment for experiment, _ in planned]
        places = {at: (i, j) for i, (_, own) in enumerate(planned) for j, at in enumerate(own)}
        self._places = [places[at] for at in range(len(requests))]
        self.cases = [self._experiments[i].cases[j] for i, j in self._places]
        columns = sum(case.lams.size for case in self.cases)
        checks.memory(24 * trials * len(METRICS) * columns, f"the results of {trials} trials")
        self._tables = [
            [np.empty((trials, len(METRICS), case.lams.size)) for case in experiment.cases]
            for experiment in self._experiments
        ]
        self._missing = np.ones((len(planned), trials), dtype=bool)

    def worker_count(self, workers: int | None) -> int:
        """The threads to use, given the memory that the largest trial takes."""
        return worker_count(workers, max(self._experiments, key=lambda each: each.bytes))

    def store(self, experiment: int, trial: int, values: Array) -> None:
        """Keep what a trial found: the table of each case, flattened and end to end."""
        start = 0
        for table in self._tables[experiment]:
            end = start + table[trial].size
            table[trial], start = values[start:end].reshape(len(METRICS), -1), end
        self._missing[experiment, trial] = False

    def run(
        self,
        pool: Executor | int,
        progress: Progress | None,
        save: Callable[[int, int, Array], None] | None = None,
    ) -> list[Simulation]:
        """Run the trials that are not stored yet. ``save`` gets each one as `store` takes it."""
        if progress and not callable(progress):
            raise ValueError(f"progress must be a function of (done, total), got {progress!r}")
        missing = self._missing
        before = missing.size - int(missing.sum())
        if progress and before:
            progress(before, missing.size)
        jobs = (
            ((i, trial), experiment, trial)
            for i, experiment in enumerate(self._experiments)
            for trial in range(missing.shape[1])
            if missing[i, trial]
        )
        with closing(run_trials(jobs, pool)) as results:
            for done, ((i, trial), found) in enumerate(results, before + 1):
                values = np.concatenate(found, axis=None)
                if save:
                    save(i, trial, values)
                self.store(i, trial, values)
                if progress:
                    progress(done, missing.size)
        return [
            Simulation.of(self._experiments[i], case, self._tables[i][j])
            for case, (i, j) in zip(self.cases, self._places, strict=True)
        ]

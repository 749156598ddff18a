"""Running trials side by side."""

import os
import threading
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import islice
from typing import TypeVar

from qcs import checks, interrupt
from qcs.arrays import Array
from qcs.simulation.trial import Experiment, run_trial

Key = TypeVar("Key")
_REMOTE_BACKLOG = 1024  # trials handed to another executor at a time


def worker_count(workers: int | None, largest: Experiment) -> int:
    """As many as asked for, or as there are cores, and no more than memory holds."""
    if workers is None:
        cores = getattr(os, "sched_getaffinity", lambda _: range(os.cpu_count() or 1))
        workers = len(cores(0))
    fitting = checks.memory(largest.bytes, f"a trial at n = {largest.n}, m = {largest.m}")
    return int(min(checks.integer("workers", workers), fitting))


def run_trials(
    jobs: Iterable[tuple[Key, Experiment, int]], executor: Executor | int
) -> Generator[tuple[Key, list[Array]], None, None]:
    """Each job's key and tables, as it finishes. A number stands for so many local threads.

    Only a few jobs are handed out at a time. A failure, or Ctrl-C, stops the rest.
    """
    pending: dict[Future[list[Array]], Key] = {}
    waiting, backlog, stop = iter(jobs), _REMOTE_BACKLOG, threading.Event()
    with ExitStack() as stack:
        if isinstance(executor, int):
            backlog = 4 * executor
            executor = ThreadPoolExecutor(executor, "qcs", interrupt.signal.set, (stop,))
            stack.callback(executor.shutdown, wait=False)
        try:
            while True:
                for key, experiment, trial in islice(waiting, backlog - len(pending)):
                    pending[executor.submit(run_trial, experiment, trial)] = key
                if not pending:
                    return
                # The timeout lets Ctrl-C through on Windows.
                for future in wait(pending, 0.5, FIRST_COMPLETED).done:
                    yield pending.pop(future), future.result()
        finally:
            stop.set()
            for future in pending:
                future.cancel()

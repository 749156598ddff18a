"""Trials per second with one worker and with two: local threads, and Dask worker processes.

Run it on an idle machine with at least two cores: python benchmarks/workers.py
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import qcs
from qcs.simulation.cluster import connect

N, LAMS, TRIALS, REPEATS = 1536, [0.6, 1.2, 2.0], 40, 3


@contextmanager
def threads(count: int) -> Iterator[dict[str, Any]]:
    yield {"workers": count}


@contextmanager
def dask(count: int) -> Iterator[dict[str, Any]]:
    from distributed import LocalCluster

    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=count, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=quiet
        ) as cluster,
        connect(cluster.scheduler_address) as executor,
    ):
        yield {"executor": executor}


def throughput(**options: Any) -> float:
    """The best of a few runs, after one that loads the kernels in every worker."""
    problem = qcs.Problem(qcs.lloyd_max(bits=3), qcs.SparseGaussian(rho=0.15), delta=0.75)
    qcs.simulate(problem, N, LAMS, 8, **options)
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        qcs.simulate(problem, N, LAMS, TRIALS, **options)
        seconds.append(time.perf_counter() - start)
    return TRIALS / min(seconds)


def main() -> None:
    print(f"Trials per second at n = {N}, with {len(LAMS)} weights each")
    print(f"{'':16}{'1 worker':>10}{'2 workers':>11}{'ratio':>7}")
    for name, start in (("local threads", threads), ("Dask processes", dask)):
        rates = []
        for count in (1, 2):
            with start(count) as options:
                rates.append(throughput(**options))
        print(f"{name:16}{rates[0]:10.2f}{rates[1]:11.2f}{rates[1] / rates[0]:7.2f}", flush=True)


if __name__ == "__main__":
    main()

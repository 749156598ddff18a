"""Threads, processes and a Dask cluster give the numbers of a local run."""

import multiprocessing
import socket
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import threadpoolctl

import qcs
from qcs.cli import main
from qcs.simulation import cluster
from qcs.simulation.blas import single_threaded
from qcs.sweeps import plot
from qcs.sweeps.result import load_sweep

PROBLEM = qcs.Problem(qcs.lloyd_max(bits=2), qcs.SparseGaussian(0.1), 0.75)


@pytest.fixture(autouse=True)
def _no_plots(monkeypatch):
    monkeypatch.setattr(plot, "pages", lambda _: [])


def started(workers):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=50,
    )


@pytest.fixture(scope="module")
def dask():
    with started(2) as running:
        yield running


@pytest.fixture(params=["threads", "fork", "spawn", "dask"])
def executor(request):
    if request.param == "dask":
        made = cluster.connect(request.getfixturevalue("dask").scheduler_address)
    elif request.param == "threads":
        made = ThreadPoolExecutor(3)
    elif request.param in multiprocessing.get_all_start_methods():
        made = ProcessPoolExecutor(1, multiprocessing.get_context(request.param))
    else:
        pytest.skip(f"this system has no {request.param}")
    with made as running:
        yield running


def test_any_executor_runs_a_users_own_objects(executor, tmp_path):
    class Spikes(qcs.Prior):
        def draw(self, n, rng):
            return (rng.permutation(n) < 4) * 1.0

    class Soft:
        def value(self, x):
            return abs(x).sum()

        def prox(self, v, step):
            return np.sign(v) * np.maximum(abs(v) - step, 0)

    class Stuck(qcs.Decoder):
        def solver(self, A, prior):
            raise qcs.ConvergenceError("stuck", "so far")

    link = qcs.CustomLink(lambda u: np.tanh(2 * u))
    problem, decoder = qcs.Problem(link, Spikes(), 1.5), qcs.SqrtLasso(Soft())
    local = qcs.simulate(problem, 30, 1.5, 3, decoder=decoder, workers=1)
    remote = qcs.simulate(problem, 30, 1.5, 3, decoder=decoder, executor=executor)
    np.testing.assert_array_equal(remote.errors, local.errors)
    plan = {"quantizer": link, "prior": Spikes(), "regularizer": Soft(), "delta": 1.5, "lam": 1.5}
    plan |= {"n": 30, "trials": 3, "matrix": "gaussian"}
    assert qcs.sweep(plan, tmp_path, executor=executor).rows[0]["simulated"] == local.error
    with pytest.raises(qcs.ConvergenceError, match="stuck") as caught:
        qcs.simulate(PROBLEM, 30, 1, 1, decoder=Stuck(), executor=executor)
    assert caught.value.result == "so far"


def test_the_commands_take_a_scheduler(dask, tmp_path, capsys):
    plan, remote = tmp_path / "plan.toml", ["--scheduler", dask.scheduler_address]
    plan.write_text('bits = [1, 3]\ndecoder = ["lasso", "sr3"]\nn = 60\ntrials = 4')
    before = dask.scheduler.n_tasks
    assert main(["sweep", str(plan), "-o", str(tmp_path / "remote"), *remote]) == 0
    assert dask.scheduler.n_tasks == before + 4
    assert load_sweep(tmp_path / "remote") == qcs.sweep(plan, tmp_path / "local")
    capsys.readouterr()
    simulate = ["simulate", "--n", "60", "--trials", "4", "--json"]
    assert main(simulate) == 0
    local = capsys.readouterr().out
    assert main([*simulate, *remote]) == 0
    assert capsys.readouterr().out == local


def test_a_killed_worker_changes_nothing(dask, tmp_path):
    plan, unfinished = {"bits": [1, 2], "lam": [0.5, 1], "n": 300, "trials": 40}, []
    victim = psutil.Process(next(iter(dask.workers.values())).pid)

    def kill(done, total):
        if done == 3:
            victim.kill()
            unfinished.append(total - done)

    with cluster.connect(dask.scheduler_address) as executor:
        remote = qcs.sweep(plan, tmp_path / "remote", executor=executor, progress=kill)
    assert unfinished == [37]
    assert not victim.is_running() or victim.status() == psutil.STATUS_ZOMBIE
    assert remote == qcs.sweep(plan, tmp_path / "local")


def test_a_lost_scheduler_is_an_error(caplog):
    with started(0) as empty:

        def run():
            with cluster.connect(empty.scheduler_address) as executor:
                threading.Timer(0.3, empty.close).start()
                qcs.simulate(PROBLEM, 30, 1, 3, executor=executor)

        with pytest.raises(ConnectionError, match="lost the Dask scheduler"):
            run()
    assert "waiting for a worker" in caplog.text


def test_an_unreachable_scheduler_is_one_line(capsys, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "_PATIENCE", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert main(["simulate", "--scheduler", address]) == 2
    assert capsys.readouterr().err == f"qcs: error: no Dask scheduler answers at {address}\n"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(ValueError, match=r"qcs-toolkit\[cluster\]"), cluster.connect("unused"):
        pass


def test_the_blas_limit_is_lifted_by_its_last_user():
    def threads():
        pools = threadpoolctl.threadpool_info()
        return {pool["num_threads"] for pool in pools if pool["user_api"] == "blas"}

    import scipy.linalg  # noqa: F401

    with threadpoolctl.threadpool_limits(2, "blas"):
        before = threads()
        with single_threaded():
            with single_threaded():
                pass
            assert threads() <= {1}
        assert threads() == before

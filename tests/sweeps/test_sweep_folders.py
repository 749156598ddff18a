"""Resuming, and keeping runs and plans apart."""

import json
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import psutil
import pytest

import qcs
from qcs.cli import main
from qcs.sweeps import plot, run
from qcs.sweeps.result import load_sweep

SAMPLE = Path(__file__).parents[1] / "data" / "sweeps" / "version-1"
PLAN = {"bits": [1, 3], "delta": [0.6, 0.9], "lam": [0.8, 1.5], "n": 50, "trials": 8}
pages = plot.pages
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")


@pytest.fixture(autouse=True)
def _no_plots(monkeypatch):
    monkeypatch.setattr(plot, "pages", lambda _: [])


@pytest.fixture
def unbroken(tmp_path):
    qcs.sweep(PLAN, tmp_path / "unbroken", workers=1)
    return (tmp_path / "unbroken" / "results.csv").read_bytes()


def begun(plan, folder, count=5):
    def interrupt(done, total):
        if done == count:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        qcs.sweep(plan, folder, progress=interrupt)
    return folder


def resumed(plan, folder):
    """The table, and how many trials were not run again."""
    seen = []
    qcs.sweep(plan, folder, progress=lambda done, total: seen.append(done))
    return (folder / "results.csv").read_bytes(), seen[0]


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_an_interrupted_run_resumes(tmp_path, unbroken):
    folder = begun(PLAN, tmp_path / "out")
    with pytest.raises(ValueError, match="unfinished"):
        load_sweep(folder)
    assert resumed(PLAN, folder) == (unbroken, 5)


@pytest.mark.parametrize(
    "damage",
    [
        lambda log: log[:-7],
        lambda log: log[:-40] + bytes(4096),
        lambda log: log[:30] + bytes([log[30] ^ 1]) + log[31:],
    ],
)
def test_a_damaged_trial_is_redone(tmp_path, unbroken, damage):
    log = begun(PLAN, tmp_path / "out") / "trials.log"
    log.write_bytes(damage(log.read_bytes()))
    begun(PLAN, log.parent, 7)
    assert resumed(PLAN, log.parent) == (unbroken, 7)


def test_trials_of_another_plan_are_never_read(tmp_path, unbroken):
    other = begun(PLAN | {"seed": 1}, tmp_path / "other")
    shutil.copy(other / "trials.log", begun(PLAN, tmp_path / "out"))
    assert resumed(PLAN, tmp_path / "out")[0] == unbroken


@posix
def test_a_run_resumes_after_a_write_is_cut_short(tmp_path, unbroken):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (3000, limits[1]))
    try:
        with pytest.raises(OSError, match=r"trials\.log"):
            qcs.sweep(PLAN, tmp_path / "out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    whole = (tmp_path / "out" / "trials.log").read_bytes().count(b"\n")
    assert whole > 1
    assert resumed(PLAN, tmp_path / "out") == (unbroken, whole)


@posix
def test_a_live_run_holds_the_folder_and_a_killed_one_does_not(tmp_path, unbroken):
    """The killed run leaves a forked worker behind, which must not keep its lock alive."""
    folder = tmp_path / "out"
    script = f"""
import concurrent.futures, multiprocessing, sys, qcs
def pause(done, total):
    if done == 6:
        print(flush=True)
        sys.stdin.read()
pool = concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
qcs.sweep({PLAN!r}, {str(folder)!r}, executor=pool, progress=pause)
"""
    with psutil.Popen([sys.executable, "-c", script], stdin=-1, stdout=subprocess.PIPE) as child:
        assert child.stdout.readline()
        orphans = child.children()
        try:
            with pytest.raises(ValueError, match="another sweep is running"):
                qcs.sweep(PLAN, folder)
            child.kill()
            child.wait()
            assert resumed(PLAN, folder) == (unbroken, 6)
        finally:
            for orphan in orphans:
                orphan.kill()


def test_a_failed_trial_stops_the_run_and_keeps_the_rest(tmp_path, unbroken, monkeypatch):
    calls, original = [], qcs.SqrtLasso.solver

    def failing(self, A, prior):
        calls.append(1)
        if len(calls) == 4:
            raise qcs.ConvergenceError("stuck")
        return original(self, A, prior)

    monkeypatch.setattr(qcs.SqrtLasso, "solver", failing)
    with pytest.raises(qcs.ConvergenceError, match=r"stuck.*30×50 gaussian"):
        qcs.sweep(PLAN, tmp_path / "out", workers=1)
    assert not (tmp_path / "out" / "results.csv").exists()
    assert resumed(PLAN, tmp_path / "out") == (unbroken, 3)


@pytest.mark.parametrize("change", [{"seed": 1}, {"trials": 9}, {"bits": [3, 1]}, {"rho": 0.2}])
def test_a_changed_plan_is_refused(tmp_path, change):
    before = files(begun(PLAN, tmp_path))
    with pytest.raises(ValueError, match=f"another plan .{next(iter(change))} was"):
        qcs.sweep(PLAN | change, tmp_path)
    assert files(tmp_path) == before


def test_a_plan_is_its_values_and_its_files(tmp_path):
    signal, plan = tmp_path / "x.npy", tmp_path / "plan.toml"
    np.save(signal, qcs.SparseGaussian(0.1).sample(40, 0))
    plan.write_text('signal = "x.npy"\nlam = 1\ndecoder = "lasso"\ntrials = 7')
    folder = begun(plan, tmp_path / "out")
    plan.write_text("# again\r\ntrials=7\r\nlam = [1.0]\r\nsignal = 'x.npy'", "utf-8-sig")
    assert resumed(plan, folder)[1] == 5
    np.save(signal, qcs.SparseGaussian(0.1).sample(40, 1))
    with pytest.raises(ValueError, match=r"x\.npy has changed"):
        qcs.sweep(plan, folder)


@pytest.mark.parametrize(
    ("key", "make"),
    [
        ("quantizer", lambda k: qcs.CustomLink(lambda u: np.tanh(k * u))),
        ("prior", lambda k: qcs.SparseTernary(k / 10)),
        ("regularizer", lambda k: qcs.L1(weights=np.linspace(1, k, 24))),
    ],
)
def test_a_changed_object_is_refused(tmp_path, key, make):
    plan = {"lam": 2, "n": 24, "trials": 6}
    begun(plan | {key: {"mine": make(2)}}, tmp_path)
    with pytest.raises(ValueError, match=f"{key} mine.* has changed"):
        qcs.sweep(plan | {key: {"mine": make(3)}}, tmp_path)
    assert resumed(plan | {key: {"mine": make(2)}}, tmp_path)[1] == 5


def test_other_software_does_not_continue_a_run(tmp_path, monkeypatch):
    begun(PLAN, tmp_path)
    monkeypatch.setattr(run.metadata, "version", lambda _: "99")
    with pytest.raises(ValueError, match="other software"):
        qcs.sweep(PLAN, tmp_path)


@pytest.mark.parametrize(
    "name", ["results.csv", "results.png", "results-2.png", "sweep.json", "trials.log"]
)
def test_other_files_are_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ValueError, match=name):
        qcs.sweep(PLAN, tmp_path)
    assert files(tmp_path) == {name: b"{}"}


def test_memory_grows_only_by_the_results(tmp_path):
    def peak(trials):
        tracemalloc.start()
        plan = {"decoder": "least-squares", "n": 8, "delta": 2, "trials": trials}
        qcs.sweep(plan, tmp_path / str(trials), workers=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    qcs.sweep({"decoder": "least-squares", "n": 8, "delta": 2}, tmp_path / "warm")
    assert peak(420) - peak(20) < 400 * 3 * 7 * 8 + 100_000


def test_the_command_writes_a_table_a_plot_and_a_record(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(plot, "pages", pages)
    (tmp_path / "plan.toml").write_text("bits = [1, 2]\nn = 40\ntrials = 2\nseed = 3")
    command = ["sweep", str(tmp_path / "plan.toml"), "-o", str(tmp_path)]
    assert main(command) == 0
    assert capsys.readouterr().out.split()[:4] == ["bits", "λ", "predicted", "simulated"]
    before = files(tmp_path)
    assert before["results.png"].startswith(b"\x89PNG")
    (tmp_path / "results.csv").unlink()
    assert main([*command, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["plan"]["seed"], printed["versions"]["numpy"]) == (3, np.__version__)
    assert files(tmp_path) == before


def test_a_folder_of_format_1_opens_whole(tmp_path, monkeypatch):
    folder = shutil.copytree(SAMPLE, tmp_path / "copy")
    stored = load_sweep(folder)
    assert (len(stored.rows), stored.plan["seed"], list(stored.contents)) == (6, 7, ["signal.csv"])
    assert qcs.sweep(folder / "plan.toml", folder) == stored
    assert (folder / "results.csv").read_bytes() == (SAMPLE / "results.csv").read_bytes()
    # Its saved trials alone give the same results.
    record = json.loads((folder / "sweep.json").read_text())
    (folder / "sweep.json").write_text(json.dumps(record | {"rows": []}))
    (folder / "results.csv").unlink()
    monkeypatch.setattr(run.metadata, "version", lambda name: stored.versions[name.split("-")[0]])
    assert resumed(folder / "plan.toml", folder)[1] == 6
    for new, old in zip(load_sweep(folder).rows, stored.rows, strict=True):
        assert new == {k: pytest.approx(v) if isinstance(v, float) else v for k, v in old.items()}

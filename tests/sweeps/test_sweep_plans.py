"""What a plan means, and what is refused before any work."""

import csv
import itertools
import math
from pathlib import Path

import numpy as np
import pytest

import qcs
from qcs.cli import main
from qcs.sweeps import plot
from qcs.sweeps.grid import Grid
from qcs.sweeps.plan import AXES, read_plan
from qcs.sweeps.result import load_sweep

ROOT = Path(__file__).parents[2]
pages = plot.pages


@pytest.fixture(autouse=True)
def _no_plots(monkeypatch):
    monkeypatch.setattr(plot, "pages", lambda _: [])


def test_every_row_equals_predict_and_simulate(tmp_path):
    plan = {"quantizer": ["lloyd-max", "uniform"], "bits": [2, 3], "delta": [0.6, 1.2], "n": 60}
    plan |= {"decoder": ["lasso", "sr3"], "rho": 0.1, "trials": 3, "seed": 4}
    rows = qcs.sweep(plan, tmp_path).rows
    designs, decoders = (qcs.lloyd_max, qcs.uniform), (qcs.SqrtLasso(), qcs.SR3())
    points = itertools.product(designs, (2, 3), (0.6, 1.2), decoders)
    for row, (design, bits, delta, decoder) in zip(rows, points, strict=True):
        problem = qcs.Problem(design(bits=bits), qcs.SparseGaussian(0.1), delta)
        run = qcs.simulate(problem, 60, trials=3, seed=4, decoder=decoder)
        assert (row["simulated"], row["stderr"], row["lam"]) == (run.error, run.stderr, run.lam)
        assert row["predicted"] == pytest.approx(qcs.predict(problem, decoder=decoder).error)
    with (tmp_path / "results.csv").open() as file:
        table = list(csv.DictReader(file))
    assert [float(line["simulated"]) for line in table] == [row["simulated"] for row in rows]
    assert load_sweep(tmp_path).rows == rows


def test_weights_may_be_listed_beside_the_best(tmp_path):
    plan = {"quantizer": "sign", "noise": 0.3, "lam": [2, "best", 0.5], "n": 60, "trials": 9}
    best, *given = qcs.sweep(plan, tmp_path).rows
    problem = qcs.Problem(qcs.Sign(0.3), qcs.SparseGaussian(0.15), 0.75)
    assert (best["tuned"], best["lam"]) == ("lam", pytest.approx(qcs.predict(problem).lam))
    run = qcs.simulate(problem, 60, [2, 0.5], 9)
    assert [row["simulated"] for row in given] == run.error.tolist()


def test_the_best_coupling_is_chosen_for_each_weight(tmp_path):
    plan = {"decoder": "sr3", "kappa": "best", "lam": [0.05, 0.2], "trials": 0}
    problem = qcs.Problem(qcs.lloyd_max(bits=3), qcs.SparseGaussian(0.15), 0.75)
    for row, lam in zip(qcs.sweep(plan, tmp_path).rows, plan["lam"], strict=True):
        assert row["kappa"] == pytest.approx(qcs.predict(problem, lam, qcs.SR3("best")).kappa)
        assert row["simulated"] is None


def test_a_point_without_a_theory_is_simulated(tmp_path):
    plan = {"prior": "block", "matrix": ["gaussian", "dct"], "lam": 2, "n": 60, "trials": 2}
    with_theory, without = qcs.sweep(plan, tmp_path).rows
    assert with_theory["predicted"] > 0
    assert without["predicted"] is None
    assert 0 < without["simulated"] < 1


def test_an_infinite_prediction_survives_the_record(tmp_path):
    qcs.sweep({"decoder": "least-squares", "delta": 1, "trials": 0}, tmp_path)
    assert load_sweep(tmp_path).rows[0]["predicted"] == math.inf


def test_keys_without_effect_make_no_duplicate_points():
    plan = {"quantizer": ["sign", "uniform"], "bits": [2, 3], "kappa": [1, 5]}
    grid = Grid(read_plan(plan | {"decoder": ["least-squares", "sr3"]}))
    assert len(grid.points) == (1 + 2) * (1 + 2)


def test_draws_factorisations_and_paths_are_shared(tmp_path, monkeypatch):
    calls, original = [], qcs.SR3.solver

    def counted(self, A, prior):
        calls.append("factor")
        solve = original(self, A, prior)
        return lambda data, lams: calls.append("path") or solve(data, lams)

    monkeypatch.setattr(qcs.SR3, "solver", counted)
    np.save(tmp_path / "x.npy", qcs.SparseGaussian(0.1).sample(40, 0))
    plan = {"signal": tmp_path / "x.npy", "bits": [1, 2, 3], "decoder": "sr3", "lam": [0.1, 0.3]}
    assert len(qcs.sweep(plan | {"trials": 2}, tmp_path / "out").rows) == 6
    assert (calls.count("factor"), calls.count("path")) == (2, 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("detla = 0.5", "unknown key 'detla'; did you mean 'delta'"),
        ("lambda = 1", "did you mean 'lam'"),
        ('quantizer = ["uniform", "loyd-max"]', "'loyd-max'; did you mean 'lloyd-max'"),
        ('decoder = ["lasso", "sr4"]', "did you mean 'sr3'"),
        ('matrix = "hadamrd"', "did you mean 'hadamard'"),
        ('lam = "bset"', 'a number or "best"'),
        ("bits = [1, 17]", "bits must be an integer from 1 to 16, got 17"),
        ("bits = 2\nlevels = 4", "either bits or levels"),
        ("bits = []", "empty"),
        ("delta = [1, 1.0]", "twice"),
        ("delta = nan", "finite"),
        ("trials = [1, 2]", "trials must be an integer"),
        ("[grid]\nbits = 2", "no sections"),
        ("[quantizer]\nbits = 2", "got the table"),
        ("bits = [1, 2", "plan.toml"),
        ("kappa = 2", "kappa has no effect"),
        ('matrix = "dct"\ndelta = [0.5, 2]', "at delta = 2.0: delta must be at most 1"),
        ('prior = "block"\nn = [30, 31]', "at n = 31: n must be a multiple"),
        ('quantizer = "sign"\ndither = 1', "does not take dither"),
        ('regularizer = "l0"', "give lam"),
        ('quantizer = "mine.py:link"', "runs no Python file"),
        ('signal = "absent.npy"', "absent.npy: No such file"),
        ("n = 10_000_000_000_000", "memory"),
        ("trials = 10_000_000_000_000", "memory"),
        (f"n = {list(range(1, 400))}\ndelta = {list(range(1, 400))}", "100,000 points"),
    ],
    ids=lambda text: text[:24],
)
def test_a_mistake_is_named_before_a_folder_is_made(tmp_path, capsys, text, message):
    (tmp_path / "plan.toml").write_text(text)
    assert main(["sweep", str(tmp_path / "plan.toml"), "-o", str(tmp_path / "out")]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "out").exists()


def test_the_keys_are_the_options_of_the_command_line():
    from qcs.cli.options import Converter, Decoding, Picks, Source

    groups = Converter, Decoding, Picks, Source
    options = {name for group in groups for name in group.__dataclass_fields__}
    assert set(AXES) == options | {"quantizer", "delta", "lam", "twin", "n"}


def test_the_example_is_a_valid_plan():
    assert len(Grid(read_plan(ROOT / "examples" / "sweep.toml")).points) == 32


@pytest.mark.parametrize(
    "plan",
    [
        {},
        {"quantizer": ["sign", "relu", "linear"], "decoder": ["lasso", "least-squares"]},
        {"lam": ["best", 0.5, 1, 2], "decoder": ["lasso", "least-squares"]},
        {"lam": [1, 2], "bits": range(1, 8), "quantizer": ["sign", "uniform"]},
        {"lam": np.linspace(1, 2, 7), "bits": range(1, 7), "delta": [0.5, 0.6, 0.7, 0.8, 0.9]},
    ],
)
def test_the_plot_shows_every_point_in_small_panels(tmp_path, plan):
    result = qcs.sweep(plan | {"trials": 0}, tmp_path)
    figures = list(pages(result))
    panels = [ax for figure in figures for ax in figure.axes]
    assert max(len(figure.axes) for figure in figures) <= 9
    assert max(len(ax.get_legend().get_texts()) for ax in panels) <= 5
    drawn = {y for ax in panels for line in ax.lines for y in line.get_ydata()}
    assert drawn == {row["predicted"] for row in result.rows}
    assert plot.page_count(result) == len(figures)


def test_points_that_share_a_deferred_matrix_equal_simulate(tmp_path):
    rows = qcs.sweep({"bits": [1, 2], "lam": 2, "n": 6000, "trials": 1}, tmp_path).rows
    for row in rows:
        problem = qcs.Problem(qcs.lloyd_max(bits=row["bits"]), qcs.SparseGaussian(0.15), 0.75)
        run = qcs.simulate(problem, 6000, 2, trials=1)
        assert (row["method"], row["simulated"]) == ("deferred", run.error)

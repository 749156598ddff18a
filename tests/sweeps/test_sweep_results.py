"""A sweep's numbers, table, record and plot."""

import csv
import json
import math
import shutil
import tracemalloc
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest

import qcs
from qcs.cli import main
from qcs.matrices.ensembles import ENSEMBLES
from qcs.sweeps import plot, run

SAMPLE = Path(__file__).parent.parent / "data/sweeps/v1"
PLAN = {
    "bits": [1, 3],
    "noise": [0, 0.2],
    "matrix": ["gaussian", "dct"],
    "decoder": ["lasso", "sr3"],
    "lam": ["best", 0.4, 1.5],
    "n": 64,
    "trials": 3,
    "seed": 7,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep")
    qcs.sweep(PLAN, path)
    return path


def test_every_row_is_what_simulate_and_predict_give(folder):
    rows = qcs.load_sweep(folder).rows
    assert len(rows) == 48
    for best, *path in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
        link = qcs.lloyd_max(best["bits"], noise=best["noise"])
        link = qcs.FrontEnd(link, noise=best["noise"]) if best["noise"] else link
        problem = qcs.Problem(link, qcs.SparseGaussian(0.15), 0.75, best["matrix"])
        decoder = qcs.SR3(kappa=5) if best["decoder"] == "sr3" else qcs.SqrtLasso()
        assert [row["tuned"] for row in (best, *path)] == ["lam", None, None]
        for lam, some in ((None, [best]), ([0.4, 1.5], path)):
            alone = qcs.simulate(problem, 64, lam, 3, 7, decoder)
            found = {"lam": alone.lam, "simulated": alone.error, "stderr": alone.stderr}
            for key, values in found.items():
                assert [row[key] for row in some] == np.ravel(values).tolist()
            if best["predicted"] is not None:
                theory = np.ravel(qcs.predict(problem, lam, decoder).error)
                assert [row["predicted"] for row in some] == pytest.approx(theory, rel=1e-6)


def test_the_table_has_the_rows_to_the_last_digit_and_the_record_says_how(folder):
    result = qcs.load_sweep(folder)
    assert _table(folder) == _as_text(result.rows)
    assert (result.plan["seed"], result.plan["lam"]) == (7, ["best", 0.4, 1.5])
    assert result.versions["qcs"] == metadata.version("qcs-toolkit")
    assert result.versions["numpy"] == np.__version__


def test_a_point_without_a_theory_is_still_simulated(tmp_path):
    qcs.sweep({"quantizer": "sign", "decoder": ["biht", "lasso"], "n": 64, "trials": 2}, tmp_path)
    biht, lasso = _table(tmp_path)
    assert biht["predicted"] == biht["lam"] == ""
    assert float(lasso["predicted"]) > 0
    problem = qcs.Problem(qcs.Sign(), qcs.SparseGaussian(0.15), 0.75)
    assert float(biht["simulated"]) == qcs.simulate(problem, 64, None, 2, 0, qcs.BIHT()).error


def test_a_large_point_takes_the_deferred_matrix(tmp_path):
    (row,) = qcs.sweep({"bits": 1, "n": 6000, "lam": 1.2, "trials": 1}, tmp_path).rows
    problem = qcs.Problem(qcs.lloyd_max(1), qcs.SparseGaussian(0.15), 0.75)
    assert row["method"] == "deferred"
    assert row["simulated"] == qcs.simulate(problem, 6000, 1.2, 1).error


def test_points_share_a_matrix_and_a_solver(tmp_path, monkeypatch):
    gaussian, solver, calls = ENSEMBLES["gaussian"], qcs.SR3.solver, []
    counted = gaussian._replace(draw=lambda *a: calls.append("draw") or gaussian.draw(*a))
    monkeypatch.setitem(ENSEMBLES, "gaussian", counted)
    monkeypatch.setattr(qcs.SR3, "solver", lambda *a: calls.append("solver") or solver(*a))
    qcs.sweep(PLAN | {"matrix": "gaussian"}, tmp_path, workers=1)
    assert calls == ["draw", "solver"] * 3


def test_memory_grows_only_by_the_results(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "_published", lambda result, _: result)  # the plot would hide it

    def peak(trials):
        tracemalloc.start()
        plan = {"n": 8, "decoder": "least-squares", "delta": 2, "trials": trials}
        qcs.sweep(plan, tmp_path / str(trials), workers=1)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(650) - peak(50) < 600 * 200  # a trial's results are 56 bytes, and a future 1,500


def test_the_plot_shows_every_point_in_small_panels_on_one_scale(folder):
    result = qcs.load_sweep(folder)
    (figure,) = plot.pages(result)
    drawn = {y for ax in figure.axes for line in ax.lines for y in line.get_ydata()}
    assert {row[key] for row in result.rows for key in ("predicted", "simulated")} - {None} <= drawn
    assert all(len(ax.get_legend().texts) <= 5 for ax in figure.axes)
    assert len({ax.get_ylim() for ax in figure.axes}) == 1


def test_a_large_grid_goes_on_to_further_pages(folder):
    result = qcs.load_sweep(folder)
    rows = [row | {"rho": rho} for rho in (0.1, 0.2) for row in result.rows]
    large = qcs.Sweep(rows, result.plan | {"rho": [0.1, 0.2]}, {}, {})
    assert [len(figure.axes) for figure in plot.pages(large)] == [9, 7]


def test_the_command_prints_a_table_or_json(tmp_path, capsys):
    (tmp_path / "plan.toml").write_text("bits = [1, 2]\nn = 64\ntrials = 2")
    command = ["sweep", str(tmp_path / "plan.toml"), "-o", str(tmp_path / "a/b")]
    assert main(command) == 0
    heading, _, first, *_ = capsys.readouterr().out.splitlines()
    assert main([*command, "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)["rows"]
    assert rows == qcs.load_sweep(tmp_path / "a/b").rows
    assert heading.split()[:4] == ["bits", "λ", "predicted", "simulated"]
    assert float(first.split()[3]) == pytest.approx(rows[0]["simulated"], rel=1e-3)
    assert (tmp_path / "a/b/results.png").read_bytes().startswith(b"\x89PNG")


def test_format_1_opens_whole():
    result = qcs.load_sweep(SAMPLE)
    assert _as_text(result.rows) == _table(SAMPLE)
    assert result.record() == (SAMPLE / "sweep.json").read_bytes()
    assert (len(result.rows), result.plan["seed"], list(result.contents)) == (8, 5, ["adc.json"])
    assert {None, math.inf} <= {row["predicted"] for row in result.rows}


def test_the_trials_of_format_1_give_its_means(tmp_path):
    copy = shutil.copytree(SAMPLE, tmp_path / "copy")
    result = qcs.load_sweep(copy)
    saved = list(run.Journal(copy / "trials.log", result).read())
    assert sorted(line[:2] for line in saved) == [(0, 0), (0, 1)]
    assert np.mean([values[0] for *_, values in saved]) == result.rows[0]["simulated"]
    assert qcs.sweep(copy / "plan.toml", copy) == result


@pytest.mark.parametrize(
    ("text", "message"), [('{"qcs_sweep": 2}', "has format 2"), ("[", "damaged"), ("[]", "damaged")]
)
def test_a_record_that_cannot_be_read_says_why(text, message, tmp_path):
    (tmp_path / "sweep.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        qcs.load_sweep(tmp_path)


def _table(folder):
    return list(csv.DictReader((folder / "results.csv").read_text("utf-8").splitlines()))


def _as_text(rows):
    return [{key: "" if v is None else str(v) for key, v in row.items()} for row in rows]

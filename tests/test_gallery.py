"""``qcs figures``, and the committed gallery."""

import csv
import sys
from pathlib import Path

import numpy as np
import pytest

from qcs.cli import main
from qcs.figures.gallery import GALLERY

FIGURES = Path(__file__).parent.parent / "figures"
CURVES = [name for name in GALLERY if name not in ("landscape", "phase", "budget")]


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", GALLERY)
def test_a_quick_figure_has_the_columns_of_the_committed_one(name, tmp_path):
    assert main(["figures", name, "--quick", "--format", "svg", "-o", str(tmp_path)]) == 0
    assert b"<svg" in (tmp_path / f"{name}.svg").read_bytes()
    assert table(tmp_path / f"{name}.csv")[0].keys() == table(FIGURES / f"{name}.csv")[0].keys()
    assert f"]({name}.png)" in (FIGURES / "README.md").read_text("utf-8")


@pytest.mark.parametrize("name", CURVES)
def test_the_committed_simulations_lie_on_their_predictions(name):
    rows = [row for row in table(FIGURES / f"{name}.csv") if row["simulated"] and row["predicted"]]
    predicted, simulated, stderr = (
        np.array([float(row[key]) for row in rows]) for key in ("predicted", "simulated", "stderr")
    )
    assert len(rows) >= 9
    assert (abs(simulated - predicted) <= 3 * stderr + 0.05 * predicted).all()


def test_the_threshold_sweep_is_least_at_lloyd_maxs_threshold():
    best = min(table(FIGURES / "threshold.csv"), key=lambda row: float(row["predicted"]))
    assert float(best["threshold"]) == pytest.approx(0.9816, abs=5e-5)


def test_recovery_turns_at_the_predicted_transition():
    for row in table(FIGURES / "phase.csv"):
        margin = float(row["delta"]) - float(row["transition"])
        if abs(margin) > 0.12:
            assert abs(float(row["recovered"]) - (margin > 0)) <= 0.2


def test_an_unknown_name_draws_nothing(tmp_path, capsys):
    assert main(["figures", "landscape", "paper-3", "-o", str(tmp_path / "out")]) == 2
    assert "paper-3" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_a_figure_that_needs_an_extra_says_so(tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "pywt", None)
    assert main(["figures", "budget", "--quick", "-o", str(tmp_path)]) == 2
    for name in set(GALLERY) - {"budget", "landscape"}:
        monkeypatch.delitem(GALLERY, name)
    assert main(["figures", "--quick", "-o", str(tmp_path)]) == 0
    assert capsys.readouterr().err.count("wavelets extra") == 2
    assert {path.stem for path in tmp_path.iterdir()} == {"landscape"}

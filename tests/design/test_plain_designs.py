"""Lloyd-Max, uniform and the best levels, against tables and against their rivals."""

from pathlib import Path

import numpy as np
import pytest

import qcs

DATA = Path(__file__).parent.parent / "data"


def reference(name):
    return np.loadtxt(DATA / name, delimiter=",", skiprows=1).tolist()


@pytest.mark.parametrize(("bits", "mse", "nsr", "first", "last"), reference("lloyd_max.csv"))
def test_lloyd_max_matches_the_table(bits, mse, nsr, first, last):
    q = qcs.lloyd_max(int(bits))
    assert (q.mse, q.nsr) == pytest.approx((mse, nsr), rel=1e-9, abs=0)
    assert q.levels[[len(q.levels) // 2, -1]] == pytest.approx([first, last], rel=1e-6)
    assert (q.levels == -q.levels[::-1]).all()
    assert (q.thresholds == -q.thresholds[::-1]).all()
    assert q.stationarity_residual < 1e-11


@pytest.mark.parametrize(("bits", "step", "nsr"), reference("uniform.csv"))
def test_uniform_matches_the_table(bits, step, nsr):
    q = qcs.uniform(int(bits))
    assert np.diff(q.levels) == pytest.approx(step, rel=1e-7)
    assert q.nsr == pytest.approx(nsr, rel=1e-9, abs=0)


@pytest.mark.parametrize("noise", [0, 0.7])
@pytest.mark.parametrize("count", [2, 3, 4, 7, 8])
def test_the_gradient_vanishes_at_lloyd_max_and_nothing_beats_it(count, noise):
    def nsr(x):
        return qcs.FrontEnd(qcs.Quantizer(np.sort(x[count:]), x[:count]), noise).nsr

    q, rng = qcs.lloyd_max(levels=count, noise=noise), np.random.default_rng(count)
    x = np.r_[q.levels, q.thresholds]
    assert max(abs(nsr(x + h) - nsr(x - h)) / 2e-5 for h in 1e-5 * np.eye(len(x))) < 1e-8
    for size in (1e-3, 0.1):
        assert all(nsr(x + size * rng.standard_normal(len(x))) > nsr(x) for _ in range(20))
    randoms = [qcs.best_levels(np.sort(rng.normal(size=count - 1)), noise=noise) for _ in range(20)]
    assert min(qcs.FrontEnd(other, noise).nsr for other in randoms) > nsr(x)
    assert nsr(x) == pytest.approx(noise**2 + (1 + noise**2) * qcs.lloyd_max(levels=count).nsr)


@pytest.mark.parametrize("style", ["mid-rise", "mid-tread"])
@pytest.mark.parametrize("count", [2, 3, 4, 5, 16, 255])
def test_no_other_step_beats_the_uniform_design(count, style):
    def nsr(**shape):
        return qcs.FrontEnd(qcs.uniform(levels=count, style=style, scale=3, **shape), 1.0).nsr

    q = qcs.uniform(levels=count, style=style, noise=1.0, scale=3)
    assert 0 in (q.thresholds if style == "mid-rise" else q.levels)
    steps = (q.levels[1] - q.levels[0]) * np.r_[np.geomspace(0.05, 5, 30), 0.999, 1.001]
    assert min(nsr(step=step) for step in steps) >= nsr(noise=1.0) * (1 - 1e-12)


def test_the_best_levels_are_the_means_of_the_cells():
    u = np.random.default_rng(0).normal(0, np.hypot(2, 0.5), 400_000)
    adc = qcs.Quantizer([-2.6, 0.4, 1.6], [-3, -1, 1, 3], scale=2)
    q, codes = qcs.best_levels(adc, noise=0.5), adc.encode(u)
    assert q.scale == 2
    assert (q.thresholds == adc.thresholds).all()
    assert q.levels == pytest.approx(np.bincount(codes, u) / np.bincount(codes), abs=0.015)
    assert qcs.FrontEnd(q, 0.5).nsr < qcs.FrontEnd(adc, 0.5).nsr


@pytest.mark.parametrize("seed", range(3))
def test_the_iteration_descends_to_lloyd_max_from_anywhere(seed):
    run = qcs.lloyd_iteration(np.sort(np.random.default_rng(seed).normal(1, 3, 5)))
    assert (np.diff(run.nsr) < 1e-14).all()
    assert run.quantizer.thresholds == pytest.approx(qcs.lloyd_max(levels=6).thresholds, abs=1e-8)


def test_an_unfinished_iteration_says_so():
    assert not qcs.lloyd_iteration([-1, 2, 3], sweeps=2).converged
    with pytest.raises(qcs.ConvergenceError) as raised:
        qcs.lloyd_iteration([-1, 2, 3], max_iter=2)
    assert len(raised.value.result.history) == 3

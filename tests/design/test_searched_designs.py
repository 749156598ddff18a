"""The designs that come from a local search, against global ones."""

import numpy as np
import pytest
from scipy import optimize, stats

import qcs
from qcs.design.gain_robust import nsr_against_gain


def sqnr(mse):
    return -10 * np.log10(mse)


@pytest.mark.parametrize(("rate", "known"), [(1, 4.58), (2, 10.51), (3, 16.53)])
def test_the_entropy_constrained_design_reaches_the_known_sqnr(rate, known):
    def even(step):
        return qcs.best_levels(step * (np.arange(-20, 20) + 0.5))

    q = qcs.entropy_constrained(rate)
    assert rate - 1e-9 < q.entropy <= rate
    assert round(sqnr(q.mse), 2) == known
    assert q.mse < even(optimize.brentq(lambda s: even(s).entropy - rate, 0.3, 3)).mse * (1 + 1e-6)


@pytest.mark.parametrize("rate", [1, 2, 3])
def test_no_partition_of_a_fine_grid_beats_the_entropy_constrained_design(rate):
    """The least MSE + weight·entropy over all partitions is a shortest path."""
    q = qcs.entropy_constrained(rate)
    less, more = (qcs.entropy_constrained(rate + h).mse for h in (-0.01, 0.01))
    weight, edges = (less - more) / 0.02, np.r_[-40, np.linspace(-6, 6, 4801), 40]
    below, density, cost = stats.norm.cdf(edges), stats.norm.pdf(edges), np.ones(len(edges))
    for i in range(1, len(edges)):
        mass = np.maximum(below[i] - below[:i], 1e-300)
        explained = (density[:i] - density[i]) ** 2 / mass
        cost[i] = (cost[:i] - explained - weight * mass * np.log2(mass)).min()
    assert sqnr(cost[-1] - weight * rate) == pytest.approx(sqnr(q.mse), abs=1e-4)


@pytest.mark.parametrize("rate", [0.01, 0.3, 4.5, 8])
def test_the_rate_is_that_of_the_noisy_input(rate):
    q = qcs.entropy_constrained(rate, noise=2, scale=5)
    assert qcs.FrontEnd(q, noise=2).entropy == pytest.approx(rate, abs=1e-9)


def worst(q, span, noise=0.0):
    return nsr_against_gain(q, np.linspace(-span, span, 2 * span + 1), noise=noise).max()


@pytest.mark.parametrize(("span", "noise"), [(6, 0), (6, 0.3), (20, 0)])
def test_a_global_search_finds_no_better_two_bit_table(span, noise):
    gains = 10 ** (np.linspace(-span, span, 2 * span + 1)[:, None] / 20)
    rms = np.hypot(gains, noise)

    def nsr(x):
        t, outer = np.exp(x)
        mu = 2 * gains / rms * (stats.norm.pdf(0) + (outer - 1) * stats.norm.pdf(t / rms))
        return ((1 + 2 * (outer**2 - 1) * stats.norm.sf(t / rms)) / mu**2 - 1).max(0)

    bounds, options = [(-5, 4), (0, 5)], {"vectorized": True, "updating": "deferred"}
    best = optimize.differential_evolution(nsr, bounds, seed=0, tol=1e-7, polish=False, **options)
    q = qcs.gain_robust(2, gain_range=span, noise=noise)
    assert worst(q, span, noise) == pytest.approx(best.fun, rel=1e-5)


@pytest.mark.parametrize("span", [1, 6, 20, 40])
@pytest.mark.parametrize("count", [3, 5, 8, 256])
def test_the_robust_design_beats_lloyd_max_at_any_scale_and_the_sign(count, span):
    plain = qcs.lloyd_max(levels=count)
    rivals = [qcs.Quantizer(s * plain.thresholds, plain.levels) for s in (0.5, 1, 2)]
    found = worst(qcs.gain_robust(levels=count, gain_range=span, scale=1e-3), span)
    assert found < min(np.pi / 2 - 1, *(worst(q, span) for q in rivals))


def test_the_loss_is_plotted_against_the_ideal_table():
    from qcs.figures.style import new_figure

    _, (ax,) = new_figure()
    tables = {"plain": qcs.lloyd_max(4), "robust": qcs.gain_robust(4)}
    plain, robust = qcs.plot_gain_loss(tables, ax).lines
    inside = abs(plain.get_xdata()) <= 6
    assert plain.get_ydata().min() == pytest.approx(0, abs=1e-9)
    assert robust.get_ydata()[inside].max() < plain.get_ydata()[inside].max() - 4

"""`Quantizer`, against quadrature in mpmath and against numpy's search."""

from itertools import pairwise

import mpmath
import numpy as np
import pytest

import qcs
from qcs.kernels.encode import encode


@pytest.mark.parametrize("seed", range(4))
def test_the_figures_of_an_asymmetric_table_match_quadrature(seed):
    rng = np.random.default_rng(seed)
    edges, levels = np.sort(rng.normal(0, 2, 4)), np.sort(rng.normal(0.3, 2, 5))
    cells = list(zip(pairwise([-mpmath.inf, *edges, mpmath.inf]), levels.tolist(), strict=True))

    def mean(f):
        return float(
            sum(mpmath.quad(lambda x, g=g: f(x, g) * mpmath.npdf(x), cell) for cell, g in cells)
        )

    q, mu = qcs.Quantizer(7 * edges, 7 * levels, scale=7), mean(lambda x, g: x * g)
    expected = mu, mean(lambda x, g: (g - mu * x) ** 2), mean(lambda x, g: (g - x) ** 2)
    assert (q.mu, q.sigma2, q.mse) == pytest.approx(expected, rel=1e-9)
    mass = [mpmath.ncdf(b) - mpmath.ncdf(a) for (a, b), _ in cells]
    assert q.entropy == pytest.approx(float(-sum(p * mpmath.log(p, 2) for p in mass)))


def test_the_papers_form_is_the_mirrored_table():
    q = qcs.Quantizer.symmetric([0.5, 2], [0, 1, np.inf])
    assert q == qcs.Quantizer([-1, 0, 1], [-2, -0.5, 0.5, 2])
    assert qcs.Quantizer.symmetric([1]).nsr == pytest.approx(np.pi / 2 - 1)


@pytest.mark.parametrize(
    "thresholds",
    [
        *(qcs.lloyd_max(bits).thresholds for bits in (1, 3, 4, 8)),
        np.geomspace(1e-12, 1e3, 200),
        np.r_[-1e308, np.arange(9.0), 1e308],
        np.arange(9) * 5e-324,
    ],
)
def test_the_kernel_sends_a_tie_up_like_a_binary_search(thresholds):
    near = [np.nextafter(thresholds, side) for side in (-np.inf, np.inf)]
    values = np.r_[thresholds, *near, -np.inf, np.inf, np.random.default_rng(0).normal(0, 2, 999)]
    codes = encode(thresholds, values, np.dtype(np.uint8))
    assert (codes == np.searchsorted(thresholds, values, "right")).all()


@pytest.mark.parametrize("bits", [2, 8])
def test_a_large_array_of_any_layout_is_encoded_and_a_nan_is_refused(bits):
    q, u = qcs.lloyd_max(bits), np.random.default_rng(0).standard_normal((600, 300))
    for view in (u, u.T, u[::2], u.astype(np.float32)):
        assert (q.encode(view) == np.digitize(view, q.thresholds)).all()
    assert (q.decode(q.encode(u)) == q(u)).all()
    u[-1, -1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        q.encode(u)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: qcs.Quantizer([1, 0], [-1, 0, 1]), "ascending"),
        (lambda: qcs.Quantizer([0], [-1, 0, 1]), "one more"),
        (lambda: qcs.Quantizer([-1, 1], [1, 0, 1]), "mu is 0"),
        (lambda: qcs.Quantizer([np.nan]), "finite"),
        (lambda: qcs.Quantizer([0], scale=0), "scale"),
        (lambda: qcs.lloyd_max(2).decode([4]), "from 0 to 3"),
        (lambda: qcs.lloyd_max(2).decode([-1]), "from 0 to 3"),
        (lambda: qcs.lloyd_max(0), "bits"),
        (lambda: qcs.lloyd_max(2, levels=4), "either"),
        (lambda: qcs.uniform(2, noise=-1), "noise"),
        (lambda: qcs.FrontEnd(qcs.lloyd_max(2), bit_error_rate=0.5), "bit_error_rate"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()

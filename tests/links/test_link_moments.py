"""μ and σ² of the links other than quantizers, against mpmath and closed forms."""

import mpmath as mp
import numpy as np
import pytest
from scipy import special

import qcs


def exact(g, breakpoints=()):
    with mp.workdps(25):
        edges = sorted({-40, -8, -3, 0, 3, 8, 40, *breakpoints})
        mu = mp.quad(lambda u: u * g(u) * mp.npdf(u), edges)
        return float(mu), float(mp.quad(lambda u: (g(u) - mu * u) ** 2 * mp.npdf(u), edges))


def close(moments, rel=1e-10):
    return pytest.approx(moments, rel=rel, abs=0)


@pytest.mark.parametrize(
    ("function", "scalar", "breakpoints"),
    [
        (np.tanh, mp.tanh, []),
        (np.exp, mp.exp, []),
        (lambda u: -1e-8 * u**3, lambda u: -1e-8 * u**3, []),
        (lambda u: u + 1e-4 * np.sin(5 * u), lambda u: u + 1e-4 * mp.sin(5 * u), []),
        (np.cbrt, lambda u: mp.sign(u) * mp.cbrt(abs(u)), [0]),
        (lambda u: np.maximum(u - 0.7, 0), lambda u: max(u - 0.7, 0), [0.7]),
        (lambda u: u * (abs(u) > 0.3), lambda u: u * (abs(u) > 0.3), [-0.3, 0.3]),
        (lambda u: u > 6.1, lambda u: u > 6.1, [6.1]),
        (lambda u: (u > 1.3) & (u < 1.301), lambda u: 1.3 < u < 1.301, [1.3, 1.301]),
    ],
)
def test_custom_links(function, scalar, breakpoints):
    assert qcs.CustomLink(function, breakpoints).moments == close(exact(scalar, breakpoints))


def test_jumps_are_found_without_breakpoints():
    quantizer = qcs.lloyd_max(bits=4)
    assert qcs.CustomLink(quantizer).moments == close(quantizer.moments)


@pytest.mark.parametrize(
    ("function", "moments"),
    [
        (lambda u, z: np.sign(u + 0.3 * z), qcs.Sign(0.3).moments),
        (lambda u, z: 3 * u + 0.1 * z, (3, 0.01)),
        (lambda u, z: u * (1 + 0.5 * z), (1, 0.25)),
        (lambda u, z: u * (special.ndtr(z) < 0.7), (0.7, 0.21)),
        (lambda u, z: np.maximum(u + z, 0), (0.5, 0.75)),
        (lambda u, z: np.maximum(u + 10 * z, 0), (0.5, 50.25)),
    ],
)
def test_random_custom_links(function, moments):
    link, rng = qcs.CustomLink(function, random=True), np.random.default_rng(0)
    assert link.moments == close(moments)
    u = rng.standard_normal(200_000)
    assert np.mean((link(u, rng) - link.mu * u) ** 2) == pytest.approx(link.sigma2, rel=0.03)


@pytest.mark.parametrize("level", [1e-6, 0.5, 3, 7])
def test_clipping(level):
    expected = exact(lambda u: max(min(u, level), -level), [-level, level])
    assert qcs.Clip(level).moments == close(expected)
    assert qcs.Clip(level)([-9, 0, 9]).tolist() == [-level, 0, level]


def test_closed_forms():
    assert qcs.ReLU().moments == close(exact(lambda u: max(u, 0)))
    assert qcs.Sign().moments == close(exact(mp.sign))
    assert qcs.Sign()([-1, 0, 2]).tolist() == [-1, 1, 1]
    assert qcs.Clip(1e9).moments == (1, 0)
    assert qcs.CustomLink(lambda u: 3 * u).nsr == 0


@pytest.mark.parametrize(
    "link", [qcs.Sign(0.3), qcs.ReLU(), qcs.lloyd_max(2), qcs.CustomLink(lambda u: -(u**3))]
)
def test_the_linear_twin_draws_with_the_same_moments(link):
    twin, u = link.linear_twin(), np.random.default_rng(0).standard_normal(100_000)
    assert twin.moments == close(link.moments, 1e-14)
    assert np.var(twin(u, 1) - link.mu * u) == pytest.approx(link.sigma2, rel=0.02)


@pytest.mark.parametrize("function", [np.abs, np.cos, np.zeros_like, lambda u: u**3 - 3 * u])
def test_a_link_without_gain_is_refused_with_the_reason(function):
    with pytest.raises(ValueError, match=r"mu is 0.*uncorrelated"):
        qcs.CustomLink(function)


def test_a_subclass_is_integrated_or_sampled_and_never_inherits_a_closed_form():
    class Leaky(qcs.ReLU):
        def apply(self, u, rng):
            return np.maximum(u, 0.5 * u)

    class Volts(qcs.Link):
        scale = 4.0

        def apply(self, u, rng):
            return np.clip(u, -2, 2)

    class Flipped(qcs.Sign):
        def apply(self, u, rng):
            return np.sign(u) * np.where(rng.random(u.shape) < 0.1, -1, 1)

    class Magnitude(qcs.Link):
        def apply(self, u, rng):
            return abs(u) + rng.standard_normal(u.shape)

    assert Leaky().moments == close((0.75, 0.0625))
    assert Volts().moments == close(qcs.Clip(0.5).moments)
    mu = 0.8 * qcs.Sign().mu
    assert Flipped().moments == close((mu, 1 - mu**2), 2e-3)
    with pytest.raises(ValueError, match="mu is 0"):
        qcs.Problem(Magnitude(), qcs.SparseGaussian(0.1), 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: qcs.CustomLink(mp.tanh), "function must take one array"),
        (lambda: qcs.CustomLink(lambda u, z: u + z), "random=True"),
        (lambda: qcs.CustomLink(np.log), "must be finite"),
        (lambda: qcs.CustomLink(np.sum), "a value for each input"),
        (lambda: qcs.CustomLink(lambda u: u * np.exp(u * u / 4)), "finite variance"),
        (lambda: qcs.Linear(gain=0), "mu is 0"),
        (lambda: qcs.Sign(-1), "noise"),
        (lambda: qcs.Clip(0), "level"),
        (lambda: qcs.ReLU()([np.nan]), "u must be finite"),
    ],
)
def test_bad_links_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

"""Predictions against the reference table, and against the paper's equations solved afresh."""

import csv
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest
from scipy import optimize, stats

import qcs

TABLE = Path(__file__).parents[1] / "data" / "predictions.csv"
PRIORS = {
    "sparse gaussian rho=0.15": qcs.SparseGaussian(0.15),
    "ternary rho=0.1": qcs.SparseTernary(0.1),
    "blocks of 3 rho=0.05": qcs.BlockSparse(0.05, 3),
    "rank/d=0.1 equal singular values": qcs.LowRank(0.1),
}
LINKS = {"sign(x)": qcs.Sign(), "sign(x+0.3z)": qcs.Sign(0.3)}


@pytest.mark.parametrize("row", list(csv.DictReader(TABLE.read_text().splitlines())))
def test_reference_table(row):
    matrix = "gaussian" if row["matrix"] == "gaussian" else "dct"
    problem = qcs.Problem(LINKS[row["link"]], PRIORS[row["prior"]], float(row["delta"]), matrix)
    if row["kappa"]:
        decoder = qcs.SR3(float(row["kappa"]), estimate=row["decoder"][-1])
    else:
        decoder = qcs.Lasso() if row["decoder"] == "lasso" else qcs.SqrtLasso()
    found = qcs.predict(problem, float(row["lam"]), decoder)
    accuracy = 1e-4 if "rank" in row["prior"] else 1e-8
    assert found.error == pytest.approx(float(row["error"]), rel=accuracy)
    if row["lam_crit"]:
        assert found.lam_crit == pytest.approx(float(row["lam_crit"]), rel=accuracy)


def soft_risk(mean, deviation, threshold):
    """E(η(mean + deviation·h) − mean)², and the chance that η is not 0."""
    risk = kept = 0
    for edge in ((threshold - mean) / deviation, (threshold + mean) / deviation):
        tail, density = mp.ncdf(-edge), mp.npdf(edge)
        risk += deviation**2 * (tail + edge * density) + threshold**2 * tail
        risk -= 2 * deviation * threshold * density
        kept += tail
    return risk + mean**2 * (1 - kept), kept


def risk_of(prior, kappa, lam):
    rho, threshold = mp.mpf(prior.rho), lam * kappa
    if isinstance(prior, qcs.SparseTernary):
        active = soft_risk(1 / mp.sqrt(rho), kappa, threshold)[0]
    else:  # by Stein's lemma, E[ηX] is the variance of X times the chance that η is not 0
        power, kept = soft_risk(0, mp.sqrt(kappa**2 + 1 / rho), threshold)
        active = power + (1 - 2 * kept) / rho
    return rho * active + (1 - rho) * soft_risk(0, kappa, threshold)[0]


@pytest.mark.parametrize("kind", [qcs.SparseGaussian, qcs.SparseTernary])
@pytest.mark.parametrize("noise", [0, 2.5e-5, 0.7, 30])
@pytest.mark.parametrize(
    ("delta", "rho", "lam"),
    [
        (0.01, 1e-4, 3.3),
        (0.01, 1, 2.7),
        (0.5, 0.3, 1),
        (1, 0.15, 1e-6),
        (1, 1, 1e-3),
        (1.001, 0.5, 1e-4),
        (100, 1e-4, 50),
        (100, 1, 0.01),
        (0.75, 0.15, 1e3),
    ],
)
def test_theorem_2_3_in_sixty_digits(kind, noise, delta, rho, lam):
    prior = kind(rho)
    found = qcs.predict(qcs.Problem(qcs.Linear(noise), prior, delta), lam)
    assert found.lam_crit < lam
    with mp.workdps(60):
        nsr, low, high = mp.mpf(noise) ** 2, mp.mpf(-35), mp.mpf(25)
        for _ in range(46):
            kappa = mp.exp(middle := (low + high) / 2)
            risk = risk_of(prior, kappa, mp.mpf(lam))
            low, high = (low, middle) if delta * kappa**2 > nsr + risk else (middle, high)
    assert found.error == pytest.approx(float(risk), rel=1e-8, abs=1e-20)


def literal_saddle(problem, lam, F):
    """Program (10) as printed, by nested searches: its α and its value."""
    mu, sigma2, root = problem.link.mu, problem.link.sigma2, np.sqrt(problem.delta)

    def objective(alpha, beta, tau):
        scale = tau / (lam * alpha)
        return (
            beta * root * np.sqrt(alpha**2 + sigma2)
            - alpha * tau / 2
            + mu**2 * tau / (2 * alpha)
            - alpha * lam**2 / tau * F(beta / lam, mu * scale, scale)
        )

    def least(function, high):
        found = optimize.minimize_scalar(function, bounds=(0.02, high), options={"xatol": 1e-7})
        return found.x, found.fun

    def over_alpha(beta, tau):
        return least(lambda alpha: objective(alpha, beta, tau), 5)

    def over_tau(beta):
        return least(lambda tau: -over_alpha(beta, tau)[1], 3)

    beta = min(least(lambda beta: over_tau(beta)[1], 1.2)[0], 1)  # concave, so clipping is right
    tau = over_tau(beta)[0]
    alpha, value = over_alpha(beta, tau)
    return alpha, beta, tau, value


@pytest.mark.parametrize(("size", "lam"), [(1, 0.2), (1, 1.2), (3, 2.0)])
def test_max_min_solves_the_printed_program(size, lam):
    rho, problem = 0.1, qcs.Problem(qcs.Sign(0.3), qcs.BlockSparse(0.1, size), 0.75)
    nodes, weights = np.polynomial.legendre.leggauss(60)
    constant = stats.chi(size).pdf(1) * np.exp(0.5)

    def F(c1, c2, _):
        """E‖η(c₁h + c₂X; 1)‖²/2b, by quadrature over the χ law of a block's length."""
        total = 0
        for share, deviation in (1 - rho, c1), (rho, np.sqrt(c1**2 + c2**2 / rho)):
            r = 1 / deviation + 5 * (nodes + 1)
            density = constant * r ** (size - 1) * np.exp(-r * r / 2)
            total += share * 5 * weights @ ((deviation * r - 1) ** 2 * density)
        return total / (2 * size)

    *point, value = literal_saddle(problem, lam, F)
    saddle = qcs.max_min(problem, lam)
    assert [saddle.alpha, saddle.beta, saddle.tau] == pytest.approx(point, rel=1e-4)
    assert saddle.cost == pytest.approx(value, rel=1e-9)


@pytest.mark.parametrize("prior", PRIORS.values(), ids=repr)
@pytest.mark.parametrize(
    ("link", "delta", "lam"),
    [
        (qcs.Sign(0.3), 0.75, 0.1),
        (qcs.Sign(0.3), 0.75, 1.3),
        (qcs.Linear(0.01, gain=-2), 1, 0.5),
        (qcs.Linear(), 0.6, 1),
        (qcs.Linear(1000), 0.1, 30),
        (qcs.ReLU(), 100, 3),
    ],
    ids=repr,
)
def test_max_min_agrees_with_the_fixed_point(prior, link, delta, lam):
    problem = qcs.Problem(link, prior, delta)
    saddle, point = qcs.max_min(problem, lam), qcs.predict(problem, lam)
    assert saddle.error == pytest.approx(point.error, rel=1e-5)
    assert saddle.cost == pytest.approx(point.cost, rel=1e-8)


@pytest.mark.parametrize("rho", [1e-4, 0.01, 0.15, 0.6, 0.99])
def test_transition_against_its_parametric_form(rho):
    def excess(t):
        return 2 * (stats.norm.pdf(t) - t * stats.norm.sf(t))

    t = optimize.brentq(lambda t: rho * t - (1 - rho) * excess(t), 0, 8, xtol=1e-14)
    expected = 2 * stats.norm.pdf(t) / (t + excess(t))
    assert qcs.donoho_tanner(rho) == pytest.approx(expected, rel=1e-9)
    problem = qcs.Problem(qcs.Linear(0.1), qcs.SparseTernary(rho), 1.5)
    bound = qcs.predict(problem, decoder=qcs.ConstrainedLasso())
    assert bound.bound
    assert bound.error == pytest.approx(0.01 * expected / (1.5 - expected), rel=1e-8)

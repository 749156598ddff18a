"""Seeded problems of each kind that trips up solvers."""

import numpy as np

KINDS = [
    "plain",
    "noiseless",
    "fine_quantizer",
    "one_bit",
    "ties",
    "binary",
    "identity",
    "duplicates",
    "conflicting_rows",
    "low_rank",
    "correlated",
    "blur",
    "column_scales",
    "row_scales",
    "matrix_offset",
    "data_offset",
    "units",
    "zero_data",
    "zero_matrix",
]


def draw(kind, m, n, seed=0):
    """A and y."""
    rng = np.random.RandomState([seed, m, n])
    A, noise = rng.randn(m, n), 0.2 * rng.randn(m)
    x = rng.randn(n) * (rng.permutation(n) <= min(m, n) // 6)
    match kind:
        case "noiseless":
            return A, A @ x
        case "fine_quantizer":
            return A, np.round(A @ x * 4096) / 4096
        case "one_bit" | "ties":
            A = np.sign(A) if kind == "ties" else A
            return A, np.copysign(1, A @ x)
        case "binary":
            return 1.0 * (A > 0), np.round((A > 0) @ x)
        case "identity":
            return np.eye(m, n), np.ones(m)
        case "duplicates":
            A = A[:, rng.randint(n // 2 + 1, size=n)] * rng.choice([-1, 0, 1, 1, 2], n)
        case "conflicting_rows":
            A = A[np.arange(m) // 2]
        case "low_rank":
            rank = (min(m, n) + 1) // 2
            A = A[:, :rank] @ rng.randn(rank, n)
        case "correlated":
            A = A[:, :1] + 0.1 * A.cumsum(axis=1)
        case "blur":
            A = np.exp(-140 * np.subtract.outer(np.linspace(0, 1, m), np.linspace(0, 1, n)) ** 2)
        case "column_scales":
            return A * 10 ** rng.uniform(-4, 4, n), A @ x + noise
        case "row_scales":
            A *= 10 ** rng.uniform(-2, 2, (m, 1))
        case "matrix_offset":
            A += 1000
        case "data_offset":
            noise += 1e5
        case "units":
            return A * 10 ** rng.uniform(-12, 12), (A @ x + noise) * 10 ** rng.uniform(-12, 12)
        case "zero_data":
            return A, np.zeros(m)
        case "zero_matrix":
            A *= 0
    return A, A @ x + noise


def largest_weight(A, y, root):
    """The weight from which the ℓ1 answer is 0, or 1 if it always is."""
    return abs(A.T @ y).max() / ((np.linalg.norm(y) or 1) if root else 1) or 1.0


def sr3_case(name):
    """The arguments of `sr3` for a row of data/sr3_optima.csv, such as ``step_l1_s0``."""
    family, penalty, seed = name.split("_")
    rng = np.random.RandomState(int(seed[1:]))
    if family == "sparse":
        A, x, C, kappa = rng.randn(200, 1000), np.zeros(1000), None, 1.0
        places = rng.permutation(1000)[:10]
        x[places] = np.sign(rng.randn(10))
        b, lams = A @ x + 0.1 * rng.randn(200), {"l0": 0.004, "l1": 0.01}
    elif family == "step":
        A, C, kappa = rng.randn(100, 500), differences(500), 1.0
        b = A @ (1 + np.arange(500) // 100) + 0.1 * rng.randn(100)
        lams = {"l0": 0.01, "l1": 0.02, "l1small": 0.002}
    else:
        samples = abs(np.linspace(-0.5, 0.5, 100)) + 0.1 * rng.randn(100)
        A, C, kappa = np.tri(100, 99, -1) / 99, 99 * differences(99), 1 / 99
        b, lams = samples - samples[0], {"l1": 0.001}
    return A, b, lams[penalty], kappa, C


def differences(n):
    return np.eye(n - 1, n, 1) - np.eye(n - 1, n)

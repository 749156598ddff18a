"""The accuracy of an answer, found with numpy alone and from the answer alone."""

import numpy as np


def squared(data, x):
    """The relative duality gap of ½‖y − Ax‖² + λ·Σ‖x_g‖."""
    A, y, lam, size = data["A"], data["y"], data["lam"], data.get("size", 1)
    r = y - A @ x
    primal = r @ r / 2 + lam * np.linalg.norm(x.reshape(-1, size), axis=1).sum()
    u = r * min(1, lam / np.linalg.norm((A.T @ r).reshape(-1, size), axis=1).max())
    return 1 - (u @ y - u @ u / 2) / primal


def square_root(data, x):
    """That of ‖y − Ax‖ + λ‖x‖₁, the worst over a path.

    An exact fit has no residual to make a dual vector of. All answers then share the one in
    ``data``, which is scaled here until it is feasible.
    """
    A, y, gaps = data["A"], data["y"], []
    for lam, row in zip(np.atleast_1d(data["lam"]), np.atleast_2d(x), strict=True):
        r = y - A @ row
        u = data["dual"] if np.linalg.norm(r) < 1e-6 * np.linalg.norm(y) else r
        u = u / max(np.linalg.norm(u), abs(A.T @ u).max() / lam)
        gaps.append(1 - u @ y / (np.linalg.norm(r) + lam * abs(row).sum()))
    return max(gaps)


def relaxed(data, w):
    """For SR3 with ℓ1, the gap in w. With ℓ0, the distance from the iteration's limit."""
    if "limit" in data:
        return np.linalg.norm(w - data["limit"]) / np.linalg.norm(data["limit"])
    A, y = data["A"], data["y"]
    if "whitened" not in data:
        factor = np.linalg.cholesky(np.eye(len(y)) + A @ A.T / data["kappa"])
        data["whitened"] = {"A": np.linalg.solve(factor, A), "y": np.linalg.solve(factor, y)}
    return squared(data["whitened"] | {"lam": data["lam"]}, w)

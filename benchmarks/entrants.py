"""How each library is called.

An entrant takes a problem, and returns the ways to solve it: functions from a setting to x, each
with its settings from loose to tight. Work outside those functions is not timed, so peers get their
favourite memory order for free. qcs takes the matrix as it comes, at its default tolerance.
"""

import numpy as np

TOLERANCES = [10.0**-k for k in range(4, 17)]
_MANY = 10**6


def ours(data):
    import qcs

    A, y, lam, work = data["A"], data["y"], data["lam"], data["work"]
    calls = {
        "sqrt": lambda tol: qcs.sqrt_lasso(A, y, lam, tol=tol).x,
        "path": lambda tol: qcs.sqrt_lasso_path(A, y, lam, tol=tol).x,
        "squared": lambda tol: qcs.lasso(A, y, lam, tol=tol).x,
        "group": lambda tol: (
            qcs.lasso(A, y, lam, regularizer=qcs.GroupL12(data["size"]), tol=tol).x
        ),
        "sr3": lambda tol: (
            qcs.sr3(
                A, y, lam, data["kappa"], None, qcs.L0() if "limit" in data else None, tol=tol
            ).w
        ),
    }
    return [(calls[work], [min(data["accuracy"], 1e-8 if work == "sr3" else 1), 1e-9, 1e-10])]


def scikit_learn(data):
    from sklearn.linear_model import Lasso

    A, y, alpha = _estimator_inputs(data)

    def way(**options):
        def solve(tol):
            model = Lasso(
                alpha, fit_intercept=False, tol=tol, max_iter=_MANY, copy_X=False, **options
            )
            return model.fit(A, y, check_input=False).coef_

        return solve, TOLERANCES[3:]

    return [way()]


def celer(data):
    import celer

    A, y, alpha = _estimator_inputs(data)
    options = {"alpha": alpha, "fit_intercept": False, "max_iter": 1000}
    if data["work"] == "group":
        return [
            (
                lambda tol: celer.GroupLasso(data["size"], tol=tol, **options).fit(A, y).coef_,
                TOLERANCES[3:],
            )
        ]
    return [(lambda tol: celer.Lasso(tol=tol, **options).fit(A, y).coef_, TOLERANCES[3:])]


def skglm(data):
    import skglm
    from skglm.experimental import SqrtLasso

    A, y, alpha = _estimator_inputs(data)
    options = {"fit_intercept": False, "max_iter": 1000}
    models = {
        "sqrt": lambda tol: SqrtLasso(data["lam"], tol=tol * data["lam"], **options),
        "squared": lambda tol: skglm.Lasso(alpha, tol=tol * alpha, **options),
        "group": lambda tol: skglm.GroupLasso(data["size"], alpha, tol=tol * alpha, **options),
    }
    return [(lambda tol: models[data["work"]](tol).fit(A, y).coef_, TOLERANCES[3:])]


def adelie(data):
    import adelie

    A, y, alpha = _estimator_inputs(data)
    size = data.get("size", 1)
    groups = np.arange(0, A.shape[1], size)
    options = {"groups": groups, "penalty": np.ones(len(groups)), "intercept": False}
    options |= {"early_exit": False, "progress_bar": False, "n_threads": data["threads"]}
    top = np.linalg.norm((A.T @ y).reshape(-1, size), axis=1).max() / len(y)

    def way(path):
        def solve(tol):
            state = adelie.grpnet(
                A, adelie.glm.gaussian(y), lmda_path=path, tol=tol, max_iters=_MANY, **options
            )
            return state.betas[-1].toarray().ravel()

        return solve, [10.0**-k for k in range(15, 28)]

    return [way(np.array([alpha])), way(np.geomspace(top, alpha, 6)[1:])]


def lars_path(data):
    """Only the homotopy is timed. Reading the weights off its breakpoints comes after."""
    from sklearn.linear_model import lars_path

    A, y = np.asfortranarray(data["A"]), data["y"]

    def read(alphas, coefs):
        weights, residuals = alphas * len(y), y - coefs.T @ A.T
        ratios = weights / np.maximum(np.linalg.norm(residuals, axis=1), 1e-300)
        ratios[-1] = ratios[-2] if weights[-1] < 1e-9 * weights[0] else ratios[-1]
        for lam in data["lam"]:
            i = int(np.count_nonzero(ratios > lam))
            if i in (0, len(ratios)):
                yield coefs[:, min(i, len(ratios) - 1)]
                continue
            low, high = 0.0, 1.0
            for _ in range(60):
                t = (low + high) / 2
                r = (1 - t) * residuals[i - 1] + t * residuals[i]
                above = (1 - t) * weights[i - 1] + t * weights[i] > lam * np.linalg.norm(r)
                low, high = (t, high) if above else (low, t)
            yield (1 - t) * coefs[:, i - 1] + t * coefs[:, i]

    def way(gram):
        def solve(_):
            alphas, _, coefs = lars_path(A, y, Gram=gram, method="lasso", max_iter=_MANY)
            return lambda: np.array(list(read(alphas, coefs)))

        return solve, [None]

    return [way(None), way(True)]


def highs(data):
    from scipy import optimize, sparse

    A, y = sparse.csc_array(np.hstack([data["A"], -data["A"]])), data["y"]

    def way(method):
        def solve(_):
            options = {"presolve": False}
            found = optimize.linprog(
                np.ones(A.shape[1]), A_eq=A, b_eq=y, method=method, options=options
            )
            return np.subtract(*np.split(found.x, 2))

        return solve, [None]

    return [way("highs-ds"), way("highs-ipm")]


def pysindy(data):
    from pysindy import SR3

    A, y, kind = data["A"], data["y"], "L0" if "limit" in data else "L1"

    def solve(tol):
        start = np.zeros((1, A.shape[1]))
        model = SR3(data["lam"], kind, 1 / data["kappa"], tol, max_iter=_MANY, initial_guess=start)
        return model.fit(A, y).coef_.ravel()

    return [(solve, TOLERANCES[1:])]


def pylops(data):
    """It is told the best fixed step, and stops after the fewest iterations that suffice."""
    import pylops

    A, y = pylops.aslinearoperator(data["A"]), data["y"]

    def solve(count):
        options = {"niter": count, "eps": 2 * data["lam"], "alpha": 1 / A.shape[1], "tol": 0}
        return pylops.optimization.sparsity.fista(A, y, **options)[0]

    return [(solve, [int(10 * 1.25**k) for k in range(30)])]


def spgl1(data):
    """It is told the ℓ1 norm of the answer."""
    from spgl1 import spg_lasso

    A, y, unit = data["A"], data["y"], np.linalg.norm(data["y"])

    def solve(tol):
        return unit * spg_lasso(A, y / unit, data["radius"] / unit, opt_tol=tol, iter_lim=_MANY)[0]

    return [(solve, TOLERANCES[1:7])]


def _estimator_inputs(data):
    return np.asfortranarray(data["A"]), data["y"], data["lam"] / len(data["y"])

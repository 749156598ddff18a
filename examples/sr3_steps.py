"""SR3 with C taking differences: a staircase of 500 samples, from 100 noisy measurements."""

import numpy as np

import qcs
from qcs.figures import style


def recover(seed=0):
    """The staircase, and each method's estimate of it."""
    rng = np.random.default_rng(seed)
    A, signal = qcs.gaussian_matrix(100, 500, rng), 1.0 + np.arange(500) // 100
    b = A @ signal + rng.normal(0, 0.1, 100)
    relaxation = qcs.Relaxation(A, C=np.diff(np.eye(500), axis=0))
    estimates = {"least squares": qcs.least_squares(A, b).x}
    for name, lam, f in (("SR3, ℓ1", 0.02, qcs.L1()), ("SR3, ℓ0", 0.01, qcs.L0())):
        # w holds the jumps, and the data give the level that they start from.
        steps = np.r_[0, qcs.sr3(relaxation, b, lam, regularizer=f).w].cumsum()
        estimates[name] = steps + qcs.least_squares(A.sum(1, keepdims=True), b - A @ steps).x
    return signal, estimates


if __name__ == "__main__":
    signal, estimates = recover()
    figure, axes = style.new_figure(3, (3.6, 3.2))
    with style.styled():
        for ax, (name, x) in zip(axes, estimates.items(), strict=True):
            error = np.linalg.norm(x - signal) / np.linalg.norm(signal)
            ax.plot(x, lw=2 if "SR3" in name else 0.6)
            ax.plot(signal, "k--", lw=0.8)
            ax.set(title=f"{name}: {error:.1%} off", xlabel="index")
            print(ax.get_title())
        axes[0].set_ylabel("value")
        figure.legend(ax.lines, ["estimate", "signal"], loc="outside upper center", ncols=2)
        figure.savefig("sr3_steps.png")

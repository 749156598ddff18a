"""SR3 with ℓ0 against ℓ1: ten entries of ±1 among 1000, from 200 noisy measurements."""

import numpy as np

import qcs
from qcs.figures import style


def recover(seed=0):
    """The signal, and each method's estimate of it."""
    rng = np.random.default_rng(seed)
    A, signal = qcs.gaussian_matrix(200, 1000, rng), np.zeros(1000)
    signal[rng.choice(1000, 10, replace=False)] = rng.choice([-1, 1], 10)
    b = A @ signal + rng.normal(0, 0.1, 200)
    return signal, {
        "least squares": qcs.least_squares(A, b).x,
        "SR3, ℓ1": qcs.sr3(A, b, lam=0.01).w,
        "SR3, ℓ0": qcs.sr3(A, b, lam=0.004, regularizer=qcs.L0()).w,
    }


if __name__ == "__main__":
    signal, estimates = recover()
    figure, axes = style.new_figure(3, (3.6, 3.2))
    with style.styled():
        for ax, (name, x) in zip(axes, estimates.items(), strict=True):
            error = np.linalg.norm(x - signal) / np.linalg.norm(signal)
            ax.plot(np.where(signal, signal, np.nan), "o", c="k", mfc="none", ms=8, mew=0.7)
            ax.plot(np.where(x, x, np.nan), ".")
            title = f"{name}: {np.count_nonzero(x)} non-zeros, {error:.1%} off"
            ax.set(title=title, xlabel="index", xlim=(-25, 1025), ylim=(-1.15, 1.15))
            print(title)
        axes[0].set_ylabel("non-zero entries")
        figure.legend(ax.lines, ["signal", "estimate"], loc="outside upper center", ncols=2)
        figure.savefig("sr3_sparse.png")

"""SR3 as a differentiator: the slope of |t − ½|, from 100 samples with noise 0.1."""

import numpy as np

import qcs
from qcs.figures import style

TIMES, SPACING = np.linspace(0, 1, 100, retstep=True)
CURVE = abs(TIMES - 0.5)


def recover(seed=0):
    """The noisy samples, and each method's estimate of the slope and of the curve."""
    samples = CURVE + np.random.default_rng(seed).normal(0, 0.1, 100)
    integral, derivative = SPACING * np.tri(100, 99, -1), np.diff(np.eye(99), axis=0) / SPACING
    relaxation, estimates = qcs.Relaxation(integral, SPACING, derivative), {}
    for name, lam, f in (("SR3, ℓ1", 0.001, qcs.L1()), ("SR3, ℓ0", 0.007, qcs.L0())):
        # w holds the kinks. Their size, the first slope and the first value are then refitted.
        w = qcs.sr3(relaxation, samples - samples[0], lam, regularizer=f).w
        shapes = np.c_[np.ones(100), TIMES, integral @ np.r_[0, w].cumsum()]
        curve = shapes @ qcs.least_squares(shapes, samples).x
        estimates[name] = np.diff(curve) / SPACING, curve
    return samples, estimates


if __name__ == "__main__":
    samples, estimates = recover()
    figure, (left, right) = style.new_figure(2)
    with style.styled():
        left.plot(TIMES, samples, ".", c=style.COLOURS[4], label="samples")
        for name, (slope, curve) in estimates.items():
            left.plot(TIMES, curve, label=name)
            right.stairs(slope, TIMES, baseline=None, lw=1.4)
            print(f"{name}: the curve is off by {np.mean((curve - CURVE) ** 2) ** 0.5:.3f} rms")
        left.plot(TIMES, CURVE, "k--", lw=0.8, label="truth")
        right.plot([0, 0.5, 0.5, 1], [-1, -1, 1, 1], "k--", lw=0.8)
        left.set(xlabel="$t$", ylabel="curve")
        right.set(xlabel="$t$", ylabel="slope")
        figure.legend(loc="outside upper center", ncols=4)
        figure.savefig("sr3_derivative.png")

"""A quantizer for an uncertain gain."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from qcs import checks, gaussian
from qcs.arrays import Array
from qcs.design.lloyd_max import lloyd_max
from qcs.design.search import minimise, smooth_basis, tail_sums
from qcs.design.size import MAX_BITS, input_rms, level_count
from qcs.links.front_end import FrontEnd
from qcs.links.quantizer import Quantizer

MAX_GAIN_RANGE = 40.0  # dB


def gain_robust(
    bits: int | None = None,
    *,
    levels: int | None = None,
    gain_range: float = 6.0,
    noise: float = 0.0,
    scale: float = 1.0,
) -> Quantizer:
    """The least worst-case σ²/μ² over a range of gains, with one table for them all.

    The result is a local minimum among symmetric quantizers, for gains at most 1 dB apart.

    Parameters
    ----------
    bits, levels, noise, scale
        As for `lloyd_max`, with at most 2¹⁶ levels. As in `FrontEnd`, the gain spares the noise.
    gain_range
        The gain is within so many dB of 1, either way. At most 40.

    Examples
    --------
    >>> def worst(q):
    ...     return max(qcs.FrontEnd(q, gain=gain).nsr for gain in (0.5, 1, 2))
    >>> round(worst(qcs.gain_robust(bits=4)), 4), round(worst(qcs.lloyd_max(bits=4)), 4)
    (0.0201, 0.0543)
    """
    count = checks.integer("levels", level_count(bits, levels), 2, 2**MAX_BITS)
    gain_range = checks.number("gain_range", gain_range, 0, MAX_GAIN_RANGE)
    nominal = input_rms(noise, scale) / scale
    if count == 2 or not gain_range:  # a sign does not see the gain
        return lloyd_max(levels=count, noise=noise, scale=scale)
    gains = 10 ** (np.linspace(-gain_range, gain_range, 2 * math.ceil(gain_range) + 1) / 20)
    family = _Family(count, np.hypot(gains, noise / scale) / nominal, (noise / scale / gains) ** 2)
    best = minimise(
        family.evaluate, family.start(), 1e-9, f"a gain-robust design of {count} levels"
    )
    edges, half, *_ = family.shape(best)
    thresholds = np.r_[-edges[::-1], [] if count % 2 else [0.0], edges]
    unit = Quantizer(thresholds, np.r_[-half[::-1], half[count % 2 :]] + 0.0)
    rms = nominal * scale
    least_mse = unit.levels / (unit.mu * (1 + unit.nsr))
    return Quantizer(rms * thresholds, rms * least_mse, scale=scale)


def nsr_against_gain(quantizer: Quantizer, decibels: ArrayLike, *, noise: float = 0.0) -> Array:
    """σ²/μ² at each of some gains, in dB; infinite where no signal gets through."""

    def nsr(gain: float) -> float:
        try:
            return FrontEnd(quantizer, noise=noise, gain=gain).nsr
        except ValueError:
            return math.inf

    input_rms(noise, quantizer.scale)
    gains = checks.finite_array("decibels", decibels, 1)
    checks.every("decibels", gains, abs(gains) <= 200, "be within ±200")
    return np.array([nsr(10 ** (gain / 20)) for gain in gains.tolist()])


class _Family:
    """The positive halves of symmetric quantizers, under inputs of several RMS values.

    The variables set the gaps between levels, then where each threshold lies in its gap. The last
    is a bound on log nsr.
    """

    def __init__(self, count: int, rms: Array, noise_ratio: Array) -> None:
        self.rms, self.noise_ratio = rms[:, None], noise_ratio
        # With many levels, the density that is best on average is the cube root of the inputs'.
        grid = np.r_[0, np.geomspace(rms[0] / 100, 12 * rms[-1], 2000)]
        density = np.cbrt((gaussian.pdf(grid / self.rms) / self.rms**3).sum(0))
        share = np.r_[0, np.cumsum(np.diff(grid) * (density[1:] + density[:-1]))]
        ranks = np.arange(count // 2, count) - (count - 1) / 2
        self.gaps = np.diff(np.interp(2 * ranks / count, share / share[-1], grid), prepend=0)
        self.stretch, self.slide = smooth_basis(len(ranks)), smooth_basis(len(ranks) - 1)
        self.size = self.stretch.shape[1] + self.slide.shape[1]

    def start(self) -> Array:
        """The first guess at its best size. Few levels must shrink to see the weakest input."""
        starts = np.zeros((25, self.size + 1))
        sizes = np.linspace(-6, 0, len(starts))
        starts[:, : self.stretch.shape[1]] = np.outer(sizes, self.stretch.mean(0))
        starts[:, -1] = [self.evaluate(start)[0][1:].max() for start in starts]
        return np.asarray(starts[starts[:, -1].argmin()])

    def shape(self, x: Array) -> tuple[Array, Array, Array, Array]:
        """The thresholds, the levels, the gap below each level, and each threshold's share."""
        stretch, slide = np.split(x[:-1], [self.stretch.shape[1]])
        gaps = self.gaps * np.exp(np.clip(self.stretch @ stretch, -10, 10))
        levels, shares = np.cumsum(gaps), special.expit(np.clip(self.slide @ slide, -15, 15))
        return levels[:-1] + shares * gaps[1:], levels, gaps, shares

    def evaluate(self, x: Array) -> tuple[Array, Array]:
        """The bound, then by how much each log nsr exceeds it; and their Jacobian."""
        thresholds, levels, gaps, shares = self.shape(x)
        edges = thresholds / self.rms
        mass, centroid, variance, *_ = gaussian.half_cells(edges)
        power = np.maximum(mass @ levels**2, 1e-300)
        factor = ((mass * centroid) @ levels / power)[:, None]  # that gives the least MSE
        scaled = factor * levels
        mse = np.minimum(np.vecdot(mass, (scaled - centroid) ** 2 + variance), 1 - 1e-15)
        by_level = 2 * factor * mass * (scaled - centroid)
        offsets = 2 * edges - scaled[:, :-1] - scaled[:, 1:]
        by_threshold = 2 * gaussian.pdf(edges) / self.rms * factor * gaps[1:] * offsets
        by_level[:, :-1] += (1 - shares) * by_threshold
        by_level[:, 1:] += shares * by_threshold
        by_share = by_threshold * gaps[1:] * shares * (1 - shares)
        slopes = np.c_[(tail_sums(by_level) * gaps) @ self.stretch, by_share @ self.slide]
        jacobian = np.zeros((len(mse) + 1, len(x)))
        jacobian[1:, :-1] = slopes * (1 / (self.noise_ratio + mse) + 1 / (1 - mse))[:, None]
        jacobian[0, -1], jacobian[1:, -1] = 1, -1
        return np.r_[x[-1], np.log((self.noise_ratio + mse) / (1 - mse)) - x[-1]], jacobian

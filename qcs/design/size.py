"""The size of a design: its number of levels, and the RMS of its input."""

import math

from qcs import checks

MAX_BITS = 16
MAX_LEVELS = 2**20


def level_count(bits: int | None, levels: int | None) -> int:
    """The number of levels that exactly one of the two arguments asks for."""
    if (bits is None) == (levels is None):
        raise ValueError(f"give either bits or levels, got bits={bits} and levels={levels}")
    if bits is None:
        return checks.integer("levels", levels, 2, MAX_LEVELS)
    return 1 << checks.integer("bits", bits, 1, MAX_BITS)


def input_rms(noise: float, scale: float) -> float:
    """That of a signal of RMS ``scale`` with the noise added."""
    scale = checks.number("scale", scale, 1e-100, 1e100)
    return math.hypot(scale, checks.number("noise", noise, 0, 1e6 * scale))

"""The size of a design, given in bits or in levels."""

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

"""Independent bit errors in the words that carry a quantizer's codes.

A word has ⌈log₂ N⌉ bits. One that names no cell is read as the top cell.
"""

import numpy as np

from qcs.arrays import Array, Indices

CODES = ("natural", "gray")


def corrupted(
    codes: Indices, count: int, rate: float, code: str, rng: np.random.Generator
) -> Indices:
    """The cell that is read for each one sent, out of ``count``."""
    words, cells = _code_book(count, code)
    sent = words[codes]
    for bit in range((count - 1).bit_length()):
        sent = sent ^ ((rng.random(codes.shape) < rate).astype(np.intp) << bit)
    return cells[sent]


def received_levels(levels: Array, rate: float, code: str) -> tuple[Array, Array]:
    """The mean and variance of the level that is read, given each cell that is sent.

    The channel is a product over the bits, so they are mixed in one at a time.
    """
    words, cells = _code_book(len(levels), code)
    mean, variance = levels[cells], np.zeros(len(cells))
    for bit in range((len(levels) - 1).bit_length() if rate else 0):
        flipped = np.arange(len(cells)) ^ (1 << bit)
        jump = mean[flipped] - mean
        variance += rate * (variance[flipped] - variance + (1 - rate) * jump * jump)
        mean += rate * jump
    return mean[words], variance[words]


def _code_book(count: int, code: str) -> tuple[Indices, Indices]:
    """The word of each cell, and the cell of each word."""
    index = np.arange(1 << (count - 1).bit_length())
    words = index ^ (index >> 1) if code == "gray" else index
    cells = np.empty_like(index)
    cells[words] = np.minimum(index, count - 1)
    return words[:count], cells

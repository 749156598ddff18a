"""Passes over a dense matrix in either memory order."""

import numpy as np

from qcs.arrays import Array, Indices
from qcs.kernels.compiler import kernel


@kernel
def squares(data: Array, by_column: bool) -> Array:
    """The squared norm of each column of A, where ``data`` is Aᵀ if ``by_column`` and else A."""
    rows, width = data.shape
    total = np.zeros(rows if by_column else width)
    for i in range(rows):
        row = data[i]
        if by_column:
            running = 0.0
            for j in range(width):
                running += row[j] * row[j]
            total[i] = running
        else:
            for j in range(width):
                total[j] += row[j] * row[j]
    return total


@kernel
def gather(data: Array, by_column: bool, indices: Indices, out: Array) -> None:
    """Copy columns of A into the rows of ``out``."""
    m = out.shape[1]
    if by_column:
        for j in range(len(indices)):
            source, target = data[indices[j]], out[j]
            for i in range(m):
                target[i] = source[i]
        return
    # Eight rows at a time fill whole cache lines of the target.
    for start in range(0, m - 7, 8):
        rows = data[start : start + 8]
        for j in range(len(indices)):
            column, target = np.uintp(indices[j]), out[j, start:]
            for i in range(8):
                target[i] = rows[i, column]
    for i in range(m - m % 8, m):
        for j in range(len(indices)):
            out[j, i] = data[i, indices[j]]


@kernel
def subtract(y: Array, columns: Array, x: Array) -> Array:
    """y − Σ x[j]·columns[j], without reading the columns whose x[j] is 0."""
    r = np.empty(len(y))
    for i in range(len(y)):
        r[i] = y[i]
    for j in range(len(x)):
        if x[j] != 0:
            column, coefficient = columns[j], x[j]
            for i in range(len(r)):
                r[i] -= coefficient * column[i]
    return r

"""One factorisation of a weighted sum of Gram matrices."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from qcs import checks
from qcs.arrays import Array
from qcs.errors import ConvergenceError
from qcs.solvers import algebra
from qcs.solvers.matrix import Dense, Matrix, Sparse, basis_vector

_ASSEMBLED = 1024  # the largest system that is worth building from an operator's products
_BAND = 2**24  # the most entries of a sparse system's band

Solve = Callable[[Array], Array]


class Term(NamedTuple):
    """weight·MᵀM, or weight·MMᵀ if ``outer``. No matrix stands for the identity."""

    weight: float
    matrix: Matrix | None = None
    outer: bool = False

    def apply(self, v: Array) -> Array:
        """The product with ``v``."""
        if (M := self.matrix) is None:
            return self.weight * v
        return self.weight * (M.dot(M.tdot(v)) if self.outer else M.tdot(M.dot(v)))

    def rows(self) -> Any:
        """The stored matrix B with this term = weight·BBᵀ."""
        assert isinstance(self.matrix, Dense | Sparse)
        return self.matrix.array if self.outer else self.matrix.array.T


def factorise(terms: list[Term], size: int) -> Solve:
    """A solver for the sum of ``terms``. Raises ``LinAlgError`` if it finds the sum singular.

    Small and dense systems are factored whole, and sparse ones if they have a narrow band.
    Anything else is solved anew each time, by conjugate gradients.
    """
    stored = [term.matrix for term in terms if term.matrix is not None]
    if all(isinstance(M, Sparse) for M in stored) and (banded := _banded(terms, size)):
        return banded
    dense = any(isinstance(M, Dense) for M in stored)
    if size <= _ASSEMBLED or (dense and (size <= 8 * _ASSEMBLED or len(stored) == 1)):
        factor = algebra.cholesky(_assembled(terms, size))
        return lambda b: algebra.cholesky_solve(factor, b)

    def iterate(b: Array) -> Array:
        x, solved = algebra.conjugate_gradients(
            lambda v: np.add.reduce([term.apply(v) for term in terms]), b, 1e-13, 20 * size
        )
        if not solved:
            raise ConvergenceError("conjugate gradients stalled on SR3's linear system", x)
        return x

    return iterate


def _assembled(terms: list[Term], size: int) -> Array:
    checks.memory(16 * size * size, f"a {size}×{size} factorisation")
    total = None
    for term in sorted(terms, key=lambda term: term.matrix is None):
        if term.matrix is None and total is not None:
            total.flat[:: size + 1] += term.weight
            continue
        if isinstance(term.matrix, Dense):
            part = algebra.fill_gram(np.empty((size, size)), term.rows())
            part *= term.weight
        else:
            part = np.array([term.apply(basis_vector(size, i)) for i in range(size)])
        total = part if total is None else np.add(total, part, out=total)
    assert total is not None
    return total


def _banded(terms: list[Term], size: int) -> Solve | None:
    from scipy import linalg, sparse
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    system = sparse.csr_array((size, size))
    for term in terms:
        rows = sparse.eye_array(size) if term.matrix is None else term.rows()
        if (np.diff(sparse.csc_array(rows).indptr).astype(float) ** 2).sum() > _BAND:
            return None
        system += term.weight * (rows @ rows.T)
    order = reverse_cuthill_mckee(sparse.csr_array(system), symmetric_mode=True)
    upper = sparse.triu(system[order][:, order], format="coo")
    width = int((upper.col - upper.row).max(initial=0))
    if (width + 1) * size > max(_BAND, 2 * upper.nnz):
        return None
    band = np.zeros((width + 1, size))
    band[width + upper.row - upper.col, upper.col] = upper.data
    factor, inverse = linalg.cholesky_banded(band), np.argsort(order)
    return lambda b: linalg.cho_solve_banded((factor, False), b[order], check_finite=False)[inverse]

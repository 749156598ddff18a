"""SR3 with x minimised out."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from qcs import checks
from qcs.arrays import Array, MatrixLike
from qcs.solvers.matrix import Matrix, as_matrix, basis_vector, length
from qcs.solvers.normal_equations import Term, factorise


class Relaxation(Matrix):
    """The least ½‖Ax − b‖² + (κ/2)‖Cx − w‖² over x is ½‖Fw − g‖². This object is that F.

    With H = AᵀA + κCᵀC,

        F = [κAH⁻¹Cᵀ; √κ(I − κCH⁻¹Cᵀ)]        g = [b − AH⁻¹Aᵀb; √κCH⁻¹Aᵀb].

    It holds the one factorisation that SR3 needs: of H, or of AAᵀ + κI if that will do and is
    smaller. Pass it to `sr3` in place of A to use it for many b.

    Examples
    --------
    >>> A = np.diag([10.0, 1.0])
    >>> [round(float(np.linalg.cond(M)), 2) for M in (A, qcs.Relaxation(A, kappa=1).F)]
    [10.0, 1.41]
    """

    def __init__(self, A: MatrixLike, kappa: float = 1.0, C: MatrixLike = None) -> None:
        self.A, self.C = as_matrix("A", A), None if C is None else as_matrix("C", C)
        self.kappa = checks.number("kappa", kappa, above=True)
        m, n = self.A.shape
        if self.C and self.C.shape[1] != n:
            raise ValueError(f"C must have {n} columns, as A has; got shape {self.C.shape}")
        size = self.C.shape[0] if self.C else n
        self.shape, self._root = (m + size, size), math.sqrt(self.kappa)
        self._wide = self.C is None and m < n
        terms = [Term(1.0, self.A, self._wide), Term(self.kappa, self.C)]
        # A random x must come back from its own Ax and Cx. What does not is a null vector.
        probe = np.random.default_rng(0).standard_normal(min(m, n) if self._wide else n)
        try:
            self._solve = factorise(terms, len(probe))
            image = terms[0].apply(probe) + terms[1].apply(probe)
            self._loss = length(self._solve(image) - probe) / length(probe)
        except np.linalg.LinAlgError:
            self._loss = math.inf
        if not self._loss < 1e-5:
            raise ValueError(
                "A and C share a null vector, to within rounding, so x is not determined; add a "
                "row to A or C that sees it, or bring kappa·‖C‖² nearer to ‖A‖²"
                if self.C
                else f"kappa is lost in rounding beside ‖A‖², and A is singular; got {kappa:g}"
            )

    def fit(self, b: Array | None, w: Array | None) -> tuple[Array, Array]:
        """The best x for ``b`` and ``w``, and g − Fw = [b − Ax; √κ(Cx − w)]. None stands for 0."""
        A, C, kappa = self.A, self.C, self.kappa
        b = np.zeros(A.shape[0]) if b is None else b
        w = np.zeros(self.shape[1]) if w is None else w
        if C is None:
            # Solving for x − w keeps its digits when κ is large.
            misfit = b - A.dot(w) if w.any() else b
            if self._wide:
                dual = self._solve(misfit)
                slack, misfit = A.tdot(dual), kappa * dual
            else:
                slack = self._solve(A.tdot(misfit))
                misfit = misfit - A.dot(slack)
            return w + slack, np.concatenate([misfit, self._root * slack])
        x, misfit, slack = np.zeros(A.shape[1]), b, -w
        for _ in range(1 if self._loss < 1e-13 else 2 if self._loss < 1e-8 else 3):
            x = x + self._solve(A.tdot(misfit) - kappa * C.tdot(slack))
            misfit, slack = b - A.dot(x), C.dot(x) - w
        return x, np.concatenate([misfit, self._root * slack])

    def dot(self, x: Array) -> Array:
        return -self.fit(None, x)[1]

    def tdot(self, u: Array) -> Array:
        # Exact for the residuals g − Fw and their sums, which are all that the solvers pass.
        return self._root * u[self.A.shape[0] :]

    @cached_property
    def norms(self) -> Array:
        """A bound on F's columns, since FᵀF is at most κI, and at most AᵀA if C = I."""
        return (
            np.full(self.shape[1], self._root) if self.C else np.minimum(self.A.norms, self._root)
        )

    @property
    def F(self) -> Array:
        """F as an array."""
        rows, size = self.shape
        checks.memory(8 * rows * size, f"F, of shape {self.shape},")
        return np.array([self.dot(basis_vector(size, j)) for j in range(size)]).T

    def g(self, b: ArrayLike) -> Array:
        """g for the data ``b``."""
        return self.fit(checks.vector("b", b, self.A.shape[0], "one for each row of A"), None)[1]

"""One decoder in one basis, with its weight chosen from the data."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qcs.arrays import Array, Indices
from qcs.bases.named import TOTAL_VARIATION, basis_named
from qcs.decoders.base import Decoded, Decoder, Measurement
from qcs.decoders.biht import BIHT
from qcs.decoders.lasso import SqrtLasso
from qcs.decoders.sr3 import SR3
from qcs.priors.piecewise_constant import PiecewiseConstant
from qcs.recovery.image_variation import Snakes
from qcs.recovery.sensing import Dictionary, rows_of
from qcs.recovery.survey import Survey
from qcs.recovery.validation import cross_validate
from qcs.regularizers.l1 import L1
from qcs.solvers.matrix import Matrix
from qcs.theory.sampled import Sampling


class Fit(NamedTuple):
    """An estimate of the unit signal, its expected squared error, and how it was reached."""

    x: Array
    error: float
    decoder: Decoder
    lam: float
    tuning: str


class Fitting:
    """A unit signal of some ``shape``, seen through A. ``kind`` is what `classify` says of A."""

    def __init__(
        self,
        A: Matrix,
        kind: str | None,
        data: Measurement,
        basis: str,
        shape: tuple[int, ...],
        centred: bool,
    ) -> None:
        self.basis, self._kind, self._data = basis, kind, data
        self._variation = basis.lower() == TOTAL_VARIATION
        # In the identity, a sparse signal less its mean would not be sparse.
        self._dictionary = Dictionary(
            basis_named(basis), shape, centred and basis.lower() == "identity"
        )
        self._A = self._dictionary.seen_through(A)
        self._snakes = Snakes(shape) if self._variation and len(shape) == 2 else None

    @cached_property
    def survey(self) -> Survey | None:
        """Where the theory applies."""
        known = self._kind and not self._variation and min(self._A.shape) >= 16
        return Survey(self._A, self._data, self._kind or "") if known else None

    def misfit(self) -> float:
        """The less it is, the better the basis suits the signal."""
        if self.survey:
            return self.survey.noise
        m, y = self._A.shape[0], self._data.y / self._data.link.mu
        fitted = self._solver(SqrtLasso(), np.flatnonzero(np.arange(m) % 5))(1.5).x[0]
        return float(np.mean((self._A.dot(fitted) - y)[::5] ** 2))

    def fit(self, decoder: Decoder, lam: float | None) -> Fit:
        """Decode at ``lam``, or at the weight that the data suggest."""
        if self._variation and not decoder.weighted:
            raise ValueError(f"{decoder.label} needs a basis in which the signal is sparse, not tv")
        f = getattr(decoder, "regularizer", None)
        plain = isinstance(decoder, SqrtLasso | SR3) and (f is None or repr(f) == repr(L1()))
        survey, error, tuning = self.survey if plain else None, math.nan, "given"
        open_size = isinstance(decoder, BIHT) and decoder.rho is None
        if survey:
            given = None if lam is None else np.array(lam)
            decoder, chosen = decoder.tuned(survey.problem, given, Sampling())
            lam, tuning = float(chosen), "theory" if lam is None else tuning
        elif open_size or (decoder.weighted and lam is None):
            decoder, lam, error = self._validated(decoder)
            tuning = "cross-validation"
        elif not decoder.weighted:
            tuning = "none"
        lam = math.nan if lam is None else lam
        decoded = self._solver(decoder, None)(lam)
        error = (
            survey.error(decoded.x[0]) if survey else decoded.error if math.isnan(error) else error
        )
        return Fit(self._dictionary.signal(decoded.x[0]), error, decoder, lam, tuning)

    def _validated(self, decoder: Decoder) -> tuple[Decoder, float, float]:
        """The decoder, its weight and its error, by cross-validation."""
        (m, n), link = self._A.shape, self._data.link

        def sized(weight: float) -> Decoder:
            return BIHT(min(1 / weight, 1.0))

        def fitter(rows: Indices) -> Callable[[float], Array]:
            if not decoder.weighted:
                return lambda w: self._A.dot(self._solver(sized(w), rows)(math.nan).x[0])
            solve = self._solver(decoder, rows)
            return lambda weight: self._A.dot(solve(weight).x[0])

        start = 2.0 if type(decoder) is SqrtLasso else math.sqrt(link.nsr + 1e-3)
        weight, misses = cross_validate(
            fitter, self._data.y / link.mu, start if decoder.weighted else 10 * n / m
        )
        # A new Gaussian row misses by the noise and the error, which counts only if it stands out.
        error = float(misses.mean()) - link.nsr
        clear = self._kind == "gaussian" and error > 3 * misses.std() / math.sqrt(len(misses))
        error = error if clear else math.nan
        return (decoder, weight, error) if decoder.weighted else (sized(weight), math.nan, error)

    def _solver(self, decoder: Decoder, rows: Indices | None) -> Callable[[float], Decoded]:
        A, data, snakes = self._A, self._data, self._snakes
        if rows is not None:
            A, data = rows_of(A, rows), data._replace(y=data.y[rows], tol=min(100 * data.tol, 1e-2))
        if snakes:
            A, data = snakes.lifted(A), data._replace(y=np.r_[data.y, np.zeros(A.shape[1])])
        solve = decoder.solver(A, PiecewiseConstant(1.0) if self._variation else None)

        def at(lam: float) -> Decoded:
            decoded = solve(data, np.array([lam]))
            return decoded._replace(x=snakes.image(decoded.x[0])[None]) if snakes else decoded

        return at

"""From codes to the signal."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qcs import checks
from qcs.arrays import MatrixLike
from qcs.bases.named import basis_named
from qcs.decoders.base import Decoder, Measurement
from qcs.decoders.lasso import SqrtLasso
from qcs.links.codes import as_codes
from qcs.links.front_end import FrontEnd
from qcs.links.quantizer import Quantizer
from qcs.recovery import gain
from qcs.recovery.capture import Capture
from qcs.recovery.fitting import Fitting
from qcs.recovery.result import Recovery
from qcs.simulation.plan import tolerance
from qcs.solvers.matrix import as_matrix
from qcs.solvers.spectrum import classify
from qcs.theory.prediction import decibels


def recover(
    A: "Capture | MatrixLike",
    codes: ArrayLike | None = None,
    quantizer: Quantizer | None = None,
    *,
    basis: str | None = None,
    decoder: Decoder | None = None,
    lam: float | None = None,
    shape: Sequence[int] | None = None,
    norm: float | None = None,
    noise: float | None = None,
    first_code: int | str | None = None,
) -> Recovery:
    """The signal behind a `Capture`, or the x behind ``codes = quantizer.encode(A @ x)``.

    Parameters
    ----------
    A
        A capture, or your own matrix or operator at any scale.
    codes
        Codes, or the quantized values. ``first_code`` is the lowest cell's code, or ``"levels"``,
        and is needed only where that is ambiguous.
    basis
        ``"identity"``, ``"dct"``, ``"tv"``, a wavelet such as ``"sym8"``, or ``"auto"`` for
        whichever of the identity, the DCT and sym8 fits best. By default ``"auto"`` for a capture,
        and otherwise the identity.
    decoder
        By default the square-root LASSO.
    lam
        Its weight, free of n. By default it is chosen from the data.
    shape
        Rows and columns, if x is an image flattened row by row.
    norm
        ‖x‖, if it is known. From 2 bits up the codes tell it. At 1 bit they cannot, and the RMS of
        Ax is taken to be the quantizer's ``scale``.
    noise
        The RMS of the noise before the quantizer, in its units.

    Examples
    --------
    >>> q, A = qcs.lloyd_max(bits=3), qcs.gaussian_matrix(300, 600, seed=1)
    >>> x = 2 * qcs.SparseGaussian(rho=0.03).sample(600, rng=2)
    >>> found = qcs.recover(A, q.encode(A @ x), q)
    >>> round(found.gain), found.snr(x) > 12
    (2, True)
    """
    decoder = SqrtLasso() if decoder is None else decoder
    checks.instance("decoder", decoder, Decoder, "qcs.GAMP()")
    if lam is not None and not decoder.weighted:
        raise ValueError(f"{decoder.label} takes no lam, got {lam}")
    lam = None if lam is None else checks.number("lam", lam)
    capture = A if isinstance(A, Capture) else None
    basis = ("auto" if capture else "identity") if basis is None else basis
    if basis != "auto":
        basis_named(basis)
    if capture:
        if any(value is not None for value in (codes, quantizer, shape, norm, noise, first_code)):
            raise ValueError("a capture holds its own codes, quantizer, shape, norm and noise")
        A, codes, quantizer = capture.operator(), capture.codes, capture.quantizer
        shape, noise, first_code = capture.shape, capture.noise, 0
    if codes is None or not isinstance(quantizer, Quantizer):
        raise ValueError("give a capture, or a matrix with its codes and their Quantizer")
    matrix = as_matrix("A", A)
    m, n = matrix.shape
    cells = as_codes(codes, quantizer, first_code, prefer_zero=True).squeeze().reshape(-1)
    checks.vector("codes", np.reshape(cells, np.shape(codes)), m, "one for each row of A")
    sides = _shape(shape, n)
    kind, entry = classify(matrix)
    checks.number("the RMS of A's entries", entry, above=True)
    entry, noise = 1.0 if capture else entry, checks.number("noise", noise or 0.0)

    if capture or norm is not None:
        source = "side information"
        rms = quantizer.scale if capture else entry * checks.number("norm", norm, above=True)
    else:
        source, rms = _signal_rms(quantizer, cells, noise)
    # The best levels for the input that the quantizer really had.
    levels = Quantizer(quantizer.thresholds, scale=math.hypot(rms, noise)).levels
    link = FrontEnd(Quantizer(quantizer.thresholds, levels, scale=rms), noise)
    data = Measurement(levels[cells] / rms, link, max(tolerance(link, n), 1e-7))

    unit = matrix if capture else matrix.divided(entry)
    fittings = [Fitting(unit, kind, data, name, sides, bool(capture)) for name in _bases(basis)]
    fitting = min(fittings, key=Fitting.misfit) if len(fittings) > 1 else fittings[0]
    fit = fitting.fit(decoder, lam)
    x = capture.mean + capture.norm * (fit.x - fit.x.mean()) if capture else fit.x * (rms / entry)
    overload = FrontEnd(quantizer, noise, rms / quantizer.scale).overload_probability
    return Recovery(
        x.reshape(sides),
        decibels(fit.error) if not capture or capture.norm else math.inf,
        not capture,
        fitting.basis,
        fit.decoder,
        fit.lam,
        fit.tuning,
        rms / quantizer.scale,
        source,
        overload if gain.tells_gain(quantizer) else math.nan,
    )


def _signal_rms(quantizer: Quantizer, codes: Any, noise: float) -> tuple[str, float]:
    if not gain.tells_gain(quantizer):
        return "assumed", quantizer.scale
    total = gain.input_rms(quantizer, codes)
    if total <= noise:
        raise ValueError(f"the codes show an RMS of {total:g}, which noise = {noise:g} exceeds")
    return "codes", total * math.sqrt(1 - (noise / total) ** 2)


def _bases(basis: str) -> list[str]:
    return ["identity", "dct", *["sym8"] * bool(find_spec("pywt"))] if basis == "auto" else [basis]


def _shape(shape: Sequence[int] | None, n: int) -> tuple[int, ...]:
    sides = tuple(
        checks.integer("each side of shape", side)
        for side in np.ravel(n if shape is None else shape)
    )
    if math.prod(sides) != n or len(sides) > 2:
        raise ValueError(f"shape must be rows and columns that multiply to {n}, got {shape}")
    return sides

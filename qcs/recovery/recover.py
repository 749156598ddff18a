"""From codes to the signal."""

import math
from collections.abc import Sequence
from importlib.util import find_spec

import numpy as np
from numpy.typing import ArrayLike

from qcs import checks
from qcs.arrays import MatrixLike
from qcs.bases.named import basis_named
from qcs.decoders.base import Decoder
from qcs.decoders.lasso import SqrtLasso
from qcs.links.quantizer import Quantizer
from qcs.recovery.capture import Capture
from qcs.recovery.evidence import Evidence
from qcs.recovery.fitting import Choice, Fitting
from qcs.recovery.result import Recovery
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
    bases = _bases(("auto" if isinstance(A, Capture) else "identity") if basis is None else basis)
    if not isinstance(A, Capture):
        seen = Evidence.of_codes(A, codes, quantizer, shape, norm, noise or 0.0, first_code)
    elif all(value is None for value in (codes, quantizer, shape, norm, noise, first_code)):
        seen = Evidence.of_capture(A)
    else:
        raise ValueError("a capture holds its own codes, quantizer, shape, norm and noise")

    centred, data = seen.mean is not None, seen.measurement()
    if seen.size:
        fittings = (Fitting(seen.A, seen.kind, data, name, seen.shape, centred) for name in bases)
        fitting = min(fittings, key=Fitting.misfit) if len(bases) > 1 else next(fittings)
        (unit, choice), basis = fitting.fit(decoder, lam), fitting.basis
    else:  # a constant, which its mean tells in full
        unit, choice, basis = np.zeros(seen.shape), Choice(decoder, math.nan, "none", 0.0), bases[0]
    x = seen.size * unit if seen.mean is None else seen.mean + seen.size * (unit - unit.mean())
    return Recovery(
        x=x.reshape(seen.shape),
        estimated_snr=decibels(choice.error),
        mean_counted=not centred,
        basis=basis,
        decoder=choice.decoder,
        lam=choice.lam,
        tuning=choice.tuning,
        gain=seen.rms / seen.quantizer.scale,
        norm_source=seen.norm_source,
        overload=seen.overload,
    )


def _bases(basis: str) -> list[str]:
    """The names to choose among."""
    checks.instance("basis", basis, str, '"dct"')
    if basis.lower() == "auto":
        return ["identity", "dct", "sym8"] if find_spec("pywt") else ["identity", "dct"]
    basis_named(basis)
    return [basis.lower()]

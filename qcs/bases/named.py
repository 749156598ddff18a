"""Bases by name."""

from numpy.typing import ArrayLike

from qcs import checks
from qcs.arrays import Array
from qcs.bases.base import Basis

TOTAL_VARIATION = "tv"  # the identity, with a penalty on differences


def basis_named(name: str) -> Basis:
    """``"identity"``, ``"dct"``, ``"tv"`` or the name of a wavelet."""
    checks.instance("basis", name, str, '"dct"')
    if name.lower() in ("identity", TOTAL_VARIATION):
        return Basis()
    if name.lower() == "dct":
        from qcs.bases.cosine import Cosine

        return Cosine()
    from qcs.bases.wavelet import Wavelet

    return Wavelet(name.lower())


def coefficients(signal: ArrayLike, basis: str) -> Array:
    """A signal or an image in a basis. Its mean is removed first, unless that is the identity.

    Examples
    --------
    >>> qcs.coefficients([1.0, 1.0, 3.0, 3.0], "haar").round(9) + 0
    array([ 0., -2.,  0.,  0.])
    """
    transform, values = basis_named(basis), checks.finite_array("signal", signal)
    if values.ndim not in (1, 2) or not values.size:
        raise ValueError(f"signal must be a vector or an image, got shape {values.shape}")
    if basis.lower() == "identity":
        return values
    if values.min() == values.max():
        raise ValueError(f"signal must vary, got {values.flat[0]:g} throughout")
    return transform.analyse(values - values.mean())

"""The discrete cosine basis."""

import numpy as np
from scipy import fft

from qcs.arrays import Array
from qcs.bases.base import Basis

_LONG = 2**14  # samples from which a length with a large prime factor is too slow


class Cosine(Basis):
    """The DCT-II along every axis. A long vector's last few samples may get one of their own."""

    def analyse(self, signal: Array) -> Array:
        return np.concatenate([fft.dctn(part, norm="ortho") for part in _parts(signal)])

    def synthesise(self, coefficients: Array) -> Array:
        return np.concatenate([fft.idctn(part, norm="ortho") for part in _parts(coefficients)])


def _parts(x: Array) -> list[Array]:
    fast = fft.prev_fast_len(len(x)) if x.ndim == 1 and len(x) > _LONG else len(x)
    return [x[:fast], x[fast:]] if fast < len(x) else [x]

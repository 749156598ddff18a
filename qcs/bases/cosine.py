"""The discrete cosine basis."""

import numpy as np
from scipy import fft

from qcs.arrays import Array
from qcs.bases.base import Basis


class Cosine(Basis):
    """The DCT-II along every axis."""

    def analyse(self, signal: Array) -> Array:
        return np.asarray(fft.dctn(signal, norm="ortho"))

    def synthesise(self, coefficients: Array) -> Array:
        return np.asarray(fft.idctn(coefficients, norm="ortho"))

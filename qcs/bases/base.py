"""What every basis has in common."""

from qcs.arrays import Array


class Basis:
    """An orthonormal transform of arrays, which keeps their shape. This one is the identity."""

    def analyse(self, signal: Array) -> Array:
        """The coefficients of a signal."""
        return signal

    def synthesise(self, coefficients: Array) -> Array:
        """The signal with these coefficients."""
        return coefficients

"""The constraint of the constrained LASSO."""

import math
from dataclasses import dataclass

import numpy as np

from qcs.arrays import Array
from qcs.regularizers.base import Derivative, Regularizer, soft_threshold

RADIUS_ROUNDING = 1e-13  # relative


@dataclass(frozen=True)
class L1Ball(Regularizer):
    """f(x) = 0 where ‖x‖₁ ≤ radius, and infinity elsewhere."""

    radius: float

    def value(self, x: Array) -> float:
        return 0.0 if abs(x).sum() <= self.radius * (1 + RADIUS_ROUNDING) else math.inf

    def prox(self, v: Array, step: float) -> Array:
        # Guess the threshold as if all kept entries stayed. The guesses rise to the true one.
        kept, threshold = abs(v), 0.0
        while len(kept) and (level := (kept.sum() - self.radius) / len(kept)) > threshold:
            kept, threshold = kept[kept > level], level
        return self.inside(soft_threshold(v, threshold))

    def inside(self, x: Array) -> Array:
        """``x``, scaled down if it lies outside."""
        size = float(abs(x).sum())
        return x * (self.radius / size) if size > self.radius else x

    def prox_derivative(self, v: Array, step: float) -> Derivative:
        if abs(v).sum() <= self.radius:
            return lambda directions: directions
        signs = np.sign(self.prox(v, step))
        count = max(float(signs @ signs), 1)
        return lambda d: d * abs(signs) - np.multiply.outer(d @ signs / count, signs)

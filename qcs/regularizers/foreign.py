"""The boundary at which a user's own regularizer comes in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from qcs import checks
from qcs.arrays import Array
from qcs.regularizers.base import Derivative, Regularizer


@dataclass(frozen=True)
class Foreign(Regularizer):
    """Any object with ``value`` and ``prox``. It works on copies, and its answers are checked."""

    inner: Any

    def __repr__(self) -> str:
        return type(self.inner).__name__

    def value(self, x: Array) -> float:
        return float(self.inner.value(x.copy()))

    def prox(self, v: Array, step: float) -> Array:
        x = self.inner.prox(v.copy(), step)
        return checks.vector(f"{self}.prox", x, len(v), "as its argument has").copy()

    @property
    def convex(self) -> bool:
        return bool(getattr(self.inner, "convex", True))

    def check_size(self, n: int) -> None:
        self._method("check_size")(n)

    def normaliser(self, n: int) -> float:
        return float(self._method("normaliser")(n))

    def prox_derivative(self, v: Array, step: float) -> Derivative:
        if _ours(getattr(self.inner, "prox_derivative", self.prox)):
            return super().prox_derivative(v, step)  # an inherited one belongs to another prox
        derivative = self.inner.prox_derivative(v.copy(), step)
        return lambda directions: np.array(derivative(directions.copy()))

    def _method(self, name: str) -> Any:
        """The user's own version of an optional method, or else the default on this wrapper."""
        default = getattr(Regularizer, name)
        own = getattr(type(self.inner), name, default) is not default
        return getattr(self.inner, name) if own else default.__get__(self)


def as_regularizer(value: Any) -> Regularizer:
    """``value`` as a regularizer that the solvers can trust."""
    methods = all(callable(getattr(value, name, None)) for name in ("value", "prox"))
    if isinstance(value, type) or not methods:
        raise ValueError(
            "regularizer must be an object with value and prox methods, such as qcs.L1(); "
            f"got {value!r}"
        )
    # A subclass that replaces either method is another penalty, whatever its parent knows.
    ours = isinstance(value, Regularizer) and _ours(value.value) and _ours(value.prox)
    return value if ours else Foreign(value)


def _ours(method: Any) -> bool:
    return str(getattr(method, "__module__", "")).startswith("qcs.")

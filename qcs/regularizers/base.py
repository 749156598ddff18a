"""What every regularizer has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from qcs.arrays import Array, Indices

# A linear map, applied along the last axis.
Derivative = Callable[[Array], Array]


class Regularizer(ABC):
    """A penalty f on vectors. A subclass needs only `value` and `prox`.

    One that is not convex sets ``convex = False``, and then serves SR3 alone.

    Examples
    --------
    >>> class PositiveSum(qcs.Regularizer):
    ...     def value(self, x):
    ...         return x.sum() if x.min() >= 0 else np.inf
    ...     def prox(self, v, step):
    ...         return np.maximum(v - step, 0)
    >>> qcs.lasso(np.eye(2), [3, -3], 1, regularizer=PositiveSum()).x
    array([2., 0.])
    """

    @abstractmethod
    def value(self, x: Array) -> float:
        """f(x)."""

    @abstractmethod
    def prox(self, v: Array, step: float) -> Array:
        """The x that minimises ½‖x − v‖² + step·f(x)."""

    @property
    def convex(self) -> bool:
        """Whether f is convex."""
        return True

    def check_size(self, n: int) -> None:  # noqa: B027
        """Raise ``ValueError`` if f does not apply to vectors of ``n`` entries."""

    def normaliser(self, n: int) -> float:
        """The factor that makes f of a unit-norm signal grow as √n, as the ℓ1 norm does.

        `predict` and `simulate` apply it, so that their weights are free of n.
        """
        return 1.0

    def prox_derivative(self, v: Array, step: float) -> Derivative:
        """The Jacobian of `prox` at ``v``; by default, from finite differences."""
        x = self.prox(v, step)
        # Each entry is nudged in proportion to its own size, but not below the typical one.
        sizes = np.maximum(abs(v), np.median(abs(v)) or abs(v).max() or step or 1.0)

        def along(direction: Array) -> Array:
            nudge = 1e-8 / (abs(direction / sizes).max() or 1.0)
            return (self.prox(v + nudge * direction, step) - x) / nudge

        def derivative(directions: Array) -> Array:
            if directions.ndim == 1 or len(v) > 4 * len(directions):
                return np.apply_along_axis(along, -1, directions)
            # Entry by entry, the Jacobian keeps its exact zeros.
            jacobian = np.apply_along_axis(along, -1, np.eye(len(v)))
            return directions @ (jacobian + jacobian.T) / 2

        return derivative


class Blocks(NamedTuple):
    """f(x) = Σ weights[g]·‖x[members[starts[g]:starts[g + 1]]]‖, which coordinate descent suits."""

    members: Indices
    starts: Indices
    weights: Array
    widest: int


class Norm(Regularizer):
    """A norm or seminorm, whose dual gives the solvers an exact duality gap."""

    @abstractmethod
    def dual_norm(self, z: Array, hint: float) -> float:
        """The largest ⟨z, x⟩ with f(x) ≤ 1 and x orthogonal to the null space.

        An upper bound will do, if it is tight when the answer is ``hint``.
        """

    @property
    def steepness(self) -> float:
        """About the most that the dual norm can be on a unit vector."""
        return 1.0

    def null_space(self, n: int) -> list[Indices | slice]:
        """Sets of entries that can be shifted together without changing f."""
        return []

    def blocks(self, n: int) -> Blocks | None:
        """f as a sum over blocks, if it is one."""
        return None


def soft_threshold(v: Array, threshold: Array | float) -> Array:
    """``v`` moved towards 0 by ``threshold``, and no further."""
    inside: Array = v.clip(-threshold, threshold)
    np.subtract(v, inside, out=inside)
    return inside

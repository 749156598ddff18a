"""The passes over long vectors in one step with conjugate momentum.

``now`` holds x, z = Aᵀr and a subgradient g of the penalty in its rows, and ``heading`` their last
changes. The proximal step from there, by way of ``v``, led to ``x`` and ``z``.
"""

from qcs.arrays import Array
from qcs.kernels.compiler import kernel


@kernel
def overlaps(
    now: Array, heading: Array, v: Array, x: Array, z: Array, rate: float, level: float, first: bool
) -> tuple[float, float, float, float, float, float, float]:
    """The objective's slopes and the penalty's curvatures along the step and the heading.

    Then ‖step‖², and ⟨g, x⟩, which for a norm is its value. On the ``first`` step g is filled in.
    """
    old_x, old_g, ahead_x, ahead_g = now[0], now[2], heading[0], heading[2]
    for j in range(len(x) if first else 0):
        old_g[j] = rate * (v[j] - x[j])
    along = across = bend = mixed = turn = length = value = 0.0
    for j in range(len(x)):
        g = rate * (v[j] - x[j])
        step, change, pull = x[j] - old_x[j], g - old_g[j], z[j] - level * g
        along, across = along + pull * step, across + pull * ahead_x[j]
        bend, turn = bend + step * change, turn + ahead_x[j] * ahead_g[j]
        mixed += step * ahead_g[j] + ahead_x[j] * change
        length, value = length + step * step, value + g * x[j]
    return along, across, bend, mixed / 2, turn, length, value


@kernel
def advance(
    now: Array,
    heading: Array,
    v: Array,
    x: Array,
    z: Array,
    rate: float,
    forward: float,
    momentum: float,
    reach: float,
) -> None:
    """Move by forward·step + momentum·heading, and set the next v = x + reach·z."""
    old_x, old_z, old_g = now[0], now[1], now[2]
    ahead_x, ahead_z, ahead_g = heading[0], heading[1], heading[2]
    for j in range(len(x)):
        ahead_g[j] = forward * (rate * (v[j] - x[j]) - old_g[j]) + momentum * ahead_g[j]
        old_g[j] += ahead_g[j]
    for j in range(len(x)):
        ahead_x[j] = forward * (x[j] - old_x[j]) + momentum * ahead_x[j]
        ahead_z[j] = forward * (z[j] - old_z[j]) + momentum * ahead_z[j]
        old_x[j] += ahead_x[j]
        old_z[j] += ahead_z[j]
        v[j] = old_x[j] + reach * old_z[j]

"""The error as one threshold of a quantizer moves."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qcs import checks
from qcs.arrays import Array
from qcs.links.quantizer import Quantizer
from qcs.priors.base import Prior
from qcs.simulation.compare import Outcome, compare


@dataclass(frozen=True)
class ThresholdSweep:
    """A quantizer with one threshold moved: ``outcomes[i]`` has it at ``positions[i]``.

    ``curve`` holds the same on a finer ``grid``, predicted only. Each entry is a list with an
    `Outcome` for each decoder.
    """

    original: float
    positions: Array
    outcomes: list[list[Outcome]]
    grid: Array
    curve: list[list[Outcome]]


def sweep_threshold(
    quantizer: Quantizer,
    index: int,
    prior: Prior,
    delta: float,
    positions: ArrayLike | None = None,
    **options: Any,
) -> ThresholdSweep:
    """`compare` a quantizer with itself, as one threshold moves between its neighbours.

    In a symmetric quantizer its mirror image moves too. Levels that are their cells' centroids
    follow the cells, and any others stay.

    Parameters
    ----------
    index
        Of the threshold, as in ``quantizer.thresholds[index]``.
    positions
        Where to simulate; by default at 11 places across the range.
    options
        Passed to `compare`.

    Examples
    --------
    >>> sweep = qcs.sweep_threshold(qcs.lloyd_max(2), 2, qcs.SparseGaussian(0.15), 0.75, trials=0)
    >>> round(float(sweep.grid[np.argmin([o[0].prediction.error for o in sweep.curve])]), 4)
    0.9816
    """
    checks.instance("quantizer", quantizer, Quantizer, "qcs.lloyd_max(bits=2)")
    thresholds, count = quantizer.thresholds, len(quantizer.thresholds)
    index = checks.integer("the threshold's index", index, -count, count - 1) % count
    mirror, original = count - 1 - index, float(thresholds[index])
    paired = mirror != index and np.allclose(thresholds, -thresholds[::-1], 1e-9, 0)
    follow = np.allclose(quantizer.levels, quantizer.cells.centroid, 1e-3, 1e-12)
    low, high = np.r_[thresholds[0] - 2, thresholds, thresholds[-1] + 2][[index, index + 2]]
    if paired:
        low, high = (max(low, 0), high) if original > 0 else (low, min(high, 0))
    if positions is None:
        positions = np.linspace(low, high, 23)[1::2]
    places = checks.finite_array("positions", positions, 1)
    grid = np.union1d(np.linspace(low, high, 62)[1:-1], [original])

    def compared(at: Array, **changes: Any) -> list[list[Outcome]]:
        links = {}
        for i, position in enumerate(at):
            moved = thresholds.copy()
            moved[mirror], moved[index] = -position if paired else moved[mirror], position
            links[f"{i}: {position:g}"] = Quantizer(moved, None if follow else quantizer.levels)
        outcomes = compare(links, prior, delta, **(options | changes))
        return [outcomes[i :: len(at)] for i in range(len(at))]

    return ThresholdSweep(original, places, compared(places), grid, compared(grid, trials=0))

"""The array types of the package's signatures."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
# A float where the caller gave one weight, and an array where they gave several.
Values: TypeAlias = Any


def frozen(array: Array) -> Array:
    """A read-only copy, which an immutable record can hand out."""
    copy = array.copy()
    copy.flags.writeable = False
    return copy


def unwrap(array: Array) -> Values:
    """A float for a 0-d array; any other array as it is."""
    return float(array) if array.ndim == 0 else array

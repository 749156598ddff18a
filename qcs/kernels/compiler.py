"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered and fused, which vectorises them. NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """A kernel that allocates nothing. It then counts no references, which makes slices free."""
    return _compiled(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    """A kernel that may make arrays."""
    return _compiled(function, _nrt=True)


def _compiled(function: Function, **more: bool) -> Function:
    """Compile on first use, and keep the result on disk if any cache folder is writable."""
    try:
        return cast(Function, numba.njit(function, cache=True, **_OPTIONS, **more))
    except RuntimeError:
        return cast(Function, numba.njit(function, **_OPTIONS, **more))

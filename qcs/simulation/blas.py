"""One BLAS thread inside trials, so that workers do not compete and sums keep their order."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_limit = ExitStack()
_users = 0
if hasattr(os, "register_at_fork"):  # a child must not inherit the lock from a thread it lacks
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401  (it loads a BLAS of its own)
    import threadpoolctl

    return threadpoolctl.ThreadpoolController()


@contextmanager
def single_threaded() -> Iterator[None]:
    """The limit holds for the whole process, so the last thread to leave lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()

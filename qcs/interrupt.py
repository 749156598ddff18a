"""Ctrl-C reaches the main thread only. This passes it on to solves in other threads."""

import threading
from contextvars import ContextVar

signal: ContextVar[threading.Event | None] = ContextVar("signal", default=None)


def check() -> None:
    """Stop here if whoever waits for this thread's work has given up on it."""
    if (event := signal.get()) and event.is_set():
        raise KeyboardInterrupt

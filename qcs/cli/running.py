"""The options and the feedback of commands that simulate."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from cyclopts import Group, Parameter

SIMULATION = Group("Simulation", sort_key=5)


@Parameter(name="*", group=SIMULATION)
@dataclass(frozen=True, kw_only=True)
class Trials:
    """What is drawn.

    Parameters
    ----------
    n
        The number of unknowns. [default: about 768, or the signal's length]
    trials
        How many times to draw the signal, the matrix and the noise.
    seed
        The same seed gives the same draws.
    """

    n: int | None = None
    trials: int = 20
    seed: int = 0


@Parameter(name="*", group=SIMULATION)
@dataclass(frozen=True, kw_only=True)
class Workers:
    """Where trials run.

    Parameters
    ----------
    workers
        The number of threads. [default: one for each core]
    scheduler
        The address of a Dask scheduler, whose workers then run the trials.
    """

    workers: int | None = None
    scheduler: str | None = None

    @contextmanager
    def started(self, title: str = "Simulating") -> Iterator[dict[str, Any]]:
        """The ``workers``, ``executor`` and ``progress`` arguments of a simulation."""
        if self.scheduler and self.workers is not None:
            raise ValueError("--workers counts local threads, and --scheduler has its own workers")
        with ExitStack() as stack:
            options: dict[str, Any] = {"workers": self.workers}
            if self.scheduler:
                from qcs.simulation.cluster import connect

                options["executor"] = stack.enter_context(connect(self.scheduler))
            stack.enter_context(compilation_notice())
            if sys.stderr.isatty():
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                task = bar.add_task(title, total=None)
                options["progress"] = lambda done, total: bar.update(
                    task, completed=done, total=total
                )
            yield options


@contextmanager
def compilation_notice() -> Iterator[None]:
    """Say so, once, if a kernel has to be compiled."""
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: object) -> None:
            if not self.said:
                self.said = True
                print("qcs: compiling the solvers; later runs skip this", file=sys.stderr)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Notice()):
        yield

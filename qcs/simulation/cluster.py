"""Trials on a Dask cluster."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

_PATIENCE = 5  # seconds


@contextmanager
def connect(address: str) -> Iterator[Executor]:
    """An executor whose work runs on the workers of the Dask scheduler at ``address``.

    The scheduler and the workers need the same version of qcs. They run on after the block ends.
    """
    try:
        import distributed
    except ImportError:
        raise ValueError('a scheduler needs Dask: pip install "qcs-toolkit[cluster]"') from None
    try:
        client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
    except OSError:
        raise ConnectionError(f"no Dask scheduler answers at {address}") from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise ValueError(f"cannot use the scheduler {address!r}: {error}") from None
    try:
        if not client.nthreads():
            logging.getLogger("qcs").warning("qcs: waiting for a worker to join %s", address)
        yield client.get_executor()
    except distributed.KilledWorker:
        raise ChildProcessError(
            f"a trial killed every worker of {address} that tried it; they may lack memory"
        ) from None
    except Exception as error:
        if client.status == "running" and not isinstance(error, CancelledError):
            raise
        raise ConnectionError(f"lost the Dask scheduler at {address}") from error
    finally:
        client.close()

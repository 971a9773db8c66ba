"""A pool of processes that works from any script."""

import signal
from concurrent.futures import Executor

from loky import ProcessPoolExecutor

# A worker that has had no task for this long ends, so that none outlives a run that was killed.
_IDLE_SECONDS = 20


def process_pool(workers: int) -> Executor:
    """Its workers do not run the caller's script again, so that script needs no main guard."""
    return ProcessPoolExecutor(workers, timeout=_IDLE_SECONDS, initializer=_leave_interrupts_to_parent)


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)

"""Keeps a pool of workers running in a process of its own."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from worker import STOP_SECONDS
from worker.settings import Settings

log = logging.getLogger(__name__)

RESTART_SECONDS = 1.0
# Shards give the parallelism, and one thread keeps sums in one order, so results in the same bytes.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


@contextmanager
def running_workers(settings: Settings) -> Iterator[None]:
    """Start the pool, start it again should it die, and leave no process behind."""
    stopping = threading.Event()
    thread = threading.Thread(
        target=_supervise, args=(settings, stopping), name="supervisor", daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def _supervise(settings: Settings, stopping: threading.Event) -> None:
    pool = _start(settings)
    while not stopping.wait(RESTART_SECONDS):
        if pool.poll() is not None:
            log.error("The worker pool exited with code %d. Starting it again.", pool.returncode)
            _stop(pool)
            pool = _start(settings)
    _stop(pool)


def _start(settings: Settings) -> subprocess.Popen[bytes]:
    # -P: a folder named `worker` in the user's directory must not shadow this package.
    command = [sys.executable, "-P", "-m", "worker"]
    environment = os.environ | settings.environment() | ONE_THREAD
    return subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)


def _stop(pool: subprocess.Popen[bytes]) -> None:
    try:
        pool.communicate(timeout=STOP_SECONDS)  # Closes its standard input, which is the order.
    except subprocess.TimeoutExpired:
        pool.kill()
        pool.wait()

"""Makes the queue and the blob store agree with the database."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from stabcore.store import Store
from worker.broker import create_celery, wake_workers
from worker.settings import Settings

log = logging.getLogger(__name__)

SWEEP_SECONDS = 1.0
# Workers are woken a few at a time, in quick rounds, until none is idle or no shard waits.
WAKE_AT_ONCE = 4
WAKE_AGAIN_SECONDS = 0.1


class Sweeper:
    """Every API and worker runs one. Any number can sweep at once."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._celery = create_celery(settings)
        self._nudged = threading.Event()
        self._stopping = False
        self._failing: set[str] = set()

    def nudge(self) -> None:
        """Sweep now. This never waits, so a job is accepted even while the broker is down."""
        self._nudged.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        thread = threading.Thread(target=self._run, name="sweeper", daemon=True)
        thread.start()
        try:
            yield
        finally:
            self._stopping = True
            self.nudge()
            thread.join()
            self._celery.close()

    def _run(self) -> None:
        while not self._stopping:
            self._attempt("expire leases", self._expire_leases)
            woke = self._attempt("wake the workers", self._wake_workers)
            self._attempt("empty the trash", self._store.trash.empty)
            self._nudged.wait(WAKE_AGAIN_SECONDS if woke else SWEEP_SECONDS)
            self._nudged.clear()

    def _expire_leases(self) -> None:
        for lease in self._store.leases.expire():
            log.warning("The lease on shard %d of %s ran out.", lease.position, lease.job_id)

    def _wake_workers(self) -> int:
        waiting = self._store.leases.count_waiting(WAKE_AT_ONCE)
        return waiting and wake_workers(self._celery, waiting)

    def _attempt(self, chore: str, action: Callable[[], int | None]) -> int | None:
        """Outlive an outage, and log it once rather than every second."""
        try:
            outcome = action()
        except Exception as error:
            if chore not in self._failing:
                log.warning("Cannot %s, and will keep trying: %r", chore, error)
            self._failing.add(chore)
            return None
        self._failing.discard(chore)
        return outcome

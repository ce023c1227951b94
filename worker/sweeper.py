"""Makes the queue, the blob store and the webhooks' receivers agree with the database."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from stabcore.store import Store
from worker.broker import create_celery, wake_workers
from worker.courier import Courier
from worker.settings import Settings

log = logging.getLogger(__name__)

SWEEP_SECONDS = 1.0
# A chore that found work looks again soon. So workers are woken a few at a time, in quick rounds.
AGAIN_SECONDS = 0.1
WAKE_AT_ONCE = 4
# Every chore can be cut off at any point, so a stop need not wait for a server that hangs.
STOP_SECONDS = 1.0


class Chore(threading.Thread):
    """Repeats an action. Each has a thread, so that one server's outage delays no other chore."""

    def __init__(self, name: str, action: Callable[[], int | None]) -> None:
        super().__init__(name=name, daemon=True)
        self._action = action
        self._stopping = False
        self.nudged = threading.Event()

    def stop(self) -> None:
        self._stopping = True
        self.nudged.set()

    def run(self) -> None:
        failing = False
        while not self._stopping:
            found_work = None
            try:
                found_work = self._action()
            except Exception as error:
                if not failing:
                    log.warning("Cannot %s, and will keep trying: %r", self.name, error)
                failing = True
            else:
                if failing:
                    log.info("Can %s again.", self.name)
                failing = False
            self.nudged.wait(AGAIN_SECONDS if found_work else SWEEP_SECONDS)
            self.nudged.clear()


class Sweeper:
    """Every API and worker runs one. Any number can sweep at once."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._celery = create_celery(settings)
        self._database_seen_at = -math.inf
        self._waking = Chore("wake the workers", self._wake_workers)
        self._chores = [
            self._waking,
            Chore("expire leases", self._expire_leases),
            Chore("empty the trash", store.trash.empty),
        ]
        if hosts := settings.allowed_webhook_hosts:
            self._chores.append(Chore("deliver webhooks", Courier(store, hosts).deliver))

    def nudge(self) -> None:
        """Wake workers now. This never waits, so a job is accepted while the broker is down."""
        self._waking.nudged.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        for chore in self._chores:
            chore.start()
        try:
            yield
        finally:
            for chore in self._chores:
                chore.stop()
            for chore in self._chores:
                chore.join(STOP_SECONDS)
            self._celery.close()

    def _expire_leases(self) -> None:
        self._store.database.ping()
        before, self._database_seen_at = self._database_seen_at, time.monotonic()
        if self._database_seen_at - before > 3 * SWEEP_SECONDS:
            return  # Nobody could renew while the database was away. Give them a round to do so.
        self._store.tasks.expire()
        if self._store.leases.expire():
            self.nudge()

    def _wake_workers(self) -> int:
        """While a shard runs, a new stage may open at any moment, so it looks again soon."""
        leases = self._store.leases
        waiting = leases.count_waiting(WAKE_AT_ONCE)
        return wake_workers(self._celery, waiting) if waiting else leases.is_any_held()

"""The loop in each worker process: claim a shard, run it, store its output."""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from stabcore.base.errors import InputError
from stabcore.engine.execution import Execution
from stabcore.store import Store
from stabcore.store.errors import (
    DamagedError,
    FullError,
    MissingError,
    NotFoundError,
    QuotaError,
    SetupError,
    UnavailableError,
)
from stabcore.store.leases import Lease, LeaseLostError
from stabcore.store.lifecycle import Workload
from stabcore.store.pairing import check_paired
from stabcore.store.release import RELEASE, is_newer
from stabcore.store.tables import JobRow
from worker.loader import JobLoader

log = logging.getLogger(__name__)

# A canceled job holds on to a worker for these two at most.
HEARTBEAT_SECONDS = 0.5
CHECKPOINT_SECONDS = 0.75
RETRY_SECONDS = 2.0
# How long a worker holds a shard through an outage before it lets another machine try.
OUTAGE_SECONDS = 60.0
# A worker stays with a job this long, and longer the longer the job took to load.
TURN_SECONDS = 1.0
TURN_PER_LOAD = 4
EXPRESS_LOOK_SECONDS = 0.25
# An idle worker keeps its last study this long, as the next stage may be about to open.
IDLE_SECONDS = 5.0
NO_ROOM = "There was no room to store the job's outputs. Submit it again once there is."

Outcome = TypeVar("Outcome")


class UnwantedError(Exception):
    """Stops a shard: its job was canceled, its lease lost, or the worker is shutting down."""


class Runner:
    def __init__(
        self,
        store: Store,
        lease_seconds: float,
        *,
        express: bool = False,
        abort: Callable[[], None] | None = None,
    ) -> None:
        """An `express` runner takes only small jobs. `abort` ends the process from any thread."""
        self._store, self._lease_seconds = store, lease_seconds
        self._express, self._abort = express, abort
        self._loader = JobLoader(store)
        self._stopped = False
        self._turn_ends = 0.0
        self._quota_checked = False
        self._busy = threading.Lock()
        self._forgetting: threading.Timer | None = None

    def stop(self) -> None:
        """Hand back the current shard at its next checkpoint. Safe in a signal handler."""
        self._stopped = True

    def drain(self) -> None:
        """Run shards until none waits."""
        with self._busy:
            if self._forgetting:
                self._forgetting.cancel()
            self._drain()
        self._forgetting = threading.Timer(IDLE_SECONDS, self._forget)
        self._forgetting.daemon = True
        self._forgetting.start()

    def _forget(self) -> None:
        if self._busy.acquire(blocking=False):
            try:
                self._loader.forget()
            finally:
                self._busy.release()

    def _drain(self) -> None:
        try:
            while self._take_turn() or self._stands_by():
                pass
        except UnavailableError as error:
            log.warning("Cannot take up work: %r", error)

    def run(self, lease: Lease) -> None:
        try:
            with self._heartbeat(lease) as unwanted:
                conclude = self._attempt(lease, unwanted)
            _retry_through_outage(conclude, lease, lambda: self._stopped, math.inf)
        except LeaseLostError:
            log.info("A shard was no longer this worker's.", extra=vars(lease))
            self._store.outputs.discard(lease)

    def _stands_by(self) -> bool:
        """An express runner stays while shards wait, or it would use up the others' messages."""
        if not self._express or self._stopped:
            return False
        time.sleep(EXPRESS_LOOK_SECONDS)
        return bool(self._store.leases.count_waiting(1))

    def _take_turn(self) -> bool:
        """Serve the job that is next in line for a while. False if there is none."""
        leases, seconds = self._store.leases, self._lease_seconds
        if self._stopped or not (lease := leases.claim(seconds, express=self._express)):
            return False
        self._turn_ends, self._quota_checked = time.monotonic() + TURN_SECONDS, False
        while lease:
            self.run(lease)
            stays = time.monotonic() < self._turn_ends and not self._stopped
            lease = leases.claim_in_job(lease.job_id, seconds) if stays else None
        return True

    def _attempt(self, lease: Lease, unwanted: Callable[[], bool]) -> Callable[[], None]:
        """Do the work, and return the call that records how it went."""
        leases = self._store.leases
        try:
            return self._compute(lease, unwanted)
        except FullError:
            if unwanted():
                return partial(leases.release, lease)
            # Failing frees what the job has stored, which may be what filled the disk.
            return partial(leases.fail, lease, "storage-full", NO_ROOM)
        except QuotaError as error:
            return partial(leases.fail, lease, "quota-exceeded", str(error))
        except DamagedError as error:
            log.error("%s", error, extra=vars(lease))
            return partial(leases.fail, lease, "damaged-data", str(error))
        except (UnwantedError, UnavailableError, NotFoundError):
            return partial(leases.release, lease)
        except InputError as error:
            log.info("The study cannot run.", extra=vars(lease) | {"kind": error.kind})
            return partial(leases.fail, lease, error.kind, str(error))
        except Exception as error:
            log.exception("A shard crashed.", extra=vars(lease))
            # Users get only the kind of error, as its text may name paths or hosts.
            reason = f"it raised {type(error).__name__}; the worker's log has the details"
            return partial(leases.report_crash, lease, reason, RETRY_SECONDS)

    def _compute(self, lease: Lease, unwanted: Callable[[], bool]) -> Callable[[], None]:
        leases, outputs = self._store.leases, self._store.outputs

        def patiently(action: Callable[[], Outcome]) -> Outcome:
            attempt = partial(self._on_own_blob_store, action)
            return _retry_through_outage(attempt, lease, unwanted, OUTAGE_SECONDS)

        job, execution = patiently(partial(self._load, lease))
        if job.release != RELEASE or job.n_shards != len(execution.schedule.shards):
            log.warning("Starting a job anew, as another release planned it.", extra=vars(lease))
            return partial(leases.replan, lease, Workload.of(execution.schedule))

        def checkpoint() -> None:
            if unwanted():
                raise UnwantedError

        if lease.position < job.n_shards:
            output = patiently(
                lambda: execution.run_shard(lease.position, outputs.shards(job), checkpoint)
            )
            saved = patiently(lambda: outputs.save_shard(lease, output))
        else:
            summary = patiently(lambda: execution.summarise(outputs.shards(job), checkpoint))
            saved = patiently(lambda: outputs.save_summary(lease, summary))
        return partial(leases.finish, lease, saved)

    def _on_own_blob_store(self, action: Callable[[], Outcome]) -> Outcome:
        """A blob that is missing because its folder is not mounted is an outage, not damage."""
        try:
            return action()
        except MissingError:
            try:
                check_paired(self._store.database, self._store.blobs)
            except SetupError as error:
                raise UnavailableError("blob store", error) from error
            raise

    def _load(self, lease: Lease) -> tuple[JobRow, Execution]:
        began = time.monotonic()
        job = self._store.jobs.get(lease.job_id)
        if not self._quota_checked:
            self._store.quotas.check(job.owner)
            self._quota_checked = True
        try:
            execution = self._loader.load(job)
        except InputError:
            if not is_newer(job.release):
                raise
            log.warning("A job waits for a worker of release %s.", job.release, extra=vars(lease))
            raise UnwantedError from None
        self._turn_ends += TURN_PER_LOAD * (time.monotonic() - began)
        return job, execution

    @contextmanager
    def _heartbeat(self, lease: Lease) -> Iterator[Callable[[], bool]]:
        """Renew the lease from a thread, and yield a call that says whether to give up."""
        ended, refused = threading.Event(), threading.Event()

        def beat() -> None:
            while not ended.wait(HEARTBEAT_SECONDS):
                # If the database is away, work on: `finish` will tell whether the lease has held.
                with suppress(UnavailableError):
                    if not self._store.leases.renew(lease, self._lease_seconds):
                        refused.set()
                        if self._abort and not ended.wait(CHECKPOINT_SECONDS):
                            self._cut_short(lease, self._abort)

        thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
        thread.start()
        try:
            yield lambda: self._stopped or refused.is_set()
        finally:
            ended.set()
            thread.join()

    def _cut_short(self, lease: Lease, abort: Callable[[], None]) -> None:
        """Stop an unwanted shard that is far from a checkpoint. The pool forks a new worker."""
        log.info("Replacing a worker, to stop its shard at once.", extra=vars(lease))
        with suppress(LeaseLostError):
            self._store.leases.release(lease)
        self._store.outputs.discard(lease)
        abort()


def _retry_through_outage(
    action: Callable[[], Outcome], lease: Lease, given_up: Callable[[], bool], seconds: float
) -> Outcome:
    """Repeat an action through an outage, which is no fault of the shard's."""
    deadline = None
    while True:
        try:
            return action()
        except UnavailableError as error:
            if deadline is None:
                deadline = time.monotonic() + seconds
                log.warning("A shard waits: %r", error, extra=vars(lease))
            if given_up() or time.monotonic() >= deadline:
                raise
        time.sleep(HEARTBEAT_SECONDS)

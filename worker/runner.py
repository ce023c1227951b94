"""The loop in each worker process: claim a shard, run it, store its output."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy.exc import SQLAlchemyError

from stabcore.dataset import Dataset
from stabcore.errors import InputError
from stabcore.plan import Plan, make_plan
from stabcore.shard import run_shard
from stabcore.spec import StudySpec
from stabcore.store import Store
from stabcore.store.leases import Lease, LeaseLostError
from stabcore.store.tables import JobRow
from stabcore.summary import summarise

log = logging.getLogger(__name__)

# Also how long a canceled job can hold on to a worker.
HEARTBEAT_SECONDS = 0.5
RETRY_SECONDS = 2.0


class UnwantedError(Exception):
    """Stops a shard: its job was canceled, its lease lost, or the worker is shutting down."""


@dataclass(frozen=True)
class Study:
    job: JobRow
    plan: Plan
    data: Dataset
    test: Dataset | None


class Runner:
    def __init__(self, store: Store, lease_seconds: float) -> None:
        self._store, self._lease_seconds = store, lease_seconds
        self._study: Study | None = None
        self._datasets: dict[str, Dataset] = {}
        self._stopping = False

    def stop(self) -> None:
        """Hand back the current shard at its next checkpoint. Safe in a signal handler."""
        self._stopping = True

    def drain(self) -> None:
        """Run shards until none waits."""
        while not self._stopping and (lease := self._store.leases.claim(self._lease_seconds)):
            self.run(lease)

    def run(self, lease: Lease) -> None:
        try:
            self._attempt(lease)
        except LeaseLostError:
            self._store.outputs.discard(lease)

    def _attempt(self, lease: Lease) -> None:
        leases = self._store.leases
        try:
            with self._heartbeat(lease) as checkpoint:
                self._compute(lease, checkpoint)
        except UnwantedError:
            leases.release(lease)
        except InputError as error:
            leases.fail(lease, error.kind, str(error))
        except Exception as error:
            # Users get the kind of error. Its text may name paths or hosts, so it is only logged.
            reason = f"it raised {type(error).__name__}; the worker's log has the details"
            leases.report_crash(lease, reason, RETRY_SECONDS)
            log.exception("Shard %d of %s crashed.", lease.position, lease.job_id)
        else:
            leases.finish(lease)

    def _compute(self, lease: Lease, checkpoint: Callable[[], None]) -> None:
        study, outputs = self._load(lease.job_id), self._store.outputs
        plan, data, test = study.plan, study.data, study.test
        if lease.position < study.job.n_shards:
            output = run_shard(plan, lease.position, data, test=test, checkpoint=checkpoint)
            outputs.save_shard(lease, output)
        else:
            shards = outputs.shards(study.job)
            summary = summarise(plan, data, shards, test=test, checkpoint=checkpoint)
            outputs.save_summary(lease, summary.result, summary.index)
            log.info("Summarised %s.", lease.job_id)

    def _load(self, job_id: str) -> Study:
        """Keep the last job's plan and matrices, as the next shard is likely to need them."""
        if self._study is not None and self._study.job.id == job_id:
            return self._study
        job = self._store.jobs.get(job_id)
        needed = {job.dataset_id, job.test_dataset_id or job.dataset_id}
        # Let go of the old matrices before loading new ones.
        self._study = None
        self._datasets = {key: self._datasets[key] for key in needed & self._datasets.keys()}
        for key in needed - self._datasets.keys():
            self._datasets[key] = self._store.datasets.load(key)

        data = self._datasets[job.dataset_id]
        test = self._datasets[job.test_dataset_id] if job.test_dataset_id else None
        spec = StudySpec.model_validate(job.spec)
        plan = make_plan(spec, data.outline, test.outline if test else None)
        if len(plan.shards) != job.n_shards:
            message = "The job was planned by another version of Stabcore. Submit it again."
            raise InputError("stale-plan", message)
        self._study = Study(job, plan, data, test)
        return self._study

    @contextmanager
    def _heartbeat(self, lease: Lease) -> Iterator[Callable[[], None]]:
        """Renew the lease from a thread, and yield the checkpoint that acts on its findings."""
        ended, unwanted = threading.Event(), threading.Event()

        def beat() -> None:
            while not ended.wait(HEARTBEAT_SECONDS):
                # If the database is away, work on: `finish` will tell whether the lease has held.
                with suppress(SQLAlchemyError):
                    if not self._store.leases.renew(lease, self._lease_seconds):
                        unwanted.set()

        def checkpoint() -> None:
            if self._stopping or unwanted.is_set():
                raise UnwantedError

        thread = threading.Thread(target=beat, name="heartbeat", daemon=True)
        thread.start()
        try:
            yield checkpoint
        finally:
            ended.set()
            thread.join()

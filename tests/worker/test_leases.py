"""The job's state machine. A lease of zero seconds stands for a worker that has died."""

import threading

import pytest

from stabcore.base.errors import InputError
from stabcore.store.errors import FullError, UnavailableError
from stabcore.store.leases import CRASH_LIMIT, LeaseLostError
from worker import runner
from worker.runner import Runner


def test_the_summary_waits_for_every_shard_and_progress_follows_cost(store, add_job):
    job_id = add_job(shard_seconds=[3.0, 1.0])
    heavy, light = store.leases.claim(60), store.leases.claim(60)
    store.leases.finish(heavy)
    assert store.leases.claim(60) is None
    assert store.jobs.get(job_id).progress == pytest.approx(0.95 * 3 / 4)

    store.leases.finish(light)
    summary = store.leases.claim(60)
    assert (summary.position, store.jobs.get(job_id).status) == (2, "running")
    store.leases.finish(summary)
    assert store.jobs.get(job_id).status == "succeeded"


def test_a_renewed_lease_does_not_expire(store, add_job):
    add_job()
    assert store.leases.renew(store.leases.claim(0), 60)
    assert store.leases.expire() == []


def test_a_worker_that_wakes_after_its_lease_changes_nothing(store, add_job):
    job_id = add_job()
    stale = store.leases.claim(0)
    assert store.leases.expire() == [stale]
    current = store.leases.claim(60)
    assert (current.position, current.attempt) == (stale.position, 2)

    assert not store.leases.renew(stale, 60)
    with pytest.raises(LeaseLostError):
        store.leases.fail(stale, "late", "Too late.")
    Runner(store, 60).run(stale)
    assert store.jobs.get(job_id).progress == 0
    assert store.blobs.keys("jobs") == []


def test_a_shard_that_keeps_crashing_fails_its_job_and_no_other(store, add_job):
    doomed, other = add_job(), add_job()
    for _ in range(CRASH_LIMIT):
        assert store.leases.claim_in_job(doomed, 0)
        store.leases.expire()
    assert store.jobs.get(doomed).status == "failed"
    assert store.jobs.get(doomed).error["message"].startswith("Shard 0 crashed 3 times.")
    Runner(store, 60).drain()
    assert store.jobs.get(other).status == "succeeded"


def test_handing_a_shard_back_is_no_crash(store, add_job):
    job_id = add_job()
    for _ in range(CRASH_LIMIT):
        store.leases.release(store.leases.claim(60))
    Runner(store, 60).drain()
    assert store.jobs.get(job_id).status == "succeeded"


def test_a_job_is_canceling_until_its_worker_lets_go_or_dies(store, add_job):
    running, queued = add_job(), add_job()
    lease = store.leases.claim(0)
    assert store.jobs.cancel(queued).status == "canceled"
    assert store.jobs.cancel(running).status == "canceling"
    assert store.leases.claim(60) is None
    assert not store.leases.renew(lease, 0)
    store.leases.expire()
    assert store.jobs.get(running).status == "canceled"


@pytest.mark.parametrize(
    ("error", "attempts", "kind", "words"),
    [
        (InputError("no-groups", "No group was found."), 1, "no-groups", "No group was found."),
        (MemoryError("/a/secret/path"), CRASH_LIMIT, "crashed", "it raised MemoryError;"),
    ],
)
def test_only_unexpected_errors_are_retried(
    store, add_job, monkeypatch, error, attempts, kind, words
):
    def broken(*_, **__):
        raise error

    monkeypatch.setattr(runner.Execution, "run_shard", broken)
    monkeypatch.setattr(runner, "RETRY_SECONDS", 0)
    job_id = add_job()
    for _ in range(attempts):
        assert not store.jobs.get(job_id).status.done
        Runner(store, 60).run(store.leases.claim(60))
        store.leases.expire()
    failure = store.jobs.get(job_id).error
    assert failure["kind"] == kind
    assert words in failure["message"]
    assert "secret" not in failure["message"]


@pytest.mark.parametrize(
    ("part", "call", "takes_effect"),
    [
        ("datasets", "load", False),
        ("blobs", "put_arrays", False),
        ("leases", "finish", False),
        ("leases", "finish", True),
    ],
)
def test_an_outage_is_no_crash_even_if_only_the_answer_was_lost(
    store, add_job, monkeypatch, part, call, takes_effect
):
    job_id, real = add_job(), getattr(getattr(store, part), call)
    failures = [OSError("away")] * (CRASH_LIMIT + 1)

    def flaky(*arguments):
        if not failures:
            return real(*arguments)
        if takes_effect:
            real(*arguments)
        raise UnavailableError(part, failures.pop())

    monkeypatch.setattr(getattr(store, part), call, flaky)
    monkeypatch.setattr(runner, "HEARTBEAT_SECONDS", 0.01)
    Runner(store, 60).drain()
    job = store.jobs.get(job_id)
    assert job.status == "succeeded"
    store.trash.empty()
    assert len(store.blobs.keys("jobs")) == 3, "one shard has rankings, and the summary two blobs"


def test_a_job_fails_once_the_disk_has_stayed_full(store, add_job, monkeypatch):
    def no_room(*_):
        raise FullError("blob store", OSError())

    job_id = add_job()
    monkeypatch.setattr(store.blobs, "put_arrays", no_room)
    monkeypatch.setattr(runner, "OUTAGE_SECONDS", 0)
    Runner(store, 60).drain()
    assert store.jobs.get(job_id).error["kind"] == "storage-full"


@pytest.mark.parametrize("is_mounted", [True, False])
def test_a_missing_matrix_fails_the_job_unless_the_whole_store_is_missing(
    store, add_job, monkeypatch, is_mounted
):
    job_id = add_job()
    for folder in ("datasets",) if is_mounted else ("datasets", "deployments"):
        store.blobs.delete_folder(folder)
    monkeypatch.setattr(runner, "OUTAGE_SECONDS", 0)
    Runner(store, 60).run(store.leases.claim(60))
    job = store.jobs.get(job_id)
    assert (job.error and job.error["kind"]) == ("damaged-data" if is_mounted else None)
    assert job.status == ("failed" if is_mounted else "running")


def test_a_cancel_takes_hold_even_far_from_a_checkpoint(store, add_job, monkeypatch):
    job_id, aborted, seen = add_job(), threading.Event(), []

    def never_checks(*_):
        store.jobs.cancel(job_id)
        seen.extend([aborted.wait(60), store.jobs.get(job_id).status])
        raise runner.UnwantedError

    monkeypatch.setattr(runner.Execution, "run_shard", never_checks)
    monkeypatch.setattr(runner, "HEARTBEAT_SECONDS", 0.01)
    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 0.01)
    Runner(store, 60, abort=aborted.set).drain()
    assert seen == [True, "canceled"]


def test_a_stage_waits_for_the_one_before_it(store, add_job):
    job_id = add_job(shard_seconds=[1] * 4, stages={2: 1, 3: 2})
    first, second = store.leases.claim(60), store.leases.claim(60)
    store.leases.finish(first)
    assert store.leases.claim(60) is None
    store.leases.finish(second)
    third = store.leases.claim(60)
    assert (third.position, store.leases.claim(60)) == (2, None)
    store.jobs.cancel(job_id)
    store.leases.finish(third)
    assert store.jobs.get(job_id).status == "canceled"

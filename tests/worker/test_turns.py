"""Whose turn it is, and what becomes of a job when the release changes."""

from collections import Counter

import pytest
from sqlalchemy import update

from stabcore.engine.schedule import SHARD_SECONDS
from stabcore.store import lifecycle, turns
from stabcore.store.leases import LeaseLostError
from stabcore.store.tables import JobRow
from worker.runner import Runner

MANY = [1.0] * 20


def change(store, job_id, **values):
    with store.database.writing() as session:
        session.execute(update(JobRow).filter_by(id=job_id).values(**values))


def test_owners_share_the_workers_evenly_and_so_do_their_jobs(store, add_job):
    flood = [add_job("busy", shard_seconds=MANY) for _ in range(3)]
    late = add_job("late", shard_seconds=MANY)
    held = Counter(store.leases.claim(60).job_id for _ in range(12))
    assert held == dict.fromkeys(flood, 2) | {late: 6}


def test_one_worker_takes_the_owners_in_turn(store, add_job):
    owners = {add_job(owner, shard_seconds=MANY): owner for owner in "aaab"}
    served = ""
    for _ in range(6):
        store.leases.finish(lease := store.leases.claim(60))
        served += owners[lease.job_id]
    assert served == "ababab"


def test_the_express_worker_takes_only_a_small_job_behind_a_far_larger_one(store, add_job):
    small = add_job(seconds=5, shard_seconds=[1])
    add_job(seconds=turns.EXPRESS_SECONDS + 1)
    add_job(seconds=1, memory_bytes=turns.EXPRESS_BYTES + 1)
    assert store.leases.claim(60, express=True) is None, "no worker is busy"
    store.leases.claim_in_job(add_job(seconds=20, shard_seconds=[1]), 60)
    assert store.leases.claim(60, express=True) is None, "the wait is short"
    store.leases.claim_in_job(add_job(seconds=1e6), 60)
    assert store.leases.claim(60, express=True).job_id == small
    assert store.leases.claim(60, express=True) is None


@pytest.fixture
def old_job(store, add_job, monkeypatch):
    """Another release cut it into seven shards, finished one, and is running the next."""
    with monkeypatch.context() as patch:
        patch.setattr(lifecycle, "RELEASE", "0.0.1+old")
        job_id = add_job(shard_seconds=[1] * 7)
    with monkeypatch.context() as patch:
        patch.setattr(turns, "RELEASE", "0.0.1+old")
        first = store.leases.claim(60)
        store.blobs.put(f"jobs/{job_id}/0-1/arrays.npz", b"only the old release reads this")
        store.leases.finish(first)
        return job_id, store.leases.claim(60)


@pytest.mark.parametrize("shard_seconds", [SHARD_SECONDS, 1e-9], ids=["fewer", "as-many"])
def test_a_job_starts_anew_after_an_upgrade(store, add_job, old_job, monkeypatch, shard_seconds):
    monkeypatch.setattr("stabcore.engine.schedule.SHARD_SECONDS", shard_seconds)
    job_id, old_lease = old_job
    assert store.leases.claim(0) is None, "an old worker is still at it"
    store.leases.release(old_lease)
    assert store.leases.claim(60) is None, "an old worker may be back in a moment"
    change(store, job_id, served_at=0)

    fresh = add_job()
    Runner(store, 60).drain()
    with pytest.raises(LeaseLostError):
        store.leases.finish(old_lease)
    store.trash.empty()
    upgraded, fresh = store.jobs.get(job_id), store.jobs.get(fresh)
    assert store.outputs.result_json(upgraded) == store.outputs.result_json(fresh)
    assert len(store.blobs.keys(f"jobs/{job_id}")) == len(store.blobs.keys(f"jobs/{fresh.id}"))
    assert store.blobs.keys(f"jobs/{job_id}/0-1") == []


def test_an_old_worker_leaves_a_study_that_it_cannot_read(store, add_job):
    job_id = add_job(spec={"invented_later": True})
    change(store, job_id, release="999.0+new")
    waiting = store.leases.count_waiting(9)
    Runner(store, 60).drain()
    assert not store.jobs.get(job_id).status.done
    assert store.leases.count_waiting(9) == waiting > 0

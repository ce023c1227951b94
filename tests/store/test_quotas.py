"""What an owner may store."""

from contextlib import closing
from io import BytesIO

import pytest

from stabcore.store.errors import QuotaError
from stabcore.store.uploads import SentFile, Upload
from worker import runner
from worker.runner import Runner
from worker.settings import Settings

QUOTA = 18_000  # Two of the toy data sets, and a little more.


@pytest.fixture
def store(tmp_path, new_backend):
    urls = dict.fromkeys(["database_url", "blob_url"]) | new_backend()
    store = Settings(data_dir=tmp_path, max_storage_gb=QUOTA / 1e9, **urls).open_store()
    with closing(store.database):
        store.set_up()
        yield store


def test_an_upload_past_the_quota_stores_nothing_until_room_is_made(store, dataset):
    own = store.owned_by("lab").datasets
    first, blobs = own.add(dataset), set(store.blobs.keys())
    with pytest.raises(QuotaError, match="STABCORE_MAX_STORAGE_GB"):
        own.add(dataset, test=dataset)
    assert set(store.blobs.keys()) == blobs
    assert store.owned_by("other").datasets.add(dataset, test=dataset)
    own.delete(first.id)
    assert own.add(dataset, test=dataset)


def test_the_files_of_an_upload_count(store, dataset):
    upload = Upload({}, [SentFile("file", "table.csv", BytesIO(b"x" * (QUOTA // 3)))])
    row = store.datasets.add(dataset, upload=upload)
    assert row.stored_bytes == pytest.approx(sum(store.blobs.sizes("datasets").values()), rel=0.1)
    with pytest.raises(QuotaError):
        store.datasets.add(dataset, upload=upload)


def test_a_job_that_outgrows_the_quota_fails_and_frees_its_room(store, add_job, monkeypatch):
    monkeypatch.setattr(runner, "TURN_SECONDS", -900)
    job_id = add_job(disk_bytes=0)
    Runner(store, 60).drain()
    job = store.jobs.get(job_id)
    assert (job.error["kind"], job.stored_bytes) == ("quota-exceeded", 0)


def test_a_job_that_would_not_fit_is_refused_at_once(add_job):
    with pytest.raises(QuotaError, match=r"this would add 2\.0 GB"):
        add_job(disk_bytes=2_000_000_000)


def test_scratch_counts_while_the_job_runs(store, add_job):
    job_id = add_job(disk_bytes=0)
    for _ in range(2):  # The first shard has the tests, and the second the rankings.
        Runner(store, 60).run(store.leases.claim(60))
    job = store.jobs.get(job_id)
    assert 0 < job.scratch_bytes < job.stored_bytes
    assert job.stored_bytes == pytest.approx(sum(store.blobs.sizes("jobs").values()), rel=0.1)


def test_sizes_are_those_on_disk(store, add_job, monkeypatch):
    monkeypatch.setattr(runner, "TURN_SECONDS", 900)
    job_id = add_job(disk_bytes=0)
    Runner(store, 60).drain()
    store.trash.empty()

    job = store.jobs.get(job_id)
    sizes = [job.stored_bytes, store.datasets.get(job.dataset_id).stored_bytes]
    on_disk = [sum(store.blobs.sizes(folder).values()) for folder in ("jobs", "datasets")]
    assert sizes == pytest.approx(on_disk, rel=0.1)

"""What is stored is private, and what is deleted is gone."""

import os
import subprocess

import pytest

from benchmarks.harness.calls import run_job
from benchmarks.harness.servers import program
from benchmarks.harness.service import Service
from benchmarks.harness.studies import QUICK_STUDY, toy_data
from tests.fixtures.files import holding, readable_by_others

MARK = "Zq7private"


@pytest.fixture
def lax_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def test_nothing_is_readable_by_others_and_a_deletion_leaves_nothing(
    tmp_path, new_backend, lax_umask, request
):
    folder, settings = tmp_path / "existing", new_backend()
    folder.mkdir(0o777)
    data = toy_data()
    data |= {name: [MARK + each for each in data[name]] for name in ("samples", "labels")}
    data["labels"][0] = None  # So that a warning names a sample.
    marked = {"tags": {MARK: MARK}, "idempotency_key": MARK}
    with Service("serve", folder, workers=1, **settings) as service:
        client = service.client
        dataset = client.upload_values(**data, name=MARK)
        assert f"{MARK}s0" in str(dataset.warnings)
        job_id = run_job(client, dataset.id, QUICK_STUDY | {"permutations": 1} | marked)
        assert [job.tags for job in client.jobs(tag=f"{MARK}:{MARK}")] == [{MARK: MARK}]
        assert client.submit(dataset.id, **QUICK_STUDY | {"permutations": 1} | marked).id == job_id
        assert holding(folder / "blobs", MARK)
        assert readable_by_others(folder) == []

        client.delete_job(job_id)
        client.delete_dataset(dataset.id)
        assert holding(folder, MARK) == []
        if settings:
            dump = subprocess.check_output([program("pg_dump"), settings["database_url"]])
            assert b"CREATE TABLE" in dump
            assert MARK.encode() not in dump
            # Nor in the log, which does hold the rows.
            files = request.getfixturevalue("postgres").folder
            assert holding(files, job_id)
            assert holding(files, f"{MARK}s") == holding(files, f"{MARK}:") == []

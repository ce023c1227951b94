import tracemalloc
import weakref
from io import BytesIO

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from scipy import sparse

from benchmarks.harness.service import wait_until
from benchmarks.harness.studies import toy_data
from stabcore.data.dataset import Dataset
from stabcore.store import Store, blobs
from stabcore.store.blobs import STREAMING_BUFFER
from stabcore.store.errors import MissingError, NotFoundError, SetupError, UnavailableError
from stabcore.store.tables import Row
from stabcore.store.uploads import SentFile, Upload
from worker import runner


def test_the_migrations_build_the_tables(store):
    store.migrate()  # A second time changes nothing.
    with store.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, sparse.csr_array])
def test_a_matrix_comes_back_in_its_own_layout(store, layout):
    data = toy_data()
    stored = Dataset.build(**data | {"values": layout(np.maximum(data["values"], 0))})
    loaded = store.datasets.load(store.datasets.add(stored).id)
    assert loaded.outline == stored.outline
    assert type(loaded.values) is type(stored.values)
    assert (loaded.values != stored.values).sum() == 0
    if not sparse.issparse(stored.values):
        assert loaded.values.strides == stored.values.strides


def test_any_file_name_can_be_stored(store, dataset):
    assert store.datasets.get(store.datasets.add(dataset, name="a\0.csv").id).name == "a.csv"


def test_a_data_set_with_a_damaged_description_says_so_and_can_be_deleted(store, dataset):
    dataset_id = store.datasets.add(dataset).id
    key = f"datasets/{dataset_id}/description.v1.json"
    store.blobs.put(key, b"{}")
    (row,) = store.datasets.newest(5)
    assert key in row.warnings[0]["message"]
    store.datasets.delete(dataset_id)


def test_an_idle_worker_lets_go_of_its_matrix(store, add_job, monkeypatch):
    monkeypatch.setattr(runner, "IDLE_SECONDS", 0.1)
    load, loaded = store.datasets.load, []

    def watched(dataset_id):
        dataset = load(dataset_id)
        loaded.append(weakref.ref(dataset.values))
        return dataset

    monkeypatch.setattr(store.datasets, "load", watched)
    add_job()
    worker = runner.Runner(store, 60)
    worker.drain()
    (matrix,) = loaded
    wait_until(lambda: matrix() is None)


def test_a_large_array_is_never_held_twice(store):
    array = np.ones((200, 120_000))
    tracemalloc.start()
    try:
        store.blobs.put_arrays("large", {"matrix": array})
        _, writing = tracemalloc.get_traced_memory()
        assert store.blobs.arrays("large")["matrix"].shape == array.shape
        _, reading = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert writing < 0.5 * array.nbytes
    assert reading < 1.1 * array.nbytes


def test_an_upload_that_breaks_off_leaves_nothing(store, dataset, monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    kept = store.datasets.add(dataset)
    kept_blobs = set(store.blobs.keys())
    monkeypatch.setattr(store.blobs, "put_arrays", disk_full)
    with pytest.raises(OSError, match="No space"):
        store.datasets.add(dataset, test=dataset)

    assert [row.id for row in store.datasets.newest(9)] == [kept.id]
    assert set(store.blobs.keys()) == kept_blobs


def test_deleting_a_folder_spares_one_whose_name_begins_alike(store):
    for key in ("jobs/a/1-1/x", "jobs/a/1-10/x"):
        store.blobs.put(key, b"x")
    for _ in range(2):
        store.blobs.delete_folder("jobs/a/1-1")
    assert store.blobs.keys("jobs") == ["jobs/a/1-10/x"]
    with pytest.raises(MissingError):
        store.blobs.get("jobs/a/1-1/x")


def test_deleting_a_folder_takes_half_written_files_too(tmp_path):
    folder = blobs.Blobs(tmp_path.as_uri())
    folder.put("jobs/a/whole", b"x")
    (tmp_path / "jobs/a/half#1").write_bytes(b"x")
    folder.delete_folder("jobs/a")
    assert list((tmp_path / "jobs").iterdir()) == []


@pytest.mark.parametrize(("put", "content"), [("put", b"x"), ("put_arrays", {"a": np.ones(3)})])
def test_a_write_reaches_the_disk_with_its_folders_or_is_an_outage(
    tmp_path, monkeypatch, put, content
):
    flushed = []
    monkeypatch.setattr(blobs.os, "fsync", lambda file: flushed.append(blobs.os.fstat(file).st_ino))
    write = getattr(blobs.Blobs(tmp_path.as_uri()), put)
    write("a/b/c", content)
    assert flushed == [(tmp_path / path).stat().st_ino for path in ("a/b/c", "a/b", "a", "")]
    with pytest.raises(UnavailableError):
        write("a/b/c/under-a-file", content)


def test_sqlite_commits_wait_for_the_disk_unless_told_otherwise(tmp_path):
    database = Store(f"sqlite:///{tmp_path}/state", tmp_path.as_uri()).database
    for options, level in (({"durable": False}, 1), ({}, 2)):
        with database.writing(**options) as session:
            assert session.connection().exec_driver_sql("PRAGMA synchronous").scalar() == level
    database.close()


def test_the_wrong_blob_store_and_newer_tables_are_refused(store, tmp_path):
    store.set_up()
    store.blobs = blobs.Blobs((tmp_path / "not-mounted").as_uri())
    with pytest.raises(SetupError, match="STABCORE_BLOB_URL"):
        store.set_up()
    with store.database.writing() as session:
        session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(SetupError, match="newer Stabcore"):
        store.set_up()


def test_the_files_of_an_upload_come_back_whole_until_it_is_deleted(store, dataset):
    sent = {"file": bytes(range(251)) * (STREAMING_BUFFER // 100), "sets": b""}
    upload = Upload({}, [SentFile(field, "name", BytesIO(own)) for field, own in sent.items()])
    row = store.datasets.get(store.datasets.add(dataset, upload=upload).id)
    with store.datasets.files(row) as files:
        assert {each.field: each.file.read() for each in files} == sent
    store.datasets.delete(row.id)
    store.trash.empty()
    with pytest.raises(NotFoundError), store.datasets.files(row):
        pass

import tracemalloc
import zipfile

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from scipy import sparse

from stabcore.dataset import Dataset
from stabcore.store import datasets
from stabcore.store.errors import BlobFormatError
from stabcore.store.tables import Row

from .harness import toy_data


def test_the_migrations_build_the_tables(store):
    store.database.migrate()  # A second time changes nothing.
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


def test_arrays_are_read_one_by_one_and_damage_is_noticed(store, tmp_path):
    store.blobs.put_arrays("pair", {"a/b": np.arange(3), "file": np.full(9, 0x55, np.uint8)})
    path = tmp_path / "blobs" / "pair"
    path.write_bytes(path.read_bytes().replace(b"\x55" * 9, b"\x56" * 9))

    arrays = store.blobs.arrays("pair")
    assert list(arrays) == ["a/b", "file"]
    assert "other" not in arrays
    assert arrays["a/b"].tolist() == [0, 1, 2]
    with pytest.raises(zipfile.BadZipFile, match="CRC"):
        arrays["file"]


def test_a_blob_of_another_format_is_refused(store, tmp_path):
    np.savez(tmp_path / "blobs" / "foreign.npz", a=np.arange(3))
    with pytest.raises(BlobFormatError):
        store.blobs.arrays("foreign.npz")["a"]


def test_an_upload_that_breaks_off_leaves_nothing(store, dataset, monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(datasets, "UPLOAD_SECONDS", 0)
    kept = store.datasets.add(dataset)
    kept_blobs = set(store.blobs.keys())
    monkeypatch.setattr(store.blobs, "put_arrays", disk_full)
    with pytest.raises(OSError, match="No space"):
        store.datasets.add(dataset)

    store.trash.empty()
    assert [row.id for row in store.datasets.newest(9)] == [kept.id]
    assert set(store.blobs.keys()) == kept_blobs

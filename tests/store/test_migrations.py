"""Migrating what version 0.1 stored."""

from contextlib import closing

import pytest

from stabcore.store import folders
from stabcore.store.errors import DamagedError, SetupError
from stabcore.store.outlines import VERSION
from tests.upgrade.replies import RELEASES, unpack
from worker.settings import Settings


@pytest.fixture
def old(tmp_path):
    jobs = unpack(RELEASES / "9862667-sqlite.tar.xz", tmp_path)["jobs"]
    store = Settings(data_dir=tmp_path / "data", database_url=None, blob_url=None).open_store()
    store.job_ids = jobs.values()
    with closing(store.database):
        yield store


def test_rows_get_their_sizes_and_data_sets_their_assay(old, tmp_path):
    old.set_up()
    rows = old.datasets.newest(100)
    sizes = {folders.dataset(row.id): row.stored_bytes for row in rows}
    sizes |= {folders.job(each): old.jobs.get(each).stored_bytes for each in old.job_ids}
    for folder, size in sizes.items():
        files = (tmp_path / "data/blobs" / folder).rglob("*.*")
        assert size == sum(file.stat().st_size for file in files)

    for matrix in tmp_path.rglob("values.npz"):
        matrix.unlink()  # No outline needs it from now on.
    for row in rows:
        outline = old.datasets.outline(row.id)
        assert row.outline_version == VERSION
        assert sorted(outline.order) == list(range(row.n_samples))
    assert {row.name: row.profile["assay"] for row in rows}["ones.csv"] == "binary"


def test_a_damaged_data_set_stops_nothing_and_opens_once_restored(old, tmp_path):
    matrix = min(tmp_path.rglob("values.npz"))
    sound = matrix.read_bytes()
    matrix.write_bytes(b"damaged")
    old.set_up()
    with pytest.raises(DamagedError, match=matrix.name):
        old.datasets.load(matrix.parent.name)
    matrix.write_bytes(sound)
    assert old.datasets.load(matrix.parent.name).outline.assay


def test_with_the_wrong_blob_store_nothing_is_migrated(old, tmp_path):
    blobs = tmp_path / "data/blobs"
    blobs.rename(tmp_path / "elsewhere")
    blobs.mkdir()
    with pytest.raises(SetupError, match="STABCORE_BLOB_URL"):
        old.set_up()
    (tmp_path / "elsewhere").replace(blobs)
    old.set_up()
    assert all(row.profile and row.stored_bytes for row in old.datasets.newest(100))

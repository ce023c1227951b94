"""Migrating what version 0.1 stored."""

from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory

from benchmarks.harness.service import run_command
from stabcore.store import folders, schema
from stabcore.store.errors import DamagedError, SetupError
from stabcore.store.outlines import VERSION
from tests.fixtures.files import holding, readable_by_others
from tests.upgrade.replies import BEFORE_0_3, RELEASES, unpack
from worker.broker import create_celery
from worker.settings import Settings


@pytest.fixture
def old(tmp_path):
    jobs = unpack(RELEASES / "9862667-sqlite.tar.xz", tmp_path)["jobs"]
    store = Settings(data_dir=tmp_path / "data", database_url=None, blob_url=None).open_store()
    store.job_ids = jobs.values()
    with closing(store.database):
        yield store


def test_rows_get_their_sizes_and_data_sets_their_assay(old, tmp_path):
    old.migrate()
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
    old.migrate()
    with pytest.raises(DamagedError, match=matrix.name):
        old.datasets.load(matrix.parent.name)
    matrix.write_bytes(sound)
    assert old.datasets.load(matrix.parent.name).outline.assay


def test_with_the_wrong_blob_store_nothing_is_migrated(old, tmp_path):
    blobs = tmp_path / "data/blobs"
    blobs.rename(tmp_path / "elsewhere")
    blobs.mkdir()
    with pytest.raises(SetupError, match="STABCORE_BLOB_URL"):
        old.migrate()
    (tmp_path / "elsewhere").replace(blobs)
    old.migrate()
    assert all(row.profile and row.stored_bytes for row in old.datasets.newest(100))


def test_the_newest_migration_is_the_one_that_is_asked_for():
    scripts = ScriptDirectory(Path(schema.__file__).with_name("migrations"))
    assert scripts.get_current_head() == schema.REVISION


def test_only_a_command_that_says_so_migrates(old, tmp_path):
    for command in (["keys", "list"], ["worker"]):
        refused = run_command(*command, data_dir=tmp_path / "data")
        assert refused.returncode == 1
        assert "run `stabcore migrate`" in refused.stderr
    assert schema.is_outdated(old.database)
    assert "Migrating the tables" in run_command("migrate", data_dir=tmp_path / "data").stderr
    old.set_up()


@pytest.mark.parametrize("release", BEFORE_0_3)
def test_what_a_release_left_becomes_private_and_leaves_the_database(release, tmp_path):
    unpack(RELEASES / f"{release}-sqlite.tar.xz", tmp_path)
    folder = tmp_path / "data"
    for path in folder.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o644)
    assert folder / "state.sqlite" in holding(folder, '"preview"')
    settings = Settings(data_dir=folder, database_url=None, blob_url=None, broker_url=None)
    store = settings.open_store()
    with closing(store.database):
        store.migrate()
        create_celery(settings).close()
        assert readable_by_others(folder) == []
        assert {path.name for path in holding(folder, '"preview"')} == {"description.v1.json"}
        tagged = [job for job in store.jobs.newest(100) if job.tags_sha256]
        assert tagged
        for job in tagged:
            tags = [f"{name}:{value}" for name, value in store.jobs.tags(job).items()]
            assert job.id in [each.id for each in store.jobs.newest(100, tags=tags)]
            assert holding(folder, tags[0]) == []

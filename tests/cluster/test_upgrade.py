"""The PostgreSQL tables of an earlier release are migrated with all their rows."""

import subprocess

import pytest

from benchmarks.harness.servers import program
from benchmarks.harness.service import Service, connect, run_command
from tests.upgrade.replies import (
    NAMES,
    RELEASES,
    changed_figures,
    changed_predictions,
    changed_replies,
    changed_reruns,
    changed_validations,
    unpack,
)


@pytest.mark.parametrize("release", NAMES)
def test_old_tables_give_the_same_replies_and_their_waiting_job_runs(
    release, tmp_path, postgres, broker
):
    record = unpack(RELEASES / f"{release}-postgresql.tar.xz", tmp_path)
    database, data_dir = postgres.new_url(), tmp_path / "data"
    restore = [program("psql"), "-Xq", "-v", "ON_ERROR_STOP=1", "-f", tmp_path / "dump.sql"]
    subprocess.run([*restore, database], check=True)

    settings = {"database_url": database, "broker_url": broker.new_url(), "workers": 1}
    migration = run_command("migrate", data_dir=data_dir, **settings)
    assert migration.returncode == 0, migration.stderr
    with (
        Service("api", data_dir, **settings) as api,
        connect(api.client.http.base_url, record["key"]) as client,
    ):
        assert changed_replies(client, record) == []
        assert changed_predictions(client, record, tmp_path) == []
        assert changed_validations(client, record, tmp_path) == []
        with Service("worker", data_dir, **settings):
            assert changed_figures(client, record, release) == []
            assert changed_reruns(client, record) == []

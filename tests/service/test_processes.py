"""Starting, stopping and killing the service."""

import os
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest

from api.embedded import embedded_service

from .conftest import WIDE
from .harness import (
    ENDLESS_STUDY,
    LONG_STUDY,
    QUICK_STUDY,
    Client,
    Service,
    is_alive,
    run_command,
    wait_until,
)


def start_long_job(client, dataset_id):
    job_id = client.submit(dataset_id, LONG_STUDY)
    client.await_progress(job_id)
    return job_id


def test_one_worker_gives_the_bytes_of_two(undisturbed, monkeypatch):
    # An embedded service is private, whatever the environment says.
    monkeypatch.setenv("STABCORE_DATABASE_URL", "sqlite:////no/such/folder/state.sqlite")
    monkeypatch.setenv("STABCORE_BROKER_URL", "sqlite:////no/such/folder/queue.sqlite")
    before = psutil.Process().children()
    with embedded_service(workers=1) as url, Client(url) as client:
        assert client.outcome(client.run(client.upload(WIDE), LONG_STUDY)) == undisturbed
    assert psutil.Process().children() == before


def test_a_job_outlives_kill_9_of_the_whole_service(tmp_path, undisturbed):
    with Service("serve", tmp_path, workers=2, lease_seconds=2) as first:
        dataset_id = first.client.upload(WIDE)
        earlier_id = first.client.run(dataset_id, QUICK_STUDY)
        earlier = first.client.outcome(earlier_id)
        job_id = start_long_job(first.client, dataset_id)
        first.kill()

    with Service("serve", tmp_path, workers=2) as second:
        assert second.client.job(job_id)["status"] == "running"
        assert second.client.outcome(earlier_id) == earlier
        assert second.client.outcome(job_id) == undisturbed


def test_dead_workers_and_a_dead_pool_are_replaced(tmp_path, undisturbed):
    with Service("serve", tmp_path, workers=1, lease_seconds=2) as service:
        client = service.client
        dataset_id = client.upload(WIDE)
        client.run(dataset_id, QUICK_STUDY)
        pool, idle = service.descendants()
        idle.kill()
        job_id = start_long_job(client, dataset_id)
        (busy,) = pool.children()
        busy.kill()
        stalled_at = client.job(job_id)["progress"]
        wait_until(lambda: client.job(job_id)["progress"] > stalled_at)
        pool.kill()
        assert client.job(job_id)["status"] == "running"
        assert client.outcome(job_id) == undisturbed


@pytest.mark.parametrize(
    ("send", "stop", "exit_code"),
    [(os.killpg, signal.SIGTERM, 0), (os.killpg, signal.SIGINT, 0), (os.kill, signal.SIGKILL, -9)],
    ids=["sigterm-to-all", "ctrl-c", "kill-9-of-the-parent-alone"],
)
def test_a_stop_in_mid_job_leaves_no_process_and_no_lease(tmp_path, capfd, send, stop, exit_code):
    with Service("serve", tmp_path, workers=2, lease_seconds=1) as service:
        service.client.await_progress(
            service.client.submit(service.client.upload(WIDE), ENDLESS_STUDY)
        )
        family = service.descendants()
        send(service.process.pid, stop)
        assert service.process.wait() == exit_code
        wait_until(lambda: not any(map(is_alive, family)))
    assert "Traceback" not in capfd.readouterr().err
    with closing(sqlite3.connect(tmp_path / "state.sqlite")) as database:
        assert set(database.execute("SELECT state FROM shards")) == {("waiting",), ("done",)}


def test_a_port_in_use_is_explained(client, tmp_path):
    port = client.base_url.port
    ended = run_command("serve", "--port", port, data_dir=tmp_path)
    assert ended.returncode == 1
    assert ended.stderr.startswith(f"Error: Cannot use port {port}")

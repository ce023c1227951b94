"""Starting, stopping and killing the service."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from api.embedded import embedded_service
from benchmarks.harness.calls import await_progress, outcome, run_job
from benchmarks.harness.service import Service, connect, is_alive, run_command, wait_until
from benchmarks.harness.studies import ENDLESS_STUDY, LONG_STUDY, QUICK_STUDY, toy_data
from tests.fixtures.service import WIDE


def start_long_job(client, dataset_id):
    job_id = client.submit(dataset_id, **LONG_STUDY).id
    await_progress(client, job_id)
    return job_id


@pytest.mark.thorough
def test_one_worker_gives_the_bytes_of_two(undisturbed, monkeypatch):
    # An embedded service is private, whatever the environment says.
    monkeypatch.setenv("STABCORE_DATABASE_URL", "sqlite:////no/such/folder/state.sqlite")
    monkeypatch.setenv("STABCORE_BROKER_URL", "sqlite:////no/such/folder/queue.sqlite")
    before = psutil.Process().children()
    with embedded_service(workers=1) as url, connect(url) as client:
        assert (
            outcome(client, run_job(client, client.upload_values(**WIDE).id, LONG_STUDY))
            == undisturbed
        )
    assert psutil.Process().children() == before


def test_a_job_outlives_kill_9_of_the_whole_service(tmp_path, undisturbed):
    with Service("serve", tmp_path, workers=2, lease_seconds=2) as first:
        dataset_id = first.client.upload_values(**WIDE).id
        earlier_id = run_job(first.client, dataset_id, QUICK_STUDY)
        earlier = outcome(first.client, earlier_id)
        job_id = start_long_job(first.client, dataset_id)
        first.kill()

    with Service("serve", tmp_path, workers=2) as second:
        assert second.client.job(job_id).status == "running"
        assert outcome(second.client, earlier_id) == earlier
        assert outcome(second.client, job_id) == undisturbed


@pytest.mark.thorough
def test_dead_workers_and_a_dead_pool_are_replaced(tmp_path, undisturbed):
    with Service("serve", tmp_path, workers=1, lease_seconds=2) as service:
        client = service.client
        dataset_id = client.upload_values(**WIDE).id
        run_job(client, dataset_id, QUICK_STUDY)
        (pool,) = service.running("worker")
        for idle in pool.children():
            idle.kill()
        job_id = start_long_job(client, dataset_id)
        for busy in pool.children():
            busy.kill()
        stalled_at = client.job(job_id).progress
        wait_until(lambda: client.job(job_id).progress > stalled_at)
        pool.kill()
        assert client.job(job_id).status == "running"
        assert outcome(client, job_id) == undisturbed


@pytest.mark.parametrize(
    ("send", "stop", "exit_code"),
    [
        (os.killpg, signal.SIGTERM, 0),
        pytest.param(os.killpg, signal.SIGINT, 0, marks=pytest.mark.thorough),
        pytest.param(os.kill, signal.SIGKILL, -9, marks=pytest.mark.thorough),
    ],
    ids=["sigterm-to-all", "ctrl-c", "kill-9-of-the-parent-alone"],
)
def test_a_stop_in_mid_job_leaves_no_process_and_no_lease(tmp_path, capfd, send, stop, exit_code):
    with Service("serve", tmp_path, workers=2, lease_seconds=1) as service:
        await_progress(
            service.client,
            service.client.submit(service.client.upload_values(**WIDE).id, **ENDLESS_STUDY).id,
        )
        family = service.descendants()
        send(service.process.pid, stop)
        assert service.process.wait() == exit_code
        wait_until(lambda: not any(map(is_alive, family)))
    assert "Traceback" not in capfd.readouterr().err
    with closing(sqlite3.connect(tmp_path / "state.sqlite")) as database:
        states = {state for (state,) in database.execute("SELECT state FROM shards")}
    # Those of the later stages are blocked.
    assert states == {"done", "waiting", "blocked"}


def test_a_pool_that_cannot_start_ends_the_command(tmp_path, monkeypatch):
    # Of all the service's processes, only the pool's is started with this module's name.
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\nif sys.orig_argv[-2:] == ['-m', 'worker']: sys.exit('No workers today.')"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    ended = run_command("worker", data_dir=tmp_path / "data")
    assert ended.returncode == 1
    assert ended.stderr.count("SystemExit: No workers today.") == 3
    assert "Error: The workers failed to start 3 times in a row." in ended.stderr


@pytest.mark.thorough
def test_spawned_workers_load_their_kernels_first_and_log_as_the_others(tmp_path, monkeypatch):
    """As on macOS."""
    (tmp_path / "sitecustomize.py").write_text(
        "import sys, billiard, logging\n"
        "if sys.orig_argv[-2:] == ['-m', 'worker']: billiard.set_start_method('spawn')\n"
        "if '--billiard-fork' in sys.orig_argv:\n"
        "    from stabcore.engine import warmup\n"
        "    warmup.warm_up = lambda: logging.getLogger('worker').info('Warming up.')\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with (
        (tmp_path / "log").open("w") as log,
        Service("serve", tmp_path / "data", workers=1, log=log) as service,
    ):
        run_job(service.client, service.client.upload_values(**toy_data()).id, QUICK_STUDY)
    lines = (tmp_path / "log").read_text().splitlines()
    messages = [json.loads(line)["message"] for line in lines]
    assert messages.index("Warming up.") < messages.index("Ending a job.")


@pytest.mark.parametrize("stop", [signal.SIGHUP, signal.SIGKILL])
def test_a_temporary_folder_does_not_outlive_its_process(stop):
    program = (
        # As in a terminal, even if the tests run under `nohup`.
        "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "from stabcore.base.temporary import temporary_folder\n"
        "with temporary_folder() as folder:\n"
        "    (folder / 'study').write_text('patients')\n"
        "    input(f'{folder}\\n')"
    )
    pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, **pipes, text=True, start_new_session=True) as process:
        folder = Path(process.stdout.readline().strip())
        assert (folder / "study").exists()
        os.killpg(process.pid, stop)
        wait_until(lambda: not folder.exists())


def test_a_port_in_use_is_explained(client, tmp_path):
    port = client.http.base_url.port
    ended = run_command("serve", "--port", port, data_dir=tmp_path)
    assert ended.returncode == 1
    assert ended.stderr.startswith(f"Error: Cannot use port {port}")

"""Real `stabcore` processes, and a client that talks to them over HTTP."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
import psutil

# A guard against hanging, long enough for a cold start that compiles the kernels on a
# slow, busy machine.
PATIENCE_SECONDS = 300
STABCORE = [sys.executable, "-m", "api"]
_ports_given = set()

QUICK_STUDY = {
    "selectors": [{"method": "f_statistic"}, {"method": "relieff", "ensemble": {"bags": 5}}],
    "resampling": {"scheme": "cv", "folds": 3, "repeats": 2},
    "top_k": [5],
    "permutations": 0,
}
# Enough shards to interrupt, on the wide data set.
LONG_STUDY = {
    "selectors": [{"method": "svm_rfe", "ensemble": {"bags": 40}}, {"method": "mrmr"}],
    "resampling": {"scheme": "cv", "folds": 3, "repeats": 10},
    "top_k": [10],
    "permutations": 0,
}
# Never meant to finish.
ENDLESS_STUDY = LONG_STUDY | {
    "selectors": [{"method": "svm_rfe", "ensemble": {"bags": 200}}],
    "resampling": {"scheme": "cv", "folds": 10, "repeats": 100},
}
# Each shard after the first outlasts any test.
GLACIAL_STUDY = ENDLESS_STUDY | {
    "selectors": [{"method": "svm_rfe", "ensemble": {"bags": 500}}],
    "resampling": {"scheme": "cv", "folds": 3, "repeats": 1},
    "permutations": 1000,
}


def toy_data(n_samples=24, n_features=30):
    """A JSON upload in which only `g0` to `g2` carry the class."""
    values = np.random.default_rng(0).normal(size=(n_samples, n_features))
    values[::2, :3] += 4
    return {
        "features": [f"g{at}" for at in range(n_features)],
        "samples": [f"s{at}" for at in range(n_samples)],
        "labels": ["case", "control"] * (n_samples // 2),
        "values": values.tolist(),
    }


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return outcome


def free_port():
    """One that no earlier call gave, as its server may not have started yet."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def environment(**settings):
    """This process's environment, with no Stabcore settings but these."""
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("STABCORE_")}
    return inherited | {f"STABCORE_{key.upper()}": str(value) for key, value in settings.items()}


def run_command(*arguments, **settings):
    """Run `stabcore` to its end."""
    command = [*STABCORE, *map(str, arguments)]
    return subprocess.run(
        command,
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def problem(response, status, kind):
    """Check that the reply is this RFC 9457 problem, and return it."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    body = response.json()
    assert (body["status"], body["type"]) == (status, f"urn:stabcore:problem:{kind}")
    return body


class Client(httpx.Client):
    def __init__(self, url, key=None):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        super().__init__(base_url=url, headers=headers, timeout=PATIENCE_SECONDS, trust_env=False)

    def upload(self, data):
        return self.post("/v1/datasets", json=data).raise_for_status().json()["id"]

    def submit(self, dataset_id, study):
        response = self.post("/v1/jobs", json={"dataset_id": dataset_id, **study})
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def read(self, path, **params):
        response = self.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def job(self, job_id):
        return self.read(f"/v1/jobs/{job_id}")

    def await_progress(self, job_id):
        wait_until(lambda: (job := self.job(job_id))["progress"] > 0 or job["done"])

    def await_done(self, job_id):
        return wait_until(lambda: (job := self.job(job_id))["done"] and job)

    def run(self, dataset_id, study):
        job = self.await_done(self.submit(dataset_id, study))
        assert job["status"] == "succeeded", job["error"]
        return job["id"]

    def outcome(self, job_id):
        """The bytes of a job's result and rankings, once it has them."""
        self.await_done(job_id)
        parts = (self.get(f"/v1/jobs/{job_id}/{part}") for part in ("result", "rankings?top=100"))
        return [response.raise_for_status().content for response in parts]

    def pages(self, path, **params):
        pages = [self.read(path, **params)]
        while token := pages[-1]["next_page_token"]:
            pages.append(self.read(path, page_token=token, **params))
        return [page["items"] for page in pages]

    def items(self, path, **params):
        return [item for page in self.pages(path, **params) for item in page]


class Service:
    """One `stabcore serve`, `api` or `worker`, in a process group of its own."""

    def __init__(self, command, data_dir, *options, port=0, log=None, **settings):
        self.data_dir, self.settings = data_dir, settings
        port = [] if command == "worker" else ["--port", str(port)]
        self.process = subprocess.Popen(
            [*STABCORE, command, "--data-dir", data_dir, *port, *options],
            env=environment(**settings),
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,
        )
        greeting = self.process.stdout.readline()
        assert greeting, "the service did not start"
        self.client = Client(re.search(r"http://\S+", greeting)[0]) if port else None

    def command(self, *arguments):
        """What a `stabcore` command prints about this deployment."""
        ended = run_command(*arguments, data_dir=self.data_dir, **self.settings)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.strip()

    def descendants(self):
        """The pool's parent first, then its workers."""
        return psutil.Process(self.process.pid).children(recursive=True)

    def blobs(self):
        # Unlike `rglob`, `walk` passes over a folder that is deleted meanwhile.
        folders = os.walk(self.data_dir / "blobs")
        return {Path(folder, name) for folder, _, names in folders for name in names}

    def kill(self):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.kill()
        self.process.stdout.close()
        if self.client:
            self.client.close()

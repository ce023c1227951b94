"""Real `stabcore` processes."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from stabcore.client import Client

# A guard against hanging, long enough for a cold start that compiles the kernels on a
# slow, busy machine.
PATIENCE_SECONDS = 300
STABCORE = [sys.executable, "-m", "api"]
_ports_given = set()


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


def connect(url, key=None):
    """A client that never retries, so that no failure of the service is hidden."""
    return Client(str(url), key, retries=0, timeout=PATIENCE_SECONDS, trust_env=False)


class Service:
    """One `stabcore serve`, `api` or `worker`, in a process group of its own."""

    def __init__(self, command, data_dir, *options, port=0, log=None, python=None, **settings):
        self.data_dir, self.settings = data_dir, settings
        port = [] if command == "worker" else ["--port", str(port)]
        self.process = subprocess.Popen(
            [
                python or sys.executable,
                *STABCORE[1:],
                command,
                "--data-dir",
                data_dir,
                *port,
                *options,
            ],
            env=environment(**settings),
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,
        )
        greeting = self.process.stdout.readline()
        assert greeting, "the service did not start"
        self.client = connect(re.search(r"http://\S+", greeting)[0]) if port else None

    def command(self, *arguments):
        """What a `stabcore` command prints about this deployment."""
        ended = run_command(*arguments, data_dir=self.data_dir, **self.settings)
        assert ended.returncode == 0, ended.stderr
        return ended.stdout.strip()

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def running(self, module):
        """The processes started from `worker`, which is the pool's parent, or from `api.heavy`."""
        children = psutil.Process(self.process.pid).children()
        return [each for each in children if is_alive(each) and each.cmdline()[-1:] == [module]]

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

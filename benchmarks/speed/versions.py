"""This code and the release before it, each run in processes of its own and timed alike."""

import io
import json
import os
import pickle
import subprocess
import sys
import tarfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from types import SimpleNamespace

from benchmarks.reference import RUNS

RELEASE = "bc277f3"
ROOT = Path(__file__).resolve().parents[2]
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# As in any installation, and as for the libraries that it is compared with.
WITH_BYTECODE = {"PYTHONDONTWRITEBYTECODE": ""}


@dataclass(frozen=True)
class Version:
    folder: Path

    def python(self, *arguments, **variables):
        """Run Python on this version. Returns what it printed, and the elapsed time."""
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            env=self._environment(variables),
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode:
            raise SystemExit(f"{arguments} failed in {self.folder}:\n{done.stderr}")
        return done.stdout, time.perf_counter() - start

    def seconds_until(self, words, *arguments, **variables):
        """The elapsed time until Python prints a line that starts so, and until it ends."""
        start, told = time.perf_counter(), None
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command, env = [sys.executable, *map(str, arguments)], self._environment(variables)
        with subprocess.Popen(command, cwd=self.folder, env=env, **options) as running:
            for line in running.stdout:
                if words and not told and line.startswith(words):
                    told = time.perf_counter() - start
        if running.returncode:
            raise SystemExit(f"{arguments} failed in {self.folder}:\n{line}")
        return told, time.perf_counter() - start

    def _environment(self, variables):
        return os.environ | {"PYTHONPATH": str(self.folder)} | WITH_BYTECODE | variables

    def evaluate(self, values, labels, job, runs=1):
        """The figures that `timed_call` prints."""
        with NamedTemporaryFile() as file:
            pickle.dump((values, labels, job, runs), file, protocol=5)
            file.flush()
            script = Path(__file__).with_name("timed_call.py")
            printed, _ = self.python(script, file.name, **ONE_THREAD)
        figures = SimpleNamespace(**json.loads(printed))
        if Path(figures.source).parents[1] != self.folder:
            raise SystemExit(f"Python took {figures.source}, and not the code in {self.folder}.")
        return figures


CURRENT = Version(ROOT)


@cache
def released():
    folder = (RUNS / RELEASE).resolve()
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    return Version(folder)

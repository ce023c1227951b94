"""The caller's side of outside selectors: run a command or a function on each task's file."""

import os
import shlex
import signal
import subprocess
import threading
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from stabcore.base.cores import default_workers
from stabcore.base.temporary import temporary_folder

Programs = Mapping[str, str | Callable[[Path], Iterable[str]]]
"""By selector's name: a command that takes a task's file as its last argument and prints a feature
a line, or a function from that file's path to the features."""

ERROR_LINES = 20


class CommandError(RuntimeError):
    """An outside selector's command did not start, or failed."""


class Errand(NamedTuple):
    """One task: whose it is, how to save its data, and where its answer goes."""

    selector: str
    save: Callable[[Path], object]
    answer: Callable[[list[str]], object]


def with_external(
    selectors: Sequence[Any], names: Iterable[str], unranked: Collection[str] = ()
) -> list[Any]:
    """A job's selectors, with an outside one for each of the names that they lack."""
    found = [each for each in selectors if isinstance(each, dict)]
    known = [each.get("name") for each in found if each.get("method") == "external"]
    added = (name for name in names if name not in known)
    return [
        *selectors,
        *({"method": "external", "name": name, "ranked": name not in unranked} for name in added),
    ]


def run_errands(
    errands: Sequence[Errand],
    programs: Programs,
    workers: int | None = None,
    progress: Callable[[float], object] = lambda share: None,
    wait_hours: float | None = None,
) -> None:
    """Do `workers` at a time, by default one a core.

    The first error stops the rest, and so do `wait_hours` without any answer.
    """
    commands, workers = _Commands(), workers or default_workers()
    with temporary_folder() as folder, ThreadPoolExecutor(workers) as threads:

        def run(errand: Errand) -> None:
            file, program = folder / f"{uuid.uuid4().hex}.csv", programs[errand.selector]
            errand.save(file)
            if isinstance(program, str):
                errand.answer(commands.run(errand.selector, program, file))
            else:
                errand.answer(list(map(str, program(file))))
            file.unlink(missing_ok=True)

        try:
            running = {threads.submit(run, errand) for errand in errands}
            while running:
                done, running = wait(running, wait_hours and 3600 * wait_hours, FIRST_COMPLETED)
                if not done:
                    raise CommandError(f"No answer came for {wait_hours:g} hours (`wait_hours`).")
                for each in done:
                    each.result()
                progress(1 - len(running) / len(errands))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            commands.stop()


class _Commands:
    """Runs commands from several threads, without a shell, until it is stopped."""

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock, self._stopped = threading.Lock(), False

    def run(self, name: str, command: str, file: Path) -> list[str]:
        # Files and not pipes, which a command's own children would hold open after a stop.
        out, errors = file.with_suffix(".out"), file.with_suffix(".err")
        with self._lock, out.open("wb") as stdout, errors.open("wb") as stderr:
            if self._stopped:
                raise CommandError(f"The command of {name} was stopped.")
            try:
                process = subprocess.Popen(
                    [*_words(command), str(file)],
                    stdin=subprocess.DEVNULL,
                    stdout=stdout,
                    stderr=stderr,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise CommandError(f"The command of {name} cannot be run: {error}") from error
            self._running.add(process)
        code = process.wait()
        with self._lock:
            self._running.remove(process)
        printed, complaints = _take_lines(out), _take_lines(errors)
        if code:
            last = (complaints or printed)[-ERROR_LINES:]
            raise CommandError("\n".join([f"The command of {name} exited with {code}.", *last]))
        return [line.strip() for line in printed]

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._running:
                if not hasattr(os, "killpg"):
                    process.kill()
                    continue
                with suppress(ProcessLookupError):  # With its children, as in a shell script.
                    os.killpg(process.pid, signal.SIGKILL)


def _words(command: str) -> list[str]:
    # On Windows a backslash is part of a path.
    words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    if not words:
        raise ValueError("It is empty.")
    return words


def _take_lines(file: Path) -> list[str]:
    lines = file.read_text("utf-8-sig", errors="replace").split("\n")
    file.unlink()
    return [line for line in lines if line.strip()]

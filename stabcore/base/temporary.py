"""A folder for patients' data that does not outlive its process."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# Its input ends when its parent does. Other children may write for a moment longer.
CLEANER = """
import os, shutil, sys, time
sys.stdin.read()
for _ in range(100):
    shutil.rmtree(sys.argv[1], ignore_errors=True)
    if not os.path.exists(sys.argv[1]):
        break
    time.sleep(0.1)
"""


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Private, and erased after the block. If a closed terminal or kill -9 ends this process first,
    another erases it, which has a session of its own."""
    with TemporaryDirectory(prefix="stabcore-", ignore_cleanup_errors=True) as name:
        cleaner = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", CLEANER, name],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            yield Path(name)
        finally:
            cleaner.kill()
            cleaner.communicate()

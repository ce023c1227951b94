"""Keeps what is stored from the machine's other users, whatever the umask."""

import logging
import os
import stat
from pathlib import Path

log = logging.getLogger(__name__)

OTHERS = stat.S_IRWXG | stat.S_IRWXO


def make_private(path: Path) -> None:
    """Take the group's and others' rights away from a file or folder, if it exists."""
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & OTHERS:
            path.chmod(mode & ~OTHERS)
    except FileNotFoundError:
        pass
    except OSError as error:
        # Some network file systems have no modes of their own.
        log.warning("Other users may be able to read %s: %s", path, error.strerror)


def make_tree_private(folder: Path) -> None:
    """The folder itself comes last, so one that is private needs no further look."""
    if folder.is_dir() and folder.stat().st_mode & OTHERS:
        for parent, _, files in os.walk(folder, topdown=False):
            for name in (*files, ""):
                make_private(Path(parent, name))


def make_sqlite_private(file: Path) -> None:
    """Create the file if need be. SQLite gives the files beside it the same mode."""
    # Never opened if it exists, as closing it would drop this process's locks on it.
    if not file.exists() and file.parent.is_dir():
        file.touch(mode=0o600)
    for ending in ("", "-wal", "-shm", "-reserve"):
        make_private(Path(f"{file}{ending}"))

"""Keeps enough room on a full disk to delete things."""

import errno
import os
import shutil
from contextlib import suppress
from pathlib import Path

# Twice what SQLite's log grows to before it is reused.
RESERVE_BYTES = 8 << 20
LOW_BYTES = 2 << 20
# More than the reserve, so that no blob is written into the room that it frees.
HEADROOM_BYTES = 16 << 20


def check_headroom(folder: Path) -> None:
    if shutil.disk_usage(folder).free < HEADROOM_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))


def adjust_reserve(file: Path) -> None:
    """Hold room in this file while there is plenty, and give it up when the disk is full."""
    with suppress(OSError):
        free = shutil.disk_usage(file.parent).free
        if free < LOW_BYTES:
            file.unlink()
        elif free > HEADROOM_BYTES + RESERVE_BYTES and not file.exists():
            file.touch(mode=0o600)
            file.write_bytes(os.urandom(RESERVE_BYTES))  # Zeros could be compressed away.

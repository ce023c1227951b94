"""How many processes to start where nobody has said."""

import os

MOST_DEFAULT_WORKERS = 8


def default_workers() -> int:
    """One for each core that this process may use, within reason: each holds the matrix."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MOST_DEFAULT_WORKERS)

"""What glibc does with memory that has been freed."""

import ctypes
import sys

import numpy as np


def keep_freed_memory() -> None:
    """glibc gives large blocks back to the system, and each is then faulted in anew, which took a
    fifth of some studies. Freeing one block raises that limit to its size, of 32 MB at most."""
    np.empty(31 << 20, dtype=np.uint8)


def give_back_freed_memory() -> None:
    """glibc keeps smaller blocks for the next use, unless it is asked."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)

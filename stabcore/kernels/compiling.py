"""Compile a loop on its first call, and cache it on disk for as long as its sources stay the same.

A kernel's machine code includes the kernels that it calls and the constants that it reads, but
Numba renews a cache only when the kernel's own file changes. So the cache is also keyed on every
file of `kernels/` and `solvers/`, the only places from which kernels in other files may borrow.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_SHARED_SOURCES = hashlib.sha256(
    b"".join(
        path.read_bytes()
        for package in ("kernels", "solvers")
        for path in sorted((Path(__file__).parents[1] / package).glob("*.py"))
    )
).digest()


def kernel(function: Function) -> Function:
    """Mark a function as a compiled loop.

    Kernels are serial, as shards give the parallelism. They release the GIL so that a worker's
    heartbeat goes on. Sums may be reordered, which lets them vectorise; NaN and infinity keep
    their meaning.
    """
    return _compiled(function)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so can skip Numba's reference counts.

    In short loops those atomic operations cost more than the arithmetic.
    """
    return _compiled(function, _nrt=False)


def inner_kernel(function: Function) -> Function:
    """A lean kernel that only other kernels call, so that no code to call it from Python is built.

    It is cached as a part of its callers.
    """
    return cast(Function, _dispatcher(function, _nrt=False, no_cpython_wrapper=True))


def inlined_kernel(function: Function) -> Function:
    """An inner kernel so short that passing its arrays would cost more than its work."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "forceinline": True}
    return cast(Function, _dispatcher(function, **options))


@contextmanager
def on_first_compilation(call: Callable[[], object]) -> Iterator[None]:
    """Make the call once, if and when a kernel turns out not to be cached."""
    waiting = [call]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            if waiting:
                waiting.pop()()

        def on_end(self, _: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


class _Cache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = self._cache_file._source_stamp, _SHARED_SOURCES

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except (ImportError, AttributeError):
            # The index is unpickled before its age is checked, and may name a class that is gone.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full disk costs the next start its time, and no more.
            super().save_overload(signature, compiled)


def _dispatcher(function: Callable[..., Any], **options: Any) -> Any:
    fastmath = {"reassoc", "contract", "nsz"}
    usual = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(fastmath=fastmath, **usual, **options)(function)


def _compiled(function: Function, **options: Any) -> Function:
    dispatcher = _dispatcher(function, **options)
    # Numba raises this where no folder is writable. Each process then compiles for itself.
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)

"""Named arrays as an uncompressed `.npz` file, which `numpy.load` opens. Nothing is pickled.

Each array has a CRC-32, which is checked as it is read. The zip comment names the format, and from
version 2 holds a SHA-256 of the blob's key and of every array's name, size and CRC. So any damage
shows, and yet one array can be read without the rest.
"""

import hashlib
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import IO, Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from stabcore.kernels.arrays import Arrays
from stabcore.store.errors import DamagedError, UnavailableError

WITHOUT_HASH = b"stabcore-arrays/1"
# The headers of one array in a zip file, apart from its name.
ENTRY_BYTES = 120


def write_npz(stream: IO[bytes], key: str, arrays: Arrays) -> int:
    """Stream the arrays out in chunks, so that none is held twice. Returns about its size."""
    with zipfile.ZipFile(stream, "w") as zipped:
        for name, array in arrays.items():
            with zipped.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, array, allow_pickle=False)
        zipped.comment = _seal(zipped, key)
    return sum(each.file_size + 2 * len(each.filename) + ENTRY_BYTES for each in zipped.filelist)


def _seal(zipped: zipfile.ZipFile, key: str) -> bytes:
    members = (f"{each.filename} {each.file_size} {each.CRC}" for each in zipped.filelist)
    digest = hashlib.sha256("\n".join([key, *members]).encode())
    return f"stabcore-arrays/2 {digest.hexdigest()}".encode()


class StoredArrays(Mapping[str, NDArray[Any]]):
    """Each array is fetched when it is asked for, and nothing before."""

    def __init__(self, open_stream: Callable[[], IO[bytes]], key: str) -> None:
        self._open_stream, self._key = open_stream, key

    @cached_property
    def _zipped(self) -> zipfile.ZipFile:
        with self._naming_damage():
            zipped = zipfile.ZipFile(self._open_stream())
        if zipped.comment not in (WITHOUT_HASH, _seal(zipped, self._key)):
            raise DamagedError(self._key)
        return zipped

    def __getitem__(self, name: str) -> NDArray[Any]:
        entry = self._zipped.getinfo(f"{name}.npy")
        with self._naming_damage(), self._zipped.open(entry) as member:
            try:
                return npy.read_array(member, allow_pickle=False)
            finally:
                # The CRC is checked at the last byte, which a damaged header keeps NumPy from.
                while member.read(1 << 20):
                    pass

    def __contains__(self, name: object) -> bool:
        return f"{name}.npy" in self._zipped.NameToInfo

    def __iter__(self) -> Iterator[str]:
        return (name.removesuffix(".npy") for name in self._zipped.namelist())

    def __len__(self) -> int:
        return len(self._zipped.filelist)

    @contextmanager
    def _naming_damage(self) -> Iterator[None]:
        """zipfile and NumPy raise errors of many kinds on bytes that they did not write."""
        try:
            yield
        except (DamagedError, MemoryError, UnavailableError):
            raise
        except Exception as error:
            if isinstance(error.__context__, UnavailableError):
                raise error.__context__ from None
            raise DamagedError(self._key) from error

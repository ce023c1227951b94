"""Bytes and named arrays in a folder or an object store."""

import hashlib
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, cast

import obstore
from obstore.exceptions import BaseError
from obstore.store import LocalStore, ObjectStore, from_url

from stabcore.kernels.arrays import Arrays
from stabcore.store import folders
from stabcore.store.disk import check_headroom
from stabcore.store.errors import DamagedError, MissingError, unavailable
from stabcore.store.modes import make_private, make_tree_private
from stabcore.store.npz import StoredArrays, write_npz

# Bytes fetched at a time: little to pick one array out of many, much to read a blob through.
PICKING_BUFFER = 1 << 16
STREAMING_BUFFER = 1 << 23
# Give up on S3 soon. Workers and clients try again by themselves.
RETRIES: Any = {"max_retries": 3, "retry_timeout": timedelta(seconds=10)}


class Blobs:
    """A blob appears whole or not at all, and is on disk once its write has returned."""

    def __init__(self, url: str) -> None:
        with _outages():
            self._store: ObjectStore = (
                from_url(url, mkdir=True)
                if url.startswith("file:")
                else from_url(url, retry_config=RETRIES)
            )
        self._root = self._store.prefix if isinstance(self._store, LocalStore) else None

    def put(self, key: str, content: bytes) -> str:
        """Returns the hash to read it with."""
        with self._writing(key):
            obstore.put(self._store, key, content)
        return hashlib.sha256(content).hexdigest()

    def get(self, key: str, sha256: str | None = None) -> bytes:
        with _outages(key):
            content = bytes(obstore.get(self._store, key).bytes())
        if sha256 and hashlib.sha256(content).hexdigest() != sha256:
            raise DamagedError(key)
        return content

    def put_pieces(self, key: str, pieces: Iterable[bytes]) -> None:
        with self._writing(key), obstore.open_writer(self._store, key, max_concurrency=2) as stream:
            for piece in pieces:
                stream.write(piece)

    def pieces(self, key: str, sha256: str) -> Iterator[bytes]:
        """A blob of any size. Damage shows only after the last piece."""
        reader, digest = _RangeReader(self._store, key), hashlib.sha256()
        while piece := reader.read(STREAMING_BUFFER):
            digest.update(piece)
            yield piece
        if digest.hexdigest() != sha256:
            raise DamagedError(key)

    def put_arrays(self, key: str, arrays: Arrays) -> int:
        """Returns about how many bytes that took."""
        with self._writing(key), obstore.open_writer(self._store, key, max_concurrency=2) as stream:
            return write_npz(cast(IO[bytes], stream), key, arrays)

    def arrays(self, key: str, buffer_size: int = PICKING_BUFFER) -> Arrays:
        """The arrays of a blob. Each is fetched when it is asked for, and nothing before."""
        return StoredArrays(
            lambda: io.BufferedReader(_RangeReader(self._store, key), buffer_size), key
        )

    def sizes(self, folder: str = "") -> dict[str, int]:
        with _outages():
            batches = obstore.list(self._store, folder)
            return {entry["path"]: entry["size"] for batch in batches for entry in batch}

    def keys(self, folder: str = "") -> list[str]:
        return list(self.sizes(folder))

    def check_room(self) -> None:
        """Raise if the folder's disk is nearly full. A bucket shows that only when written to."""
        if self._root is not None:
            with _outages():
                check_headroom(self._root)

    def make_private(self) -> None:
        """Earlier releases left their files as readable as the umask had them."""
        if self._root is not None:
            for name in folders.TOP:
                make_tree_private(self._root / name)

    def delete_folder(self, folder: str) -> None:
        try:
            with _outages(folder):
                if self._root is None:
                    obstore.delete(self._store, self.keys(folder))
                elif (self._root / folder).exists():
                    # obstore does not list the half-written files that a killed process leaves.
                    shutil.rmtree(self._root / folder)
        except MissingError:
            # Another process is deleting it too. Go on until nothing is left.
            self.delete_folder(folder)

    @contextmanager
    def _writing(self, key: str) -> Iterator[None]:
        self.check_room()
        with _outages():
            if self._root is None:
                yield
                return
            paths = [self._root / path for path in (Path(key), *Path(key).parents)]
            # obstore takes no mode, so its file is made inside folders that are private already.
            for folder in reversed(paths[1:-1]):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield
            make_private(paths[0])
            # The blob and its folder may be new. The folders above are shared with other blobs.
            for path in paths[:3]:
                flush(path)
            for shared in paths[2:-1]:
                _flush_name_once(shared)


def flush(path: Path) -> None:
    """Force a file, or a folder's list of names, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@lru_cache(maxsize=256)
def _flush_name_once(folder: Path) -> None:
    flush(folder.parent)


@contextmanager
def _outages(sought: str | None = None) -> Iterator[None]:
    """Tell a store that is out of order from one in which the `sought` key is not there."""
    try:
        yield
    except (BaseError, OSError) as error:
        if sought and isinstance(error, FileNotFoundError):
            raise MissingError(sought) from error
        raise unavailable("blob store", error) from error


class _RangeReader(io.RawIOBase):
    """A blob as a seekable file. obstore's own reader drops its buffer at every seek."""

    def __init__(self, store: ObjectStore, key: str) -> None:
        self._store, self._key = store, key
        with _outages(key):
            self._size = obstore.head(store, key)["size"]
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, (0, self._position, self._size)[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        length = min(len(buffer), self._size - self._position)
        if length <= 0:
            return 0
        with _outages(self._key):
            content = obstore.get_range(self._store, self._key, start=self._position, length=length)
        buffer[:length] = memoryview(content)
        self._position += length
        return length

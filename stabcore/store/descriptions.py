"""What a data set's description and a job's tags say, which may name samples.

A database keeps what was deleted in its logs, so these are blobs, and a row has only their hash.
"""

import json
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any, TypeVar

from stabcore.store.blobs import Blobs

# They never change, so a process that is polled reads each once.
REMEMBERED = 4096
READ_AT_ONCE = 8

Item = TypeVar("Item")
Found = TypeVar("Found")


def encoded(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields).encode()


def for_each(read: Callable[[Item], Found], rows: Sequence[Item]) -> list[Found]:
    """Several at a time, or a page from a bucket would take a round trip a row."""
    with ThreadPoolExecutor(READ_AT_ONCE) as threads:
        return list(threads.map(read, rows))


class Descriptions:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs, self._get = blobs, lru_cache(maxsize=REMEMBERED)(blobs.get)

    def write(self, folder: str, content: bytes) -> str:
        """Returns the hash to read it with."""
        return self._blobs.put(_key(folder), content)

    def read(self, folder: str, sha256: str) -> dict[str, Any]:
        return dict(json.loads(self._get(_key(folder), sha256)))

    def forget(self) -> None:
        self._get.cache_clear()


def _key(folder: str) -> str:
    return f"{folder}/description.v1.json"

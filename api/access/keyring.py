"""The API's copy of the keys, so that a request costs no query to check."""

import asyncio
import time

from fastapi.concurrency import run_in_threadpool

from stabcore.store.keys import Keys

# `stabcore keys` waits this long, so that its change is in force everywhere when it returns.
FRESH_SECONDS = 0.25


class Keyring:
    def __init__(self, keys: Keys) -> None:
        self._keys = keys
        self._reading: asyncio.Task[dict[str, str | None]] | None = None
        self._stale_at = 0.0

    async def owners(self) -> dict[str, str | None]:
        """Each key's owner by its hash, or None for a key that was revoked."""
        if self._reading is None or time.monotonic() >= self._stale_at:
            self._stale_at = time.monotonic() + FRESH_SECONDS
            self._reading = asyncio.create_task(self._read())
        return await asyncio.shield(self._reading)

    async def _read(self) -> dict[str, str | None]:
        keys = await run_in_threadpool(self._keys.all)
        return {key.sha256: None if key.revoked_at else key.owner for key in keys}

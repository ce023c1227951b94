"""Shares the processes for heavy requests among owners."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from api.heavy.process import HeavyProcess
from api.problems import ApiError
from worker.settings import Settings

# Of one owner, on their way in or waiting.
MOST_REQUESTS = 64


class Turns:
    """No owner gets every process, so one is always left for the others."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._processes = [HeavyProcess(settings)]
        self._idle: asyncio.LifoQueue[HeavyProcess] = asyncio.LifoQueue()
        self._idle.put_nowait(self._processes[0])
        self._loading: set[asyncio.Task[None]] = set()
        self._requests: Counter[str] = Counter()
        self._shares: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(settings.heavy_processes - 1)
        )

    @contextmanager
    def admitted(self, owner: str) -> Iterator[None]:
        if self._requests[owner] >= MOST_REQUESTS:
            detail = f"You have {MOST_REQUESTS} heavy requests under way, which is the limit."
            raise ApiError(429, "too-many-requests", detail)
        self._requests[owner] += 1
        try:
            yield
        finally:
            self._requests[owner] -= 1

    @asynccontextmanager
    async def turn(self, owner: str) -> AsyncIterator[HeavyProcess]:
        async with self._shares[owner]:
            if self._idle.empty() and len(self._processes) < self._settings.heavy_processes:
                self._processes.append(HeavyProcess(self._settings))
                self._loading.add(asyncio.create_task(self._load(self._processes[-1])))
            process = await self._idle.get()
            try:
                await process.ready()
                yield process
            except BaseException:
                process.kill()  # It is in the middle of a request.
                raise
            finally:
                self._idle.put_nowait(process)

    def close(self) -> None:
        for process in self._processes:
            process.kill()

    async def _load(self, process: HeavyProcess) -> None:
        """Loading takes seconds, and meanwhile another process may come free."""
        with suppress(ApiError):
            await process.ready()
        self._idle.put_nowait(process)

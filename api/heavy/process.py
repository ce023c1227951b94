"""One process for heavy requests, as the API sees it."""

import subprocess
from multiprocessing import Pipe
from typing import Any

from anyio import to_thread

from api.problems import ApiError
from worker.settings import Settings
from worker.supervisor import start_module


class HeavyProcess:
    _loaded: bool

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._start()

    async def ready(self) -> None:
        """Wait until it has loaded the routes. One that has ended is started again."""
        if self._process.poll() is not None:
            self._start()
        if not self._loaded:
            await self.receive()
            self._loaded = True

    async def send(self, message: Any) -> None:
        await self._call(self._pipe.send, message)

    async def receive(self) -> Any:
        return await self._call(self._pipe.recv)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def _start(self) -> None:
        self._pipe, its_end = Pipe()
        with its_end:
            self._process: subprocess.Popen[bytes] = start_module(
                "api.heavy", self._settings, its_end.fileno()
            )
        self._loaded = False

    async def _call(self, blocking: Any, *arguments: Any) -> Any:
        try:
            return await to_thread.run_sync(blocking, *arguments, abandon_on_cancel=True)
        except (EOFError, OSError) as error:
            self.kill()
            detail = "The process for this request died, as one does when memory runs out."
            raise ApiError(503, "unavailable", detail) from error

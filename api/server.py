"""Start and stop the service's roles. Each is a context manager, so they stack."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import uvicorn
from starlette.types import ASGIApp

from worker.settings import Settings
from worker.supervisor import running_workers
from worker.sweeper import Sweeper

# Where the API may listen without keys. The first is the default.
LOOPBACK = ("127.0.0.1", "localhost", "::1")
# How long requests in flight get at a stop.
DRAIN_SECONDS = 5
# Longer than clients and proxies keep an idle connection, so none is closed as they reuse it.
KEEP_ALIVE_SECONDS = 75


def listen(port: int, host: str = LOOPBACK[0]) -> socket.socket:
    """Take a port, or any free one for 0."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, port), family=family, backlog=2048)
    # Connections inherit this. Without it, each reply waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def running(
    settings: Settings, *, listener: socket.socket | None = None, workers: bool = False
) -> Iterator[threading.Event]:
    """Set up and sweep. Serve the API on the listener, if any, and run workers, if asked.

    The event is set if the workers cannot start. The API then stops, and leaving the block raises.
    """
    gave_up = threading.Event()
    with ExitStack() as stack:
        store = settings.open_store()
        stack.enter_context(closing(store.database))
        store.set_up()
        if workers:
            stack.enter_context(running_workers(settings, gave_up))
        sweeper = Sweeper(settings, store)
        stack.enter_context(sweeper.running())
        if listener is not None:
            # Imported here, so that the other processes are already starting while they load.
            from api.heavy.turns import Turns

            turns = stack.enter_context(closing(Turns(settings)))
            from api.app import create_app

            app = create_app(settings, store, sweeper, turns)
            stack.enter_context(_serving(app, listener, gave_up))
        yield gave_up


class _Server(uvicorn.Server):
    gave_up: threading.Event

    async def on_tick(self, counter: int) -> bool:
        """Whether to stop."""
        return self.gave_up.is_set() or await super().on_tick(counter)


@contextmanager
def _serving(app: ASGIApp, listener: socket.socket, gave_up: threading.Event) -> Iterator[None]:
    """Run uvicorn in a thread, which leaves signals to the caller."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        lifespan="off",
        ws="none",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=DRAIN_SECONDS,
    )
    server = _Server(config)
    server.gave_up = gave_up
    thread = threading.Thread(target=server.run, args=([listener],), name="http", daemon=True)
    thread.start()
    try:
        while not server.started:
            if not thread.is_alive():
                raise RuntimeError("The HTTP server did not start.")
            time.sleep(0.01)
        yield
    finally:
        server.should_exit = True
        thread.join()

"""Start and stop the service's roles. Each is a context manager, so they stack."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import uvicorn

from stabcore.store import Store
from worker.settings import Settings
from worker.supervisor import running_workers
from worker.sweeper import Sweeper

# There is no authentication, so nothing but this machine may connect.
HOST = "127.0.0.1"
# How long requests in flight get at a stop.
DRAIN_SECONDS = 5


def listen(port: int) -> socket.socket:
    """Take a port, or any free one for 0."""
    listener = socket.create_server((HOST, port), backlog=2048)
    # Connections inherit this. Without it, each reply waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    return f"http://{HOST}:{listener.getsockname()[1]}"


@contextmanager
def running(
    settings: Settings, *, listener: socket.socket | None = None, workers: bool = False
) -> Iterator[None]:
    """Migrate and sweep. Serve the API on the listener, if any, and run workers, if asked."""
    with ExitStack() as stack:
        store = settings.open_store()
        stack.enter_context(closing(store.database)).migrate()
        if workers:
            stack.enter_context(running_workers(settings))
        sweeper = Sweeper(settings, store)
        stack.enter_context(sweeper.running())
        if listener is not None:
            stack.enter_context(_serving(store, sweeper, listener))
        yield


@contextmanager
def _serving(store: Store, sweeper: Sweeper, listener: socket.socket) -> Iterator[None]:
    """Run uvicorn in a thread, which leaves signals to the caller."""
    # Imported here, so that the workers are already starting while it loads.
    from api.app import create_app

    app = create_app(store, sweeper)
    config = uvicorn.Config(
        app, log_config=None, lifespan="off", timeout_graceful_shutdown=DRAIN_SECONDS
    )
    server = uvicorn.Server(config)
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

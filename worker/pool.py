"""Celery's parent process, which forks the workers and hands them messages."""

import gc
import os
import signal
from collections.abc import Callable
from contextlib import suppress

import billiard
from celery.worker import state

from stabcore.engine.warmup import warm_up
from worker.broker import create_celery
from worker.settings import Settings
from worker.tasks import STOP_SIGNAL, log_our_way


def run_pool(on_ready: Callable[..., None]) -> None:
    """Run until SIGTERM."""
    settings = Settings()
    log_our_way(settings)
    warm_up()  # Once, before the fork, so that every child starts with the kernels loaded.
    gc.freeze()  # Or each child's collector would touch, and so copy, the memory that they share.

    app = create_celery(settings)
    app.set_default()
    controller = app.WorkController(
        hostname=f"stabcore-{os.getpid()}@{os.uname().nodename}",
        pool_cls="prefork",
        concurrency=settings.workers + 1,  # The last is the express worker.
        ready_callback=on_ready,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    signal.signal(signal.SIGTERM, _shut_down)
    controller.start()


def _shut_down(*_: object) -> None:
    state.should_stop = os.EX_OK
    for child in billiard.active_children():
        with suppress(ProcessLookupError):
            os.kill(child.pid, STOP_SIGNAL)

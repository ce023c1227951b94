"""What runs in Celery's child processes."""

import os
import signal
from functools import cache

from billiard import current_process, get_logger, get_start_method
from celery import shared_task
from celery.signals import setup_logging, worker_process_init

from stabcore.engine.warmup import warm_up
from worker.broker import WORK_TASK
from worker.logs import configure_logging
from worker.runner import Runner
from worker.settings import Settings

# Celery's warm shutdown waits for running tasks. This signal tells a child to end its task.
# Celery takes both user signals for itself.
STOP_SIGNAL = signal.SIGURG


def work() -> None:
    _runner().drain()


def log_our_way(settings: Settings) -> None:
    configure_logging(settings)
    get_logger().propagate = True  # Or billiard reports dead children in a format of its own.


def _keep_our_logging(**_: object) -> None:
    """Celery leaves logging alone when its `setup_logging` signal has a receiver."""


@cache
def _runner() -> Runner:
    """Made in the child, as neither database connections nor the blob store survive a fork."""
    settings = Settings()
    log_our_way(settings)
    # A child that replaces another takes over its index.
    is_express = current_process().index == settings.workers
    return Runner(
        settings.open_store(), settings.lease_seconds, express=is_express, abort=lambda: os._exit(1)
    )


def _set_up_child(**_: object) -> None:
    runner = _runner()
    signal.signal(STOP_SIGNAL, lambda *_: runner.stop())
    # systemd sends SIGTERM to every process. The parent has it too, and orders a clean stop.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # macOS spawns the children, so they inherit no kernels. The parent has filled their cache.
    if get_start_method() != "fork":
        warm_up()


shared_task(name=WORK_TASK)(work)
setup_logging.connect(_keep_our_logging)
worker_process_init.connect(_set_up_child)

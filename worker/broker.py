"""The Celery app, and the one message that it carries.

The message means "shards are waiting" and nothing more. Which shard runs next is decided in the
database, so a message may be lost, late or delivered twice.
"""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from sqlalchemy import make_url

from stabcore.store.modes import make_sqlite_private
from worker.settings import Settings

QUEUE = "stabcore"
WORK_TASK = "stabcore.work"
SOCKET_SECONDS = 3


def create_celery(settings: Settings) -> Celery:
    url = _verified(settings.queue_url())
    transport: dict[str, Any]
    if url.startswith("sqlite:"):
        if file := make_url(url).database:
            make_sqlite_private(Path(file))
        transport = {"broker_transport": "worker.transport:Transport"}
    else:
        # Without timeouts, a frozen Redis would hang the publisher for ever.
        timeouts = {"socket_timeout": SOCKET_SECONDS, "socket_connect_timeout": SOCKET_SECONDS}
        # An acknowledgement that Redis missed would hold one of the worker's places for ever.
        transport = {"broker_transport_options": timeouts | {"ack_emulation": False}}
    app = Celery("stabcore", include=["worker.tasks"], set_as_current=False)
    app.conf.update(
        transport,
        # Unlike `broker_url`, these do not yield to another program's CELERY_BROKER_URL.
        broker_read_url=url,
        broker_write_url=url,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_default_queue=QUEUE,
        task_ignore_result=True,
        task_publish_retry=False,
        # Leases recover lost work. Late acknowledgement would rerun healthy tasks as well.
        task_acks_late=False,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_proc_alive_timeout=60,
    )
    return app


def _verified(url: str) -> str:
    """Left to itself, kombu takes any certificate."""
    if not url.startswith("rediss:"):
        return url
    parts = urlsplit(url)
    query = {"ssl_cert_reqs": "required"} | dict(parse_qsl(parts.query))
    return parts._replace(query=urlencode(query)).geturl()


def wake_workers(app: Celery, wanted: int) -> int:
    """Top the queue up to `wanted` messages, and return how many that took.

    Topping up keeps the queue short for however long the workers are busy or away.
    """
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        queued: int = connection.default_channel.queue_declare(QUEUE).message_count
        missing = max(0, wanted - queued)
        for _ in range(missing):
            app.send_task(WORK_TASK, connection=connection, ignore_result=True)
    return missing

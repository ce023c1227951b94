"""Delivers webhooks, signed after the Standard Webhooks specification."""

import asyncio
import json
import logging
from collections.abc import Collection
from datetime import UTC, datetime
from http import HTTPStatus

import httpx
from standardwebhooks import Webhook

import stabcore
from stabcore.store import Store
from stabcore.store.errors import DamagedError, NotFoundError, UnavailableError
from stabcore.store.webhooks import Delivery

log = logging.getLogger(__name__)

AT_ONCE = 32
ANSWER_SECONDS = 15
USUAL_PORTS = {"http": 80, "https": 443}


def refusal(url: str, hosts: Collection[str]) -> str | None:
    """Why nothing may be sent to this URL, if so. It is parsed by the library that sends."""
    try:
        target = httpx.URL(url)
        address = target.netloc.decode()
    except (httpx.InvalidURL, UnicodeError):
        return "This is not a URL."
    if target.scheme not in USUAL_PORTS or target.userinfo:
        return "The URL must be http or https, with no user name or password."
    with_port = address if target.port else f"{address}:{USUAL_PORTS[target.scheme]}"
    if address not in hosts and with_port not in hosts:
        return f"The operator has not listed {address!r} in STABCORE_WEBHOOK_HOSTS."
    return None


class Courier:
    def __init__(self, store: Store, hosts: Collection[str]) -> None:
        self._webhooks, self._jobs, self._hosts = store.webhooks, store.jobs, hosts

    def deliver(self) -> int:
        """Send some of the notices that are due, and return how many."""
        deliveries = self._webhooks.claim(AT_ONCE, 2 * ANSWER_SECONDS)
        if deliveries:
            asyncio.run(self._deliver_all(deliveries))
        return len(deliveries)

    async def _deliver_all(self, deliveries: list[Delivery]) -> None:
        # SSL_CERT_FILE counts, for a site's own authority. Proxy variables do not.
        async with httpx.AsyncClient(
            verify=httpx.create_ssl_context(), trust_env=False, follow_redirects=False, timeout=None
        ) as client:
            await asyncio.gather(*(self._deliver(client, each) for each in deliveries))

    async def _deliver(self, client: httpx.AsyncClient, delivery: Delivery) -> None:
        status = None
        # Checked again, as the operator may have struck the host off since.
        error = refusal(delivery.webhook.url, self._hosts)
        if error is None:
            try:
                tags = await asyncio.to_thread(self._jobs.tags, delivery.job)
                status = await asyncio.wait_for(_post(client, delivery, tags), ANSWER_SECONDS)
                error = None if 200 <= status < 300 else f"The receiver answered {status}."
            except (httpx.HTTPError, TimeoutError) as failure:
                error = f"The receiver did not answer ({type(failure).__name__})."
            except (DamagedError, NotFoundError, UnavailableError) as failure:
                error = f"The job's tags could not be read. {failure}"
        self._webhooks.settle(delivery.job.id, error, retry=status != HTTPStatus.GONE)
        if error:
            log.warning("A webhook was not delivered. %s", error, extra={"job_id": delivery.job.id})
        else:
            log.info("Delivered a webhook.", extra={"job_id": delivery.job.id})


async def _post(client: httpx.AsyncClient, delivery: Delivery, tags: dict[str, str]) -> int:
    webhook, job = delivery
    event = {
        "type": f"job.{job.status}",
        "timestamp": job.finished_at and job.finished_at.isoformat(),
        "data": {"id": job.id, "status": job.status, "tags": tags, "verdict": job.verdict},
    }
    body, message_id, sent_at = json.dumps(event), f"msg_{job.id}", datetime.now(UTC)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Stabcore/{stabcore.__version__}",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(sent_at.timestamp())),
        "webhook-signature": Webhook(webhook.secret).sign(message_id, sent_at, body),
    }
    # Streamed, so that the receiver's body is never read.
    async with client.stream("POST", webhook.url, content=body, headers=headers) as response:
        return response.status_code

"""Notices to send when jobs end. The transaction that ends a job also makes its notice due."""

from typing import NamedTuple

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from stabcore.store.database import Clock, Database
from stabcore.store.errors import NotFoundError
from stabcore.store.tables import JobRow, WebhookRow, WebhookStatus

HOUR = 3600
# The pause after each failed attempt: about three days in all.
RETRY_SECONDS = (1, 5, 30, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 24 * HOUR, 36 * HOUR)


class Delivery(NamedTuple):
    """One attempt to send one notice."""

    webhook: WebhookRow
    job: JobRow


def make_due(session: Session, job_id: str) -> None:
    session.execute(update(WebhookRow).filter_by(job_id=job_id).values(due=Clock()))


class Webhooks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, job: JobRow) -> WebhookRow:
        with self._database.reading() as session:
            if webhook := session.get(WebhookRow, job.id):
                return webhook
        raise NotFoundError("webhook for the job", job.id)

    def claim(self, limit: int, seconds: float) -> list[Delivery]:
        """Take notices that are due. Unless settled within `seconds`, they fall due again."""
        due = WebhookRow.due <= Clock()
        query = select(WebhookRow, JobRow).join(JobRow).where(due).order_by(WebhookRow.due)
        with self._database.reading() as session:
            candidates = [Delivery(*row) for row in session.execute(query.limit(limit))]
        claimed = []
        for delivery in candidates:
            take = update(WebhookRow).where(due, WebhookRow.job_id == delivery.job.id)
            with self._database.writing() as session:
                if session.connection().execute(take.values(due=Clock() + seconds)).rowcount:
                    claimed.append(delivery)
        return claimed

    def settle(self, job_id: str, error: str | None, *, retry: bool = True) -> None:
        """Record how an attempt went."""
        with self._database.writing() as session:
            webhook = session.get(WebhookRow, job_id, with_for_update=True)
            if webhook is None or webhook.status is not WebhookStatus.PENDING:
                return
            webhook.attempts, webhook.last_error = webhook.attempts + 1, error
            if error and retry and webhook.attempts <= len(RETRY_SECONDS):
                webhook.due = Clock() + RETRY_SECONDS[webhook.attempts - 1]
            else:
                webhook.status = WebhookStatus.FAILED if error else WebhookStatus.DELIVERED
                webhook.due, webhook.secret = None, ""

"""API keys. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Sequence

from sqlalchemy import select

from stabcore.store.database import Database
from stabcore.store.tables import KeyRow, find, new_id, now


def digest(secret: str) -> str:
    """A key holds 256 random bits, so a fast hash guards it as well as a slow one."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, owner: str) -> str:
        """Return the new key, which cannot be read again."""
        secret = f"stab_{secrets.token_urlsafe(32)}"
        with self._database.writing() as session:
            session.add(
                KeyRow(id=new_id("key"), owner=owner, sha256=digest(secret), ending=secret[-4:])
            )
        return secret

    def all(self) -> Sequence[KeyRow]:
        with self._database.reading() as session:
            return session.scalars(select(KeyRow).order_by(KeyRow.id)).all()

    def revoke(self, key_id: str) -> None:
        """The row stays, so that revoking the last key does not open the service."""
        with self._database.writing() as session:
            key = find(session, KeyRow, key_id)
            key.revoked_at = key.revoked_at or now()
